import pytest

from plainact.runtime.tasks.negation import is_category_excluded


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("any KEYWORD but *", True),
        ("i don't want a KEYWORD in the *", True),
        ("as long as we don't end up with * again", True),
        ("no PHRASE, * or PHRASE", True),
        ("we've already done the PHRASE and the *", True),
        ("* KEYWORD upsets my stomach", True),
        ("my partner finds * tedious", True),
        ("we've seen more than enough *", True),
        ("not far from the *", False),
        ("i wouldn't say no to *", False),
        ("* is no problem", False),
        ("no, * please", False),
        ("a KEYWORD but *", False),
        ("no PHRASE in the *", False),
        ("nowhere noisy in the *", False),
        ("a * KEYWORD that isn't PHRASE", False),
        ("isn't there anything *?", False),
    ],
)
def test_is_category_excluded(text, expected):
    assert is_category_excluded(*text.split("*")) == expected
