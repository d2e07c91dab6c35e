import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainact.assist.customer_facts import MAX_ELAPSED_DAYS, find_elapsed_days, find_lost_terms


@pytest.mark.parametrize(
    ("text", "expected_days"),
    [
        ("It has been five days", 5),
        ("a couple of weeks ago", 14),
        ("Over a week", 8),
        ("2 days, no, 3 months", 90),
        ("Have a nice day", None),
    ],
)
def test_last_duration_is_converted_to_days(text, expected_days):
    assert find_elapsed_days(text) == expected_days


@given(st.text(max_size=12) | st.integers(0).map(str), st.sampled_from(["days", "year"]))
def test_duration_is_bounded(count, unit):
    assert 0 <= (find_elapsed_days(f"{count} {unit}") or 0) <= MAX_ELAPSED_DAYS


def test_only_the_object_of_a_loss_is_lost():
    assert find_lost_terms("I have my receipt, but I forgot my username") == {"username"}
    assert "order" not in find_lost_terms("I forgot to add a bell to my order")
