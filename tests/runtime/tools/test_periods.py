from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plainact.runtime.tools.periods import find_period

TODAY = date(2027, 3, 3)  # a Wednesday


def get_day(day, month=3):
    return date(2027, month, day)


@pytest.mark.parametrize(
    ("text", "expected_start", "expected_end"),
    [
        ("March 5 to 9", get_day(5), get_day(9)),
        ("12-15 March, please", get_day(12), get_day(15)),
        ("from March 30 until 2", get_day(30), get_day(2, 4)),
        ("Monday through Thursday", get_day(8), get_day(11)),
        ("three nights starting March 11", get_day(11), timedelta(3)),
        ("for a week", None, timedelta(7)),
        ("back on the 15th", None, get_day(15)),
        ("March 5 to 9 pm", None, None),
        ("in three days", None, None),
    ],
)
def test_period_has_its_start_and_end(text, expected_start, expected_end):
    assert find_period(text, TODAY)[:2] == (expected_start, expected_end)


def test_mask_hides_only_the_count_of_nights():
    text = "2 rooms for 3 nights"
    assert find_period(text, TODAY).mask_text(text).split() == ["2", "rooms", "for"]


WORDS = ["March", "31", "0", "5", "to", "-", "the", "2nd", "nights", "9999-12-31", "Monday"]


@settings(max_examples=100)
@given(st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join))
def test_mask_keeps_offsets(text):
    assert len(find_period(text, TODAY).mask_text(text)) == len(text)
