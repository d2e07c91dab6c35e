"""Read a value that is given relative to an earlier one: "an hour later", "the next day"."""

import re
from datetime import timedelta

from plainact.lang.en import task_cues, value_cues
from plainact.lang.en.typed_values import WEEKDAYS, shift_time
from plainact.runtime.tasks.frame import TaskState
from plainact.runtime.tasks.mentions import MASK, Mention, Segment
from plainact.runtime.tasks.value_collector import ValueCollector


def read_shift(segment: Segment, collector: ValueCollector, state: TaskState) -> list[Mention]:
    """Collect the day or the time that `segment` shifts in `state`. Return its other mentions."""
    for pattern in value_cues.SHIFTS:
        shift, mentions = find_shift(segment, pattern)
        if shift and _apply_shift(shift, collector, state):
            return [mention for mention in segment.mentions if mention not in mentions]
    return [*segment.mentions]


def find_shift(
    segment: Segment, pattern: re.Pattern[str]
) -> tuple[timedelta | None, tuple[Mention, ...]]:
    """Return the duration that `pattern` matches in `segment`, and the mentions that spell it."""
    if not (match := pattern.search(segment.masked_text)):
        return None, ()
    mentions = segment.slice_text(*match.span("amount")).mentions
    if MASK in match["amount"] and not mentions:  # the number belongs to an aside
        return None, ()
    return _parse_shift(match, mentions), mentions


def read_reversal(segment: Segment, collector: ValueCollector) -> None:
    """Swap the two locations of the frame in `collector`, if `segment` asks for the other way."""
    names = [slot.name for slot in collector.update.domain.get_input_slots("location")]
    locations = [value for name in names if (value := collector.frame.get_value(name))]
    is_stated = any(map(collector.has_value, names))
    text, is_booked = segment.masked_text, collector.frame.target is not None
    is_return = (
        is_booked
        and value_cues.RETURN_TRIP.search(text)
        and not value_cues.EXPLICIT_MOVE.search(text)
    )
    if len(locations) == 2 and not is_stated and (is_return or value_cues.REVERSAL.search(text)):
        if is_return:
            collector.update.acts.add("additional")
        for name, location in zip(names, reversed(locations), strict=True):
            collector.set_value(name, location)


def read_schedule_shift(segment: Segment, collector: ValueCollector) -> None:
    """Read "a later one" in `segment` as a bound in `collector` at the offered entity's time."""
    update, frame = collector.update, collector.frame
    slots = [slot for slot in update.domain.get_input_slots("time") if slot.is_searchable]
    if not frame.entity or not slots or any(collector.has_value(slot.name) for slot in slots):
        return
    for comparison, pattern in task_cues.SCHEDULE_SHIFTS.items():
        if pattern.search(segment.cue_text):
            slot = next((slot for slot in slots if slot.schema.match == comparison), slots[0])
            for other_slot in slots:
                frame.values.pop(other_slot.name, None)
            collector.set_value(slot.name, frame.entity[slot.name])
            update.acts.add("alternative")
            return


def _parse_shift(match: re.Match[str], mentions: tuple[Mention, ...]) -> timedelta | None:
    amount = match["amount"]
    if mentions and mentions[0].type != "number":
        return None
    count = float(mentions[0].value or 0) if mentions else 1
    minutes = next(minutes for unit, minutes in value_cues.UNIT_MINUTES.items() if unit in amount)
    sign = -1 if value_cues.EARLIER.search(match[0]) else 1
    return (
        timedelta(minutes=sign * count * minutes)
        if count < value_cues.UNIT_MINUTES["day"]
        else None
    )


def _apply_shift(shift: timedelta, collector: ValueCollector, state: TaskState) -> bool:
    """Move the frame's time by `shift`, or its day. A day may also be that of another task."""
    is_whole_days = not shift.seconds
    frames = [collector.frame, *(reversed(state.frames.values()) if is_whole_days else ())]
    for frame in frames:
        for slot in collector.update.domain.get_input_slots("day" if is_whole_days else "time"):
            if frame.get_value(slot.name) and (value := frame.get_known_value(slot.name)):
                if is_whole_days:
                    value = WEEKDAYS[(WEEKDAYS.index(value) + shift.days) % len(WEEKDAYS)]
                else:
                    value = shift_time(value, shift // timedelta(minutes=1))
                collector.set_value(slot.name, value)
                collector.update.acts.add("change")
                return True
    return False
