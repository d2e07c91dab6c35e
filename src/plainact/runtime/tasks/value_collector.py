"""Collect one message's validated values for a domain, and write them to its frame together."""

from collections import defaultdict
from collections.abc import Sequence

from plainact.lang.en import value_cues as cues
from plainact.ontology.schema import DONT_CARE
from plainact.runtime.tasks.domains import TaskSlot
from plainact.runtime.tasks.frame import TaskState, Update
from plainact.runtime.tasks.mentions import Mention


class ValueCollector:
    """Holds the values of `update` until they are applied to its frame in `state`.

    Attributes:
        expected_slots: The slots that the last reply asked for.
        values: By slot, the accepted values.
        exclusions: By slot, the values that are ruled out.
        last_mentions: By slot, the mention of its last accepted value.
        has_condition: Whether a slot's later values are only fallbacks for its first.
    """

    def __init__(self, update: Update, state: TaskState) -> None:
        self.update, self.frame = update, state.frames[update.domain.name]
        self.expected_slots = state.get_expected_slots(update.domain.name)
        self.values: dict[str, list[str]] = defaultdict(list)
        self.exclusions: dict[str, list[str]] = defaultdict(list)
        self.last_mentions: dict[str, Mention] = {}
        self.has_condition = False
        self._comparisons: dict[str, dict[str, str]] = defaultdict(dict)

    def has_value(self, slot: str) -> bool:
        """Return whether the message has given or ruled out a value of `slot` so far."""
        return slot in self.update.stated_slots

    def get_value(self, slot: str) -> str | None:
        """Return the first value of `slot` in the message, or else that of the frame."""
        return next(iter(self.values.get(slot, ())), self.frame.get_value(slot))

    def is_current_value(self, slot: TaskSlot, values: Sequence[str]) -> bool:
        """Return whether the frame or the message has already given `slot` one of `values`."""
        return self.frame.get_value(slot.name) in values or self.values.get(slot.name) == values

    def set_value(self, slot: str, value: str) -> None:
        """Give `slot` the `value`, which is already validated."""
        self.values[slot] = [value]
        self.update.stated_slots.add(slot)

    def set_bound(self, slot: str, comparison: str, value: str) -> None:
        """Give `slot` the validated `value` as the bound of `comparison`."""
        self.set_value(slot, value)
        self._comparisons[slot] = {value: comparison}

    def add_values(self, slot: TaskSlot, mention: Mention, *values: str) -> bool:
        """Accept or rule out the `values` of `slot` that `mention` spells, and return True."""
        name, previous_mention = slot.name, self.last_mentions.get(slot.name)
        self.update.stated_slots.add(name)
        if mention.is_negated and slot.type != "flag" and not mention.comparison:
            self.exclusions[name] += values
            return True
        if previous_mention and self._replaces_value(name, mention, previous_mention):
            self.values[name] = []
            self._comparisons.pop(name, None)
        self.values[name] = [*(item for item in self.values[name] if item != DONT_CARE), *values]
        self.last_mentions[name] = mention
        if slot.is_searchable and slot.type in ("time", "quantity", "integer"):
            comparison = mention.comparison
            if comparison and comparison != slot.schema.match:
                self._comparisons[name] |= dict.fromkeys(values, comparison)
        return True

    def _replaces_value(self, slot: str, mention: Mention, previous_mention: Mention) -> bool:
        """Return whether `mention` replaces `previous_mention` in `slot`, and is no alternative."""
        is_range = slot in self._comparisons and previous_mention.comparison != mention.comparison
        if self.has_condition or is_range:
            return False
        gap = mention.prefix[-max(mention.start - previous_mention.end, 1) :]
        if cues.CORRECTION.search(gap):
            return True
        # In "I said Friday but it is Thursday" the first value is the one to replace.
        is_outdated = self.values[slot] == [self.frame.get_known_value(slot)] and bool(
            self.frame.intent or self.frame.target or cues.NEW_REQUEST.search(gap)
        )
        return (is_outdated or mention.is_restoration) and not cues.CONJUNCTION.fullmatch(gap)

    def reject_value(self, slot: TaskSlot) -> bool:
        """Record that `slot` has an invalid value, and return True."""
        self.update.stated_slots.add(slot.name)
        self.update.invalid_slots.append(slot.name)
        return True

    def apply_values(self) -> None:
        """Write the collected values to the frame, and record the changes in the update."""
        frame, update, previous_values = self.frame, self.update, dict(self.frame.values)
        for slot, values in self.exclusions.items():
            remaining_values = [item for item in frame.values.pop(slot, ()) if item not in values]
            if remaining_values:
                frame.values[slot] = tuple(remaining_values)
            if slot == self.update.domain.key or slot not in self.update.domain.booking_slots:
                frame.excluded_values[slot] = [*frame.excluded_values.get(slot, ()), *values]
                update.changed_slots.add(slot)
        for slot, values in self.values.items():
            if self.has_condition and slot in self.update.domain.booking_slots:
                values = values[:1]  # the others are fallbacks
            frame.values[slot] = tuple(dict.fromkeys(values))
            frame.comparisons.pop(slot, None)
            if excluded_values := frame.excluded_values.pop(slot, None):
                frame.excluded_values[slot] = [
                    item for item in excluded_values if item not in values
                ]
        for slot in (*update.invalid_slots, *update.ambiguities):
            frame.values.pop(slot, None)
        if update.stated_slots:
            update.disputed_slots.clear()
        frame.comparisons |= self._comparisons
        update.changed_slots |= self._comparisons.keys() | {
            slot
            for slot in update.stated_slots
            if frame.values.get(slot) != previous_values.get(slot)
        }
