"""Read the words for a slot that constrain no search: "is it cheap?", "any area will do"."""

from plainact.lang.en import task_cues, value_cues
from plainact.lang.en.cue_patterns import compile_phrase
from plainact.ontology.schema import DONT_CARE
from plainact.runtime.backend import SlotValues
from plainact.runtime.tasks.mentions import Mention, Segment
from plainact.runtime.tasks.quantity_reader import has_unit
from plainact.runtime.tasks.value_collector import ValueCollector


def split_checked_values(
    segment: Segment, mentions: list[Mention], collector: ValueCollector
) -> tuple[list[str], list[Mention]]:
    """Return the slots that `segment` checks, as "is it cheap?" does, and the other `mentions`."""
    domain, frame = collector.update.domain, collector.frame
    has_name = collector.has_value(domain.key or "") or any(
        item.slot == domain.key and not mention.is_comparison
        for mention in segment.mentions
        for item in mention.value_candidates
    )
    question = task_cues.ENTITY_QUESTION.search(segment.masked_text)
    if not question and frame.entity and _has_entity_value(mentions, frame.entity):
        question = task_cues.BARE_CHOICE_QUESTION.match(segment.masked_text)
    has_subject = frame.entity or has_name or domain.key in frame.values
    if not question or not has_subject:
        return [], mentions
    if not segment.is_question and not task_cues.COMPLEMENTIZER.search(question[0]):
        return [], mentions
    checked_slots, other_mentions = [], []
    is_existential = question[0].endswith(task_cues.EXISTENTIAL_WORD)  # "is there any Thai?"
    for mention in mentions:
        slots = [
            candidate.slot
            for candidate in mention.value_candidates
            if candidate.domain == domain.name and candidate.slot in domain.search_slots
            if candidate.slot not in domain.booking_slots
            if domain.slots[candidate.slot].type == "flag" or not is_existential
        ]
        slots += [
            slot.name
            for slot in domain.get_input_slots("integer", "time")
            if slot.is_searchable and mention.type in ("number", "time")
            if mention.type == slot.type or slot.topic.search(mention.suffix)
        ]
        slots += [
            slot.name for slot in domain.get_input_slots("quantity") if has_unit(mention, slot)
        ]
        if mention.is_keyword(domain) and not (is_existential or mention.is_definite):
            slots += [  # "is it a hotel?", where the keyword is also a value
                slot.name for slot in domain.get_input_slots("text") if mention.text in slot.values
            ]
        if slots and mention.start >= segment.start + question.start():
            is_subject = mention.start < segment.start + question.end()
            checked_slots += [] if is_subject and mention.is_definite else slots
        else:
            other_mentions.append(mention)
    return checked_slots, other_mentions


def read_dont_care_slots(segment: Segment, collector: ValueCollector) -> set[str]:
    """Set in `collector` the slots of which `segment` accepts any value, and return them."""
    update, frame = collector.update, collector.frame
    domain, dont_care_slots = update.domain, set[str]()
    slots = [domain.slots[name] for name in domain.search_slots]
    slots = [slot for slot in slots if slot.name not in domain.booking_slots]
    for clause in value_cues.CONTRAST_BOUNDARY.split(segment.text):
        is_dont_care = value_cues.INDIFFERENCE.search(clause) is not None
        named_slots = {
            slot.name
            for slot in slots
            if (is_dont_care and slot.type != "flag" and slot.topic.search(clause))
            or (slot.words.any_value and compile_phrase(slot.words.any_value).search(clause))
        }
        if is_dont_care:
            update.acts.add("recommend")
            named_slots = named_slots or {slot.name for slot in slots} & {*collector.expected_slots}
        dont_care_slots |= named_slots
    for slot_name in dont_care_slots:
        if not collector.has_value(slot_name):
            collector.set_value(slot_name, DONT_CARE)
            frame.excluded_values.pop(slot_name, None)
    return dont_care_slots


def _has_entity_value(mentions: list[Mention], entity: SlotValues) -> bool:
    return any(
        mention.text in entity.values()
        or any(entity.get(item.slot) == item.value for item in mention.value_candidates)
        for mention in mentions
    )
