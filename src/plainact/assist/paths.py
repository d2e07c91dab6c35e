"""The paths of the logged conversations, and how a live conversation's evidence weights them."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from plainact.assist.problems import list_content_terms
from plainact.assist.signatures import split_identifier
from plainact.assist.tool_profiles import ToolProfile

# The likelihoods of a path, relative to one that matches the evidence.
MISSING_CALL_WEIGHT = 0.6  # it lacks a call of the conversation
UNKNOWN_WEIGHT = 0.2  # it has no value to compare
CONFLICT_WEIGHT = 0.03  # it has another value
# Of a path in which a check is followed by no change, a later change, or a change at once.
CONFIRMED_WEIGHTS = CONFLICT_WEIGHT, 0.6, 1.0
MIN_TIMED_SUPPORT, MIN_NAMED_SUPPORT = 0.3, 0.02
MIN_LIMIT_COVARIANCE = 0.08  # between exceeding a time limit and a change; at most 0.25
MAX_DURATION_RATIO = 2  # by which a duration may be outside the range of the logged ones
OWN_FACT_WEIGHT = 0.5  # of a path's own fact, against the facts of the paths with its outcome
RATE_SMOOTHING, FACT_SMOOTHING, BASE_RATE = 0.05, 0.04, 0.25  # the first two are path weights
VOLUNTEERED_ITEM = "<volunteered>"  # the customer stated a value that nobody requested

type Weights = NDArray[np.float64]
type Flags = NDArray[np.bool]
type DurationStatus = Literal["unknown", "evaluated", "unusual"]


class PathStep(Struct, frozen=True, array_like=True):
    """A tool, a piece of advice or a notice.

    Attributes:
        name: The tool's name, or else the reply id.
        items: What the agent requested for it, each with the uncommon word of the problem that
            the request took up, or "".
        value: The one of the tool's recurring `values` that its result has, or "".
        value_item: The one of `items` whose answer the result repeats, `VOLUNTEERED_ITEM` or "".
        has_value: Whether the result has any value beside its usual words.
        is_reported: Whether the agent then told the customer a fact.
        amount: The one of the tool's `standard_amounts` that its result has, or "".
    """

    name: str
    items: dict[str, str] = {}
    value: str = ""
    value_item: str = ""
    has_value: bool = False
    is_reported: bool = False
    amount: str = ""


class Path(Struct, frozen=True, array_like=True):
    """The `steps` of a conversation.

    Attributes:
        final_items: What the agent requested after the last call, as in `PathStep.items`.
        denied_items: The items that the customer lacked, or said no to.
        elapsed_days: The last duration that the customer stated, if any.
        is_general: Whether the customer got an explanation without being identified.
    """

    steps: tuple[PathStep, ...]
    final_items: dict[str, str]
    denied_items: tuple[str, ...]
    elapsed_days: int | None
    is_general: bool


@dataclass
class Evidence:
    """What a live conversation has established about one problem.

    Attributes:
        problem_texts: The redacted messages that describe it.
        results: By tool, the words of its result.
        verdicts: By tool, whether its check confirmed the customer's claim.
        answers: By item, whether the customer had it or said yes to it.
        elapsed_days: The last duration that the customer stated, if any.
    """

    problem_texts: list[str] = field(default_factory=list)
    results: dict[str, set[str]] = field(default_factory=dict)
    verdicts: dict[str, bool] = field(default_factory=dict)
    answers: dict[str, bool] = field(default_factory=dict)
    elapsed_days: int | None = None


class PathIndex:
    """The `paths`, whose tools have `profiles` and whose values are in `language_code`.

    Attributes:
        steps: For each path, its steps by name, in order.
        calls: By tool, its step in each path that has one.
    """

    def __init__(
        self, paths: Sequence[Path], profiles: Mapping[str, ToolProfile], language_code: str
    ) -> None:
        self.paths, self._profiles = paths, profiles
        self.steps = [{step.name: step for step in path.steps} for path in paths]
        self.calls = {
            name: [steps[name] for steps in self.steps if name in steps] for name in profiles
        }
        self._change_words = {
            name: split_identifier(name) for name in filter(self._is_resolving, profiles)
        }
        self._value_terms = {
            value: {*list_content_terms(value, language_code)}
            for profile in profiles.values()
            for value in profile.values
        }
        self._days = np.array([path.elapsed_days for path in paths], np.float64)  # None is NaN
        first_changes = [next(filter(self._is_resolving, steps), "") for steps in self.steps]
        self._has_change = np.not_equal(first_changes, "")
        self._outcomes = np.unique(first_changes, return_inverse=True)[1]

    def apply_evidence(self, prior: Weights, evidence: Evidence) -> tuple[Weights, DurationStatus]:
        """Return the normalized weights of the paths, (paths,), from `prior` and `evidence`.

        Also return how `evidence.elapsed_days` compares with the logged durations.
        """
        weights = prior.copy()
        for name, terms in evidence.results.items():
            weights *= self._compare_result(prior, name, terms)
        for name, is_confirmed in evidence.verdicts.items():
            likelihoods = CONFIRMED_WEIGHTS if is_confirmed else CONFIRMED_WEIGHTS[::-1]
            weights *= [
                likelihoods[self._classify_branch(name, steps)] if name in steps else UNKNOWN_WEIGHT
                for steps in self.steps
            ]
        for item, is_affirmed in evidence.answers.items():
            is_denied = np.array([item in path.denied_items for path in self.paths])
            weights *= np.where(is_denied == is_affirmed, UNKNOWN_WEIGHT, 1)
        likelihood, status = self._compare_duration(weights / weights.sum(), evidence.elapsed_days)
        weights *= likelihood
        return weights / weights.sum(), status

    def prefer_named_objects(self, weights: Weights, nouns: Set[str]) -> Weights:
        """Return `weights`, with that of a change moved to a sibling whose object is in `nouns`.

        Siblings have the same verb. An embedding hardly tells "the address on my order" from "the
        address on my account", and the two are different tools.
        """
        changes = self._change_words
        named_tools = [name for name, words in changes.items() if not nouns.isdisjoint(words[1:])]
        for name in named_tools:
            siblings = {item for item in changes if changes[item][:1] == changes[name][:1]}
            siblings.difference_update(named_tools)
            named_weights = weights * [name in steps for steps in self.steps]
            if siblings and named_weights.sum() >= MIN_NAMED_SUPPORT:
                has_sibling = [
                    name not in steps and not siblings.isdisjoint(steps) for steps in self.steps
                ]
                moved_weights = (1 - CONFLICT_WEIGHT) * weights * has_sibling
                gains = named_weights * moved_weights.sum() / named_weights.sum()
                weights = weights - moved_weights + gains
        return weights

    def _is_resolving(self, step_name: str) -> bool:
        return step_name in self._profiles and self._profiles[step_name].is_resolving

    def _compare_result(self, prior: Weights, tool_name: str, terms: Set[str]) -> Weights:
        """Return each path's likelihood, given that the result of `tool_name` has `terms`."""
        values = {
            value
            for value in self._profiles[tool_name].values
            if set() < self._value_terms[value] <= terms
        }
        has_call = [tool_name in steps for steps in self.steps]
        call_likelihoods = np.where(has_call, 1, MISSING_CALL_WEIGHT)
        if not values:
            return call_likelihoods
        logged_values = [
            steps[tool_name].value if tool_name in steps else "" for steps in self.steps
        ]
        is_match, is_known = np.isin(logged_values, [*values]), np.not_equal(logged_values, "")
        return call_likelihoods * self._smooth_matches(prior, is_match, is_known)

    def _smooth_matches(self, prior: Weights, is_match: Flags, is_known: Flags) -> Weights:
        """Return each path's likelihood of a fact, which is logged where `is_known`.

        Few paths share several facts with a live conversation. So `is_match` is mixed with the
        rate of matches, under `prior`, among the paths with the same first change.
        """
        matches, totals = (
            np.bincount(self._outcomes, prior * flags) for flags in (is_match, is_known)
        )
        mean_rate = (matches.sum() + FACT_SMOOTHING * BASE_RATE) / (totals.sum() + FACT_SMOOTHING)
        rates = ((matches + RATE_SMOOTHING * mean_rate) / (totals + RATE_SMOOTHING))[self._outcomes]
        return np.where(is_known, OWN_FACT_WEIGHT * is_match + (1 - OWN_FACT_WEIGHT) * rates, rates)

    def _classify_branch(self, tool_name: str, steps: Mapping[str, PathStep]) -> int:
        """Return the index in `CONFIRMED_WEIGHTS` of what follows `tool_name` in `steps`."""
        names = [name for name in steps if name in self._profiles]
        changes = [*map(self._is_resolving, names[names.index(tool_name) + 1 :])]
        return any(changes) + any(changes[:1])

    def _compare_duration(
        self, weights: Weights, days: int | None
    ) -> tuple[Weights | float, DurationStatus]:
        """Return each path's likelihood given `days`, and how the paths of `weights` compare.

        The time limit is the logged duration that best separates the paths with a change.
        """
        is_timed = ~np.isnan(self._days)
        if days is None or weights[is_timed].sum() < MIN_TIMED_SUPPORT:
            return 1, "unknown"
        logged_days, has_change = self._days[is_timed], self._has_change[is_timed]
        weights = weights[is_timed] / weights[is_timed].sum()
        limits = np.unique(logged_days)
        residuals = weights * (has_change - weights @ has_change)
        covariances = np.abs((logged_days >= limits[:, None]) @ residuals)
        if covariances.max() >= MIN_LIMIT_COVARIANCE:
            limit = limits[covariances.argmax()]
            is_match = (self._days >= limit) == (days >= limit)
            return np.where(
                is_timed, np.where(is_match, 1, CONFLICT_WEIGHT), UNKNOWN_WEIGHT
            ), "evaluated"
        low, high = np.quantile(logged_days, [0.1, 0.9], weights=weights, method="inverted_cdf")
        is_in_range = low / MAX_DURATION_RATIO <= days <= high * MAX_DURATION_RATIO
        return 1, "evaluated" if is_in_range else "unusual"
