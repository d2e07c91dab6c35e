"""The result of scoring, and its bootstrap confidence intervals."""

import numpy as np
from msgspec import Struct

from plainact.arrays import IntArray
from plainact.evaluation.bleu import compute_bleu
from plainact.evaluation.diversity import DiversityMetrics
from plainact.evaluation.error_attribution import ErrorStage

RESAMPLE_COUNT = 1000
MAIN_METRICS = ("inform", "success", "bleu", "combined")


class DomainScore(Struct):
    """The scores of one domain.

    Attributes:
        dialogues: The number of dialogues whose goal includes the domain.
        inform: The Inform rate in the domain.
        success: The Success rate in the domain.
        bleu: BLEU on the turns in which the gold states make the domain active.
    """

    dialogues: int
    inform: float
    success: float
    bleu: float


class ErrorAttribution(Struct):
    """Errors by the stage at fault.

    Attributes:
        turns: The number of wrong turns, by stage.
        dialogues: The number of failed dialogues, by stage.
        failed: The stage at fault in each failed dialogue, by dialogue id.
    """

    turns: dict[str, int]
    dialogues: dict[str, int]
    failed: dict[str, ErrorStage]


class Report(Struct, kw_only=True):
    """All scores. Rates are percentages, and a metric that does not apply is None.

    Attributes:
        inform: The rate of dialogues in which the offered entities satisfy the goal.
        success: The rate of those in which every requested slot is informed as well.
        bleu: Corpus BLEU of the delexicalized responses.
        combined: The mean of `inform` and `success`, plus `bleu`.
        intervals: The 95% confidence intervals of those four metrics.
        action_accuracy: The rate of turns whose planned action is the gold action.
        trigrams: The number of distinct trigrams.
        placeholders_per_turn: The mean number of placeholders in a response.
        asked_share: The fraction of the informed requestable slots that the goal requests.
        joint_goal_accuracy: The rate of turns whose predicted state is the gold state.
        dialogues: The number of submitted dialogues.
        missing_dialogues: The ids of the dialogues that were not submitted.
        missing_turns: The number of turns missing from the ends of submitted dialogues.
        unknown_placeholders: The count of each placeholder that the schema lacks.
        domains: The scores of each goal domain.
        richness: The lexical diversity of the responses.
        blame: The errors by the stage at fault.
        signature: The data and settings that the scores depend on.
    """

    inform: float | None
    success: float | None
    bleu: float
    combined: float | None
    intervals: dict[str, tuple[float, float]]
    action_accuracy: float | None
    trigrams: int
    placeholders_per_turn: float
    asked_share: float | None
    joint_goal_accuracy: float | None
    dialogues: int
    missing_dialogues: list[str]
    missing_turns: int
    unknown_placeholders: dict[str, int]
    domains: dict[str, DomainScore]
    richness: DiversityMetrics
    blame: ErrorAttribution | None
    signature: str


def compute_combined_score(inform: float, success: float, bleu: float) -> float:
    """Return the mean of `inform` and `success`, plus `bleu`."""
    return float(inform + success) / 2 + bleu


def compute_main_metrics(summed_statistics: IntArray) -> list[float]:
    """Return the values of `MAIN_METRICS`.

    Args:
        summed_statistics: The counts of all, informed and successful dialogues, followed by the
            summed BLEU statistics.
    """
    inform, success = 100 * summed_statistics[1:3] / summed_statistics[0]
    bleu = compute_bleu(summed_statistics[3:])
    return [float(inform), float(success), bleu, compute_combined_score(inform, success, bleu)]


def compute_confidence_intervals(statistics: IntArray) -> dict[str, tuple[float, float]]:
    """Return 95% bootstrap intervals of `MAIN_METRICS` from `statistics`, a row per dialogue.

    Whole dialogues are resampled, because the turns of one dialogue are not independent.
    """
    rng, dialogue_count = np.random.default_rng(0), len(statistics)
    resampled_metrics = []
    for _ in range(RESAMPLE_COUNT):
        indices = rng.integers(dialogue_count, size=dialogue_count)
        weights = np.bincount(indices, minlength=dialogue_count)
        resampled_metrics.append(compute_main_metrics(weights @ statistics))
    bounds = np.percentile(resampled_metrics, [2.5, 97.5], axis=0).T.tolist()
    return {
        metric: (round(lower_bound, 1), round(upper_bound, 1))
        for metric, (lower_bound, upper_bound) in zip(MAIN_METRICS, bounds, strict=True)
    }
