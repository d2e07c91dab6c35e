"""Which predicted conversations fail, at which goal and in which turn (Table 6)."""

from collections.abc import Iterator
from typing import NamedTuple

from plainact.analytics.explorer.page_data import FailureReason
from plainact.data.corpus import Corpus, Dialogue
from plainact.errors import PlainactError
from plainact.evaluation.error_attribution import ErrorStage, has_action_labels
from plainact.evaluation.predictions import Prediction, Predictions
from plainact.evaluation.response_normalization import get_slot_class
from plainact.evaluation.scorer import Scorer
from plainact.evaluation.task_success import MissedGoal
from plainact.ontology.acts import format_placeholder
from plainact.ontology.schema import Schema

PROBLEM_DESCRIPTIONS = {
    "no offer": "{domain}: nothing that fits the goal was offered",
    "wrong offer": "{domain}: the offer may not fit the goal",
    "no answer": "{domain}: {slots} was requested and never given",
}


class Diagnosis(NamedTuple):
    """The dialogue at `dialogue_index` has `failure_reasons` in its `turns`, due to `stage`."""

    dialogue_index: int
    stage: ErrorStage
    failure_reasons: list[FailureReason]
    turns: list[Prediction]


def diagnose_predictions(corpus: Corpus, predictions: Predictions) -> Iterator[Diagnosis]:
    """Yield the dialogues of `corpus` in which `predictions` miss a goal.

    If `corpus` has no goals, yield those with a response that takes none of the logged steps.
    """
    scorer = _create_scorer(corpus, predictions)
    failures = scorer.diagnose_failures(predictions)
    if not all(has_action_labels(turn) for turns in predictions.values() for turn in turns):
        raise PlainactError("These predictions have no actions. Make them with `plainact predict`.")
    has_goals = any(dialogue.goals for dialogue in scorer.dialogues.values())
    dialogue_indices = {dialogue.id: index for index, dialogue in enumerate(corpus.dialogues)}
    for prediction_id, turns in predictions.items():
        dialogue_id = scorer.resolve_id(prediction_id)
        index = dialogue_indices[dialogue_id]
        if dialogue_id in failures:
            stage, missed_goals = failures[dialogue_id]
            dialogue = corpus.dialogues[index]
            failure_reasons = [
                _describe_goal(goal, dialogue, corpus.schema) for goal in missed_goals
            ]
            yield Diagnosis(index, stage, failure_reasons, turns)
        elif not has_goals and (failure_reason := _find_first_mismatch(turns)):
            turn_stage = scorer.attribute_turn_errors(dialogue_id, turns)[failure_reason.turn_index]
            yield Diagnosis(index, turn_stage or "planning", [failure_reason], turns)


def _describe_goal(goal: MissedGoal, dialogue: Dialogue, schema: Schema) -> FailureReason:
    slots = " or ".join(
        format_placeholder(slot)
        for slot in dialogue.goals[goal.domain].requests
        if get_slot_class(slot, schema) == goal.slot_class
    )
    template = PROBLEM_DESCRIPTIONS[goal.problem]
    return FailureReason(goal.turn_index, template.format(domain=goal.domain, slots=slots))


def _find_first_mismatch(turns: list[Prediction]) -> FailureReason | None:
    for index, turn in enumerate(turns):
        if turn.gold_action and set(turn.gold_action).isdisjoint(turn.said_action or ()):
            return FailureReason(index, "the reply takes none of the agent's steps")
    return None


def _create_scorer(corpus: Corpus, predictions: Predictions) -> Scorer:
    """Return a scorer of the first split of `corpus` that has all of `predictions`.

    An id's alias may be unique only within a split, so each split's scorer resolves the ids.
    """
    corpus_splits = {dialogue.split for dialogue in corpus.dialogues}
    for split in ("test", "dev", "train"):
        if split in corpus_splits:
            scorer = Scorer(corpus, split)
            if scorer.dialogues.keys() >= {*map(scorer.resolve_id, predictions)}:
                return scorer
    return Scorer(corpus, "all")
