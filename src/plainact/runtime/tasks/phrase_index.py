"""Index the phrases that spell the text values of a model's tables."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from plainact.lang.en.orthography import (
    AMPERSAND_WORD,
    BRANCH_PREPOSITIONS,
    DEFINITE_ARTICLE,
    NAME_VARIANTS,
    pluralize,
)
from plainact.ontology.comparison import compute_value_key
from plainact.ontology.schema import (
    normalize_key,
)
from plainact.pipeline.components import ModelConfig
from plainact.runtime.tasks.domains import TaskDomain, TaskSlot
from plainact.runtime.tasks.spelling import is_function_word, is_rare_word

MAX_AMBIGUOUS_LENGTH = 5  # of a location's first word: "london" names one, and "kings" does not


class SlotValueCandidate(NamedTuple):
    """A phrase's meaning as the `value` of `slot` in `domain`."""

    domain: str
    slot: str
    value: str


def build_phrase_index(
    domains: Mapping[str, TaskDomain], config: ModelConfig, name_suffix: str
) -> dict[str, list[SlotValueCandidate]]:
    """Return the meanings in `domains` of each phrase, by its key.

    It prefers a table's spelling, then a name without its `name_suffix`, then the lexicon of
    `config`, then a part of a name.
    """
    phrases: dict[str, list[SlotValueCandidate]] = {}
    short_names = [*_list_short_names(domains, name_suffix)]
    for source in (
        _list_values(domains),
        [(form, candidate) for form, candidate, is_full_name in short_names if is_full_name],
        _list_lexicon(domains, config),
        [(form, candidate) for form, candidate, is_full_name in short_names if not is_full_name],
    ):
        new_phrases = defaultdict[str, list[SlotValueCandidate]](list)
        for phrase, candidate in _add_variants(source):
            key = compute_value_key(phrase.replace("&", AMPERSAND_WORD))
            is_keyword = candidate.value == candidate.domain
            if key and not is_keyword and candidate not in new_phrases[key]:
                new_phrases[key].append(candidate)
        phrases = new_phrases | phrases
    return phrases


def _add_variants(
    phrases: Iterable[tuple[str, SlotValueCandidate]],
) -> Iterator[tuple[str, SlotValueCandidate]]:
    """Yield `phrases`, and their other spellings, such as "st johns" for "saint johns"."""
    for phrase, candidate in phrases:
        yield phrase, candidate
        for pair in NAME_VARIANTS if " " in phrase else ():
            for word, variant in pair, pair[::-1]:
                if f" {word} " in f" {phrase} ":
                    yield f" {phrase} ".replace(f" {word} ", f" {variant} "), candidate


def _list_text_slots(domains: Mapping[str, TaskDomain]) -> Iterator[tuple[TaskDomain, TaskSlot]]:
    for domain in domains.values():
        for slot in domain.slots.values():
            is_input = slot.is_searchable or slot.name in (domain.key, *domain.booking_slots)
            if is_input and slot.type in ("text", "location"):
                yield domain, slot


def _list_values(domains: Mapping[str, TaskDomain]) -> Iterator[tuple[str, SlotValueCandidate]]:
    for domain, slot in _list_text_slots(domains):
        for value in slot.values:
            if not value.isdecimal():
                forms = [value, value.removeprefix(DEFINITE_ARTICLE)]
                forms += [] if slot.name == domain.key else [pluralize(value)]
                yield from (
                    (form, SlotValueCandidate(domain.name, slot.name, value)) for form in forms
                )


def _list_lexicon(
    domains: Mapping[str, TaskDomain], config: ModelConfig
) -> Iterator[tuple[str, SlotValueCandidate]]:
    slots = {(domain.name, slot.name): slot for domain, slot in _list_text_slots(domains)}
    for phrase, slot_values in config.lexicon.phrases.items():
        for slot_value in slot_values:
            value = slot_value.value
            domain_names = [
                domain
                for domain in domains
                if (slot := slots.get((domain, slot_value.slot)))
                if value in slot.values or domain == slot_value.domain
                if slot.type != "location" or value in slot.values
            ]
            if compute_value_key(value) == normalize_key(value):  # else the key is lossy
                yield from (
                    (phrase, SlotValueCandidate(name, slot_value.slot, value))
                    for name in domain_names
                )


def _list_short_names(
    domains: Mapping[str, TaskDomain], name_suffix: str
) -> Iterator[tuple[str, SlotValueCandidate, bool]]:
    """Yield the short forms of each name, and whether a form lacks only a suffix or branch."""
    suffix = re.compile(rf" {name_suffix or '$'}$")
    for domain, slot in _list_text_slots(domains):
        is_location = slot.type == "location"
        names = slot.values if is_location or slot.name == domain.key else ()
        words_by_name = {name: name.removeprefix(DEFINITE_ARTICLE).split() for name in names}
        prefix_counts = Counter(" ".join(words[:2]) for words in words_by_name.values())
        for name, words in words_by_name.items():
            candidate, prefix = (
                SlotValueCandidate(domain.name, slot.name, name),
                " ".join(words[:2]),
            )
            stem = suffix.sub("", " ".join(words))
            if stem != " ".join(words) and (" " in stem or is_rare_word(stem)):
                yield stem, candidate, True
            if len(words) > 2 and not any(map(is_function_word, words[:2])):
                is_branch = prefix_counts[prefix] > 1
                yield prefix, candidate, is_branch
                for preposition in BRANCH_PREPOSITIONS if is_branch else ():
                    yield " ".join((prefix, preposition, *words[2:])), candidate, True
            if is_rare_word(words[0]) or (is_location and len(words[0]) > MAX_AMBIGUOUS_LENGTH):
                yield words[0], candidate, False
            if is_location:
                yield " ".join(words[-2:]), candidate, False
