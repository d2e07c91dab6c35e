"""Assign the mentions of a segment to slots. A value enters a frame only once it is validated."""

from collections.abc import Sequence
from datetime import date

from plainact.lang.en import value_cues as cues
from plainact.lang.en.cue_patterns import compile_prefix
from plainact.ontology.schema import DONT_CARE
from plainact.runtime.tasks.catalog import TaskCatalog
from plainact.runtime.tasks.domains import TaskSlot
from plainact.runtime.tasks.frame import TaskState
from plainact.runtime.tasks.mentions import OTHER_ENTITY, Mention, Segment
from plainact.runtime.tasks.number_reader import NumberReader
from plainact.runtime.tasks.references import resolve_location
from plainact.runtime.tasks.time_reader import TimeReader
from plainact.runtime.tasks.value_collector import ValueCollector


class SlotFiller:
    """Reads `segment` into `collector`, given `state`, `catalog` and `today`."""

    def __init__(
        self,
        collector: ValueCollector,
        segment: Segment,
        state: TaskState,
        catalog: TaskCatalog,
        today: date,
    ) -> None:
        self._collector, self._segment, self._state = collector, segment, state
        self._domain, self._frame = collector.update.domain, collector.frame
        self._expected_slots, self._catalog = collector.expected_slots, catalog
        self._time_reader = TimeReader(collector, segment, today)
        self._number_reader = NumberReader(collector, segment, self._time_reader)

    def read_mentions(self, mentions: Sequence[Mention]) -> list[Mention]:
        """Collect `mentions`, which are in the segment. Return those that fit no slot."""
        self._collector.has_condition |= bool(cues.CONDITION.search(self._segment.masked_text))
        unused_mentions = [mention for mention in mentions if not self._read_mention(mention)]
        self._number_reader.read_implied_counts()
        return unused_mentions

    def _read_mention(self, mention: Mention) -> bool:
        match mention.type:
            case "phrase" | "keyword":
                return self._read_location(mention) or self._read_phrase(mention)
            case "ordinal":
                return self._read_ordinal(mention)
            case "date":
                return self._time_reader.read_date(mention)
            case "time":
                return self._time_reader.read_time(mention, mention.value, mention.alternative)
            case _:
                return self._number_reader.read_number(mention)

    def _read_phrase(self, mention: Mention) -> bool:
        domain, frame = self._domain, self._frame
        if mention.type == "keyword":
            return not mention.is_comparison and self._read_keyword(mention)
        value_candidates = [
            candidate for candidate in mention.value_candidates if candidate.domain == domain.name
        ]
        if not value_candidates:
            return False
        slot = next(
            (
                domain.slots[item.slot]
                for item in value_candidates
                if item.slot in self._expected_slots
            ),
            domain.slots[value_candidates[0].slot],
        )
        if slot.type == "location" or (mention.is_comparison and not slot.words.same):
            return False
        if slot.type == "flag":
            return self._collector.add_values(slot, mention, self._read_flag(mention))
        values = [candidate.value for candidate in value_candidates if candidate.slot == slot.name]
        is_reference = mention.is_definite and slot.name != domain.key and not slot.words.same
        is_reference |= slot.name != domain.key and bool(
            cues.DESCRIPTION_PREFIX.search(mention.prefix)
        )
        if is_reference and frame.entity and frame.entity.get(slot.name) in values:
            return True  # "the museum" and "that's cheap" describe the offer
        if cues.OPTIONALITY.search(mention.clause_prefix) and slot.name != domain.key:
            return True
        return self._collector.add_values(slot, mention, *values)

    def _read_keyword(self, mention: Mention) -> bool:
        """Read a domain word that is also a value, as "hotel" is, as a preference."""
        value = mention.text.removesuffix("s")
        for slot in self._domain.get_input_slots("text"):
            if value in slot.values and not mention.is_definite:
                is_explicit = (
                    mention.is_negated
                    or slot.name in (*self._expected_slots, *self._collector.exclusions)
                    or cues.EMPHASIS_PREFIX.search(mention.prefix)
                    or cues.DISJUNCTION_PREFIX.search(mention.prefix)
                    or cues.DISJUNCTION_SUFFIX.match(mention.suffix)
                )
                if is_explicit:
                    return self._collector.add_values(slot, mention, value)
                self._frame.preferences[slot.name] = value
        return False

    def _read_flag(self, mention: Mention) -> str:
        prefix = mention.clause_prefix
        suffix = cues.CONTRAST_BOUNDARY.split(mention.suffix)[0]
        if cues.OPTIONALITY.search(prefix) or cues.OPTIONALITY_SUFFIX.match(suffix):
            return DONT_CARE
        return "no" if mention.is_negated or cues.ABSENCE_PREFIX.search(prefix) else "yes"

    def _read_location(self, mention: Mention) -> bool:
        slots = self._domain.get_input_slots("location")
        if not slots or not (values := resolve_location(mention, self._domain, self._state)):
            return False
        cued_slots = [
            (match.start(), index)
            for index, slot in enumerate(slots)
            if (match := compile_prefix(slot.words.before).search(mention.prefix))
        ]
        candidates = [
            *(
                slot
                for slot in slots
                if mention.is_negated and self._collector.is_current_value(slot, values)
            ),
            *(slots[index] for _, index in sorted(cued_slots)),
            *(slot for slot in slots if mention.has_following_cue(slot)),
            *(slot for slot in slots if slot.name in self._collector.exclusions),
        ]
        if not candidates and not mention.is_comparison:
            unused_slots = [slot for slot in slots if slot.name not in self._collector.values]
            empty_slots = [slot for slot in unused_slots if not self._frame.get_value(slot.name)]
            candidates = [slot for slot in unused_slots if slot.name in self._expected_slots]
            if (
                any(self._collector.is_current_value(slot, values) for slot in slots)
                and not candidates
            ):
                return True
            candidates += empty_slots if len(empty_slots) == 1 else []
            is_correction = cues.NAME_CORRECTION.search(self._segment.masked_text)
            if is_correction and mention.is_name and not (candidates or empty_slots):
                return self._replace_location(mention, slots, values[0])
        return bool(candidates) and self._collector.add_values(candidates[0], mention, *values)

    def _replace_location(self, mention: Mention, slots: Sequence[TaskSlot], value: str) -> bool:
        """Give `value` to the one of `slots` that holds an entity like `mention`, or ask which."""
        entity_domain = self._catalog.domains[mention.value_candidates[0].domain]
        names = entity_domain.slots[entity_domain.key].values if entity_domain.key else ()
        similar_slots = [slot for slot in slots if self._frame.get_value(slot.name) in names]
        if len(similar_slots) == 1:
            return self._collector.add_values(similar_slots[0], mention, value)
        update = self._collector.update
        update.slot_ambiguity = {slot.name: value for slot in slots}
        update.stated_slots |= update.slot_ambiguity.keys()
        return True

    def _read_ordinal(self, mention: Mention) -> bool:
        slot, options = self._domain.key, self._frame.listed_names
        if mention.value == OTHER_ENTITY:
            options = [name for name in options if name != self._frame.get_known_value(slot or "")]
            if not options:
                self._collector.update.acts.add("alternative")
        question = self._state.question
        index = -1 if mention.value == OTHER_ENTITY else int(mention.value or 0)
        if question and question.kind == "choice" and self._expected_slots:
            options = [*question.options]
            slot = question.slots[min(index, len(question.slots) - 1)]
        if slot is None or not -len(options) <= index < len(options):
            return False
        return self._collector.add_values(self._domain.slots[slot], mention, options[index])
