"""Discover each topic's usual sequence of steps, its variants, and the departures from it.

Nearly every raw trace is unique, so traces are compared only on the steps that most of a topic's
conversations take, and on the orders of two steps that nearly all of them keep.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations
from statistics import median
from typing import NamedTuple

from msgspec import Struct

from plainact.analytics.traces import Filters, Trace, load_traces, select_topic
from plainact.api.model import Model
from plainact.loader import Data

MIN_USUAL_FRACTION = 0.5  # of a topic's conversations, those that take a usual step
MIN_EXPECTED_FRACTION = 0.8  # and a step whose absence is a departure
MIN_ORDER_FRACTION = 0.9  # of the conversations with two steps, those that keep an expected order
MIN_CONVERSATION_COUNT = 10  # for such an order to count
UNKNOWN_TOPIC = "all"  # of a model with no topics

StepPositions = dict[str, int]  # of each step's first occurrence


class StepShare(Struct):
    """A `step`, and the `share` of the conversations that take it."""

    step: str
    share: float


class Variant(Struct):
    """The usual `steps` that some conversations take, with their `share` and their ids."""

    steps: list[str]
    share: float
    conversation_ids: list[str]


class Departure(Struct):
    """A conversation that omits the expected steps `skipped`, or has pairs of steps `swapped`."""

    conversation_id: str
    skipped: list[str]
    swapped: list[tuple[str, str]]  # each in the order that is expected


class Workflow(Struct):
    """How agents handle one `topic`, with `variants` and `departures` sorted largest first."""

    topic: str
    conversation_count: int
    usual_steps: list[StepShare]
    variants: list[Variant]
    departures: list[Departure]


class _OrderRule(NamedTuple):
    first: str
    second: str

    def is_violated(self, positions: StepPositions) -> bool:
        has_both = self.first in positions and self.second in positions
        return has_both and positions[self.second] < positions[self.first]


def discover_workflows(
    model: Model, data: Data, *, topic: str | None = None, where: Filters | None = None
) -> list[Workflow]:
    """Return a workflow for each topic of `data`, as `model` labels it, largest first.

    Given a `topic`, return its workflow followed by one for each of its subtopics. `where` keeps
    only the conversations with those metadata values.
    """
    traces = select_topic(load_traces(model, data, where), topic)
    groups: dict[str, list[Trace]] = defaultdict(list)
    for trace in traces:
        groups[(trace.subtopic if topic else trace.topic) or UNKNOWN_TOPIC].append(trace)
    workflows = [build_workflow(name, group) for name, group in groups.items()]
    workflows.sort(key=lambda workflow: (-workflow.conversation_count, workflow.topic))
    if topic and len(workflows) > 1:
        return [build_workflow(topic, traces), *workflows]
    return workflows


def build_workflow(topic: str, traces: Sequence[Trace]) -> Workflow:
    """Return the workflow of `traces`, which are the conversations of `topic`."""
    all_positions = [
        {name: event.position for name, event in trace.find_first_events().items()}
        for trace in traces
    ]
    step_counts = Counter(step for positions in all_positions for step in positions)
    shares = {step: count / len(traces) for step, count in step_counts.items()}
    usual_steps = _sort_steps(
        [step for step in shares if shares[step] >= MIN_USUAL_FRACTION], all_positions
    )
    rules = [*_find_order_rules(usual_steps, all_positions)]
    ids_by_variant: dict[tuple[str, ...], list[str]] = defaultdict(list)
    departures = []
    for trace, positions in zip(traces, all_positions, strict=True):
        steps = [step for step in usual_steps if step in positions]
        if swapped_pairs := [
            (rule.first, rule.second) for rule in rules if rule.is_violated(positions)
        ]:
            steps.sort(key=positions.__getitem__)
        ids_by_variant[tuple(steps)].append(trace.id)
        skipped_steps = [
            step
            for step in usual_steps
            if step not in positions and shares[step] >= MIN_EXPECTED_FRACTION
        ]
        if skipped_steps or swapped_pairs:
            departures.append(Departure(trace.id, skipped_steps, swapped_pairs))
    variants = [
        Variant([*steps], round(len(ids) / len(traces), 3), ids)
        for steps, ids in sorted(ids_by_variant.items(), key=lambda item: -len(item[1]))
    ]
    departures.sort(key=lambda departure: -len(departure.skipped) - len(departure.swapped))
    step_shares = [StepShare(step, round(shares[step], 3)) for step in usual_steps]
    return Workflow(topic, len(traces), step_shares, variants, departures)


def _sort_steps(steps: list[str], all_positions: Sequence[StepPositions]) -> list[str]:
    """Order `steps` by their median position, relative to each conversation's length."""
    relative_positions = defaultdict(list)
    for positions in all_positions:
        length = max(positions.values(), default=0) + 1
        for step, position in positions.items():
            relative_positions[step].append((position + 0.5) / length)
    return sorted(steps, key=lambda step: (median(relative_positions[step]), step))


def _find_order_rules(
    steps: list[str], all_positions: Sequence[StepPositions]
) -> Iterator[_OrderRule]:
    for first_step, second_step in permutations(steps, 2):
        is_ordered = [
            positions[first_step] < positions[second_step]
            for positions in all_positions
            if first_step in positions and second_step in positions
        ]
        if sum(is_ordered) >= max(MIN_CONVERSATION_COUNT, MIN_ORDER_FRACTION * len(is_ordered)):
            yield _OrderRule(first_step, second_step)
