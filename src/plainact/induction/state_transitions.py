"""The effect of an agent's turn on the state, as the tracker measures it."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from plainact.dst.features import Segment, TrackerInput, get_segment
from plainact.dst.slot_tracker import KEEP_OPTION, SlotTracker
from plainact.ontology.state import State
from plainact.preprocessing.annotations import AnnotatedDialogue
from plainact.preprocessing.tokenizer import Tokens


class StateTransition(NamedTuple):
    """An agent's `response`, the `tracker_input` of the user's answer, and the states around it."""

    response: Tokens
    tracker_input: TrackerInput
    previous_state: State
    next_state: State


def build_transitions(tracker: SlotTracker, dialogue: AnnotatedDialogue) -> list[StateTransition]:
    """Return a transition for each turn of `dialogue`, featurized for `tracker`.

    The last turn has no state after it, so it changes nothing.
    """
    turns = dialogue.turns
    return [
        StateTransition(
            turn.agent.delexicalized_tokens,
            tracker.build_input(dialogue.get_history(index + 1), dialogue.get_user_response(index)),
            turn.gold_state.values,
            turns[min(index + 1, len(turns) - 1)].gold_state.values,
        )
        for index, turn in enumerate(turns)
    ]


@torch.no_grad()
def measure_tracker_shift(
    tracker: SlotTracker, inputs: Sequence[TrackerInput], perturbed_inputs: Sequence[TrackerInput]
) -> Tensor:
    """Return (inputs,): how far `tracker` moves from each of `inputs` to its `perturbed_inputs`.

    That is the L1 distance between the slots' probabilities of changing.
    """
    original_probabilities, perturbed_probabilities = (
        1 - tracker(tracker.collate_inputs(batch))[:, :, KEEP_OPTION].exp()
        for batch in (inputs, perturbed_inputs)
    )
    return (original_probabilities - perturbed_probabilities).abs().sum(1)


def find_agent_segment(tracker_input: TrackerInput) -> range:
    """Return the positions of the agent's turn in `tracker_input`."""
    segments = [*map(get_segment, tracker_input.role_ids)]
    start = sum(segment < Segment.AGENT for segment in segments)
    return range(start, start + segments.count(Segment.AGENT))


def replace_agent_segment(target: TrackerInput, source: TrackerInput) -> TrackerInput:
    """Return `target` with the agent's turn of `source`."""
    target_segment, source_segment = find_agent_segment(target), find_agent_segment(source)

    def splice_segment[T](target_items: list[T], source_items: list[T]) -> list[T]:
        replacement = source_items[source_segment.start : source_segment.stop]
        return [
            *target_items[: target_segment.start],
            *replacement,
            *target_items[target_segment.stop :],
        ]

    return target._replace(
        tokens=splice_segment(target.tokens, source.tokens),
        role_ids=splice_segment(target.role_ids, source.role_ids),
        values=splice_segment(target.values, source.values),
    )
