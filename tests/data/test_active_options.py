import msgspec
import pytest
from corpus_helpers import EXPORT_CASES, read_exchanges
from helpers import write_table

import plainact
from plainact import PlainactError, ReadOptions

HEADER = ["Vorgang", "Wer", "Inhalt", "time", "Art"]
ROWS = [
    ["1", "Kunde", "Hallo", "10:05", ""],
    ["1", "Ottoline", "Betrug", "10:06", "intern"],
    ["1", "Ottoline", "Guten Tag", "10:00", ""],
]
OPTIONS = ReadOptions(
    conversation_column="Vorgang",
    speaker_column="Wer",
    text_column="Inhalt",
    time_column="none",
    user=["Kunde"],
    agent=["Ottoline"],
    skip=["Art=intern"],
    public=True,
)


@pytest.fixture
def german_path(tmp_path):
    return write_table(tmp_path / "export.csv", ROWS, HEADER)


def test_saved_options_read_the_same_kind_of_export(german_path):
    corpus = plainact.read(german_path, OPTIONS)
    later_corpus = plainact.read(german_path, saved_options=corpus.saved_options)
    assert [(turn.user, turn.agent) for turn in corpus.dialogues[0].turns] == [
        ("Hallo", "Guten Tag")
    ]
    assert later_corpus.dialogues == corpus.dialogues
    assert not later_corpus.is_public


def test_saved_options_hold_no_speaker_name(german_path):
    saved_options = plainact.read(german_path, OPTIONS).saved_options
    assert b"ottoline" not in msgspec.json.encode(saved_options).lower()


@pytest.mark.parametrize("name", ["dst.csv", "sharegpt.json", "intercom.json"])
def test_saved_options_do_not_affect_other_exports(german_path, name):
    saved_options = plainact.read(german_path, OPTIONS).saved_options
    corpus = plainact.read(EXPORT_CASES / name, saved_options=saved_options)
    assert corpus.dialogues == plainact.read(EXPORT_CASES / name).dialogues


def test_saved_roles_are_ignored_if_they_leave_no_user(tmp_path):
    path = write_table(tmp_path / "a.csv", [["1", "", "guest", "Hi"], ["1", "", "user", "Hello"]])
    saved_options = plainact.read(path, ReadOptions(agent=["user"])).saved_options
    corpus = plainact.read(EXPORT_CASES / "message-id.csv", saved_options=saved_options)
    assert corpus.dialogues[0].turns[0].user == "my lamp came broken"


def test_model_reads_with_its_saved_options(bank_model, copy_model, german_path):
    model = copy_model(bank_model)
    saved_options = plainact.read(german_path, OPTIONS).saved_options
    config = model.components.config
    model.components.config = msgspec.structs.replace(config, reader_options=saved_options)
    assert model.read(german_path).dialogues[0].turns[0].agent == "Guten Tag"


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("sample", {"text_column": "body"}, "--text-column 'body' has no effect"),
        ("sample", {"db": ["plans.csv"]}, "--db 'plans.csv' has no effect"),
        (EXPORT_CASES / "dst.csv", {"topic_column": "why"}, "--topic-column 'why' has no effect"),
        (EXPORT_CASES / "dst.csv", {"time_column": "when"}, "--time-column 'when' has no effect"),
        (EXPORT_CASES / "dst.csv", {"agent": ["Kim"]}, "--agent 'Kim' has no effect"),
        (EXPORT_CASES / "dst.csv", {"skip": ["kind=x"]}, "--skip 'kind=x' has no effect"),
        (EXPORT_CASES / "dst.csv", {"skip": ["kind"]}, "COLUMN=VALUE"),
        (EXPORT_CASES / "sharegpt.json", {"date_order": "dmy"}, "--date-order 'dmy' has no effect"),
    ],
)
def test_option_without_effect_is_rejected(data, options, message):
    with pytest.raises(PlainactError, match=message):
        read_exchanges(data, **options)
