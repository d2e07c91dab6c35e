import json

import pytest

import plainact
from plainact import PlainactError, ReadOptions
from plainact.data.corpus import ToolCall
from plainact.data.live_conversation import convert_messages


def make_text(role, text):
    return {"role": role, "content": text}


def make_call(name, call_id=None, **arguments):
    call = {"id": call_id, "function": {"name": name, "arguments": json.dumps(arguments)}}
    return {"role": "assistant", "tool_calls": [call]}


def make_chat(number, *calls):
    """Return a chat of two turns, with `calls` in the first."""
    return [
        make_text("user", f"Order {number}, I know."),
        *calls,
        make_text("assistant", "Done."),
        make_text("user", "Thanks."),
        make_text("assistant", "Bye."),
    ]


def read_states(chats):
    return [turn.state.get("chat", {}) for turn in plainact.read(chats).dialogues[0].turns]


def test_argument_that_user_did_not_give_enters_state_after_its_turn():
    chats = [
        make_chat(n, make_call("refund", order=n, urgent="no", amount=1)) for n in (11, 12, 13)
    ]
    assert read_states(chats) == [{"order": "11"}, {"order": "11", "urgent": "no", "amount": "1"}]


def test_keys_of_fewer_than_three_conversations_are_not_slots():
    chats = [make_chat(n, make_call("pay", order=n)) for n in (11, 12, 13)]
    rare_chat = make_chat(14, make_call("pay", **{"kim@example.com": "14"}))
    corpus = plainact.read([*chats, *[rare_chat] * 6])
    states = [turn.state for dialogue in corpus.dialogues for turn in dialogue.turns]
    assert "order" in corpus.schema.slots
    assert "kim" not in repr((corpus.schema, states))


@pytest.mark.parametrize(("offset", "slots"), [(50, {"get_id", "drop_id"}), (0, {"id"})])
def test_generic_key_is_one_slot_only_if_tools_share_its_values(offset, slots):
    chats = [
        make_chat(n, make_call("get", id=n), make_call("drop", id=n + offset)) for n in (1, 2, 3)
    ]
    assert read_states(chats)[-1].keys() == slots


def test_calls_keep_position_and_results_are_paired_by_id():
    messages = [
        make_text("user", "Hi."),
        make_text("assistant", "Wait."),
        make_call("first", "a"),
        make_call("second", "b"),
        {"role": "tool", "tool_call_id": "b", "content": "two"},
        {"role": "tool", "tool_call_id": "a", "content": "1"},
        make_text("assistant", "Done."),
        make_text("user", "Bye."),
        make_call("close"),
    ]
    for dialogue in (plainact.read([messages]).dialogues[0], convert_messages(messages)):
        (turn,) = dialogue.turns
        assert turn.tool_calls == (ToolCall("first", {}, 1, 5), ToolCall("second", {}, "two", 5))
        assert turn.message_positions == (6,)
        assert dialogue.trailing_tool_calls == (ToolCall("close"),)


def test_live_conversation_gets_states_of_corpus():
    chats = [make_chat(n, make_call("refund", order=n, amount=1)) for n in (11, 12, 13)]
    corpus = plainact.read(chats)
    live_turns = convert_messages(chats[0], corpus.schema).turns
    assert [turn.state for turn in live_turns] == [turn.state for turn in corpus.dialogues[0].turns]


@pytest.mark.parametrize(
    "messages", ["Hi", [{"role": "narrator", "content": "Hi"}], [{"role": "user", "content": 1}]]
)
def test_invalid_live_messages_are_rejected(messages):
    with pytest.raises(PlainactError, match="messages"):
        convert_messages(messages)


def test_fingerprint_covers_calls_and_topics_but_not_metadata():
    def compute_fingerprint(*calls, topic_column=None, **fields):
        record = {"messages": make_chat(1, *calls), **fields}
        return plainact.read([record], ReadOptions(topic_column=topic_column)).fingerprint

    fingerprints = {
        compute_fingerprint(),
        compute_fingerprint(make_call("get")),
        compute_fingerprint(make_call("drop")),
        compute_fingerprint(topic_column="why", why="late"),
    }
    assert len(fingerprints) == 4
    assert compute_fingerprint(why="late") == compute_fingerprint()
