import pytest
from corpus_helpers import delexicalize_first_dialogue

import plainact
from plainact import PlainactError, ReadOptions

CHATS = [
    [
        {"role": "user", "content": "Hi."},
        {"role": "agent", "content": f"Giga Max is on T100{index}"},
    ]
    for index in range(6)
]


def test_table_columns_and_schema_file_define_slots(tmp_path):
    (table_path := tmp_path / "plans.csv").write_text("Name;Speed\nGiga Max;fast\nLite;slow\n")
    (schema_path := tmp_path / "schema.toml").write_text("[slots.ticket]\npattern = 't\\d{4}'\n")
    corpus = plainact.read(CHATS, ReadOptions(db=[table_path], schema=schema_path))
    assert delexicalize_first_dialogue(corpus) == ["[name] is on [ticket]"]


def test_invalid_pattern_error_names_schema_file(tmp_path):
    (schema_path := tmp_path / "schema.toml").write_text("[slots.ticket]\npattern = '('\n")
    with pytest.raises(PlainactError, match=r"schema\.toml.*regular expression"):
        plainact.read(CHATS, ReadOptions(schema=schema_path))
