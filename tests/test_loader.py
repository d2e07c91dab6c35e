import contextlib
import json

import pytest
from corpus_helpers import (
    make_multiwoz_files,
    mutate_document,
)
from hypothesis import given, settings
from hypothesis import strategies as st

import plainact
from plainact import PlainactError, loader
from plainact.data.corpus import Dialogue
from plainact.data.turn_assembly import LoggedMessage

TOOL_CALL = {"id": "1", "function": {"name": "find", "arguments": '{"area": "north"}'}}
CHAT_MESSAGES = [
    {"role": "user", "content": "North, please."},
    {"role": "assistant", "content": None, "tool_calls": [TOOL_CALL]},
    {"role": "tool", "tool_call_id": "1", "content": '{"name": "Birch"}'},
    {"role": "assistant", "content": [{"type": "text", "text": "Try Birch."}]},
]
FRAME = {"service": "Hotels_1", "state": {"slot_values": {"area": ["north"]}}, "slots": []}
SCHEMA_GUIDED_TURNS = [
    {"speaker": "USER", "utterance": "North, please.", "frames": [FRAME]},
    {"speaker": "SYSTEM", "utterance": "Try Birch.", "frames": []},
]
CONVLAB_TURNS = [
    {"speaker": "user", "utterance": "North, please.", "state": {"hotel": {"area": "north"}}},
    {"speaker": "system", "utterance": "Try Birch.", "db_results": {"hotel": [{"name": "Birch"}]}},
]
GOAL = {
    "description": "Go.",
    "inform": {"hotel": {"area": "north"}},
    "request": {"hotel": {"phone": ""}},
}
ROWS = [
    {"conversation_id": 1, "speaker": speaker, "text": "Hello."} for speaker in ("user", "agent")
]
DOCUMENTS = {
    "chat": [{"messages": CHAT_MESSAGES}],
    "schema-guided": [{"dialogue_id": "1", "turns": SCHEMA_GUIDED_TURNS}],
    "convlab": [{"dialogue_id": "1", "data_split": "train", "goal": GOAL, "turns": CONVLAB_TURNS}],
    "rows": ROWS,
    "multiwoz": json.loads(make_multiwoz_files("2.1")["data.json"]),
}


def write_document(directory, format_name, text):
    directory.mkdir(exist_ok=True)
    files = make_multiwoz_files("2.1") if format_name == "multiwoz" else {}
    for name, content in (files | {"data.json": text}).items():
        (directory / name).write_text(content)
    return directory


@pytest.mark.parametrize("format_name", DOCUMENTS)
def test_unmodified_document_is_read(tmp_path, format_name):
    write_document(tmp_path, format_name, json.dumps(DOCUMENTS[format_name]))
    assert plainact.inspect(tmp_path).agent_turns > 0


@pytest.mark.parametrize("format_name", DOCUMENTS)
@settings(max_examples=80)
@given(data=st.data())
def test_mutated_document_is_read_or_error_names_source(tmp_path_factory, format_name, data):
    directory = tmp_path_factory.getbasetemp() / f"fuzz-{format_name}"
    write_document(directory, format_name, mutate_document(DOCUMENTS[format_name], data))
    try:
        summary = plainact.inspect(directory)
    except PlainactError as error:
        assert str(directory) in str(error)
    else:
        assert summary.agent_turns > 0
        assert sum(summary.splits.values()) == summary.dialogues > 0


@given(
    st.sampled_from([b"", b"chat,time,speaker,text\n", b'{"messages":', b"PK\x03\x04", b"[{"]),
    st.binary(),
)
def test_arbitrary_bytes_are_read_or_rejected(tmp_path_factory, prefix, suffix):
    (path := tmp_path_factory.mktemp("any") / "a").write_bytes(prefix + suffix)
    with contextlib.suppress(PlainactError):
        assert plainact.read(path).dialogues


def test_registered_reader_is_dispatched(tmp_path, monkeypatch):
    class PrefixReader:
        def matches_format(self, file, context):
            return file.head.startswith(">>")

        def read(self, file, context):
            messages = [
                LoggedMessage("user", "Hi."),
                LoggedMessage("agent", file.text.removeprefix(">>")),
            ]
            context.builder.add_dialogue(Dialogue(file.stem, "", []), messages)

    monkeypatch.setattr(loader, "READERS", [PrefixReader(), *loader.READERS])
    (tmp_path / "chat.txt").write_text(">>Hello.")
    (dialogue,) = plainact.read(tmp_path).dialogues
    assert (dialogue.id, dialogue.turns[0].agent) == ("chat", "Hello.")


@pytest.mark.parametrize(
    ("file_name", "format_name", "dialogue_count", "turn_count"),
    [
        ("camrest.zip", "convlab", 676, 2744),
        ("sgd-restaurants.zip", "schema-guided", 367, 2976),
        ("star-bank.csv", "table", 451, 3539),
    ],
)
def test_public_corpus_has_expected_format_and_size(
    shared_directory, file_name, format_name, dialogue_count, turn_count
):
    summary = plainact.inspect(shared_directory / file_name)
    assert (summary.format, summary.dialogues, summary.agent_turns) == (
        format_name,
        dialogue_count,
        turn_count,
    )


@pytest.mark.parametrize(
    ("file_name", "fingerprint"),
    [
        ("multiwoz.zip", "c362582675ea"),
        ("star-bank.csv", "4a3eae179bd0"),
        ("camrest.zip", "ed55df352f0c"),
        ("sgd-restaurants.zip", "82ade288b157"),
    ],
)
def test_benchmark_fingerprint_is_stable(shared_directory, file_name, fingerprint):
    assert plainact.read(shared_directory / file_name, split="dev").fingerprint == fingerprint
