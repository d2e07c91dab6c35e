import pytest
from helpers import MULTIWOZ_TABLES
from hypothesis import given
from hypothesis import strategies as st

from plainact.datasets.multiwoz.schema import load_multiwoz_schema
from plainact.ontology.database import Database

DATABASE = Database(load_multiwoz_schema(), MULTIWOZ_TABLES)


@given(st.integers(0, 23), st.integers(0, 59))
def test_at_least_constraint_matches_equal_and_later_times(hour, minute):
    trains = DATABASE.find_entities("train", {"leaveat": f"{hour:02}:{minute:02}"})
    first_hour = hour + 1 if minute else hour
    assert trains == MULTIWOZ_TABLES["train"][first_hour:]


@pytest.mark.parametrize(
    ("constraints", "expected_count"),
    [
        ({"area": "dontcare", "people": "2"}, 2),
        ({"parking": "no"}, 1),
        ({"name": "copper arms"}, 1),
        ({"type": "guest house"}, 1),
        ({"area": "none"}, 0),
    ],
)
def test_find_entities_applies_constraints(constraints, expected_count):
    assert len(DATABASE.find_entities("hotel", constraints)) == expected_count
