import pytest

from plainact.datasets.multiwoz.schema import load_multiwoz_schema


@pytest.mark.parametrize("spelling", ["18:00", "18 : 00", "1800", "after 18.00", "6 pm"])
def test_time_is_normalized_from_any_spelling(spelling):
    assert load_multiwoz_schema().normalize_value("leaveat", spelling) == "18:00"
