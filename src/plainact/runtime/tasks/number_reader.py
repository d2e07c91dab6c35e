"""Assign the numbers of a segment to slots: counts, and hours that look like counts."""

import re
from collections.abc import Sequence
from decimal import Decimal

from plainact.lang.en import value_cues as cues
from plainact.lang.en.typed_values import WEEKDAYS, resolve_clock_time
from plainact.runtime.tasks.domains import TaskSlot
from plainact.runtime.tasks.mentions import Mention, Segment
from plainact.runtime.tasks.quantity_reader import read_quantity
from plainact.runtime.tasks.references import count_implied_people
from plainact.runtime.tasks.time_reader import TimeReader
from plainact.runtime.tasks.value_collector import ValueCollector

DEFAULT_INTEGER_RANGE = (0, 10**9)
_CLOCK_NUMBER = re.compile(r"(\d\d?)(?:\.?(\d\d))?")


class NumberReader:
    """Reads mentions of `segment` into `collector`, and passes hours to `time_reader`."""

    def __init__(
        self, collector: ValueCollector, segment: Segment, time_reader: TimeReader
    ) -> None:
        self._collector, self._segment, self._time_reader = collector, segment, time_reader
        self._update, self._domain = collector.update, collector.update.domain
        self._frame, self._expected_slots = collector.frame, collector.expected_slots

    def read_number(self, mention: Mention) -> bool:
        """Collect the number or the amount `mention`, and return whether it fits a slot."""
        return read_quantity(mention, self._segment, self._collector) or self._read_integer(mention)

    def read_implied_counts(self) -> None:
        """Collect the counts that the segment gives with no number, as "my wife and I" does."""
        text = self._segment.text
        for slot in self._domain.get_input_slots("integer"):
            if self._collector.has_value(slot.name):
                continue
            count, increments = None, {}
            if slot.words.is_party_size:
                count, increments = count_implied_people(text), cues.PARTY_INCREMENTS
                if count in (1, None):  # "me and the others" gives no count
                    count = _find_named_count(cues.PARTY_SIZES, text)
                    count = None if self._requests_price() else count
            elif slot.words.is_day_count:
                count, increments = _find_named_count(cues.DAY_COUNTS, text), cues.DAY_INCREMENTS
            previous_count = int(self._frame.get_value(slot.name) or 0)
            if previous_count and (increment := _find_named_count(increments, text)):
                count = previous_count + increment
            if count:
                self._collector.set_value(slot.name, str(count))

    def _read_integer(self, mention: Mention) -> bool:
        is_pronoun_one = cues.PRONOUN_ONE.match(mention.text)
        is_generic = cues.PARTITIVE_SUFFIX.match(mention.suffix) or self._requests_price()
        if mention.type != "number" or (is_pronoun_one and is_generic):
            return False
        slots = self._domain.get_input_slots("integer")
        slot = next((slot for slot in slots if mention.has_following_cue(slot)), None)
        if slot is None and len(slots) == 1 and cues.BARE_INCREMENT_SUFFIX.match(mention.suffix):
            slot = slots[0]
        if slot is None and mention.is_restoration:
            slot = self._find_restored_slot(slots, mention)
        durations = [item for item in slots if item.words.is_day_count]
        if durations and mention.value and cues.WEEK_SUFFIX.match(mention.suffix):
            return self._add_integer(durations[0], mention, Decimal(mention.value) * len(WEEKDAYS))
        if slot is None:
            is_cued = any(mention.has_preceding_cue(item) for item in slots)
            is_complete = cues.CLAUSE_END_SUFFIX.match(mention.suffix) or (
                is_cued and not is_pronoun_one and not cues.UNIT_SUFFIX.match(mention.suffix)
            )
            if not is_complete or (
                is_pronoun_one and not cues.BARE_ONE_PREFIX.search(mention.prefix)
            ):
                return False
            clock_match = _CLOCK_NUMBER.fullmatch(mention.value or "")
            slot = self._select_integer_slot(slots, mention)
            is_time = cues.TIME_PREFIX.search(mention.prefix) or (clock_match and clock_match[2])
            is_time = is_time or self._is_hour_after_for(slot, mention)
            is_time = is_time or (slot is None and self._expects_time(mention))
            if clock_match and is_time and self._domain.get_input_slots("time"):
                hour, minute = int(clock_match[1]), int(clock_match[2] or 0)
                context = cues.MORNING_WORD if mention.text[0] == "0" else self._segment.text
                return self._time_reader.read_time(
                    mention, *resolve_clock_time(hour, minute, context)
                )
        if slot is None:
            return self._read_bare_number(mention)
        if mention.value is None:
            return self._collector.reject_value(slot)
        return self._detect_slot_ambiguity(slot, mention) or self._add_integer(
            slot, mention, Decimal(mention.value)
        )

    def _find_restored_slot(self, slots: Sequence[TaskSlot], mention: Mention) -> TaskSlot | None:
        """Return the one of `slots` whose value was `mention` until this message changed it."""
        changed_slots = (slot for slot in slots if self._collector.has_value(slot.name))
        return next(
            (slot for slot in changed_slots if self._frame.get_value(slot.name) == mention.value),
            None,
        )

    def _read_bare_number(self, mention: Mention) -> bool:
        """Read a number with no cue as a detail of the request, or ask which detail it is."""
        frame, number = self._frame, mention.value or ""
        is_bare = cues.BARE_VALUE_PREFIX.search(mention.prefix) and cues.BARE_VALUE_SUFFIX.match(
            mention.suffix
        )
        if not (
            is_bare
            and number.isdecimal()
            and (frame.intent or frame.target or self._update.stated_slots)
        ):
            return False
        readings = {}
        for slot in self._domain.get_input_slots("integer", "time"):
            if slot.name in self._domain.booking_slots and not self._collector.has_value(slot.name):
                times = resolve_clock_time(int(number), 0, self._segment.text)
                if value := number if slot.type == "integer" else times[1] or times[0]:
                    readings[slot.name] = value
        if refused_details := frame.rejected_details:  # the user means a detail that differs
            readings = {
                name: value
                for name, value in readings.items()
                if value != refused_details.get(name)
            }
        if len(readings) == 1:
            self._collector.set_value(*readings.popitem())
            return True
        self._update.slot_ambiguity = readings
        self._update.stated_slots |= readings.keys()
        return bool(readings)

    def _is_hour_after_for(self, slot: TaskSlot | None, mention: Mention) -> bool:
        """Return whether "for seven" is a time, since the count of `slot` is given elsewhere."""
        mentions = self._segment.mentions
        if not cues.FOR_PREFIX.search(mention.prefix) or any(
            item.type == "time" for item in mentions
        ):
            return False
        if slot is None:
            return not self._domain.get_input_slots("integer")
        is_answer = self._frame.get_value(slot.name) and self._expects_time(mention)
        previous_mention = self._collector.last_mentions.get(slot.name)
        is_second = previous_mention and not cues.CORRECTION_OR_CHOICE.search(
            mention.prefix[previous_mention.end - mention.start :]
        )
        return bool(is_answer or is_second) or any(
            item.type == "number" and item.has_following_cue(slot) for item in mentions
        )

    def _detect_slot_ambiguity(self, slot: TaskSlot, mention: Mention) -> bool:
        """Record that "make it 9" may be an hour, if it is nearer the time than the count."""
        count, number = self._frame.get_value(slot.name), mention.value or ""
        is_cued = mention.has_following_cue(slot) or slot.topic.search(mention.prefix)
        is_replacement = cues.REPLACEMENT_PREFIX.search(mention.prefix) or mention.is_restoration
        is_bare_number = is_replacement and not mention.is_negated
        if (
            is_cued
            or self._follows_party_topic(mention)
            or not (is_bare_number and count and number.isdecimal())
            or self._collector.has_value(slot.name)
        ):
            return False
        for time_slot in self._domain.get_input_slots("time"):
            time = self._frame.get_value(time_slot.name)
            for candidate in filter(None, resolve_clock_time(int(number), 0, "")):
                if time and abs(int(candidate[:2]) - int(time[:2])) < abs(int(number) - int(count)):
                    self._update.slot_ambiguity = {slot.name: number, time_slot.name: candidate}
                    self._update.stated_slots.add(slot.name)
                    return True
        return False

    def _follows_party_topic(self, mention: Mention) -> bool:
        """Return whether `mention` is a bare number after a clause about who is coming."""
        patterns = cues.COUNT_PREFIX, cues.REPLACEMENT_PREFIX
        is_bare_number = any(pattern.search(mention.prefix) for pattern in patterns)
        return is_bare_number and cues.PARTY_TOPIC.search(mention.prefix) is not None

    def _requests_price(self) -> bool:
        """Return whether the segment asks for a price, so that "a ticket" counts nothing."""
        return cues.PRICE_QUESTION.search(self._segment.text) is not None

    def _is_time_requested(self) -> bool:
        return any(self._domain.slots[name].type == "time" for name in self._expected_slots)

    def _expects_time(self, mention: Mention) -> bool:
        return (
            self._is_time_requested() or cues.REPLACEMENT_PREFIX.search(mention.prefix) is not None
        )

    def _select_integer_slot(self, slots: Sequence[TaskSlot], mention: Mention) -> TaskSlot | None:
        """Return the slot of a number with no noun after it, if a cue or a question gives one."""
        unused_slots = [slot for slot in slots if slot.name not in self._collector.values]
        expected_slots = [slot for slot in unused_slots if slot.name in self._expected_slots]
        cued_slots = [slot for slot in slots if mention.has_preceding_cue(slot)]
        named_slots = [slot for slot in slots if slot.topic.search(mention.prefix)]
        negated_slots = [slot for slot in slots if slot.name in self._collector.exclusions]
        if mention.is_negated:
            values = [mention.value or ""]
            slots = sorted(slots, key=lambda slot: slot in unused_slots)  # "4 nights, not 2"
            return next(
                (slot for slot in slots if self._collector.is_current_value(slot, values)), None
            )
        patterns = cues.REPLACEMENT_PREFIX, cues.SELF_CORRECTION, cues.ADD_PREFIX
        if any(pattern.search(mention.prefix) for pattern in patterns):
            counts = [slot for slot in slots if slot.name in self._domain.booking_slots]
            is_time = cues.TIME_VERB.search(mention.prefix) or self._is_time_requested()
            is_unique = len(counts) == 1 and not is_time
            cued_slots += [*named_slots, *(counts if is_unique else ())]
        is_bare_number = cues.COUNT_PREFIX.search(mention.prefix) is not None
        if self._follows_party_topic(mention):  # "my cousin is coming, so that's 5"
            cued_slots += [slot for slot in slots if slot.words.is_party_size]
        expected_slots = expected_slots if is_bare_number else []
        candidates = (*(negated_slots if not cued_slots else ()), *expected_slots, *cued_slots)
        if (
            not candidates
            and is_bare_number
            and self._frame.intent
            and not self._expects_time(mention)
        ):
            missing_slots = [group[0] for group in self._frame.get_missing_groups(self._domain)]
            candidates = tuple(slot for slot in unused_slots if slot.name in missing_slots)
        return next(iter(candidates), None)

    def _add_integer(self, slot: TaskSlot, mention: Mention, number: Decimal) -> bool:
        is_first = not self._collector.values.get(slot.name)
        previous_count = int(self._frame.get_value(slot.name) or 0)
        if cues.INCREMENT_SUFFIX.match(mention.suffix) or cues.ADD_PREFIX.search(mention.prefix):
            number += previous_count
        elif not slot.is_searchable and (
            cues.DECREMENT_SUFFIX.match(mention.suffix)
            or cues.SUBTRACT_PREFIX.search(mention.prefix)
        ):
            number = previous_count - number
        elif slot.words.is_party_size:
            previous_mention = self._collector.last_mentions.get(slot.name)
            is_subgroup = cues.SUBGROUP_SUFFIX.match(mention.suffix)
            if (
                is_subgroup
                and previous_mention
                and cues.SUBGROUP_SUFFIX.match(previous_mention.suffix)
            ):
                number += int(self._collector.values.pop(slot.name, ["0"])[0])
            elif is_subgroup and not is_first:
                return True  # it is a part of a total that has been given
            elif is_first and cues.COMPANION_SUFFIX.match(mention.suffix):
                number += count_implied_people(self._segment.masked_text) or 0
            elif cues.PAIR_SUFFIX.match(mention.suffix):
                number *= 2
            elif cues.SPEAKER_PLUS_PREFIX.search(mention.prefix) or cues.PLUS_ONE_SUFFIX.match(
                mention.suffix
            ):
                number += 1
        min_value, max_value = slot.words.range or DEFAULT_INTEGER_RANGE
        if number != int(number) or not min_value <= number <= max_value:
            return self._collector.reject_value(slot)
        return self._collector.add_values(slot, mention, str(int(number)))


def _find_named_count(patterns: dict[int, re.Pattern[str]], text: str) -> int | None:
    return next((count for count, pattern in patterns.items() if pattern.search(text)), None)
