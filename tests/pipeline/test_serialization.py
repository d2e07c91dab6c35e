import shutil

import pytest
from helpers import FIXTURES_DIRECTORY

import plainact
from plainact import PlainactError
from plainact.pipeline.serialization import FORMAT_VERSION


@pytest.mark.parametrize(
    ("file_name", "corrupt_content", "expected_message"),
    [
        ("weights.safetensors", lambda content: content[:-9], r"weights\.safetensors: is damaged"),
        ("model.json", lambda content: content[:999], r"model\.json: is not a plainact model"),
        (
            "model.json",
            lambda content: content.replace(b"pottery", b"lottery"),
            r"model\.json: is damaged",
        ),
        (
            "model.json",
            lambda content: content.replace(b'"format":%d' % FORMAT_VERSION, b'"format":99'),
            "format 99.*Upgrade",
        ),
    ],
)
def test_error_names_the_corrupt_file(tmp_path, file_name, corrupt_content, expected_message):
    directory = shutil.copytree(FIXTURES_DIRECTORY / f"format-{FORMAT_VERSION}", tmp_path / "model")
    path = directory / file_name
    path.write_bytes(corrupt_content(path.read_bytes()))
    with pytest.raises(PlainactError, match=expected_message):
        plainact.load(directory)
