"""The small exports in tests/cases/exports, each of which stands for a kind of fault."""

import unicodedata

import pytest
from corpus_helpers import EXPORT_CASES, read_exchanges

import plainact
from plainact import PlainactError
from plainact.data.corpus import ToolCall

COMPLAINT = ("my lamp came broken", "sorry, what is the order number?")
REPLACEMENT = ("it is 4471", "a new lamp is on its way")
LOST_CARD = [("I lost my card.", "Shall I block it?"), ("Yes", "It is blocked.")]


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("intercom-parts.csv", {}, [[("my lamp came broken", "sorry, we'll send one")]]),
        ("intercom.json", {}, [[COMPLAINT]]),
        ("chatwoot.csv", {}, [[COMPLAINT]]),
        ("chatwoot-with-bot.csv", {}, [[COMPLAINT]]),
        ("zendesk.ndjson", {}, [[COMPLAINT], [COMPLAINT]]),
        ("sharegpt.json", {}, [[COMPLAINT]]),
        ("twcs.csv", {}, [[COMPLAINT]]),
        ("slack", {"agent": ["U2"]}, [[COMPLAINT]]),
        ("whatsapp-android.txt", {"agent": ["Shop"]}, [[COMPLAINT]]),
        ("whatsapp-number.txt", {"agent": ["Shop"]}, [[COMPLAINT, REPLACEMENT]]),
        ("message-id.csv", {}, [[COMPLAINT, REPLACEMENT]]),
        ("openai-bad-arguments.jsonl", {}, [[COMPLAINT], [REPLACEMENT]]),
        ("js-date.csv", {}, [[COMPLAINT]]),
        ("midnight.csv", {}, [LOST_CARD]),
        ("dst.csv", {}, [LOST_CARD]),
        ("minute.csv", {}, [[("", "Is this your card?"), ("Yes", LOST_CARD[0][1]), LOST_CARD[1]]]),
        (
            "months",
            {},
            [[("What is my balance?", "It is low.")], [("I lost my card.", "It is blocked.")]],
        ),
    ],
)
def test_export_has_expected_turns(name, options, expected):
    assert [*read_exchanges(EXPORT_CASES / name, **options).values()] == expected


@pytest.mark.parametrize(
    ("name", "note", "count"),
    [
        ("intercom-parts.csv", "notes and automatic messages left out", 1),
        ("intercom.json", "notes and automatic messages left out", 1),
        ("chatwoot.csv", "notes and automatic messages left out", 1),
        ("chatwoot-with-bot.csv", "notes and automatic messages left out", 2),
        ("openai-bad-arguments.jsonl", "tool calls with invalid JSON arguments left out", 1),
        ("months", "conversations that reuse an id, kept apart", 1),
    ],
)
def test_omissions_are_counted(name, note, count):
    assert plainact.read(EXPORT_CASES / name).skip_counts == {note: count}


def test_single_slack_message_is_counted():
    corpus = plainact.read(EXPORT_CASES / "slack", plainact.ReadOptions(agent=["U2"]))
    assert corpus.skip_counts["conversations with no agent message left out"] == 1


@pytest.mark.parametrize("name", ["slack", "whatsapp-number.txt"])
def test_export_with_named_speakers_requires_agent_option(name):
    with pytest.raises(PlainactError, match="Name the agents with --agent"):
        plainact.read(EXPORT_CASES / name)


@pytest.mark.parametrize(("name", "line_number"), [("quote.csv", 2), ("quote2.csv", 3)])
def test_unclosed_quote_error_names_its_line(name, line_number):
    with pytest.raises(PlainactError, match=f"line {line_number}: a quote is never closed"):
        plainact.read(EXPORT_CASES / name)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("anthropic.jsonl", [ToolCall("find_order", {"order": "4471"}, {"carrier": "heron post"})]),
        (
            "openai-two-tools.jsonl",
            [
                ToolCall("find_order", {"id": "4471"}, {}),
                ToolCall("find_product", {"id": "88"}, {}),
            ],
        ),
        ("openai-bad-arguments.jsonl", []),
    ],
)
def test_tool_calls_keep_name_arguments_and_result(name, expected):
    assert plainact.read(EXPORT_CASES / name).dialogues[-1].tool_calls == expected


def test_message_with_weight_zero_is_context_only():
    (dialogue,) = plainact.read(EXPORT_CASES / "openai-weight.jsonl").dialogues
    assert [(turn.agent, turn.is_context_only) for turn in dialogue.turns] == [
        ("go away", True),
        (COMPLAINT[1], False),
    ]


@pytest.mark.parametrize("name", ["mail-html.csv", "mail-quoted.csv"])
def test_mail_has_turns_of_clean_export(name):
    assert read_exchanges(EXPORT_CASES / name) == read_exchanges(EXPORT_CASES / "mail-clean.csv")


def test_markdown_is_removed():
    ((_, reply),) = read_exchanges(EXPORT_CASES / "markdown.jsonl")["1"]
    assert reply == "here it is:\nFlight: 0\nshall i change this flight?"


def test_accents_are_composed():
    path = EXPORT_CASES / "accents.csv"
    text = "".join(user + agent for turns in read_exchanges(path).values() for user, agent in turns)
    assert not unicodedata.is_normalized("NFC", path.read_text(encoding="utf-8"))
    assert unicodedata.is_normalized("NFC", text)


def test_chinese_text_is_preserved():
    assert read_exchanges(EXPORT_CASES / "chinese.csv")["c000"][2] == (
        "明白了",
        "感谢您的咨询，再见。",
    )
