"""The state of a conversation's tasks, and what one message asks of each."""

from dataclasses import dataclass, field
from typing import Literal

from plainact.ontology.schema import DONT_CARE
from plainact.runtime.backend import SlotValues
from plainact.runtime.calls import CallRecord
from plainact.runtime.tasks.domains import TaskDomain

Intent = Literal["book", "change", "cancel"]


@dataclass
class Frame:
    """The task in one domain.

    Attributes:
        values: By slot, the validated values that the user accepts, in order of preference.
        excluded_values: By slot, those that the user has ruled out.
        preferences: Values that rank the matches and exclude none.
        comparisons: By slot, the user's comparison with each value, in place of the schema's.
        ordering: The slot that sorts the matches, and whether the order is descending.
        entity: The entity that the user has named or been offered.
        listed_names: What "the second one" refers to.
        rejected_entities: Those in place of which the user has asked for another.
        requests: The slots that the user has asked for and not been told.
        answered_slots: Those that its last step has stated.
        asked_slots: The slots that the bot has asked for, to narrow the search.
        intent: The call that the user has asked for.
        target: The booking that a change or a cancellation applies to.
        rejected_details: Details that were declined or refused, and so are not proposed again.
        is_booking_offered: Whether to book `entity` has been offered or declined.
    """

    values: dict[str, tuple[str, ...]] = field(default_factory=dict)
    excluded_values: dict[str, list[str]] = field(default_factory=dict)
    preferences: dict[str, str] = field(default_factory=dict)
    comparisons: dict[str, dict[str, str]] = field(default_factory=dict)
    ordering: tuple[str, bool] | None = None
    entity: SlotValues | None = None
    listed_names: list[str] = field(default_factory=list)
    rejected_entities: list[SlotValues] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)
    answered_slots: list[str] = field(default_factory=list)
    asked_slots: list[str] = field(default_factory=list)
    intent: Intent | None = None
    target: CallRecord | None = None
    rejected_details: SlotValues | None = None
    is_booking_offered: bool = False

    def get_value(self, slot: str) -> str | None:
        """Return the value of `slot`, if the user has given exactly one."""
        values = self.values.get(slot, ())
        return values[0] if len(values) == 1 and values[0] != DONT_CARE else None

    @property
    def has_open_request(self) -> bool:
        """Whether the user has asked for a call, and has not declined it."""
        return self.intent is not None and not self.rejected_details

    def get_known_value(self, slot: str) -> str | None:
        """Return the value of `slot` that the entity has, or else that the user has given."""
        return (self.entity or {}).get(slot) or self.get_value(slot)

    def get_details(self, domain: TaskDomain) -> dict[str, str]:
        """Return the details of a booking in `domain`, as far as they are known."""
        details = {slot: value for slot in domain.booking_slots if (value := self.get_value(slot))}
        if domain.key and self.entity:
            details[domain.key] = self.entity.get(domain.key, "")
        return details

    def get_booking_result(self, domain: TaskDomain) -> SlotValues:
        """Return the result of `target`, if that is the booking of `entity` in `domain`."""
        key = domain.key or ""
        if self.target and self.target.call.arguments.get(key) == (self.entity or {}).get(key):
            return self.target.result
        return {}

    def get_missing_groups(self, domain: TaskDomain) -> list[list[str]]:
        """Return each group of slots of which a booking in `domain` needs one and has none."""
        requirements = domain.booking.required_slots if domain.booking else ()
        groups = (requirement.split("|") for requirement in requirements)
        return [group for group in groups if not any(map(self.get_value, group))]


@dataclass(frozen=True)
class Question:
    """The `text` of a question about `slots` of `domain`, and the `options` that it names."""

    kind: Literal["slot", "choice", "booking", "open"]
    text: str
    domain: str = ""
    slots: tuple[str, ...] = ()
    options: tuple[str, ...] = ()


@dataclass
class TaskState:
    """All the tasks of a conversation.

    Attributes:
        frames: By domain, with the most recently used last.
        domain: The active domain.
        question: What the last reply asked.
        agenda: The domains of unfinished tasks, to be resumed in order.
    """

    frames: dict[str, Frame] = field(default_factory=dict)
    domain: str | None = None
    question: Question | None = None
    agenda: list[str] = field(default_factory=list)

    @property
    def active_frame(self) -> Frame:
        """The frame of the active domain, or an empty one."""
        return self.frames.get(self.domain or "") or Frame()

    def activate_frame(self, domain: str) -> Frame:
        """Return the frame of `domain`, and make it the most recently used."""
        frame = self.frames[domain] = self.frames.pop(domain, Frame())
        return frame

    def get_expected_slots(self, domain: str) -> tuple[str, ...]:
        """Return the slots of `domain` that the last reply asked for."""
        return self.question.slots if self.question and self.question.domain == domain else ()


Act = Literal[
    "abandon",
    "additional",
    "alternative",
    "ask",
    "availability",
    "book",
    "cancel",
    "change",
    "correct",
    "defer",
    "describe",
    "explicit change",
    "hesitate",
    "inquire",
    "list",
    "recommend",
    "replace",
    "retract",
    "status",
    "withdraw",
]


@dataclass
class Update:
    """What one message does in `domain`.

    Attributes:
        domain: The domain.
        acts: What it asks for.
        stated_slots: The slots that it gives or rules out a value of.
        changed_slots: Those of them whose values differ from before.
        unanswered_slots: The slots that it asks for, and that the reply has not yet stated.
        invalid_slots: The slots that it gives an invalid value.
        disputed_slots: The details that it calls wrong, and gives no other value.
        ambiguities: By slot, the readings of an ambiguous value.
        slot_ambiguity: By slot, the reading of a value that fits several slots.
    """

    domain: TaskDomain
    acts: set[Act] = field(default_factory=set)
    stated_slots: set[str] = field(default_factory=set)
    changed_slots: set[str] = field(default_factory=set)
    unanswered_slots: list[str] = field(default_factory=list)
    invalid_slots: list[str] = field(default_factory=list)
    disputed_slots: list[str] = field(default_factory=list)
    ambiguities: dict[str, tuple[str, ...]] = field(default_factory=dict)
    slot_ambiguity: dict[str, str] = field(default_factory=dict)
