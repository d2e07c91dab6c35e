"""Build the lexicon of values from entity tables and training states.

Both are noisy: an entity may be named after a common word, and users shorten names. So a doubtful
phrase is kept only if the dialogues that contain it tend to have its value in their state.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from plainact.lang.en.orthography import DEFINITE_ARTICLE, pluralize
from plainact.ontology.database import Tables
from plainact.ontology.schema import DONT_CARE, Schema, canonicalize_value, normalize_key
from plainact.preprocessing.tokenizer import Tokens, tokenize
from plainact.preprocessing.value_extractor import Lexicon, SlotValue, ValueExtractor
from plainact.preprocessing.vocabulary import select_frequent_tokens

Entry = tuple[str, str, str]  # domain, slot, value
Phrases = dict[str, list[SlotValue]]

MIN_DIALOGUE_COUNT = 2
# Of the dialogues that contain a phrase, the fraction whose state must have its value:
MIN_SUPPORT = 0.4
MIN_TABLE_SUPPORT = 0.03  # if a table lists it


class LexiconExample(NamedTuple):
    """One training dialogue: all of its `tokens`, and the `entries` that its state ever had."""

    tokens: Tokens
    entries: frozenset[Entry]


def build_lexicon(schema: Schema, tables: Tables, examples: Sequence[LexiconExample]) -> Lexicon:
    """Return the phrases for the values of `schema` that are in `tables` or in `examples`."""
    table_entries = {
        (domain, slot, value)
        for domain, table in tables.items()
        for entity in table
        for slot, value in entity.items()
    }
    entry_counts = Counter(entry for example in examples for entry in example.entries)
    state_entries = {entry for entry, count in entry_counts.items() if count >= MIN_DIALOGUE_COUNT}
    entries = [
        entry
        for entry in (*sorted(table_entries), *sorted(state_entries))
        if _is_lexicon_value(entry, schema)
    ]
    listed_entries = [entry for entry in entries if entry in table_entries]
    table_phrases = _build_phrases(schema, listed_entries)
    phrases = _build_short_names(schema, entries) | _build_phrases(schema, entries) | table_phrases

    tracked_slots = {slot for _, slot, _ in state_entries}
    occurrences, support = _count_support(schema, phrases, examples)

    def is_reliable(phrase: str) -> bool:
        if phrase not in table_phrases:
            return support[phrase] >= max(MIN_DIALOGUE_COUNT, MIN_SUPPORT * occurrences[phrase])
        is_tracked = any(candidate.slot in tracked_slots for candidate in phrases[phrase])
        return not is_tracked or support[phrase] >= int(MIN_TABLE_SUPPORT * occurrences[phrase])

    value_words = {token for _, _, value in listed_entries for token in tokenize(value)}
    common_words = select_frequent_tokens(
        (example.tokens for example in examples), max(MIN_DIALOGUE_COUNT, len(examples) // 500)
    )
    return Lexicon(
        {phrase: candidates for phrase, candidates in phrases.items() if is_reliable(phrase)},
        sorted(filter(str.isalpha, value_words)),
        sorted(filter(str.isalpha, common_words)),
    )


def _is_lexicon_value(entry: Entry, schema: Schema) -> bool:
    """Return whether `entry` is to be found by its spelling, and not by a pattern."""
    _, slot_name, value = entry
    slot = schema.get_slot(slot_name)
    is_long_number = len(normalize_key(value)) >= 5 and not slot.pattern
    is_distinctive = is_long_number or any(map(str.isalpha, value))
    return slot.kind == "text" and value != DONT_CARE and is_distinctive


def _build_phrases(schema: Schema, entries: Sequence[Entry]) -> Phrases:
    """Where two `entries` share a phrase, the first gives the value its spelling."""
    candidates: dict[str, dict[str, SlotValue]] = defaultdict(dict)
    for domain, slot, value in entries:
        for phrase, is_plural in _generate_surface_forms(schema, slot, value):
            existing_value = candidates[phrase].setdefault(
                slot, SlotValue(slot, value, domain, is_plural)
            )
            if existing_value.domain != domain:
                candidates[phrase][slot] = SlotValue(
                    slot, existing_value.value, "", existing_value.is_plural
                )
    slot_ranks = {slot: rank for rank, slot in enumerate(schema.slots)}

    def get_rank(candidate: SlotValue) -> tuple[bool, int]:
        return candidate.is_plural, slot_ranks.get(candidate.slot, len(slot_ranks))

    return {
        phrase: sorted(values_by_slot.values(), key=get_rank)
        for phrase, values_by_slot in candidates.items()
    }


def _generate_surface_forms(
    schema: Schema, slot_name: str, value: str
) -> Iterator[tuple[str, bool]]:
    slot = schema.get_slot(slot_name)
    spellings = schema.aliases | slot.aliases | slot.synonyms
    alternatives = [spelling for spelling, target in spellings.items() if target == value]
    for form in (value, *alternatives):
        yield normalize_key(form), False
        yield canonicalize_value(form), False
        yield normalize_key(pluralize(form)), True
    if "," in value:  # users give the street and leave out the district
        segments = (segment for segment in value.split(",") if " " in segment.strip())
        yield from ((normalize_key(segment), False) for segment in segments)


def _build_short_names(schema: Schema, entries: Sequence[Entry]) -> Phrases:
    """Return the prefixes and suffixes of names in `entries` that fit no other name."""
    candidates: dict[str, dict[str, SlotValue]] = defaultdict(dict)
    values = defaultdict(set)
    for domain, slot, value in entries:
        if schema.get_slot(slot).match != "fuzzy":
            continue
        words = value.removeprefix(DEFINITE_ARTICLE).split()
        for split_index in range(1, len(words)):
            for segment in (words[:split_index], words[split_index:]):
                if len(segment[0]) > 3 and len(segment[-1]) > 3:  # not "museum of" or "and grill"
                    phrase = normalize_key("".join(segment))
                    candidates[phrase].setdefault(slot, SlotValue(slot, value, domain))
                    values[phrase].add(canonicalize_value(value))
    return {
        key: [*values_by_slot.values()]
        for key, values_by_slot in candidates.items()
        if len(values[key]) == 1
    }


def _count_support(
    schema: Schema, phrases: Phrases, examples: Sequence[LexiconExample]
) -> tuple[Counter[str], Counter[str]]:
    """Count the `examples` that contain each phrase, and those whose state has its value too."""
    extractor = ValueExtractor(schema, Lexicon(phrases))
    occurrences, support = Counter[str](), Counter[str]()
    for tokens, entries in examples:
        state_values = {canonicalize_value(value) for _, _, value in entries}
        matched_values, covered_end = {}, 0
        matches = sorted(extractor.match_phrases(tokens), key=lambda match: (match[0], -match[1]))
        for start, end, candidates in matches:
            if end > covered_end:  # not inside a longer phrase
                phrase, covered_end = normalize_key("".join(tokens[start:end])), end
                matched_values[phrase] = canonicalize_value(candidates[0].value)
        occurrences.update(matched_values.keys())
        support.update(phrase for phrase, value in matched_values.items() if value in state_values)
    return occurrences, support
