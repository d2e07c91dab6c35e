"""Detect what a part of a message asks for, apart from its values."""

import re
from collections.abc import Iterator

from plainact.lang.en import task_cues as cues
from plainact.lang.en.cue_patterns import compile_phrase
from plainact.lang.en.relevance_cues import POSSESSION
from plainact.lang.en.value_cues import PRONOUN_ONE, SHIFTS
from plainact.ontology.schema import REFERENCE_SLOT
from plainact.runtime.tasks.domains import TaskDomain
from plainact.runtime.tasks.frame import Act, Frame
from plainact.runtime.tasks.intent_classifier import classify_intent
from plainact.runtime.tasks.mentions import Mention, Segment

WEAK_ACTS = {"additional", "change", "hesitate", "replace"}  # alone, their cues ask for nothing
ENDING_ACTS: set[Act] = {"abandon", "cancel", "withdraw"}
_PATTERNS_BY_ACT: dict[Act, re.Pattern[str]] = {
    "abandon": cues.ABANDONMENT,
    "additional": cues.ADDITIONAL_BOOKING,
    "alternative": cues.ALTERNATIVE_REQUEST,
    "availability": cues.AVAILABILITY_QUESTION,
    "change": cues.CHANGE_REQUEST,
    "describe": cues.DESCRIPTION_REQUEST,
    "explicit change": cues.EXPLICIT_CHANGE,
    "hesitate": cues.NON_COMMITMENT,
    "list": cues.LIST_REQUEST,
    "recommend": cues.RECOMMENDATION_REQUEST,
    "cancel": cues.CANCELLATION,
    "replace": cues.REPLACEMENT,
    "retract": cues.STRONG_RETRACTION,
    "withdraw": cues.WITHDRAWAL,
}


def detect_acts(segment: Segment, domain: TaskDomain) -> set[Act]:
    """Return the acts of `segment` in `domain`. None of them makes a call without a read-back."""
    text, cue_text = segment.text, segment.cue_text
    if cues.STATUS_QUESTION.search(text):
        return {"status"}
    acts = {
        act
        for act, pattern in _PATTERNS_BY_ACT.items()
        for match in pattern.finditer(cue_text)
        if not cues.NEGATED_VERB_PREFIX.search(cue_text[: match.start()])
    }
    if not domain.key and any(
        item.is_keyword(domain) and item.is_definite for item in segment.mentions
    ):
        acts.add("change")  # "the taxi" is the one that is booked, if there is one
    if cues.BOOKING_QUESTION.search(text):
        return acts - {"cancel", "change", "explicit change", "withdraw"} | {"inquire"}
    if cues.DEFERRAL.search(text) and "withdraw" not in acts:
        return acts | {"defer"}
    if any(_is_withdrawn(mention, domain) for mention in segment.mentions):
        acts.add("withdraw")
    if acts & {"cancel", "withdraw"}:  # here "the taxi" or "a table" asks for no booking
        return acts | {"book"} if _matches_request(segment, cues.BOOKING_VERB) else acts
    if POSSESSION.search(cue_text) and not _matches_request(segment, cues.BOOKING_VERB):
        return acts | {"hesitate"}
    trigger = domain.booking.trigger_pattern if domain.booking else ""
    patterns = filter(None, (cues.BOOKING_PATTERN, trigger, domain.words.booking_pattern))
    if _matches_request(segment, "|".join(patterns)):
        return acts - {"abandon", "retract"} | {"book"}
    # A booking verb that commits nobody implies no booking either: "can one book for 2 on Friday?"
    return acts | {"hesitate"} if compile_phrase(cues.BOOKING_VERB).search(text) else acts


def infer_acts(segment: Segment, domain: TaskDomain, frame: Frame, acts: set[Act]) -> set[Act]:
    """Return `acts`, which cues found in `segment`, as the intent classifier corrects them.

    It only holds a call back or withdraws the task of `frame` in `domain`, and never asks to book.
    """
    if not domain.booking or "status" in acts:
        return acts
    label = classify_intent(segment)
    if label == "inquire" and segment.is_question and cues.BOOKING_TERM.search(segment.text):
        return {"inquire"}
    if _matches_request(segment, cues.BOOKING_COMMAND):
        return acts
    if label == "report":
        return acts - {"book"} | {"ask"}
    if (
        acts & {"cancel", "withdraw"}
        or ("alternative" in acts and not frame.intent)
        or _corrects_value(segment)
        or any(find_requested_slots(segment, domain))
        or cues.FAREWELL.search(segment.text)
    ):
        return acts
    if not frame.get_missing_groups(domain) and _has_new_value(segment, frame):
        label = "task"  # with no detail left to ask for, a new one is a change
    has_own_transport = label == "own_transport" or cues.OWN_TRANSPORT.search(segment.masked_text)
    is_withdrawn = label == "cancel" or (has_own_transport and domain.get_input_slots("location"))
    if is_withdrawn and (frame.intent or frame.target):
        return {"withdraw"}
    if label == "abandon" and frame.intent:
        return acts & {"defer", "retract"} | {"abandon"}
    return acts


def find_disputed_slots(segment: Segment, domain: TaskDomain, frame: Frame) -> Iterator[str]:
    """Yield the booking details of `frame` in `domain` that `segment` asks to change."""
    text = segment.masked_text
    for name in filter(frame.get_value, domain.booking_slots):
        label = domain.slots[name].label
        if domain.slots[name].type == "time" and cues.OTHER_TIME.search(text):
            yield name
        for match in compile_phrase(f"{label}|{label.split()[-1]}").finditer(text):
            if cues.DISPUTE_PREFIX.search(text[: match.start()]) or cues.DISPUTE_SUFFIX.match(
                text[match.end() :]
            ):
                yield name


def find_requested_slots(segment: Segment, domain: TaskDomain) -> Iterator[str]:
    """Yield the slots of `domain` that `segment` refers to as if to ask for their values."""
    text = segment.text
    for slot in domain.slots.values():
        match = slot.topic.search(text)
        if not match or slot.type == "flag":
            continue
        if cues.AMOUNT_QUESTION.fullmatch(match[0]) and any(
            other_slot.topic.match(text[match.end() + 1 :])
            for other_slot in domain.slots.values()
            if other_slot is not slot
        ):
            continue  # "how much data" is no question about the price
        prefix = text[: match.start()]
        is_own_detail = slot.name != REFERENCE_SLOT and cues.OWN_DETAIL_PREFIX.search(prefix)
        if is_own_detail or cues.UNWANTED_DETAIL_PREFIX.search(prefix):
            continue
        is_input = slot.is_searchable or slot.name in domain.booking_slots
        if slot.name in domain.booking_slots and not slot.values:
            continue
        if not is_input or segment.is_question or cues.INFORMATION_REQUEST.search(text):
            yield slot.name


def _corrects_value(segment: Segment) -> bool:
    """Return whether `segment` replaces a value: "Friday has fallen through, is Sunday free?"."""
    values = [item for item in segment.mentions if item.type != "keyword"]
    types = [item.type for item in values if item.type in ("date", "time")]
    patterns = cues.NEW_DETAIL, *SHIFTS, *([cues.VALUE_CORRECTION] if values else ())
    return (
        any(pattern.search(segment.masked_text) for pattern in patterns)
        or any(item.is_negated for item in values)
        or len({*types}) < len(types)
    )


def _has_new_value(segment: Segment, frame: Frame) -> bool:
    """Return whether `segment` has a number, a time or a date that `frame` lacks."""
    current_values = {value for values in frame.values.values() for value in values}
    return any(
        current_values.isdisjoint((mention.value, mention.alternative, mention.text))
        for mention in segment.mentions
        if mention.type in ("date", "number", "time") and not PRONOUN_ONE.fullmatch(mention.text)
    )


def _is_withdrawn(mention: Mention, domain: TaskDomain) -> bool:
    """Return whether `mention` is a word for `domain` in a phrase like "forget the taxi"."""
    prefix, suffix = mention.prefix, mention.suffix
    return mention.is_keyword(domain) and bool(
        (cues.WITHDRAWAL_PREFIX.search(prefix) and cues.WITHDRAWAL_SUFFIX.match(suffix))
        or cues.NO_LONGER_NEEDED_PREFIX.search(prefix)
        or cues.NOT_NEEDED_SUFFIX.match(suffix)
    )


def _matches_request(segment: Segment, pattern: str) -> bool:
    """Return whether `segment` has `pattern` in a clause that commits the user to it."""
    request = compile_phrase(pattern)
    return any(
        not cues.NON_COMMITMENT.search(prefix := clause[: match.start()])
        and not cues.NEGATED_VERB_PREFIX.search(prefix)
        and not cues.THIRD_PARTY_PREFIX.search(prefix)
        and not cues.PRICE_SUFFIX.match(clause[match.end() :])
        for clause in cues.CLAUSE_BOUNDARY.split(segment.text)
        if (match := request.search(clause))
    )
