"""How users and the bot speak of domains and slots in a live chat.

It is kept apart from the schema, which a model saves, so that it also applies to released models.
Patterns are regular expressions over lower-case text.
"""

from typing import Literal

from msgspec import Struct

SlotType = Literal["text", "location", "time", "day", "date", "integer", "quantity", "flag"]


class SlotVocabulary(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The words of one slot. An empty field has a default that is built from the slot's name.

    Attributes:
        other_names: Other slots that this entry applies to.
        type: Overrides the type that the schema and the tables imply.
        label: The slot's display name.
        topic: The pattern of a reference to the slot, as in a request.
        before: The pattern of a cue before a value.
        weak_before: The same, for a time that has no other cue.
        after: The pattern of a cue directly after a value.
        same: The pattern of a request to copy the value from another task.
        any_value: The pattern of a statement that any value is acceptable.
        synonyms: By value, the pattern of its paraphrases.
        unlisted: The pattern of values that the table may lack, and that then find no match.
        question: Asks for a value.
        phrase: Words a value, which replaces `{}`.
        phrases: Replaces `phrase` for particular values.
        statement: Answers a request for the slot.
        range: The lowest and the highest valid integer, or the likely hours of a time.
        is_searchable: Whether a value in a message constrains a lookup.
        is_party_size: Whether it counts people, so that "my wife and I" is a value.
        is_day_count: Whether it counts days, so that "a week" is a value.
        unit_slot: For a price, the slot that counts the units that it is paid for.
    """

    other_names: tuple[str, ...] = ()
    type: SlotType | None = None
    label: str = ""
    topic: str = ""
    before: str = ""
    weak_before: str = ""
    after: str = ""
    same: str = ""
    any_value: str = ""
    synonyms: dict[str, str] = {}
    unlisted: str = ""
    question: str = ""
    phrase: str = ""
    phrases: dict[str, str] = {}
    statement: str = ""
    range: tuple[int, int] | None = None
    is_searchable: bool = True
    is_party_size: bool = False
    is_day_count: bool = False
    unit_slot: str = ""


class DomainVocabulary(Struct, frozen=True, forbid_unknown_fields=True):
    """The words of one domain.

    Attributes:
        pattern: Words that name the domain.
        booking_pattern: Words that ask for its booking, beside the schema's.
        unserved: Options that users ask for and that no slot holds, which the bot declines.
        noun: What one of its entities is called.
        summary: The slots that an offer states, in order.
        hidden: Columns that are neither searched nor stated.
        slots: Entries whose fields replace the general ones in this domain.
    """

    pattern: str = ""
    booking_pattern: str = ""
    unserved: str = ""
    noun: str = ""
    summary: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    slots: dict[str, SlotVocabulary] = {}


class ChatVocabulary(Struct, frozen=True, forbid_unknown_fields=True):
    """The words of `domains` and `slots`, by name, and the `name_suffix` that users leave out."""

    domains: dict[str, DomainVocabulary] = {}
    slots: dict[str, SlotVocabulary] = {}
    name_suffix: str = ""
