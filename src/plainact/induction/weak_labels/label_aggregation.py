"""Combine the sources of weak labels."""

from collections.abc import Iterable, Sequence

from plainact.induction.weak_labels.act_clustering import induce_act_words
from plainact.induction.weak_labels.request_detection import detect_requested_slots
from plainact.induction.weak_labels.slot_induction import induce_value_types
from plainact.induction.weak_labels.turn_features import TurnFeatures
from plainact.ontology.acts import format_placeholder, format_request, get_informed_slots
from plainact.ontology.schema import Schema


def induce_weak_labels(
    turns: Sequence[TurnFeatures], schema: Schema, cluster_count: int, seed: int
) -> list[set[str]]:
    """Return the action words, beside placeholders, of each of `turns`.

    A slot that `schema` calls generic says nothing of the act, and is ignored. Sentences form
    `cluster_count` clusters from `seed`, or twice as many where clusters must also stand for slots.
    """

    def drop_generic_slots(slots: Iterable[str]) -> list[str]:
        return [slot for slot in slots if not schema.get_slot(slot).is_generic]

    labels = [
        {*map(format_request, drop_generic_slots(slots))} for slots in detect_requested_slots(turns)
    ]
    known_words = [
        (*map(format_placeholder, drop_generic_slots(get_informed_slots(turn.response))), *requests)
        for turn, requests in zip(turns, labels, strict=True)
    ]
    if not any(known_words):
        labels, cluster_count = induce_value_types(turns), 2 * cluster_count
    return [
        *map(
            set.union,
            labels,
            induce_act_words(turns, known_words, cluster_count, seed),
            strict=True,
        )
    ]
