import pytest

from plainact.preprocessing.tokenizer import tokenize
from plainact.runtime.sentence_kinds import is_outcome_free


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Could I get your name, please?", True),
        ("Thanks. What is your order number?", True),
        ("Please provide your account ID.", True),
        ("You are welcome. Goodbye!", True),
        ("I have refunded that for you.", False),
        ("They are full.", False),
        ("All sorted! Anything else?", False),
        ("It is done, anything else?", False),
        ("Is there anything else now that the refund is on its way?", False),
        ("Did you get the code I sent?", False),
        ("Would you like a copy of the cancelled order?", False),
    ],
)
def test_only_requests_and_courtesies_are_outcome_free(text, expected):
    assert is_outcome_free(tokenize(text)) == expected
