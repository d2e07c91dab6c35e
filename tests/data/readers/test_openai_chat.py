import json

import pytest
from corpus_helpers import delexicalize_first_dialogue

import plainact
from plainact import PlainactError
from plainact.preprocessing.preprocessor import fit_lexicon


def make_order_chat(order_number):
    call = {"name": "track", "arguments": json.dumps({"orderId": f"A{order_number}"})}
    return [
        {"role": "system", "content": "You are a shop's assistant."},
        {
            "role": "user",
            "content": [
                {"type": "text", "text": f"Where is A{order_number}?"},
                {"type": "image_url", "image_url": {}},
            ],
        },
        {"role": "assistant", "content": "Shall I look?"},
        {"role": "user", "content": "Yes."},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "function": call}]},
        {"role": "tool", "tool_call_id": "1", "content": '{"parcel": {"depot": "lakeside"}}'},
        {"role": "assistant", "content": f"A{order_number} is at lakeside."},
    ]


@pytest.fixture(params=["file", "list"])
def order_corpus(request, tmp_path):
    chats = [*map(make_order_chat, range(8))]
    if request.param == "list":
        return plainact.read(chats)
    path = tmp_path / "chats.jsonl"
    path.write_text("\n\n".join(json.dumps({"messages": messages}) for messages in chats))
    return plainact.read(path)


def test_tool_arguments_enter_state_at_first_turn_that_mentions_them(order_corpus):
    states = [turn.state for turn in order_corpus.dialogues[0].turns]
    assert states == [{"chat": {"order_id": "a0"}}] * 2


def test_tool_results_are_delexicalized(order_corpus):
    expected = ["shall i look?", "[order_id] is at [depot]."]
    assert delexicalize_first_dialogue(order_corpus) == expected


def test_tool_results_are_excluded_from_lexicon(order_corpus):
    assert "lakeside" not in repr(fit_lexicon(order_corpus, order_corpus.dialogues))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"messages": [{"role": "user"', "line 2"),
        ('{"messages": [{"role": "narrator", "content": "x"}]}', "line 2: the speaker 'narrator'"),
        ('{"messages": [], "x": ' + "[" * 100_000, "line 2"),
        (
            json.dumps({"messages": [{"role": "tool", "content": "[" * 40 + "]" * 40}]}),
            "limit of 32",
        ),
    ],
    ids=range(4),
)
def test_invalid_line_error_names_its_cause(tmp_path, line, message):
    (path := tmp_path / "chats.jsonl").write_text(
        json.dumps({"messages": make_order_chat(0)}) + f"\n{line}"
    )
    with pytest.raises(PlainactError, match=message):
        plainact.read(path)
