import errno
import gzip
import os

import pytest
from corpus_helpers import make_multiwoz_files, write_zip

import plainact
from plainact import PlainactError


@pytest.mark.parametrize(
    ("extra_files", "message"),
    [
        ({"data.json": '{"SNG0001.json": {"log": ['}, "data.json: is not a MultiWOZ data file"),
        ({"hotel_db.json": "{}"}, "hotel_db.json: is not a table"),
        ({"../data.txt": ""}, "path outside itself"),
        ({"big.txt": "0" * (40 << 20)}, "limit of 200 times"),
    ],
)
def test_invalid_zip_error_names_its_cause(tmp_path, extra_files, message):
    with pytest.raises(PlainactError, match=message):
        plainact.read(write_zip(tmp_path / "a.zip", make_multiwoz_files("2.1") | extra_files))


def test_truncated_zip_error_names_file(tmp_path):
    path = write_zip(tmp_path / "a.zip", make_multiwoz_files("2.1"))
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(PlainactError, match=r"a\.zip: is not a whole zip"):
        plainact.read(path)


def test_unreadable_subdirectory_is_an_error(tmp_path, monkeypatch):
    (tmp_path / "march").mkdir()
    list_directory = os.scandir

    def list_or_deny_directory(path):  # a mode would not stop the superuser
        if os.fspath(path).endswith("march"):
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return list_directory(path)

    monkeypatch.setattr(os, "scandir", list_or_deny_directory)
    with pytest.raises(PlainactError, match=r"march: cannot be read \(Permission denied"):
        plainact.read(tmp_path)


@pytest.mark.parametrize(
    ("byte_count", "end", "message"), [(40 << 20, None, "unpacks to more"), (99, -9, "whole gzip")]
)
def test_invalid_gzip_error_names_its_cause(tmp_path, byte_count, end, message):
    (path := tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"0" * byte_count)[:end])
    with pytest.raises(PlainactError, match=message):
        plainact.read(path)
