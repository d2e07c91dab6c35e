import pytest
from help_desk import TODAY
from hypothesis import given, settings
from hypothesis import strategies as st

from plainact.assist.context import AssistContext
from plainact.assist.signatures import Parameter
from plainact.runtime.tools.argument_requests import parse_arguments

PARAMETERS = {
    parameter.name: parameter
    for parameter in (
        Parameter("order_id", "text", "string", True, text_format="alphanumeric"),
        Parameter("zip_code", "text", "string", True, text_format="digits", digit_count=5),
        Parameter("date", "date", "string", True),
        Parameter("amount", "number", "number", True, is_positive=True),
        Parameter("method", "text", "string", True, {"card": "Card", "bank": "Bank"}, True),
        Parameter("destination", "text", "string", True),
    )
}


def parse_text(text, requested_name=None):
    return parse_arguments(
        text,
        [*PARAMETERS.values()],
        AssistContext(None, "en", TODAY),
        requested_parameter=PARAMETERS.get(requested_name),
    )


@pytest.mark.parametrize(
    ("text", "expected_values"),
    [
        ("No, make it Saturday.", {"date": "2027-01-09"}),
        ("Not Friday, Saturday", {"date": "2027-01-09"}),
        ("Saturday the 16th", {"date": "2027-01-16"}),
        ("Saturday or Sunday", {"date": None}),
        ("No, the date is wrong", {"date": None}),
        ("The order is B777", {"order_id": "B777"}),
        ("$40 by card, zip 02139", {"amount": 40, "method": "Card", "zip_code": "02139"}),
        ("Card, no wait, bank", {"method": "Bank"}),
        ("I was charged $90, but I will pay $35", {"amount": 35}),
        ("-20 dollars", {"amount": None}),
        ("0", {"amount": None}),
        ("The cheap one", {}),
    ],
)
def test_value_goes_to_the_only_parameter_of_its_kind(text, expected_values):
    assert parse_text(text) == expected_values


@pytest.mark.parametrize(
    ("requested_name", "text", "expected_values"),
    [
        ("zip_code", "It is 94110", {"zip_code": "94110"}),
        ("zip_code", "9411", {}),
        ("zip_code", "Actually, make that 45", {"amount": 45}),
        ("destination", "To the airport, please", {"destination": "airport"}),
        ("destination", "Let's say New York", {"destination": "New York"}),
        ("destination", "heading to long beach", {"destination": "long beach"}),
        ("amount", "My wife and I", {"amount": 2}),
        ("destination", "Saturday", {"date": "2027-01-09"}),
        ("destination", "No idea", {}),
    ],
)
def test_answer_goes_to_the_requested_parameter_only_if_it_fits(
    requested_name, text, expected_values
):
    assert parse_text(text, requested_name) == expected_values


@settings(max_examples=100)
@given(st.text("0123456789 -.,$ABnot", max_size=14), st.sampled_from([None, *PARAMETERS]))
def test_parsed_values_are_valid(text, requested_name):
    values = {
        name: value for name, value in parse_text(text, requested_name).items() if value is not None
    }
    assert values.get("amount", 1) > 0
    assert len(values.get("zip_code", "00000")) == 5
