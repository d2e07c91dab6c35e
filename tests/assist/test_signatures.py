import pytest

from plainact.assist.signatures import infer_signatures
from plainact.data.corpus import ToolCall


def infer_parameters(argument_rows):
    calls = [[ToolCall("pay", arguments)] for arguments in argument_rows]
    (signature,) = infer_signatures(calls, lambda value: value != "Zed")
    return {parameter.name: parameter for parameter in signature.parameters}


@pytest.mark.parametrize(
    ("values", "canonical_value", "expected_value"),
    [
        (["10.50", "3.00", "7.25"], "4.5", "4.50"),
        ([10, 3, 7], "4", 4),
        ([10, 3, 7], "4.5", None),
        ([True, False, True], "false", False),
        (["2026-01-02", "2026-01-03", "2026-01-04"], "7", None),
        (["Gold"] * 3, "gold", "Gold"),
        (["a@b.org", "c@d.org", "e@f.org"], "b123", None),
        (["A1", "B2", "C3"], "a@b1.org", None),
    ],
)
def test_value_is_validated_and_encoded_as_in_logs(values, canonical_value, expected_value):
    parameter = infer_parameters([{"field": value} for value in values])["field"]
    assert parameter.encode_value(canonical_value, canonical_value) == expected_value


def test_rare_keys_and_personal_values_are_not_kept():
    rows = [{"tier": "gold", "to": "Zed", "password": "tulip", f"card_{i}": 1} for i in range(5)]
    known_values = {name: item.known_values for name, item in infer_parameters(rows).items()}
    assert known_values == {"tier": {"gold": "gold"}, "to": {}, "password": {}}


def test_argument_of_some_calls_is_optional():
    parameters = infer_parameters([{"id": 1, "note": "x"}] * 3 + [{"id": 2}] * 3)
    assert (parameters["id"].is_required, parameters["note"].is_required) == (True, False)
