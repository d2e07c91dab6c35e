"""Load a corpus from any supported source. A file's format is detected from its content."""

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, Protocol, runtime_checkable

from msgspec.structs import replace

from plainact.data.active_options import NO_TIME_COLUMN, ActiveOptions
from plainact.data.builder import CorpusBuilder
from plainact.data.corpus import Corpus
from plainact.data.database_loader import read_bundled_tables
from plainact.data.file_source import GZIP_SIGNATURE, GZIP_SUFFIX, ZIP_SIGNATURE, FileSource
from plainact.data.options import ReadOptions, SavedOptions
from plainact.data.readers import LOG_SUFFIXES, READERS
from plainact.data.readers.json_records import PARQUET_SIGNATURE, add_objects
from plainact.data.readers.protocol import LogFile, ReadContext
from plainact.data.text_decoding import convert_to_utf8
from plainact.datasets.crosswoz import CROSSWOZ_NAME, convert_crosswoz_tables
from plainact.datasets.multiwoz.derived_formats import create_multiwoz_readers
from plainact.datasets.multiwoz.download import download_multiwoz
from plainact.datasets.multiwoz.original_format import find_multiwoz_file, read_multiwoz
from plainact.datasets.multiwoz.tables import read_multiwoz_tables
from plainact.datasets.synthetic import make_sample
from plainact.errors import PlainactError
from plainact.io_utils import StrPath, path_exists
from plainact.lang.en.log_formats import DOCUMENTATION_FILE_STEM
from plainact.literals import Split
from plainact.streams import MAX_MEMORY_BYTES, iterate_blocks

MAX_REPORTED_FILES = 8
_TABLE_SUFFIX = "db.json"
_ANNOTATED_DIALOGUE_KEY = re.compile(rb'"(?:services|data_split|turns)"\s*:')


@runtime_checkable
class DataFrame(Protocol):
    """A table that exports Arrow data, as those of pandas and Polars do."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Data = StrPath | Corpus | Sequence[Any] | DataFrame


def read(
    data: Data,
    options: ReadOptions | None = None,
    split: Split = "all",
    saved_options: SavedOptions | None = None,
    *,
    on_disk: bool = False,
) -> Corpus:
    """Read a corpus.

    Args:
        data: A file, directory or zip archive; a list of conversations or rows; a data frame;
            "multiwoz" or "sample"; or a corpus, which is returned as it is.
        options: What cannot be detected from the content. One that has no effect is an error.
        split: The split that the caller needs. A reader may omit the others.
        saved_options: An earlier corpus's `saved_options`, which apply where `data` fits them.
        on_disk: Keep large logs in temporary files, from which their dialogues are loaded on use.
    """
    active_options = ActiveOptions(options or ReadOptions(), saved_options or SavedOptions())
    with _pause_garbage_collection():
        corpus = _read_source(data, active_options, split, on_disk)
    active_options.check_options_applied(corpus.name)
    if corpus is not data:
        corpus.saved_options = active_options.export_options()
    return corpus


@contextmanager
def _pause_garbage_collection() -> Iterator[None]:
    """Reading makes millions of objects and no cycles, so collections would only cost time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _read_source(data: Data, options: ActiveOptions, split: Split, on_disk: bool) -> Corpus:
    if isinstance(data, Corpus):
        return data
    if isinstance(data, Sequence | DataFrame) and not isinstance(data, str):
        name = "the data frame" if isinstance(data, DataFrame) else "the list"
        context = _create_context(name, "python", options, on_disk=False)
        # Lists of messages leave no grouping to infer, so a caller may label replies alone.
        is_grouped = isinstance(data, Sequence) and all(isinstance(item, list) for item in data)
        context.builder.requires_users = not is_grouped
        add_objects(data, context)
        context.message_table.flush_dialogues()
        return context.builder.build_corpus(options.explicit)
    path = Path(data).expanduser()
    if not path_exists(path):
        if str(data) == "sample":
            return make_sample()
        if str(data) != "multiwoz":
            raise PlainactError(f"{path}: no such file or directory.")
        path = download_multiwoz()
    if all((path / name).is_file() for name in ("data.zip", "dummy_data.json")):
        path /= "data.zip"  # `path` is a dataset directory of the ConvLab repository
    source = FileSource(path)
    if data_name := find_multiwoz_file(source):
        options.applied_names.add("db")
        return read_multiwoz(source, data_name, split, options.explicit)
    on_disk = on_disk and not _is_small_text_file(source)  # each pass on disk unpickles every chat
    return _build_with_tables(_read_log_files(source, options, on_disk), source, options.explicit)


def _is_small_text_file(source: FileSource) -> bool:
    """Return whether `source` is one uncompressed file of at most MAX_MEMORY_BYTES."""
    path, signatures = source.path, (GZIP_SIGNATURE, PARQUET_SIGNATURE, ZIP_SIGNATURE)
    is_small = source.is_single_file and path.is_file() and path.stat().st_size <= MAX_MEMORY_BYTES
    return is_small and not source.read_head(path.name).startswith(signatures)


def _create_context(
    name: str, format_name: str, options: ActiveOptions, on_disk: bool
) -> ReadContext:
    options.applied_names |= {"db", "schema"}
    if options.explicit.time_column == NO_TIME_COLUMN:
        options.applied_names.add("time_column")
    if options.explicit.db:
        options.applied_names.add("encoding")
    return ReadContext(CorpusBuilder(name, format_name), options, on_disk)


def _read_log_files(source: FileSource, options: ActiveOptions, on_disk: bool) -> CorpusBuilder:
    context = _create_context(str(source.path), "table", options, on_disk)
    builder = context.builder
    log_names, readers = _select_log_files(source), [*create_multiwoz_readers(source), *READERS]
    for name in log_names:
        if file := _load_log_file(source, name, context):
            next(reader for reader in readers if reader.matches_format(file, context)).read(
                file, context
            )
        else:
            builder.skip_counts["empty files left out"] += 1
        del file  # frees its content before the next file is read or the turns are made
    skipped_names = {*source.names} - {*log_names, *source.find_by_suffix(_TABLE_SUFFIX)}
    if skipped_names:
        builder.skip_counts["files that are not logs left out"] += len(skipped_names)
        builder.detected_options["not logs"] = ", ".join(sorted(skipped_names)[:MAX_REPORTED_FILES])
    context.message_table.flush_dialogues()
    return builder


def _select_log_files(source: FileSource) -> list[str]:
    """Return the names of the logs: in a Schema-Guided or ConvLab release, its dialogue files."""
    if source.is_single_file:
        return source.names
    candidates = [
        name
        for name in source.names
        if name.lower().removesuffix(GZIP_SUFFIX).endswith(LOG_SUFFIXES)
        and not name.lower().endswith(_TABLE_SUFFIX)
        and not DOCUMENTATION_FILE_STEM.fullmatch(source.get_path(name).stem)
    ]
    if not (source.find_by_name("schema.json") or source.find_by_name("ontology.json")):
        return candidates
    dialogue_files = [
        name
        for name in candidates
        if name.endswith(".json")
        and "sgd_x" not in name.split("/")  # the same dialogues, with paraphrased schemas
        and _ANNOTATED_DIALOGUE_KEY.search(source.read_head(name))
    ]
    return dialogue_files or candidates


def _load_log_file(source: FileSource, name: str, context: ReadContext) -> LogFile | None:
    """Read and decode the file `name` of `source`. Return None if it is blank."""
    stem = name.removesuffix(GZIP_SUFFIX)
    stem = stem.removesuffix(PurePosixPath(stem).suffix)
    stream = source.open_file(name, on_disk=context.on_disk)
    file = LogFile(source.get_path(name), stream, stem, "" if source.is_single_file else f"{stem}/")
    if not any(map(file.has_signature, (ZIP_SIGNATURE, PARQUET_SIGNATURE))):
        file.stream, encoding = convert_to_utf8(stream, file.path, context.options, context.on_disk)
        context.builder.detected_options["encoding"] = encoding
    return None if all(map(bytes.isspace, iterate_blocks(file.stream))) else file


def _build_with_tables(builder: CorpusBuilder, source: FileSource, options: ReadOptions) -> Corpus:
    """Return the corpus of `builder`, with the entity tables that `source` bundles."""
    # Only ConvLab keeps tables in the same directory as a dialogue file.
    has_tables = not source.is_single_file or (builder.format == "convlab" and not options.db)
    table_names = source.find_by_suffix(_TABLE_SUFFIX) if has_tables else []
    if builder.builtin_schema:
        tables = read_multiwoz_tables(source, table_names, options, builder.builtin_schema)
        builder.tables = {domain: table for domain, table in tables.items() if table}
        return builder.build_corpus(replace(options, db=()))  # `tables` includes `options.db`
    builder.tables = read_bundled_tables(source, table_names)
    if CROSSWOZ_NAME in builder.dataset_names:
        builder.tables = convert_crosswoz_tables(builder.tables)
    return builder.build_corpus(options)
