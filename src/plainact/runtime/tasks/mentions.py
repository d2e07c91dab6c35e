"""The parts of a message: its sentences and clauses, and the values that they mention."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, starmap
from typing import Literal

from plainact.lang.en import task_cues, value_cues
from plainact.lang.en.cue_patterns import compile_prefix, compile_suffix
from plainact.lang.en.typed_values import ValueType
from plainact.runtime.tasks.domains import TaskDomain, TaskSlot
from plainact.runtime.tasks.phrase_index import SlotValueCandidate

MASK = "_"
OTHER_ENTITY = "other"  # the value of the ordinal "the other one"
_MASKED_WORD = re.compile(f"{MASK}+")
_INVERSE_COMPARISONS = {
    "at_least": "at_most",
    "at_most": "at_least",
    "above": "at_most",
    "below": "at_least",
}

MentionType = ValueType | Literal["phrase", "keyword", "ordinal"]


@dataclass(frozen=True)
class Mention:
    """A value, a domain's keyword or an ordinal, with its context in the sentence.

    Attributes:
        start: Its first character in the message.
        end: The character after its last.
        type: What it is.
        value_candidates: A phrase's meanings, or a keyword's domain.
        value: A typed value, which is None if it is invalid, or an ordinal's index.
        alternative: The other reading of an ambiguous time.
        text: Its lower-case text.
        is_name: Whether it names an entity.
        is_excluded: For a value that entities share, such as a cuisine, whether it is ruled out.
        prefix: The masked text before it.
        suffix: The masked text after it.
    """

    start: int
    end: int
    type: MentionType
    value_candidates: tuple[SlotValueCandidate, ...] = ()
    value: str | None = None
    alternative: str | None = None
    text: str = ""
    is_name: bool = False
    is_excluded: bool | None = None
    prefix: str = ""
    suffix: str = ""

    @cached_property
    def is_negated(self) -> bool:
        """Whether the user rules it out."""
        if self.is_excluded is not None:
            return self.is_excluded
        if not self.value_candidates and value_cues.INTERJECTION_PREFIX.search(self.prefix):
            return False  # "no Friday" corrects the day, whereas "no parking" rules it out
        return bool(
            value_cues.NEGATION_PREFIX.search(self.prefix)
            or value_cues.NEGATION_SUFFIX.match(self.suffix)
        )

    @property
    def is_attribute(self) -> bool:
        """Whether it is a phrase that describes entities and names none, such as "parking"."""
        return self.type == "phrase" and not self.is_name

    @property
    def is_definite(self) -> bool:
        """Whether it refers to something earlier, as "the hotel" does."""
        return value_cues.DEFINITE_PREFIX.search(self.prefix) is not None

    @cached_property
    def is_comparison(self) -> bool:
        """Whether it is only a point of comparison, as in "near the hotel"."""
        is_reference = self.type == "keyword" and self.is_definite
        return bool(
            value_cues.COMPARISON_REFERENCE_PREFIX.search(self.prefix)
            or (is_reference and value_cues.LOOSE_COMPARISON_PREFIX.search(self.prefix))
        )

    @cached_property
    def comparison(self) -> str | None:
        """The comparison in which it is a bound, such as "at_least", if any."""
        if self.type not in ("time", "number", "money"):
            return None
        prefix_matches = [
            (match.start(), name)
            for name, pattern in value_cues.COMPARISON_PREFIXES.items()
            if (match := pattern.search(self.prefix)) and (name != "near" or self.type != "time")
        ]
        if self.type != "time" and value_cues.RANGE_END_PREFIX.search(self.prefix):
            return "at_most"
        if self.type != "time" and value_cues.RANGE_START_PREFIX.search(self.prefix):
            return "at_least"
        suffixes = value_cues.COMPARISON_SUFFIXES.items()
        suffix_names = (name for name, pattern in suffixes if pattern.match(self.suffix))
        if not prefix_matches:
            return next(suffix_names, None)
        name = min(prefix_matches)[1]
        is_inverted = (
            value_cues.NEGATED_BOUND_PREFIX.search(self.prefix)
            or value_cues.NEGATION_SUFFIX.match(self.suffix)
            or value_cues.UNSUITABLE_TIME_SUFFIX.match(self.suffix)
        )
        return _INVERSE_COMPARISONS.get(name, name) if is_inverted else name

    @property
    def is_restoration(self) -> bool:
        """Whether it asks to keep an earlier value, as in "stick with four"."""
        return bool(
            value_cues.RESTORATION_PREFIX.search(self.prefix)
            or value_cues.RESTORATION_SUFFIX.match(self.suffix)
        )

    @property
    def clause_prefix(self) -> str:
        """The part of `prefix` that is in its own clause."""
        return value_cues.CONTRAST_BOUNDARY.split(self.prefix)[-1]

    def is_keyword(self, domain: TaskDomain) -> bool:
        """Return whether it is a word for `domain`."""
        return self.type == "keyword" and self.value_candidates[0].domain == domain.name

    def has_preceding_cue(self, slot: TaskSlot) -> bool:
        """Return whether a cue of `slot` ends `prefix`."""
        pattern = slot.words.before
        return bool(pattern and compile_prefix(pattern).search(self.prefix))

    def has_following_cue(self, slot: TaskSlot) -> bool:
        """Return whether a cue of `slot` starts `suffix`."""
        pattern = slot.words.after
        return bool(pattern and compile_suffix(pattern).match(self.suffix))


@dataclass(frozen=True)
class Segment:
    """A sentence or a part of one.

    Attributes:
        start: Its first character in the message.
        cased_text: Its text after spelling correction.
        masked_text: The same in lower case, with `mentions` masked.
        mentions: In order.
        is_question: Whether its sentence is a question.
    """

    start: int
    cased_text: str
    masked_text: str
    mentions: tuple[Mention, ...]
    is_question: bool

    @property
    def text(self) -> str:
        """Its lower-case text."""
        return self.cased_text.lower()

    @cached_property
    def cue_text(self) -> str:
        """The masked text with the pronoun "one" restored, as in "pick one"."""
        return _MASKED_WORD.sub(
            lambda match: (
                word
                if value_cues.PRONOUN_ONE.fullmatch(word := self.text[match.start() : match.end()])
                else match[0]
            ),
            self.masked_text,
        )

    def delexicalize_text(self) -> str:
        """Return `cue_text` with each mask replaced by its mention's type, in upper case."""
        types = {
            item.start - self.start: "name" if item.is_name else item.type for item in self.mentions
        }
        return _MASKED_WORD.sub(lambda match: types.get(match.start(), "").upper(), self.cue_text)

    def remove_topics(self, domain: TaskDomain) -> str:
        """Return the masked text with spaces in place of its references to slots of `domain`."""
        text = self.masked_text
        for slot in domain.slots.values():
            for match in slot.topic.finditer(self.text):
                text = text[: match.start()] + " " * len(match[0]) + text[match.end() :]
        return text

    def split_clauses(self, boundary: re.Pattern[str] = task_cues.CLAUSE_BOUNDARY) -> list[Segment]:
        """Return its clauses, each with the match of `boundary` that ends it."""
        ends = [match.end() for match in boundary.finditer(self.masked_text)]
        return [*starmap(self.slice_text, pairwise([0, *ends, len(self.masked_text)]))]

    def slice_text(self, start: int, end: int) -> Segment:
        """Return the part from the offset `start` up to `end`."""
        mentions = (item for item in self.mentions if start <= item.start - self.start < end)
        texts = self.cased_text[start:end], self.masked_text[start:end]
        return Segment(self.start + start, *texts, tuple(mentions), self.is_question)
