import sys

import pytest

from plainact import PlainactError
from plainact.cli.backend_loader import load_backend


@pytest.fixture(autouse=True)
def backend_module(tmp_path, monkeypatch):
    source = "import plainact\nclass Shop(plainact.Backend):\n    timeout = 2\n"
    (tmp_path / "local_shop.py").write_text(source)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])


def test_class_is_imported_from_the_working_directory():
    assert load_backend("local_shop:Shop").timeout == 2


@pytest.mark.parametrize("reference", ["absent_shop:Shop", "local_shop:Absent", "local_shop"])
def test_invalid_reference_is_named_in_the_error(reference):
    with pytest.raises(PlainactError, match=reference):
        load_backend(reference)
