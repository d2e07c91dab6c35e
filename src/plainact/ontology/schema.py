"""The slots of a corpus: how their values are written, compared and scored.

The `name` of a field, where it has one, is its key in a schema file.
"""

import re
from functools import cached_property, lru_cache
from typing import Literal

from msgspec import Struct, field

from plainact.lang.en.orthography import AMPERSAND_WORD, DEFINITE_ARTICLE
from plainact.lang.en.values import CLOCK_TIME, DIGITS_BY_NUMBER_WORD, DONT_CARE_KEYS
from plainact.ontology.acts import format_placeholder

DONT_CARE = "dontcare"
MATCH_COUNT_SLOT = "choice"  # the number of entities that match
REFERENCE_SLOT = "ref"  # a booking's reference
PROPER_NAME_SLOT = "proper_name"  # a redacted word that no table or pattern explains

_NON_ALPHANUMERIC = re.compile(r"[\W_]+")


class Slot(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One slot. Patterns are regular expressions over lower-case tokens joined by spaces.

    Attributes:
        kind: How values are normalized. A flag is "yes" or "no".
        match: How an entity's value is compared with a constraint.
        pattern: What a value looks like, where no table lists them all; for a flag, its topic.
        preceding_cue: Earlier in the sentence, it tells this slot from others with its values.
        following_cue: The same, directly after the value.
        requires_cue: Whether a value counts only with one of those cues.
        suffix_pattern: Tokens after a value that belong to it: "north" + "side of town".
        synonyms: Other ways to say a value in a message, and the value that each means.
        aliases: Other spellings of a value in states and tables.
        exclusion_pattern: Phrases that end like a value and usually are not one.
        is_requestable: Whether it is given on request. Success and the asked share count these.
        is_generic: Whether it says only what a value looks like, and not what it is for.
        scored_as: The placeholder's class when scoring; by default its name in upper case.
        other_names: Other spellings of the slot's name.
    """

    kind: Literal["text", "time", "number", "flag"] = "text"
    match: Literal["equal", "fuzzy", "at_least", "at_most"] = "equal"
    pattern: str = ""
    preceding_cue: str = field(default="", name="before")
    following_cue: str = field(default="", name="after")
    requires_cue: bool = field(default=False, name="needs_cue")
    suffix_pattern: str = field(default="", name="tail")
    synonyms: dict[str, str] = field(default_factory=dict, name="wordings")
    aliases: dict[str, str] = {}
    exclusion_pattern: str = field(default="", name="ordinary")
    is_requestable: bool = field(default=False, name="detail")
    is_generic: bool = field(default=False, name="vague")
    scored_as: str = ""
    other_names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        cues = self.preceding_cue, self.following_cue
        for pattern in (self.pattern, *cues, self.suffix_pattern, self.exclusion_pattern):
            try:
                re.compile(f"(?:{pattern})")
            except re.error as error:
                raise ValueError(f"{pattern!r} is not a regular expression: {error}") from error


class DomainSchema(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A domain whose entities are looked up and offered.

    Attributes:
        key: The slot that names an entity. To inform it is to offer the entity.
        offer_only_if_asked: Whether a task needs that offer only if the user requests the key.
    """

    key: str = "name"
    offer_only_if_asked: bool = False


class BookingSchema(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What a booking in one domain requires.

    Attributes:
        required_slots: The slots that it needs. An entry "a|b" needs either.
        trigger_pattern: Words that ask for this booking, beside the language's own.
        mock_result: What the mock back end returns, beside a reference.
    """

    required_slots: tuple[str, ...] = field(name="needs")
    trigger_pattern: str = field(default="", name="cue")
    mock_result: dict[str, str] = field(default_factory=dict, name="practice")

    @property
    def slots(self) -> list[str]:
        """Every slot that `required_slots` names."""
        return [slot for alternatives in self.required_slots for slot in alternatives.split("|")]


class Schema(Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    """The slots, domains and bookings of a corpus.

    Attributes:
        slots: By name. Where a value fits several and no cue decides, the first is taken.
        domains: By name.
        bookings: By domain.
        aliases: Other spellings of a value, in any slot.
        keep: Words that are never redacted, such as the company's name.
        redact: Words that are always redacted.
    """

    slots: dict[str, Slot] = {}
    domains: dict[str, DomainSchema] = {}
    bookings: dict[str, BookingSchema] = {}
    aliases: dict[str, str] = {}
    keep: tuple[str, ...] = ()
    redact: tuple[str, ...] = ()

    @cached_property
    def slot_names_by_key(self) -> dict[str, str]:
        """The slot that each accepted spelling names, by the spelling's `normalize_key`."""
        alternatives = {
            normalize_key(other_name): name
            for name, slot in self.slots.items()
            for other_name in slot.other_names
        }
        return alternatives | {normalize_key(name): name for name in self.slots}

    @cached_property
    def offer_placeholders(self) -> frozenset[str]:
        """The placeholders that offer an entity."""
        return frozenset(format_placeholder(domain.key) for domain in self.domains.values())

    def get_slot(self, name: str) -> Slot:
        """Return the slot `name`, or a plain text slot if the schema lacks it."""
        return self.slots.get(name, _DEFAULT_SLOT)

    def resolve_slot_name(self, spelling: str) -> str:
        """Return the name of the slot that `spelling` refers to, or else its normalized key."""
        return self.slot_names_by_key.get(key := normalize_key(spelling), key)

    def normalize_value(self, slot_name: str, value: str) -> str:
        """Return the spelling of `value` that tables, states and text share for `slot_name`."""
        slot = self.get_slot(slot_name)
        value = _normalize_by_kind(value, slot.kind)
        return slot.aliases.get(value) or self.aliases.get(value, value)


_DEFAULT_SLOT = Slot()


@lru_cache(maxsize=1 << 16)
def normalize_key(text: str) -> str:
    """Return `text` without case, spaces or punctuation: "King's Lynn" equals "kings lynn"."""
    return _NON_ALPHANUMERIC.sub("", text.lower())


def canonicalize_value(value: str) -> str:
    """Return a key of the normalized `value` that is equal for two names of the same thing."""
    return normalize_key(value.removeprefix(DEFINITE_ARTICLE))


@lru_cache(maxsize=1 << 16)
def _normalize_by_kind(value: str, kind: str) -> str:
    value = value.lower().replace("&", f" {AMPERSAND_WORD} ").replace(" '", "'")
    value = " ".join(value.split())
    if normalize_key(value) in DONT_CARE_KEYS:
        return DONT_CARE
    if kind == "number":
        return DIGITS_BY_NUMBER_WORD.get(value, value)
    if kind == "time" and (match := CLOCK_TIME.search(value)):
        hour, minute, is_afternoon = int(match[1]), match[2] or "00", bool(match[3])
        return f"{hour + 12 if is_afternoon and hour < 12 else hour:02}:{minute}"
    return value
