"""Fixtures that several test packages share, and the hypothesis profile."""

import shutil
from pathlib import Path

import pytest
from helpers import generate_bank_rows, make_config, write_table
from hypothesis import settings

import plainact
from plainact.datasets.synthetic import make_sample

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

SHARED_DATA_DIRECTORY = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_directory():
    if not SHARED_DATA_DIRECTORY.is_dir():
        pytest.skip("the public corpora are not in ../shared/data")
    return SHARED_DATA_DIRECTORY


@pytest.fixture(scope="session")
def sample_corpus():
    return make_sample(300)


@pytest.fixture(scope="session")
def sample_model(sample_corpus, tmp_path_factory):
    return plainact.train(sample_corpus, tmp_path_factory.mktemp("model"), config=make_config(200))


@pytest.fixture(scope="session")
def export_path(tmp_path_factory):
    return write_table(tmp_path_factory.mktemp("export") / "export.csv", generate_bank_rows())


@pytest.fixture(scope="session")
def bank_model(export_path, tmp_path_factory):
    return plainact.train(export_path, tmp_path_factory.mktemp("bank"), config=make_config(100))


@pytest.fixture
def copy_model(tmp_path):
    """Return a function that copies a model's directory and loads the copy."""
    return lambda model: plainact.load(shutil.copytree(model.directory, tmp_path / "copy"))
