"""Read the entity tables that MultiWOZ is distributed with."""

from collections.abc import Iterable, Mapping
from typing import Any

from plainact.data.database_loader import get_table_domain, read_db_option, strip_comment_header
from plainact.data.file_source import FileSource
from plainact.data.options import ReadOptions
from plainact.errors import PlainactError
from plainact.io_utils import decode_json
from plainact.ontology.database import Entity, Tables
from plainact.ontology.schema import Schema
from plainact.ontology.state import normalize_slots

TABLE_DOMAINS = ("attraction", "hotel", "restaurant", "train", "hospital", "police")
# Nothing is looked up in these domains, and the official `taxi_db.json` is not valid JSON.
_UNUSED_TABLE_DOMAINS = ("taxi", "bus")


def read_multiwoz_tables(
    source: FileSource, names: Iterable[str], options: ReadOptions, schema: Schema
) -> Tables:
    """Return a table, possibly empty, for each domain, normalized by `schema`.

    The tables of `options.db` override those in the files `names` of `source`.
    """
    db_tables = read_db_option(options, skipped_domains=_UNUSED_TABLE_DOMAINS)
    tables = {domain.lower(): records for domain, records in db_tables.items()}
    if unknown_domains := tables.keys() - {*TABLE_DOMAINS}:
        raise PlainactError(
            f"--db: MultiWOZ has no domain {min(unknown_domains)!r}. "
            f"Name each table after one of: {', '.join(sorted(TABLE_DOMAINS))}."
        )
    for name in names:
        if (domain := get_table_domain(name)) in TABLE_DOMAINS and domain not in tables:
            data, path = strip_comment_header(source.read_file(name)), source.get_path(name)
            tables[domain] = decode_json(data, list[dict[str, Any]], path, "a table")
    return {
        domain: [_normalize_record(record, schema) for record in tables.get(domain, ())]
        for domain in TABLE_DOMAINS
    }


def _normalize_record(record: Mapping[str, object], schema: Schema) -> Entity:
    # `id` is a row number here, though it is the train's id in a state.
    scalars = {
        column: value
        for column, value in record.items()
        if isinstance(value, str | int | float) and column != "id"
    }
    entity = normalize_slots(scalars, schema)
    return {slot: value for slot, value in entity.items() if slot in schema.slots}
