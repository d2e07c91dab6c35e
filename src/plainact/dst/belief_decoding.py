"""Choose a value for each slot from its belief, with the entity tables as further evidence.

Users mostly ask for what exists. So a search that matches nothing, and would match something if one
uncertain slot took its second choice, is more likely a tracking error than the user's request.
"""

from collections.abc import Sequence

from torch import Tensor

from plainact.dst.dialogue_features import UNAVAILABLE_VALUE_ID
from plainact.ontology.database import Database

MIN_SECOND_CHOICE_RATIO = 0.2  # of its probability to the first choice's

SlotValues = list[str]  # by slot index; "" if the slot has no value


def decode_beliefs(
    beliefs: Tensor, values: Sequence[str], slots: Sequence[tuple[str, str]], database: Database
) -> list[SlotValues]:
    """Return the state after each turn of one window.

    Args:
        beliefs: (turns, slots, values).
        values: The window's values, by id.
        slots: The domain and name of each slot.
        database: The tables to search.
    """
    beliefs = beliefs.cpu().clone()
    beliefs[:, :, UNAVAILABLE_VALUE_ID] = 0
    probabilities, value_ids = beliefs[:, :, : len(values)].topk(2)
    states = [[values[value_id] for value_id in ids] for ids in value_ids[:, :, 0].tolist()]

    def has_matches(domain: str, state: SlotValues) -> bool:
        constraints = {
            slot: database.schema.normalize_value(slot, value)
            for (slot_domain, slot), value in zip(slots, state, strict=True)
            if value and slot_domain == domain
        }
        return bool(database.match_rows(domain, constraints))

    ratios = probabilities[:, :, 1] / probabilities[:, :, 0]
    is_uncertain = ratios >= MIN_SECOND_CHOICE_RATIO
    uncertain_cells = is_uncertain.nonzero()[ratios[is_uncertain].argsort(descending=True)]
    for turn_index, slot_index in uncertain_cells.tolist():
        domain, alternative = slots[slot_index][0], states[turn_index].copy()
        alternative[slot_index] = values[int(value_ids[turn_index, slot_index, 1])]
        if not has_matches(domain, states[turn_index]) and has_matches(domain, alternative):
            states[turn_index] = alternative
    return states
