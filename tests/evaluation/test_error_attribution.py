import pytest

from plainact.evaluation.error_attribution import attribute_turn_error
from plainact.evaluation.predictions import Prediction


@pytest.mark.parametrize(
    ("planned_act", "realized_act", "is_state_correct", "expected_stage"),
    [
        ("b", "a", False, None),
        ("a", "b", False, "realisation"),
        ("b", "b", True, "planning"),
        ("b", "b", False, "tracking"),
    ],
)
def test_turn_error_is_attributed_to_first_wrong_stage(
    planned_act, realized_act, is_state_correct, expected_stage
):
    turn = Prediction("", action=[planned_act], said_action=[realized_act], gold_action=["a"])
    assert attribute_turn_error(turn, is_state_correct) == expected_stage
