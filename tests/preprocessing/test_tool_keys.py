import json

import msgspec
import pytest

import plainact
from plainact.preprocessing.tool_keys import remove_personal_keys


def read_corpus(key, **options):
    """Return conversations that all have `key` in a tool's arguments and in its result."""

    def create_messages(index):
        arguments = json.dumps({"order_id": f"A{index}00", key: "half"})
        return [
            {"role": "user", "content": f"Split the bill of order A{index}00 in half."},
            {
                "role": "assistant",
                "tool_calls": [{"function": {"name": "split", "arguments": arguments}}],
            },
            {"role": "tool", "content": json.dumps({"shares": [{key: "31.50", "status": "due"}]})},
            {"role": "assistant", "content": "The share is 31.50."},
        ]

    conversations = [{"messages": create_messages(index)} for index in range(12)]
    return plainact.read(conversations, plainact.ReadOptions(**options))


@pytest.mark.parametrize(
    ("key", "personal_part"),
    [
        ("ada.okonkwo@example.org", b"okonkwo"),
        ("Thaddeus Quillfeather", b"quillfeather"),
        ("credit_card_4421486", b"4421486"),
        ("(791) 582-4288", b"4288"),
    ],
)
def test_recurring_personal_key_is_removed_from_a_copy(key, personal_part):
    corpus = read_corpus(key)
    filtered_corpus = remove_personal_keys(corpus, "en")
    assert personal_part not in msgspec.json.encode(filtered_corpus).lower()
    assert "order_id" in filtered_corpus.schema.slots
    assert filtered_corpus.dialogues[0].tool_calls[0].result == {"shares": [{"status": "due"}]}
    assert key in corpus.dialogues[0].tool_calls[0].arguments


@pytest.mark.parametrize(
    "key", ["max_qty", "iban", "Vin", "@type", "iso8601_date", "Order Status", "Address Line 1"]
)
def test_field_name_is_kept(key):
    corpus = read_corpus(key)
    assert remove_personal_keys(corpus, "en") is corpus


def test_object_under_personal_key_keeps_its_fields():
    corpus = read_corpus("status")
    corpus.dialogues[0].tool_calls[0].result = {"card_4421486": {"brand": "visa"}}
    [call] = remove_personal_keys(corpus, "en").dialogues[0].tool_calls
    assert call.result == {"entry_0": {"brand": "visa"}}


def test_public_corpus_keeps_every_key():
    corpus = read_corpus("ada.okonkwo@example.org", public=True)
    assert remove_personal_keys(corpus, "en") is corpus
