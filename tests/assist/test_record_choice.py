from datetime import date

import pytest

from plainact.assist.record_choice import find_chosen_record_index

RECORDS = [
    {"name": "Harbor Line", "city": "Reno", "fare": "44", "leaving_time": "11:40"},
    {"name": "Maple Coach", "city": "Reno", "fare": "9", "leaving_time": "07:20"},
    {"name": "Night Owl", "city": "Reno", "fare": "38", "leaving_time": "22:10"},
]


@pytest.mark.parametrize(
    ("text", "expected_index"),
    [
        ("Book the last one", 2),
        ("Maple Coach to Reno", 1),
        ("The maple one", 1),
        ("I would like the 7:20 am", 1),
        ("Which is cheapest?", 1),
        ("Anything cheaper?", 2),
        ("Is there a later one?", 2),
        ("Not the second one, the third", 2),
        ("I will book later", None),
        ("How about the 3rd?", None),
        ("Two seats to Reno", None),
    ],
)
def test_text_chooses_a_record(text, expected_index):
    assert find_chosen_record_index(RECORDS, text, 0, date(2027, 3, 1)) == expected_index
