import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainact.assist.tool_results import MAX_RECORDS, classify_result, list_records

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda children: st.lists(children) | st.dictionaries(st.text(max_size=3), children),
)


@pytest.mark.parametrize(
    ("result", "expected_status"),
    [
        ({"status": "shipped"}, "success"),
        ({"error": None, "id": 4}, "success"),
        ({"pets_allowed": False, "name": "Elm"}, "success"),
        ("A refund has been made.", "success"),
        ([], "empty"),
        (None, "empty"),
        ({"orders": []}, "empty"),
        (False, "failure"),
        ({"verified": False}, "failure"),
        ({"refunded": False}, "failure"),
        ({"status": "not_found"}, "failure"),
        ({"error": "timeout"}, "failure"),
        ({"data": {"success": False}}, "failure"),
        ([{"error": "denied"}], "failure"),
        ("Error: user not found", "failure"),
    ],
)
def test_classify_result(result, expected_status):
    assert classify_result(result) == expected_status


def test_nested_objects_merge_and_list_items_are_separate_records():
    result = {"id": 1, "owner": {"city": "Ely"}, "items": [{"sku": "a"}, {"sku": "b"}]}
    assert list_records(result) == [{"id": 1, "city": "Ely"}, {"sku": "a"}, {"sku": "b"}]


@given(json_values)
def test_records_are_flat_and_bounded(result):
    records = list_records(result)
    assert len(records) <= MAX_RECORDS
    assert all(isinstance(value, str | int) for record in records for value in record.values())
