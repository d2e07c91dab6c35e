import pytest
from helpers import MULTIWOZ_TABLES
from hypothesis import given
from hypothesis import strategies as st

from plainact import PlainactError
from plainact.datasets.multiwoz.schema import load_multiwoz_schema
from plainact.preprocessing.delexicalization import lexicalize
from plainact.preprocessing.lexicon import LexiconExample, build_lexicon
from plainact.preprocessing.preprocessor import MAX_UTTERANCE_TOKENS, Preprocessor
from plainact.preprocessing.tokenizer import detokenize

SCHEMA = load_multiwoz_schema()
LEXICON_EXAMPLES = [LexiconExample(("guesthouses",), frozenset())] * 2
PREPROCESSOR = Preprocessor(SCHEMA, build_lexicon(SCHEMA, MULTIWOZ_TABLES, LEXICON_EXAMPLES))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Birch Lodge is in the north.", "[name] is in the [area]."),
        ("I have 2 guesthouses for 3 nights.", "i have [choice] [type]s for [stay] nights."),
        (
            "TR900 leaves at 9:00 and arrives by 9:50",
            "[trainid] leaves at [leaveat] and arrives by [arriveby]",
        ),
        ("Is [name] that one?", "is [ name ] that one?"),
    ],
)
def test_values_are_delexicalized(text, expected):
    assert detokenize(PREPROCESSOR.annotate_text(text).delexicalized_tokens) == expected


def test_lexicalize_inverts_delexicalization():
    text = "birch lodge is among the guesthouses in the north."
    utterance = PREPROCESSOR.annotate_text(text)
    values = {mention.slot_value.slot: mention.slot_value.value for mention in utterance.mentions}
    assert lexicalize(detokenize(utterance.delexicalized_tokens), values) == text


def test_lexicalize_names_the_slot_without_a_value():
    with pytest.raises(PlainactError, match="phone"):
        lexicalize("call [phone]", {"name": "birch lodge"})


@given(st.text(max_size=80) | st.text("0123456789: .,ap£-trcb", max_size=40))
def test_mentions_never_overlap(text):
    utterance = PREPROCESSOR.annotate_text(text)
    boundaries = [index for mention in utterance.mentions for index in (mention.start, mention.end)]
    boundaries = [0, *boundaries, len(utterance.tokens)]
    assert boundaries == sorted(boundaries)


def test_offsets_of_a_truncated_message_locate_its_last_tokens():
    text = " ".join(f"Word{index}" for index in range(2 * MAX_UTTERANCE_TOKENS))
    substrings = [text[start:end] for start, end in PREPROCESSOR.annotate_text(text).offsets]
    assert substrings == text.split()[MAX_UTTERANCE_TOKENS:]
