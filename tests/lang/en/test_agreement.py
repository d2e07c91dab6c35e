import pytest

from plainact.lang.en.agreement import singularize_counts


@pytest.mark.parametrize(
    ("text", "expected_text"),
    [
        ("It has 1 bedrooms and 21 baths.", "It has 1 bedroom and 21 baths."),
        ("There are 1 days left.", "There is 1 day left."),
        ("Terminal 1 opens in 2.1 hours.", "Terminal 1 opens in 2.1 hours."),
    ],
)
def test_noun_agrees_with_a_count_of_one(text, expected_text):
    assert singularize_counts(text) == expected_text
