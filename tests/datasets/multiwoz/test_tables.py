import json
import shutil

import pytest
from corpus_helpers import BENCHMARK_CASES

import plainact
from plainact import PlainactError, ReadOptions
from plainact.datasets.multiwoz.schema import load_multiwoz_schema

SCHEMA = load_multiwoz_schema()


@pytest.fixture
def db_directory(tmp_path):
    """The `db` directory of the MultiWOZ repository."""
    (directory := tmp_path / "db").mkdir()
    for domain in SCHEMA.domains:
        row = {"id": "7", "name": "Birch Lodge", "area": "north", "introduction": "Quiet."}
        (directory / f"{domain}_db.json").write_text(json.dumps([row]))
    (directory / "hospital_db.json").write_text('## Address\n##\n\n[{"department": "eye"}]')
    (directory / "taxi_db.json").write_text('["taxi_colors": []]')
    (directory / "bus_db.json").write_text("[]")
    (directory / "hotel-dbase.db").write_bytes(b"SQLite")
    return directory


def test_db_option_is_equivalent_to_bundled_tables(tmp_path, db_directory):
    directory = shutil.copytree(
        BENCHMARK_CASES / "mwoz21-spans",
        tmp_path / "data",
        ignore=shutil.ignore_patterns("*_db.json"),
    )
    with pytest.raises(PlainactError, match=r"attraction_db\.json is missing.*--db"):
        plainact.read(directory)
    fingerprints = {
        plainact.read(directory, ReadOptions(db=db_paths)).fingerprint
        for db_paths in ([db_directory], [*db_directory.glob("*.json")])
    }
    shutil.copytree(db_directory, directory, dirs_exist_ok=True)
    assert fingerprints == {plainact.read(directory).fingerprint}
    with pytest.raises(PlainactError, match="no domain 'hotels'"):
        plainact.read(directory, ReadOptions(db={"hotels": []}))


@pytest.mark.parametrize("case", ["mwoz21-spans", "mwoz22", "convlab-mwoz"])
def test_tables_are_equal_in_every_multiwoz_format(case, db_directory):
    tables = plainact.read(BENCHMARK_CASES / case, ReadOptions(db=[db_directory])).tables
    assert tables.keys() == {*SCHEMA.domains, "hospital"}
    assert tables["hotel"] == [{"name": "birch lodge", "area": "north"}]
