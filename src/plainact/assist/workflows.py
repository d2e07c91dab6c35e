"""Predict how agents handle a problem, by a vote among the paths of the logged conversations.

A classifier weights the paths by the customer's description. So do the results and the answers
that a path shares with the live conversation.
"""

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from plainact.assist.answers import Answer, AnswerIndex
from plainact.assist.path_classifier import PathClassifier, Problem
from plainact.assist.paths import DurationStatus, Evidence, Path, PathIndex, PathStep, Weights
from plainact.assist.problems import TextVectorizer, list_content_terms
from plainact.assist.tool_profiles import ToolProfile
from plainact.induction.steps.features import SentenceEncoder
from plainact.lang.en.workflow_cues import OWN_OBJECT
from plainact.preprocessing.segmentation import split_sentences

IDF_KEY, ANSWER_KEYS_KEY = "workflow.idf", "workflow.answers"
ECHO_WEIGHT = 2  # of a request that takes up a word which this problem has too
SMOOTHING = 0.1  # so that few paths cannot make two requests seem to go together
MIN_VALUE_MARGIN = 0.03  # of cosine similarity
MIN_PATH_WEIGHT = 1e-4  # lighter paths do not vote, which saves time
FINISHED_PATH_WEIGHT = 0.03  # of a path with no change left, while the customer needs more
# A support is the weight of some paths, as a fraction of all that could have voted.
MIN_GENERAL_SUPPORT, MIN_QUESTION_SUPPORT = 0.55, 0.25  # of a statement and of a question
MIN_TOOL_SUPPORT, MIN_ADVICE_SUPPORT, MIN_NOTICE_SUPPORT = 0.5, 0.2, 0.25
MIN_DECIDING_TOOL_SUPPORT = 0.25
MIN_LEADING_FRACTION = 0.6  # of the support of all changes
MIN_REQUEST_SUPPORT, MIN_ITEM_SUPPORT, MIN_FURTHER_ITEM_SUPPORT = 0.3, 0.25, 0.4
MIN_DIVIDED_ITEM_SUPPORT, MIN_ALTERNATIVE_SUPPORT, REPEATED_ITEM_COST = 0.1, 0.06, 0.1


class Prompt(Struct, frozen=True, omit_defaults=True):
    """A request, or a piece of advice, to which the customer responds.

    Attributes:
        reply_id: Its inventory entry.
        items: A word for each thing that it requests, or else just `reply_id`.
        is_advice: Whether it asks the customer to try something.
        expects_value: Whether customers respond with an identifier, such as a code or an address.
        expects_time: Whether they respond with a date or a duration.
        is_polar: Whether they respond with a yes or a no.
        explanation_id: The inventory entry that answers a question about it, if any.
    """

    reply_id: str
    items: tuple[str, ...]
    is_advice: bool = False
    expects_value: bool = False
    expects_time: bool = False
    is_polar: bool = False
    explanation_id: str | None = None

    @property
    def has_items(self) -> bool:
        """Whether it names what it requests, as in "What is your order number?"."""
        return self.items != (self.reply_id,)

    @property
    def has_single_value(self) -> bool:
        """Whether its answer is one value, as that of "the brand and type" is."""
        return len(self.items) == 1 or not self.expects_value


class WorkflowConfig(Struct, frozen=True):
    """The JSON part of a workflow model.

    Attributes:
        terms: The vocabulary of the classifier.
        paths: One for each training conversation, with none of its text.
        prompts: The requests and the advice.
        answers: The explanations that are true for every customer.
        profiles: By tool, its role.
    """

    terms: tuple[str, ...]
    paths: tuple[Path, ...]
    prompts: tuple[Prompt, ...]
    answers: tuple[Answer, ...]
    profiles: dict[str, ToolProfile]


class WeightedPath(NamedTuple):
    """A `path`, its normalized `weight`, and its `steps` by name, in order."""

    path: Path
    weight: float
    steps: dict[str, PathStep]


@dataclass(frozen=True)
class Workflow:
    """The weighted `paths` of `model` for one problem, which vote on what follows `taken_steps`.

    Attributes:
        problem_terms: The words of the customer's problem.
        duration_status: How the duration that the customer stated compares with the paths'.
    """

    model: WorkflowModel
    paths: list[WeightedPath]
    taken_steps: Set[str]
    problem_terms: Set[str]
    duration_status: DurationStatus

    def compute_step_supports(self) -> dict[str, float]:
        """Return the support of each step that is not taken, in the paths' usual order."""
        supports = defaultdict[str, float](float)
        precedences = defaultdict[tuple[str, str], float](float)
        for _, weight, steps in self.paths:
            names = [name for name in steps if name not in self.taken_steps]
            for name in names:
                supports[name] += weight
            for pair in combinations(names, 2):
                precedences[pair] += weight
        ranks = dict.fromkeys(supports, 0.0)  # the expected number of earlier steps
        for (first, second), weight in precedences.items():
            ranks[second] += (
                supports[first] * weight / (weight + precedences.get((second, first), 0))
            )
        return {name: supports[name] for name in sorted(ranks, key=ranks.__getitem__)}

    def list_steps(self, deciding_tools: Iterable[str] = ()) -> list[str]:
        """Return the names of the steps that enough paths have left, in order.

        The `deciding_tools` need fewer paths than other tools.
        """
        thresholds = dict.fromkeys(self.model.config.profiles, MIN_TOOL_SUPPORT)
        thresholds |= dict.fromkeys(deciding_tools, MIN_DECIDING_TOOL_SUPPORT)
        thresholds |= dict.fromkeys(self.model.advice, MIN_ADVICE_SUPPORT)
        return [
            name
            for name, support in self.compute_step_supports().items()
            if support >= thresholds.get(name, MIN_NOTICE_SUPPORT)
        ]

    def has_advice(self) -> bool:
        """Return whether a piece of advice is among the steps."""
        return not self.model.advice.keys().isdisjoint(self.list_steps())

    def compute_change_support(self, with_tool: str | None = None) -> float:
        """Return the support of the paths that have a resolving tool left, and any `with_tool`."""
        changes = {*self.model.list_changes(self.model.config.profiles)} - self.taken_steps
        paths = (path for path in self.paths if with_tool is None or with_tool in path.steps)
        return sum(path.weight for path in paths if not changes.isdisjoint(path.steps))

    def find_leading_change(self) -> str | None:
        """Return the resolving tool with clearly more support than its alternatives, if any."""
        supports = self.compute_step_supports()
        name = max(self.model.list_changes(supports), key=supports.__getitem__, default=None)
        if name is None or supports[name] < MIN_LEADING_FRACTION * self.compute_change_support():
            return None
        return name

    def is_notice_due(self, reply_id: str) -> bool:
        """Return whether the changes that usually go with the notice `reply_id` have been made.

        Agents may say "It will ship on Monday" just before they place the order.
        """
        balance = sum(
            weight if self.taken_steps >= {*self.model.list_changes(steps)} else -weight
            for _, weight, steps in self.paths
            if reply_id in steps
        )
        return balance > 0

    def count_votes[T](self, tool_name: str, get_vote: Callable[[PathStep], T]) -> dict[T, float]:
        """Return the support of each result of `get_vote`, among the steps of `tool_name`."""
        paths = [path for path in self.paths if tool_name in path.steps]
        total, supports = sum(path.weight for path in paths), defaultdict[T, float](float)
        for path in paths:
            supports[get_vote(path.steps[tool_name])] += path.weight / total
        return supports

    def is_general(self) -> bool:
        """Return whether most paths are questions that agents answer for any customer."""
        return sum(item.weight for item in self.paths if item.path.is_general) > 0.5

    def is_usual(self, tool_name: str, predicate: Callable[[PathStep], object]) -> bool:
        """Return whether `predicate` is true of most steps of `tool_name`."""
        return self.count_votes(tool_name, lambda step: bool(predicate(step))).get(True, 0) > 0.5

    def list_requests(
        self, tool_name: str | None, known_items: Set[str], requested_items: Set[str]
    ) -> list[Prompt]:
        """Return the requests worth making before `tool_name` or else the end, the best first.

        `known_items` are not needed again. A request that follows `requested_items` for this tool
        must accompany them in the logs, or else it is the same question in other words.
        """
        supports = self._compute_item_supports(tool_name, requested_items)
        min_support = MIN_FURTHER_ITEM_SUPPORT if requested_items else MIN_ITEM_SUPPORT
        new_supports = [supports[item] for item in supports.keys() - known_items]
        if tool_name and not requested_items and sum(new_supports) > MIN_REQUEST_SUPPORT:
            # Many paths ask for something, and only their wordings divide the vote.
            min_support = min(min_support, max(max(new_supports) / 2, MIN_DIVIDED_ITEM_SUPPORT))
        return self._rank_requests(supports, known_items, min_support)

    def list_usual_items(self, tool_name: str) -> set[str]:
        """Return the items that agents usually request for `tool_name`."""
        supports = self._compute_item_supports(tool_name, set())
        return {item for item in supports if supports[item] >= MIN_FURTHER_ITEM_SUPPORT}

    def list_alternatives(
        self, tool_name: str, known_items: Set[str], offered_items: Set[str] = frozenset()
    ) -> list[Prompt]:
        """Return what agents request for `tool_name` in place of `known_items`, the best first.

        The customer has `offered_items`, which come first if any agent accepted them.
        """
        supports = self._compute_item_supports(tool_name, set())
        supports |= dict.fromkeys(supports.keys() & offered_items, 1)
        prompts = self._rank_requests(supports, known_items, MIN_ALTERNATIVE_SUPPORT)
        return [item for item in prompts if known_items.isdisjoint(item.items)]

    def _compute_item_supports(
        self, tool_name: str | None, with_items: Set[str]
    ) -> dict[str, float]:
        """Return by item the share of paths that request it before `tool_name`, or before the end.

        A path with no call left votes with its final items, which may be why it has none. If there
        are `with_items`, only the paths that request one of them too are counted.
        """
        remaining_tools = self.model.config.profiles.keys() - self.taken_steps
        votes = [
            (steps[tool_name].items if tool_name in steps else path.final_items, weight)
            for path, weight, steps in self.paths
            if tool_name in steps or remaining_tools.isdisjoint(steps)
        ]
        total = max(sum(weight for _, weight in votes), MIN_TOOL_SUPPORT)
        if with_items:
            votes = [(items, weight) for items, weight in votes if with_items & items.keys()]
            total = SMOOTHING * total + sum(weight for _, weight in votes)
        supports = defaultdict[str, float](float)
        for items, weight in votes:
            for item, term in items.items():
                # A request that took up a word of its problem is out of place without that word.
                factor = 1 if not term else ECHO_WEIGHT if term in self.problem_terms else -1
                supports[item] += factor * weight / total
        return {item: max(support, 0) for item, support in supports.items()}

    def _rank_requests(
        self, supports: Mapping[str, float], known_items: Set[str], min_support: float
    ) -> list[Prompt]:
        gains = {
            prompt: sum(
                -REPEATED_ITEM_COST if item in known_items else supports.get(item, 0) - min_support
                for item in prompt.items
            )
            for prompt in self.model.config.prompts
        }
        return sorted((item for item in gains if gains[item] > 0), key=lambda item: -gains[item])


class WorkflowModel:
    """The model of `config` and `arrays`, for text in `language_code` that `encoder` embeds.

    Attributes:
        advice: The prompts that are advice, by reply id.
    """

    def __init__(
        self,
        config: WorkflowConfig,
        arrays: Mapping[str, NDArray[np.float32]],
        language_code: str,
        encoder: SentenceEncoder | None,
    ) -> None:
        self.config, self._language_code = config, language_code
        self.advice = {prompt.reply_id: prompt for prompt in config.prompts if prompt.is_advice}
        self._vectorizer = TextVectorizer(config.terms, arrays[IDF_KEY], language_code, encoder)
        self._answers = AnswerIndex(config.answers, arrays[ANSWER_KEYS_KEY], self._vectorizer)
        self._index = PathIndex(config.paths, config.profiles, language_code)
        self._classifier = PathClassifier(arrays)
        self._is_general = np.array([path.is_general for path in config.paths], np.bool)

    def find_answer(self, question_texts: Sequence[str]) -> str | None:
        """Return the reply id of the answer to the redacted `question_texts`, if there is one."""
        # A message's background may suggest a case, though its question is a general one.
        questions = [text for text in split_sentences(question_texts[0]) if "?" in text]
        views = [question_texts, *([text] for text in questions)]
        supports = [self._compute_weights(texts) @ self._is_general for texts in views]
        if statistics.geometric_mean(supports) < (
            MIN_QUESTION_SUPPORT if questions else MIN_GENERAL_SUPPORT
        ):
            return None
        return self._answers.find_answer([*map(" ".join, views)])

    def find_problem(self, problem_texts: Sequence[str]) -> Problem:
        """Return the logged problem that the redacted `problem_texts` most likely describe."""
        nouns = {*OWN_OBJECT.findall(" ".join(problem_texts).lower())}
        weights = self._index.prefer_named_objects(self._compute_weights(problem_texts), nouns)
        problem = self._classifier.find_problem(weights)  # which raises the lighter weights again
        return problem._replace(weights=self._index.prefer_named_objects(problem.weights, nouns))

    def match_value(self, text: str, values: Sequence[str]) -> str:
        """Return the one of `values` that is clearly the closest to `text` in meaning, or ""."""
        vector, *value_vectors = self._vectorizer.vectorize_texts([text, *values])
        similarities = np.array(value_vectors) @ vector
        is_close = similarities > similarities.max() - MIN_VALUE_MARGIN
        return values[similarities.argmax()] if is_close.sum() == 1 < len(values) else ""

    def is_customer_value(self, tool_name: str, value: str) -> bool:
        """Return whether customers mostly named `value` before agents gave it to `tool_name`."""
        steps = [step for step in self._index.calls[tool_name] if step.value == value]
        return sum(bool(step.value_item) for step in steps) > len(steps) / 2

    def has_fixed_values(self, tool_name: str) -> bool:
        """Return whether agents call `tool_name` with a few values of their own, in any problem."""
        steps = self._index.calls[tool_name]
        return sum(bool(step.value and not step.value_item) for step in steps) > len(steps) / 2

    def plan_workflow(
        self, evidence: Evidence, taken_steps: Set[str], *, is_unfinished: bool = False
    ) -> Workflow:
        """Return the workflow that follows `taken_steps`, given `evidence`.

        If it `is_unfinished` for the customer, the paths with no change left have little weight.
        """
        terms = {*list_content_terms(" ".join(evidence.problem_texts), self._language_code)}
        prior = self.find_problem(evidence.problem_texts).weights
        if is_unfinished:
            goals = {*self.list_changes(self.config.profiles)} - taken_steps
            is_finished = [goals.isdisjoint(steps) for steps in self._index.steps]
            prior *= np.where(is_finished, FINISHED_PATH_WEIGHT, 1)
        weights, duration_status = self._index.apply_evidence(prior, evidence)
        paths = [
            WeightedPath(self.config.paths[index], float(weights[index]), self._index.steps[index])
            for index in np.flatnonzero(weights >= MIN_PATH_WEIGHT).tolist()
        ]
        return Workflow(self, paths, taken_steps, terms, duration_status)

    def plan_initial_workflow(self, problem_texts: list[str]) -> Workflow:
        """Return the workflow for `problem_texts` alone, before any step or further evidence."""
        return self.plan_workflow(Evidence(problem_texts), set())

    def list_changes(self, step_names: Iterable[str]) -> list[str]:
        """Return the tools among `step_names` that resolve a problem."""
        profiles = self.config.profiles
        return [name for name in step_names if name in profiles and profiles[name].is_resolving]

    def _compute_weights(self, problem_texts: Sequence[str]) -> Weights:
        """Return the normalized weights of the paths for `problem_texts`, (paths,)."""
        vector = self._vectorizer.vectorize_problems([problem_texts])[0]
        return self._classifier.compute_weights(vector)
