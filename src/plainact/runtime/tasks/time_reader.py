"""Assign the dates and clock times of a segment to slots."""

from collections.abc import Sequence
from datetime import date

from plainact.lang.en import task_cues, value_cues
from plainact.lang.en.cue_patterns import compile_phrase, compile_prefix
from plainact.lang.en.typed_values import WEEKDAYS
from plainact.runtime.tasks.domains import TaskSlot
from plainact.runtime.tasks.mentions import Mention, Segment
from plainact.runtime.tasks.value_collector import ValueCollector

MIN_UNAMBIGUOUS_HOUR = 8  # "9:15" is read as written, and "7:30" is not
MAX_SHIFT_HOURS = 3  # within it, an ambiguous time is read as an adjustment of the last


class TimeReader:
    """Reads mentions of `segment` into `collector`. A date before `today` is invalid."""

    def __init__(self, collector: ValueCollector, segment: Segment, today: date) -> None:
        self._collector, self._segment, self._today = collector, segment, today
        self._update, self._domain = collector.update, collector.update.domain
        self._frame, self._expected_slots = collector.frame, collector.expected_slots

    def read_date(self, mention: Mention) -> bool:
        """Collect the date `mention`, and return whether it fits a slot."""
        if not (slots := self._domain.get_input_slots("day", "date")):
            return False
        slot = next((slot for slot in slots if slot.name in self._expected_slots), slots[0])
        if slot.name not in self._expected_slots:
            is_cued = value_cues.TODAY_PREFIX.search(mention.prefix)
            is_uncued_today = mention.text == value_cues.TODAY_WORD and not is_cued
            if is_uncued_today or task_cues.FAREWELL.search(mention.clause_prefix):
                return False  # as in "that is all I need today"
        if value_cues.GREETING_PREFIX.search(mention.prefix):
            return False
        if mention.value is None or (day := date.fromisoformat(mention.value)) < self._today:
            return self._collector.reject_value(slot)
        if slot.type == "date":
            return self._collector.add_values(slot, mention, mention.value)
        first_mention = self._collector.last_mentions.get(slot.name)
        is_weekday = any(name[:3] in mention.text for name in WEEKDAYS)
        if (day - self._today).days >= len(WEEKDAYS) and not is_weekday:
            return bool(first_mention) or self._collector.reject_value(
                slot
            )  # a weekday cannot express it
        start_day = first_mention and self._collector.values[slot.name][0]
        durations = [item for item in self._domain.slots.values() if item.words.is_day_count]
        is_next_day = start_day == WEEKDAYS[day.weekday() - 1]
        if durations and is_next_day and value_cues.NEXT_NIGHT_PREFIX.search(mention.prefix):
            self._collector.set_value(durations[0].name, "2")  # "Friday and Saturday night"
            return True
        if durations and value_cues.END_DATE_PREFIX.search(mention.prefix):
            is_date_shift = value_cues.EXPLICIT_MOVE.search(mention.prefix)
            if value_cues.UNTIL_PREFIX.search(mention.prefix):
                start_day, is_date_shift = start_day or self._frame.get_value(slot.name), None
            if start_day in WEEKDAYS and not is_date_shift:
                day_count = (day.weekday() - WEEKDAYS.index(start_day) - 1) % len(WEEKDAYS) + 1
                self._collector.set_value(durations[0].name, str(day_count))
                return True
        return self._collector.add_values(slot, mention, WEEKDAYS[day.weekday()])

    def read_time(self, mention: Mention, value: str | None, alternative: str | None) -> bool:
        """Collect `value` or its `alternative`, and return whether `mention` fits a slot."""
        if not (slots := self._domain.get_input_slots("time")):
            return False
        slot = self._select_time_slot(slots, mention)
        if value is None:
            return self._collector.reject_value(slot)
        first_hour, last_hour = slot.words.range or (0, 23)
        value_candidates = [value, alternative] if alternative else [value]
        if slot.is_searchable and not mention.comparison:
            entity = self._frame.entity or {}
            if value_cues.UNSUITABLE_TIME_SUFFIX.match(mention.suffix) or (
                any(entity.get(item.name) in value_candidates for item in slots)
                and not mention.is_negated
            ):
                return True  # it refers to the entity on offer, as in "I will take the 17:35"
            if mention.is_definite:  # a timetable's entity is known by its first time
                slot = slots[0]
                for item in slots:
                    self._frame.values.pop(item.name, None)
        value_candidates = [
            item for item in value_candidates if first_hour <= int(item[:2]) <= last_hour
        ] or value_candidates
        previous_time = self._frame.get_value(slot.name)
        nearby_candidates = [
            item
            for item in value_candidates
            if previous_time and abs(int(item[:2]) - int(previous_time[:2])) <= MAX_SHIFT_HOURS
        ]
        if nearby_candidates:
            value_candidates = nearby_candidates
        elif (
            len(value_candidates) > 1
            and ":" in mention.text
            and int(value[:2]) >= MIN_UNAMBIGUOUS_HOUR
        ):
            value_candidates = [value]
        if len(value_candidates) > 1 and not mention.is_negated:
            self._update.stated_slots.add(slot.name)
            self._update.ambiguities[slot.name] = tuple(value_candidates)
            return True
        return self._collector.add_values(slot, mention, *value_candidates)

    def _select_time_slot(self, slots: Sequence[TaskSlot], mention: Mention) -> TaskSlot:
        """Prefer a following cue, the nearest preceding cue, the slot asked for, then a bound."""

        def rank_slot(slot: TaskSlot) -> tuple[int, ...]:
            prefix = mention.clause_prefix
            cue_ends = (match.end() for match in compile_phrase(slot.words.before).finditer(prefix))
            return (
                mention.has_following_cue(slot),
                max(cue_ends, default=0)
                if slot.words.before and not self._collector.has_value(slot.name)
                else 0,
                self._expected_slots == (slot.name,),
                slot.schema.match == mention.comparison,
                bool(
                    slot.words.weak_before
                    and compile_prefix(slot.words.weak_before).search(mention.prefix)
                ),
                slot.name in self._frame.values,
            )

        return max(slots, key=rank_slot)
