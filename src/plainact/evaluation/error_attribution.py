"""Attribute errors to tracking, planning or realization, as in the paper's Table 6."""

from collections.abc import Sequence
from typing import Literal

from plainact.evaluation.predictions import Prediction

ErrorStage = Literal["tracking", "planning", "realisation"]
ERROR_STAGES: tuple[ErrorStage, ...] = ("tracking", "planning", "realisation")


def has_action_labels(prediction: Prediction) -> bool:
    """Return whether `prediction` has the three actions that error attribution compares."""
    return None not in (prediction.action, prediction.said_action, prediction.gold_action)


def attribute_turn_error(prediction: Prediction, is_state_correct: bool) -> ErrorStage | None:
    """Return the stage at fault in `prediction`, or None if its response has the gold action.

    A wrong plan is attributed to tracking unless `is_state_correct`.
    """
    gold_action = set(prediction.gold_action or ())
    if set(prediction.said_action or ()) == gold_action:
        return None
    if set(prediction.action or ()) == gold_action:
        return "realisation"
    return "planning" if is_state_correct else "tracking"


def attribute_dialogue_error(
    *, succeeds_with_gold_states: bool, succeeds_as_planned: bool
) -> ErrorStage:
    """Return the stage whose correction alone would make a failed dialogue succeed.

    Args:
        succeeds_with_gold_states: Whether its responses succeed when scored with the gold states.
        succeeds_as_planned: Whether it succeeds when its planned actions replace its responses.
    """
    if succeeds_as_planned:
        return "realisation"
    return "tracking" if succeeds_with_gold_states else "planning"


def count_errors(stages: Sequence[ErrorStage | None]) -> dict[str, int]:
    """Return how often each stage occurs in `stages`."""
    return {stage: stages.count(stage) for stage in ERROR_STAGES}
