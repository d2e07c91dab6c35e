"""Read constraints on a table's numeric columns: "15 GB", "under $10", "the cheapest"."""

import re

from plainact.lang.en import value_cues as cues
from plainact.lang.en.cue_patterns import compile_suffix
from plainact.runtime.tasks.domains import TaskSlot
from plainact.runtime.tasks.mentions import Mention, Segment
from plainact.runtime.tasks.value_collector import ValueCollector


def has_unit(mention: Mention, slot: TaskSlot) -> bool:
    """Return whether `mention`, or the range that it starts, has the unit of `slot`."""
    if mention.type == "money":
        return _is_money(slot)
    unit = cues.UNIT_NAMES.get(slot.unit) or re.escape(slot.unit)
    pattern = compile_suffix(f"(?:{cues.RANGE_END})?(?:{unit})")
    return mention.type == "number" and bool(unit and pattern.match(mention.suffix))


def read_quantity(mention: Mention, segment: Segment, collector: ValueCollector) -> bool:
    """Put the number `mention` of `segment` in `collector`, and return whether it fits a slot."""
    slots = collector.update.domain.get_input_slots("quantity")
    is_bare_number = mention.type == "money" or cues.CLAUSE_END_SUFFIX.match(mention.suffix)
    is_correction = cues.SELF_CORRECTION.search(mention.prefix)
    cued_slots = (
        slot
        for slot in (slots if is_bare_number else ())
        if mention.type == "number" or not slot.unit
        if slot.name in (*collector.expected_slots, *collector.values)
        or slot.topic.search(segment.text)
        or (_is_money(slot) and cues.BUDGET.search(mention.prefix))
        or (is_correction and slot.name in collector.frame.values)
    )
    slot = next((slot for slot in slots if has_unit(mention, slot)), None) or next(cued_slots, None)
    if slot is None or mention.value is None:
        return False
    is_symbol = len(slot.unit) == 1 and _is_money(slot)
    value = f"{slot.unit}{mention.value}" if is_symbol else f"{mention.value} {slot.unit}".strip()
    return collector.add_values(slot, mention, value)


def read_ranking(segment: Segment, collector: ValueCollector) -> None:
    """Apply "the cheapest" or "more data" in `segment` to the frame of `collector`."""
    frame, slots = collector.frame, collector.update.domain.get_input_slots("quantity")
    for clause in segment.split_clauses() if slots else ():
        match = cues.RANKING.search(clause.masked_text)
        if not match or any(item.is_name or not item.value_candidates for item in clause.mentions):
            continue
        is_price = cues.PRICE_ADJECTIVE.search(match[0]) is not None
        slot = max(
            slots,
            key=lambda slot: (
                is_price and _is_money(slot),
                bool(slot.topic.search(clause.text)),
                not _is_money(slot),
            ),
        )
        is_descending = match["high"] is not None
        key = collector.update.domain.key or ""
        is_choice = len(frame.listed_names) > 1 and cues.CHOICE_WORD.search(clause.masked_text)
        is_superlative = cues.SUPERLATIVE.search(match[0])
        if is_superlative or is_choice:
            frame.ordering, frame.entity = (slot.name, is_descending), None
            frame.values.pop(key, None)
            if slot.name not in frame.comparisons:  # an exact size leaves nothing to rank
                frame.values.pop(slot.name, None)
            if not is_superlative:  # "which is cheaper?" compares those that have been named
                frame.values[key] = tuple(frame.listed_names)
            collector.update.acts.add("recommend")
        elif frame.entity and slot.name in frame.entity:
            for other_slot in slots:  # an exact size leaves no other price, and the reverse
                if other_slot.name not in frame.comparisons:
                    frame.values.pop(other_slot.name, None)
            bound = frame.entity[slot.name]
            collector.set_bound(slot.name, "above" if is_descending else "below", bound)


def _is_money(slot: TaskSlot) -> bool:
    return cues.CURRENCY.fullmatch(slot.unit) is not None
