"""Score predictions against a corpus."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from importlib.metadata import version
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from plainact.arrays import IntArray
from plainact.data.corpus import Corpus, Dialogue
from plainact.datasets.multiwoz.scorer_conventions import normalize_dialogue_id
from plainact.errors import PlainactError
from plainact.evaluation.bleu import compute_bleu, compute_bleu_statistics
from plainact.evaluation.diversity import measure_diversity
from plainact.evaluation.error_attribution import (
    ErrorStage,
    attribute_dialogue_error,
    attribute_turn_error,
    count_errors,
    has_action_labels,
)
from plainact.evaluation.predictions import Prediction, Predictions, read_predictions
from plainact.evaluation.references import build_references
from plainact.evaluation.report import (
    MAIN_METRICS,
    DomainScore,
    ErrorAttribution,
    Report,
    compute_confidence_intervals,
    compute_main_metrics,
)
from plainact.evaluation.response_normalization import NormalizedResponse, ResponseNormalizer
from plainact.evaluation.task_success import (
    MissedGoal,
    SlotClassesByTurn,
    TaskOutcome,
    TaskSuccessEvaluator,
    combine_outcomes,
)
from plainact.io_utils import StrPath
from plainact.literals import Split
from plainact.loader import Data, read
from plainact.ontology.database import Database
from plainact.ontology.state import State, are_states_equal, get_active_domains, normalize_state

_FAILED_OUTCOME = TaskOutcome(inform=False, success=False)


class _DialogueResult(NamedTuple):
    dialogue: Dialogue  # truncated to the submitted turns
    turns: list[Prediction]
    responses: list[NormalizedResponse]
    state_matches: list[bool]  # whether each turn's state equals the gold state
    evaluator: TaskSuccessEvaluator
    outcomes: dict[str, TaskOutcome]

    @property
    def slot_classes(self) -> SlotClassesByTurn:
        return [response.slot_classes for response in self.responses]


def score(
    predictions: Predictions | StrPath,
    data: Data,
    split: Split = "test",
    *,
    only_submitted: bool = False,
) -> Report:
    """Score `predictions`, or a file of them, against the `split` of `data`.

    A missing dialogue counts as failed, unless `only_submitted`.
    """
    name = "predictions"
    if not isinstance(predictions, dict):
        name, predictions = str(predictions), read_predictions(predictions)
    return Scorer(data, split)(predictions, only_submitted=only_submitted, name=name)


class Scorer:
    """Scores any number of predictions against the `split` of `data`, which it prepares once."""

    def __init__(self, data: Data, split: Split = "test") -> None:
        self.corpus, self.split = read(data, split=split), split
        self.dialogues = {dialogue.id: dialogue for dialogue in self.corpus.get_split(split)}
        self._gold_domains = {
            dialogue.id: get_active_domains(turn.state for turn in dialogue.turns)
            for dialogue in self.dialogues.values()
        }
        self._has_goals = any(dialogue.goals for dialogue in self.dialogues.values())
        self._ids_by_alias = _index_id_aliases(self.corpus, self.dialogues)
        _check_goal_tables(self.corpus, self.dialogues.values())
        self._database = Database(self.corpus.schema, self.corpus.tables)
        self._normalizer = ResponseNormalizer(
            self.corpus.schema, is_multiwoz=self.corpus.is_multiwoz
        )
        self._reference_source, references = build_references(
            self.corpus, [*self.dialogues.values()]
        )
        self._references = {
            dialogue_id: [self._normalizer(text).text for text in texts]
            for dialogue_id, texts in zip(self.dialogues, references, strict=True)
        }

    def __call__(
        self, predictions: Predictions, *, only_submitted: bool = False, name: str = "predictions"
    ) -> Report:
        """Score `predictions`, which error messages call `name`.

        A missing dialogue counts as failed and a missing response as empty, unless
        `only_submitted`.
        """
        predictions = self._validate_predictions(predictions, name)
        turns = [turn for dialogue_turns in predictions.values() for turn in dialogue_turns]
        has_states = turns[0].state is not None
        has_domains = all(turn.active_domains is not None for turn in turns)
        has_actions = all(map(has_action_labels, turns))
        results = {
            dialogue_id: self._evaluate_dialogue(dialogue, predictions[dialogue_id], has_domains)
            for dialogue_id, dialogue in self.dialogues.items()
            if predictions.get(dialogue_id)
        }
        missing_ids = [dialogue_id for dialogue_id in self.dialogues if dialogue_id not in results]
        scored_ids = [*results] if only_submitted else [*results, *missing_ids]

        statistics, bleu_by_domain = self._compute_statistics(scored_ids, results, only_submitted)
        values = dict(zip(MAIN_METRICS, compute_main_metrics(statistics.sum(axis=0)), strict=True))
        intervals = compute_confidence_intervals(statistics)
        metrics = MAIN_METRICS if self._has_goals else ("bleu",)
        scores = {metric: round(values[metric], 2) for metric in metrics}

        action_matches = [set(turn.action or ()) == set(turn.gold_action or ()) for turn in turns]
        state_matches = [match for result in results.values() for match in result.state_matches]
        responses = [response for result in results.values() for response in result.responses]
        diversity = measure_diversity([response.text for response in responses])
        unknown_counts = Counter(
            placeholder for response in responses for placeholder in response.unknown_placeholders
        )
        known_count = sum(len(response.slot_classes) for response in responses)
        gold_turn_count = sum(len(self.dialogues[dialogue_id].turns) for dialogue_id in results)
        signature = {
            "data": self.corpus.fingerprint,
            "split": self.split,
            "scored": f"{len(scored_ids)}/{len(self.dialogues)}",
            "states": "predicted" if has_states else "gold",
            "bookings": "+".join(sorted({turn.bookings or "unstated" for turn in turns})),
            "domains": "stated" if has_domains else "inferred",
            "references": self._reference_source,
            "plainact": version("plainact"),
        }
        return Report(
            inform=scores.get("inform"),
            success=scores.get("success"),
            bleu=scores["bleu"],
            combined=scores.get("combined"),
            intervals={metric: intervals[metric] for metric in metrics},
            action_accuracy=_compute_percentage(action_matches) if has_actions else None,
            trigrams=diversity.trigrams,
            placeholders_per_turn=round((known_count + unknown_counts.total()) / len(responses), 3),
            asked_share=_compute_requested_fraction(results.values()) if self._has_goals else None,
            joint_goal_accuracy=(
                _compute_percentage(state_matches)
                if has_states and self.corpus.has_states
                else None
            ),
            dialogues=len(results),
            missing_dialogues=missing_ids,
            missing_turns=gold_turn_count - len(turns),
            unknown_placeholders=dict(unknown_counts),
            domains=self._score_domains(scored_ids, results, bleu_by_domain),
            richness=diversity,
            blame=self._attribute_errors(results) if has_actions else None,
            signature="|".join(f"{key}:{value}" for key, value in signature.items()),
        )

    def attribute_turn_errors(
        self, dialogue_id: str, turns: list[Prediction]
    ) -> list[ErrorStage | None]:
        """Return the stage at fault in each of the `turns` of `dialogue_id`; None if correct."""
        _, state_matches = self._resolve_states(self.dialogues[self.resolve_id(dialogue_id)], turns)
        return [*map(attribute_turn_error, turns, state_matches, strict=True)]

    def diagnose_failures(
        self, predictions: Predictions
    ) -> dict[str, tuple[ErrorStage, list[MissedGoal]]]:
        """Return the stage at fault and the missed goals of each failed dialogue, by its id."""
        predictions = self._validate_predictions(predictions, "predictions")
        has_domains = all(
            turn.active_domains is not None for turns in predictions.values() for turn in turns
        )
        failures = {}
        for dialogue_id, turns in predictions.items():
            if not turns:
                continue
            result = self._evaluate_dialogue(self.dialogues[dialogue_id], turns, has_domains)
            if not combine_outcomes(result.outcomes.values()).success:
                gold_classes = [
                    self._normalizer(" ".join(turn.gold_action or ())).slot_classes
                    for turn in turns
                ]
                missed_goals = result.evaluator.find_missed_goals(result.slot_classes, gold_classes)
                failures[dialogue_id] = self._attribute_failure(result), [*missed_goals]
        return failures

    def resolve_id(self, prediction_id: str) -> str:
        """Return the corpus's id for `prediction_id`, a key of a predictions file."""
        if prediction_id in self.dialogues:
            return prediction_id
        return self._ids_by_alias.get(prediction_id, normalize_dialogue_id(prediction_id))

    def _validate_predictions(self, predictions: Predictions, name: str) -> Predictions:
        """Return `predictions` under the corpus's ids, or raise PlainactError."""
        turns_by_id = {self.resolve_id(key): turns for key, turns in predictions.items()}
        if len(turns_by_id) < len(predictions):
            ((duplicate_id, _),) = Counter(map(self.resolve_id, predictions)).most_common(1)
            raise PlainactError(
                f"{name}: has one dialogue under two spellings of its id ({duplicate_id})."
            )
        if unknown_ids := [key for key in turns_by_id if key not in self.dialogues]:
            raise PlainactError(
                f"{name}: {len(unknown_ids)} dialogues, such as {unknown_ids[0]}, are not in the "
                f"{self.split} split of {self.corpus.name}. Check --split and --data."
            )
        for dialogue_id, turns in turns_by_id.items():
            if len(turns) > (expected_count := len(self.dialogues[dialogue_id].turns)):
                raise PlainactError(
                    f"{name}: dialogue {dialogue_id} has {len(turns)} replies for "
                    f"{expected_count} agent turns."
                )
        id_by_has_state = {
            turn.state is not None: dialogue_id
            for dialogue_id, turns in turns_by_id.items()
            for turn in turns
        }
        if not id_by_has_state:
            raise PlainactError(f"{name}: holds no replies.")
        if len(id_by_has_state) > 1:
            raise PlainactError(
                f"{name}: only some turns have a state (one in {id_by_has_state[False]} has none). "
                "Give every turn its state, or none to be scored with the gold states."
            )
        return turns_by_id

    def _evaluate_dialogue(
        self, dialogue: Dialogue, turns: list[Prediction], has_domains: bool
    ) -> _DialogueResult:
        dialogue = replace(dialogue, turns=dialogue.turns[: len(turns)])
        states, state_matches = self._resolve_states(dialogue, turns)
        domains = [turn.active_domains or [] for turn in turns] if has_domains else None
        evaluator = self._create_evaluator(dialogue, states, domains)
        responses = [self._normalizer(turn.response) for turn in turns]
        outcomes = evaluator.evaluate_domains([response.slot_classes for response in responses])
        return _DialogueResult(dialogue, turns, responses, state_matches, evaluator, outcomes)

    def _resolve_states(
        self, dialogue: Dialogue, turns: list[Prediction]
    ) -> tuple[list[State], list[bool]]:
        """Return the state that each of `turns` is scored with, and whether it is the gold one."""
        gold_states = [turn.state for turn in dialogue.turns[: len(turns)]]
        states = [
            gold_state if turn.state is None else normalize_state(turn.state, self.corpus.schema)
            for turn, gold_state in zip(turns, gold_states, strict=True)
        ]
        return states, [
            state == gold_state or are_states_equal(state, gold_state)
            for state, gold_state in zip(states, gold_states, strict=True)
        ]

    def _create_evaluator(
        self, dialogue: Dialogue, states: list[State], domains: list[list[str]] | None = None
    ) -> TaskSuccessEvaluator:
        domains = domains or [[domain or ""] for domain in get_active_domains(states)]
        return TaskSuccessEvaluator(dialogue, states, domains, self._database)

    def _compute_statistics(
        self, scored_ids: list[str], results: dict[str, _DialogueResult], only_submitted: bool
    ) -> tuple[IntArray, dict[str, float]]:
        """Return a row of `compute_main_metrics` inputs per dialogue, and each domain's BLEU."""
        responses, references, row_indices, outcome_rows, domains = [], [], [], [], []
        for row_index, dialogue_id in enumerate(scored_ids):
            result, reference_texts = results.get(dialogue_id), self._references[dialogue_id]
            response_texts = [response.text for response in result.responses] if result else []
            turn_count = len(response_texts) if only_submitted else len(reference_texts)
            responses += response_texts + [""] * (turn_count - len(response_texts))
            references += reference_texts[:turn_count]
            row_indices += [row_index] * turn_count
            domains += self._gold_domains[dialogue_id][:turn_count]
            outcome = combine_outcomes(result.outcomes.values()) if result else _FAILED_OUTCOME
            outcome_rows.append((1, *outcome))
        turn_statistics = compute_bleu_statistics(responses, references)
        dialogue_statistics = np.zeros((len(scored_ids), turn_statistics.shape[1]), np.int64)
        np.add.at(dialogue_statistics, row_indices, turn_statistics)
        turn_domains = np.array(domains, object)
        bleu_by_domain = {
            domain: compute_bleu(turn_statistics[turn_domains == domain].sum(axis=0))
            for domain in set(domains)
            if domain
        }
        return np.hstack([np.array(outcome_rows), dialogue_statistics]), bleu_by_domain

    def _score_domains(
        self,
        scored_ids: list[str],
        results: dict[str, _DialogueResult],
        bleu_by_domain: dict[str, float],
    ) -> dict[str, DomainScore]:
        outcomes_by_domain = defaultdict(list)
        for dialogue_id in scored_ids:
            result = results.get(dialogue_id)
            for domain in self.dialogues[dialogue_id].goals:
                outcome = result.outcomes[domain] if result else _FAILED_OUTCOME
                outcomes_by_domain[domain].append(outcome)
        return {
            domain: DomainScore(
                len(outcomes),
                _compute_percentage([outcome.inform for outcome in outcomes]),
                _compute_percentage([outcome.success for outcome in outcomes]),
                round(bleu_by_domain.get(domain, 0), 2),
            )
            for domain, outcomes in sorted(outcomes_by_domain.items())
        }

    def _attribute_errors(self, results: dict[str, _DialogueResult]) -> ErrorAttribution:
        turn_stages: list[ErrorStage | None] = []
        stages_by_id = {}
        for dialogue_id, result in results.items():
            turn_stages += map(
                attribute_turn_error, result.turns, result.state_matches, strict=True
            )
            if not combine_outcomes(result.outcomes.values()).success:
                stages_by_id[dialogue_id] = self._attribute_failure(result)
        dialogue_counts = count_errors([*stages_by_id.values()])
        return ErrorAttribution(count_errors(turn_stages), dialogue_counts, stages_by_id)

    def _attribute_failure(self, result: _DialogueResult) -> ErrorStage:
        planned_classes = [
            self._normalizer(" ".join(turn.action or ())).slot_classes for turn in result.turns
        ]
        gold_states = [turn.state for turn in result.dialogue.turns]
        gold_evaluator = self._create_evaluator(result.dialogue, gold_states)
        return attribute_dialogue_error(
            succeeds_with_gold_states=(
                not all(result.state_matches)
                and _is_successful(gold_evaluator, result.slot_classes)
            ),
            succeeds_as_planned=_is_successful(result.evaluator, planned_classes),
        )


def _is_successful(evaluator: TaskSuccessEvaluator, slot_classes: SlotClassesByTurn) -> bool:
    return combine_outcomes(evaluator.evaluate_domains(slot_classes).values()).success


def _index_id_aliases(corpus: Corpus, dialogue_ids: Collection[str]) -> dict[str, str]:
    """Map each alias that identifies exactly one of `dialogue_ids` to that id."""
    ids_by_alias = defaultdict(list)
    for dialogue_id, alias in corpus.id_aliases.items():
        if dialogue_id in dialogue_ids:
            ids_by_alias[alias].append(dialogue_id)
    return {alias: ids[0] for alias, ids in ids_by_alias.items() if len(ids) == 1}


def _check_goal_tables(corpus: Corpus, dialogues: Collection[Dialogue]) -> None:
    """Raise PlainactError if Inform on `dialogues` needs an entity table that `corpus` lacks."""
    goal_domains = {domain for dialogue in dialogues for domain in dialogue.goals}
    if missing_domains := (goal_domains & corpus.schema.domains.keys()) - corpus.tables.keys():
        raise PlainactError(
            f"{corpus.name}: Inform needs the table of the domain {min(missing_domains)!r}. "
            "Pass it with --db."
        )


def _compute_requested_fraction(results: Collection[_DialogueResult]) -> float | None:
    """Return the fraction of the informed requestable slot classes that the goals request."""
    is_requested = [
        slot_class in result.evaluator.requested_classes
        for result in results
        for slot_class in result.evaluator.find_requestable_classes(result.slot_classes)
    ]
    return round(is_requested.count(True) / len(is_requested), 3) if is_requested else None


def _compute_percentage(flags: Sequence[bool]) -> float:
    return round(100 * flags.count(True) / len(flags), 2)
