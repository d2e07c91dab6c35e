"""Reading through temporary files gives the corpus that reading in memory does."""

import gzip
import json
import tempfile

import pyarrow.parquet
import pytest
from corpus_helpers import EXPORT_CASES
from helpers import write_table
from hypothesis import given
from hypothesis import strategies as st

import plainact
from plainact import PlainactError, loader, streams
from plainact.data import file_source, text_decoding
from plainact.data.disk_list import DiskList
from plainact.data.readers import protocol, tables

HEADER = ("conversation_id", "timestamp", "speaker", "text", "team")
ROWS = st.lists(
    st.tuples(
        st.sampled_from("abc"),
        st.sampled_from(["", "01/02/2024 10:00", "01/02/2024 10:05", "13/02/2024 09:00"]),
        st.sampled_from(["customer", "agent", "bot"]),
        st.sampled_from(["yes", "two\nlines", "café", ""]),
        st.sampled_from(["", "north", "south"]),
    ),
    max_size=20,
)
EXCHANGE = [("1", "", "customer", "hello", ""), ("1", "", "agent", "hi", "")]


@pytest.fixture(scope="module", autouse=True)
def small_buffers():
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(streams, "MAX_MEMORY_BYTES", 1)
        monkeypatch.setattr(loader, "MAX_MEMORY_BYTES", 1)
        monkeypatch.setattr(tables, "MAX_BUFFERED_ROWS", 2)
        yield


def read_outcome(path, on_disk):
    try:
        corpus = plainact.read(path, on_disk=on_disk)
    except PlainactError as error:
        return str(error)
    corpus.dialogues = [*corpus.dialogues]
    return corpus


def write_rows(path, rows):
    records = [dict(zip(HEADER, row, strict=True)) for row in rows]
    if path.suffix == ".csv":
        write_table(path, rows, HEADER)
    elif path.suffix == ".parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), path, row_group_size=3)
    elif path.suffix == ".gz":
        path.write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))
    else:
        path.write_text(json.dumps(records))
    return path


@given(st.lists(st.lists(st.text(), max_size=3)), st.text())
def test_iteration_saves_changes_to_items(items, text):
    disk_list = DiskList(items)
    for sequence in (items, disk_list):
        for item in sequence:
            item[:2] = [text]
    assert ([*disk_list], disk_list[::-2]) == (items, items[::-2])


@pytest.mark.parametrize("directory_name", ["exports", "vendors"])
def test_each_export_case_is_read_identically(directory_name):
    paths = sorted((EXPORT_CASES.parent / directory_name).iterdir())
    assert paths
    for path in paths:
        assert read_outcome(path, on_disk=True) == read_outcome(path, on_disk=False)


@given(st.lists(st.tuples(st.sampled_from([".csv", ".jsonl.gz", ".parquet"]), ROWS), max_size=3))
def test_interleaved_rows_in_several_files_are_read_identically(tmp_path_factory, files):
    directory = tmp_path_factory.mktemp("logs")
    for index, (suffix, rows) in enumerate([(".csv", EXCHANGE), *files]):
        write_rows(directory / f"{index}{suffix}", rows)
    assert read_outcome(directory, on_disk=True) == read_outcome(directory, on_disk=False)


def test_only_a_format_that_is_read_whole_keeps_its_size_limit(tmp_path, monkeypatch):
    for module in (file_source, protocol):
        monkeypatch.setattr(module, "MAX_FILE_BYTES", 20)
    for name in ("a.csv", "a.jsonl.gz", "a.parquet"):
        assert "limit of 1 GiB" in read_outcome(write_rows(tmp_path / name, EXCHANGE), False)
        assert len(read_outcome(tmp_path / name, on_disk=True).dialogues) == 1
    assert "limit of 1 GiB" in read_outcome(write_rows(tmp_path / "a.json", EXCHANGE), True)


def test_encoding_is_detected_from_the_whole_file(tmp_path, monkeypatch):
    monkeypatch.setattr(text_decoding, "ENCODING_SAMPLE_BYTES", 100)
    text = "Désolé, le colis a été expédié très tôt."
    rows = [*EXCHANGE * 20, ("2", "", "agent", text, "")]
    path = write_table(tmp_path / "a.csv", rows, HEADER, "cp1252")
    assert read_outcome(path, on_disk=True).dialogues[1].turns[0].agent == text
    path.write_bytes(path.read_bytes() + b"1,,agent,hi,\n" * 20 + "3,,agent,é,".encode())
    assert "--encoding" in read_outcome(path, on_disk=True)


def test_only_a_small_uncompressed_file_stays_in_memory(tmp_path, monkeypatch):
    path, gzip_path = write_rows(tmp_path / "a.csv", EXCHANGE), tmp_path / "a.csv.gz"
    gzip_path.write_bytes(gzip.compress(path.read_bytes()))
    monkeypatch.setattr(loader, "MAX_MEMORY_BYTES", 1000)
    assert isinstance(plainact.read(path, on_disk=True).dialogues, list)
    assert isinstance(plainact.read(gzip_path, on_disk=True).dialogues, DiskList)


def test_temporary_files_have_no_name(tmp_path, monkeypatch):
    path = write_rows(tmp_path / "a.csv", EXCHANGE)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    corpus = plainact.read(path, on_disk=True)
    assert isinstance(corpus.dialogues, DiskList)
    assert [*tmp_path.iterdir()] == [path]
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert "Set TMPDIR" in read_outcome(path, on_disk=True)
