"""The built-in MultiWOZ schema."""

from importlib.resources import files

import msgspec

from plainact.ontology.schema import Schema


def load_multiwoz_schema() -> Schema:
    """Return the schema that `schema.toml` defines."""
    schema_file = files("plainact.datasets.multiwoz").joinpath("schema.toml")
    return msgspec.toml.decode(schema_file.read_bytes(), type=Schema)
