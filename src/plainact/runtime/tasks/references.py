"""Resolve what a message refers to and does not spell: "the hotel", "the same day", "my wife"."""

from collections.abc import Iterator
from datetime import timedelta

from plainact.lang.en import task_cues
from plainact.lang.en import value_cues as cues
from plainact.lang.en.cue_patterns import compile_phrase, compile_prefix
from plainact.lang.en.typed_values import shift_time
from plainact.runtime.backend import SlotValues
from plainact.runtime.tasks.adjustments import find_shift
from plainact.runtime.tasks.catalog import TaskCatalog
from plainact.runtime.tasks.domains import TaskDomain, TaskSlot
from plainact.runtime.tasks.frame import TaskState
from plainact.runtime.tasks.mentions import MASK, Mention, Segment
from plainact.runtime.tasks.value_collector import ValueCollector

NAME_SLOT = "name"


def resolve_location(mention: Mention, domain: TaskDomain, state: TaskState) -> list[str]:
    """Return the locations in `domain` that `mention` may mean, given the entities of `state`."""
    if not mention.value_candidates:  # no table has it
        return [mention.text]
    if domain.key:  # its table lists the locations
        slot_names = [slot.name for slot in domain.get_input_slots("location")]
        value_candidates = (item for item in mention.value_candidates if item.domain == domain.name)
        return [*dict.fromkeys(item.value for item in value_candidates if item.slot in slot_names)]
    value_candidates = (
        item for item in mention.value_candidates if item.slot in (NAME_SLOT, *domain.booking_slots)
    )
    if names := [*dict.fromkeys(item.value for item in value_candidates)]:
        return names
    is_reference = not cues.INDEFINITE_PREFIX.search(
        mention.prefix
    ) and not mention.prefix.endswith(f"{MASK} ")
    frames = (state.frames.get(item.domain) for item in mention.value_candidates if is_reference)
    entities = (frame.entity for frame in frames if frame and frame.entity)
    return [entity[NAME_SLOT] for entity in entities if NAME_SLOT in entity][:1]


def find_implied_values(
    segment: Segment, collector: ValueCollector, state: TaskState, catalog: TaskCatalog
) -> Iterator[tuple[str, str]]:
    """Yield the slots of `collector` and the values that `segment` takes from `state`."""
    domain = collector.update.domain
    yield from _find_implied_locations(segment, domain, state)
    for slot in domain.get_input_slots("text", "day", "date", "time", "integer"):
        value = _find_retained_value(segment, slot, collector.frame.entity or {})
        if value := value or _find_copied_value(segment, domain, slot, state, catalog):
            if slot.type == "time" and (shift := find_shift(segment, cues.LEAD_TIME)[0]):
                value = shift_time(value, shift // timedelta(minutes=1))
            yield slot.name, value
    if not domain.key and cues.IMPLICIT_DESTINATION.search(segment.masked_text):
        slots = domain.get_input_slots("location")
        locations = [collector.get_value(slot.name) for slot in slots]
        if len(slots) == 2 and locations[0] and not locations[1]:
            names = (frame.get_known_value(NAME_SLOT) for frame in reversed(state.frames.values()))
            yield from ((slots[1].name, name) for name in names if name and name != locations[0])


def _find_implied_locations(
    segment: Segment, domain: TaskDomain, state: TaskState
) -> Iterator[tuple[str, str]]:
    """Yield the slots of `domain` that `segment` fills by "between the two" or "from there"."""
    slots = domain.get_input_slots("location")
    frames = [frame for frame in state.frames.values() if NAME_SLOT in (frame.entity or ())][-2:]
    if domain.key or not slots or not frames:
        return
    if match := cues.ANAPHORIC_LOCATION.search(segment.masked_text):
        is_origin = compile_prefix(slots[0].words.before).search(segment.text[: match.start()])
        yield slots[0 if is_origin else -1].name, frames[-1].get_known_value(NAME_SLOT) or ""
    elif cues.BOTH_LOCATIONS.search(segment.text) and len(frames) == len(slots):
        # An appointment, which has more values, is likelier to be the end of the trip.
        frames.sort(key=lambda frame: any(":" in values[0] for values in frame.values.values()))
        for slot, frame in zip(slots, frames, strict=True):
            yield slot.name, frame.get_known_value(NAME_SLOT) or ""


def _find_copied_value(
    segment: Segment, domain: TaskDomain, slot: TaskSlot, state: TaskState, catalog: TaskCatalog
) -> str | None:
    """Return the value that `segment` copies to `slot` of `domain` from a task in `state`."""
    is_answer = slot.name in state.get_expected_slots(domain.name)
    is_named = slot.words.same and compile_phrase(slot.words.same).search(
        _distribute_same(segment.text)
    )
    if not is_named and not (is_answer and cues.SAME_ANSWER.search(segment.text)):
        return None
    value_candidates = [
        item.value_candidates[0]
        for item in segment.mentions
        if item.value_candidates and item.is_comparison
    ]
    for candidate in value_candidates:
        if candidate.slot == NAME_SLOT:
            for entity in catalog.database.tables[candidate.domain]:
                if entity.get(NAME_SLOT) == candidate.value and slot.name in entity:
                    return entity[slot.name]
    for name in (*(candidate.domain for candidate in value_candidates), *reversed(state.frames)):
        if name != domain.name and (frame := state.frames.get(name)):
            source_slots = (
                catalog.domains[name].get_input_slots("time") if slot.type == "time" else ()
            )
            for source_slot in [item.name for item in source_slots] or [slot.name]:
                value = frame.get_known_value(source_slot)
                if value and (slot.type != "text" or value in slot.values):
                    return value
    return None


def _find_retained_value(segment: Segment, slot: TaskSlot, entity: SlotValues) -> str | None:
    """Return the value of `slot` that `segment` keeps from `entity`: "another, same cuisine"."""
    if not task_cues.ALTERNATIVE_REQUEST.search(segment.cue_text) or any(
        mention.is_comparison for mention in segment.mentions
    ):
        return None
    text = _distribute_same(segment.text)
    prefixes = (text[: match.start()] for match in slot.topic.finditer(text))
    return entity.get(slot.name) if any(map(cues.SAME_PREFIX.search, prefixes)) else None


def _distribute_same(text: str) -> str:
    """Return `text` with "same area and price" as "same area, same price"."""
    return cues.SAME_LIST.sub(
        lambda match: cues.LIST_SEPARATOR.sub(cues.SAME_SEPARATOR, match[0]), text
    )


def count_implied_people(text: str) -> int | None:
    """Return the size of a party such as "my wife and I" in `text`, or None if it is not given."""
    if not cues.SPEAKER_IN_PARTY.search(text) or cues.UNCOUNTED_COMPANIONS.search(text):
        return None
    return 1 + len(cues.COMPANION.findall(text)) + 2 * len(cues.COMPANION_PAIR.findall(text))
