"""A task domain and its slots, built from a schema, a table and a vocabulary."""

import re
from collections import ChainMap
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from itertools import chain

import msgspec

from plainact.assist.signatures import format_identifier
from plainact.lang.en.cue_patterns import compile_phrase
from plainact.lang.en.orthography import singularize
from plainact.ontology.acts import format_placeholder, format_request
from plainact.ontology.chat_vocabulary import (
    ChatVocabulary,
    DomainVocabulary,
    SlotType,
    SlotVocabulary,
)
from plainact.ontology.comparison import parse_quantity
from plainact.ontology.database import UNKNOWN_VALUE
from plainact.ontology.schema import (
    MATCH_COUNT_SLOT,
    REFERENCE_SLOT,
    BookingSchema,
    Slot,
)
from plainact.pipeline.components import ModelConfig

_TYPES_BY_KIND: dict[str, SlotType] = {"time": "time", "number": "integer", "flag": "flag"}
MAX_SUMMARY_SLOTS = 6


@dataclass(frozen=True)
class TaskSlot:
    """The slot `name` of a domain, with its `type`, `schema` entry, `words` and table `values`."""

    name: str
    type: SlotType
    schema: Slot
    words: SlotVocabulary
    values: tuple[str, ...]

    @property
    def label(self) -> str:
        """The display name."""
        return self.words.label or format_identifier(self.name)

    @property
    def is_searchable(self) -> bool:
        """Whether a value in a message constrains a lookup."""
        return bool(self.values) and self.words.is_searchable and not self.schema.is_requestable

    @cached_property
    def unit(self) -> str:
        """The unit of its first value, or "" if that is no quantity or has none."""
        quantity = parse_quantity(self.values[0]) if self.values else None
        return quantity.unit if quantity else ""

    @cached_property
    def topic(self) -> re.Pattern[str]:
        """The pattern of a reference to this slot."""
        pattern = self.schema.pattern if self.type == "flag" else ""
        return compile_phrase(self.words.topic or pattern or f"{re.escape(self.label)}s?")


@dataclass(frozen=True)
class TaskDomain:
    """A domain with a table, a booking or both.

    Attributes:
        name: As in the schema.
        key: The slot that names an entity, or None if there is no table.
        booking: What a booking requires, or None if it has none.
        slots: Its columns, then the slots that a booking requires or returns.
        words: Its vocabulary.
    """

    name: str
    key: str | None
    booking: BookingSchema | None
    slots: dict[str, TaskSlot]
    words: DomainVocabulary

    @property
    def label(self) -> str:
        """Its name as a singular noun: "plan" for the table "plans"."""
        return singularize(format_identifier(self.name))

    @property
    def noun(self) -> str:
        """What one of its entities is called."""
        return self.words.noun or self.label

    @cached_property
    def booking_slots(self) -> list[str]:
        """The slots of a booking's details, apart from `key`."""
        return self.booking.slots if self.booking else []

    @cached_property
    def search_slots(self) -> list[str]:
        """The columns that a user can constrain, apart from `key`."""
        names = dict.fromkeys((*self.words.summary, *self.slots))
        slots = (self.slots[name] for name in names if name in self.slots and name != self.key)
        return [slot.name for slot in slots if slot.is_searchable]

    @property
    def summary_slots(self) -> list[str]:
        """The columns that an offer states."""
        return [*self.words.summary] or self.search_slots[:MAX_SUMMARY_SLOTS]

    @cached_property
    def action_words(self) -> frozenset[str]:
        """The action words that inform or request one of its slots, and so have a template."""
        names = (*self.slots, MATCH_COUNT_SLOT)
        return frozenset((*map(format_placeholder, names), *map(format_request, names)))

    @cached_property
    def _input_slots(self) -> list[TaskSlot]:
        names = dict.fromkeys((*self.booking_slots, *self.search_slots))
        return [self.slots[name] for name in names]

    def get_input_slots(self, *types: SlotType) -> list[TaskSlot]:
        """Return the slots of `types` that a user can give a value."""
        return [slot for slot in self._input_slots if slot.type in types]


def build_domain(name: str, config: ModelConfig, vocabulary: ChatVocabulary) -> TaskDomain:
    """Return the domain `name` of the model `config`, with the words of `vocabulary`."""
    schema = config.schema
    table, booking = config.tables.get(name, []), schema.bookings.get(name)
    words = vocabulary.domains.get(name, DomainVocabulary())
    columns = [*dict.fromkeys(chain.from_iterable(table))]
    key = schema.domains[name].key if name in schema.domains else None
    key = key or next((column for column in columns if column == "name"), None)
    key = key or next(iter(columns), None)
    result_slots = (*booking.slots, *booking.mock_result, REFERENCE_SLOT) if booking else ()
    sources = (_load_general_slots(), vocabulary.slots, words.slots)
    slots = {}
    for slot_name in dict.fromkeys((*columns, *filter(None, [key]), *result_slots)):
        if slot_name not in words.hidden:
            slot = schema.get_slot(slot_name)
            cells = (entity.get(slot_name, UNKNOWN_VALUE) for entity in table)
            values = tuple(dict.fromkeys(cell for cell in cells if cell != UNKNOWN_VALUE))
            entry = _merge_entries(slot, [source.get(slot_name) for source in sources])
            slot_type = "text" if slot_name == key else _infer_type(slot, entry, values)
            slots[slot_name] = TaskSlot(slot_name, slot_type, slot, entry, values)
    return TaskDomain(name, key, booking, slots, words)


def _merge_entries(slot: Slot, entries: list[SlotVocabulary | None]) -> SlotVocabulary:
    """Return the fields of `entries`, of which later ones win, or else the cues of `slot`."""
    if not any(entries):
        return SlotVocabulary(before=slot.preceding_cue, after=slot.following_cue)
    fields = ChainMap(*(msgspec.to_builtins(entry) for entry in entries[::-1] if entry))
    return msgspec.convert(dict(fields), SlotVocabulary)


def _infer_type(slot: Slot, entry: SlotVocabulary, values: tuple[str, ...]) -> SlotType:
    if slot_type := entry.type or _TYPES_BY_KIND.get(slot.kind):
        return slot_type
    return "quantity" if values and all(map(parse_quantity, values)) else "text"


@cache
def _load_general_slots() -> dict[str, SlotVocabulary]:
    data = files("plainact.lang.en").joinpath("chat_vocabulary.toml").read_bytes()
    slots = msgspec.toml.decode(data, type=ChatVocabulary).slots
    return {alias: entry for name, entry in slots.items() for alias in (name, *entry.other_names)}
