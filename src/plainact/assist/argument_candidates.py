"""List the values that an argument could take, each with the features that a ranker scores.

A value comes from the messages, from an earlier call or result, or from the parameter's known
values. A feature that holds a word of the conversation ends in `WORD_SEPARATOR` and that word.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import msgspec

from plainact.assist.context import AssistContext
from plainact.assist.events import Event
from plainact.assist.mentions import (
    canonicalize_scalar,
    find_literal_spans,
    find_typed_mentions,
    fold_case,
)
from plainact.assist.record_choice import find_chosen_record_index
from plainact.assist.signatures import NAME_STEM_LENGTH, Parameter, list_name_stems
from plainact.assist.text_spans import find_free_text_spans, find_names, get_min_frequency
from plainact.assist.tool_results import Record, list_records
from plainact.induction.steps.clauses import get_speech_act_rules
from plainact.lang.en.outcomes import POLARITY_WORDS
from plainact.preprocessing.segmentation import segment_words

ABSENT_VALUE = ""  # the canonical value of an argument that is omitted, or not known yet
WORD_SEPARATOR = "\t"
VALUE_PREFIX = "="  # starts a feature that is specific to one known value
MAX_EVENTS = 40
MAX_SHAPE_LENGTH = 8
MAX_AGE = 6
CUE_CHARACTERS = 40


@dataclass
class Candidate:
    """A `value` as it would be sent, and its `features`."""

    value: Any
    features: set[str] = field(default_factory=set)


class _Mention(NamedTuple):
    start: int
    end: int
    canonical_value: str
    kind: str


def canonicalize_argument(value: Any) -> str:
    """Return the spelling under which the argument `value` is listed."""
    if isinstance(value, list | dict):
        return msgspec.json.encode(value, order="sorted").decode()
    return ABSENT_VALUE if value is None else canonicalize_scalar(value)[1]


def encode_argument(parameter: Parameter, value: Any) -> Any:
    """Return the scalar `value` of a call or a result as `parameter` takes it, or None."""
    return None if value is None else parameter.encode_value(canonicalize_argument(value), value)


class CandidateLister:
    """Lists candidates from the first `event_count` events of `context`.

    `aliases` maps another spelling of a known value to its canonical one. `texts` replace those of
    the events with their indices.
    """

    def __init__(
        self,
        context: AssistContext,
        event_count: int,
        aliases: Mapping[str, str],
        texts: Mapping[int, str] = {},
    ) -> None:
        self._context, self._aliases = context, aliases
        self._events = [
            event._replace(text=texts[index]) if index in texts else event
            for index in range(max(0, event_count - MAX_EVENTS), event_count)
            for event in context.events[index : index + 1]
        ]
        self._folded_texts = [fold_case(event.text) for event in self._events]
        self._call_values = [*self._list_call_values()]

    def list_candidates(
        self, tool_name: str, parameter: Parameter, source_keys: Sequence[str]
    ) -> dict[str, Candidate]:
        """Return the candidates of `parameter` of `tool_name`, by canonical value.

        `source_keys` are the keys of the earlier calls and results that may supply it.
        """
        candidates = {ABSENT_VALUE: Candidate(None, {"absent", f"absent {parameter.is_required}"})}

        def add_candidate(canonical_value: str, spelling: Any, features: Sequence[str]) -> None:
            if canonical_value not in candidates:
                is_json = parameter.value_type == "json"
                value = spelling if is_json else parameter.encode_value(canonical_value, spelling)
                if value is None:
                    return
                candidates[canonical_value] = Candidate(value, {f"shape {_get_shape(str(value))}"})
            candidates[canonical_value].features.update(features)

        for key, value, origin, call_name in self._call_values:
            if key in source_keys and (parameter.value_type == "json") == _is_nested(value):
                features = [origin, f"{origin} {key == parameter.name}", f"{origin} key {key}"]
                features.append(f"{origin} same tool {call_name == tool_name}")
                add_candidate(canonicalize_argument(value), value, features)
        if parameter.value_type == "json":
            return candidates
        literals = {*candidates, *parameter.known_values} - {ABSENT_VALUE}
        for mention, spelling, features in self._iterate_mentions(parameter, literals):
            add_candidate(mention.canonical_value, spelling, features)
        for canonical_value, value in parameter.known_values.items():
            if parameter.is_enum or canonical_value in candidates:
                add_candidate(canonical_value, value, [])
                candidates[canonical_value].features.add("known")
        if parameter.is_enum or not parameter.is_required:
            self._add_message_words(tool_name, parameter, candidates)
        return candidates

    def _list_call_values(self) -> Iterator[tuple[str, Any, str, str]]:
        """Yield the key, the value, the origin and the tool of each value of an earlier call."""
        calls = [(index, event.call) for index, event in enumerate(self._events) if event.call]
        for age, (index, call) in enumerate(reversed(calls)):
            recency = "latest" if age == 0 else "earlier"
            for key, value in call.arguments.items():
                yield key, value, f"{recency} argument", call.name
            if isinstance(call.result, dict):
                nested_items = (item for item in call.result.items() if _is_nested(item[1]))
                yield from ((*item, f"{recency} result", call.name) for item in nested_items)
            records = list_records(call.result)
            quoted_record_index = self._find_quoted_record_index(records, index)
            for record_index, record in enumerate(records):
                origin = "focus" if record_index == quoted_record_index else "result"
                yield from ((*item, f"{recency} {origin}", call.name) for item in record.items())

    def _find_quoted_record_index(self, records: Sequence[Record], call_index: int) -> int:
        """Return the index of the one of `records` that was quoted or chosen last."""
        quoted_record_index = 0
        if len(records) < 2:
            return quoted_record_index
        values = [{canonicalize_scalar(value)[1] for value in item.values()} for item in records]
        for event, folded_text in zip(
            self._events[call_index + 1 :], self._folded_texts[call_index + 1 :], strict=True
        ):
            if event.call:
                break
            if event.role == "user":
                chosen_index = find_chosen_record_index(
                    records, event.text, quoted_record_index, self._context.today
                )
                quoted_record_index = quoted_record_index if chosen_index is None else chosen_index
                continue
            quoted_values = {item.canonical_value for item in self._find_typed_mentions(event)}
            counts = [
                sum(
                    value in quoted_values or (len(value) > 3 and value in folded_text)
                    for value in item
                )
                for item in values
            ]
            if max(counts) > counts[quoted_record_index]:
                quoted_record_index = counts.index(max(counts))
        return quoted_record_index

    def _find_typed_mentions(self, event: Event) -> list[_Mention]:
        mentions = find_typed_mentions(event.text, self._context.today)
        return [
            _Mention(start, end, value, value_type)
            for start, end, value_type, value, is_ambiguous in mentions
            if not is_ambiguous
        ]

    def _iterate_mentions(
        self, parameter: Parameter, literals: set[str]
    ) -> Iterator[tuple[_Mention, str, list[str]]]:
        """Yield each mention that could fill `parameter`, latest first, with its text and cues."""
        name_stems = list_name_stems(parameter.name)

        def has_parameter_name(words: Iterable[str]) -> bool:
            return any(word[:NAME_STEM_LENGTH] in name_stems for word in words)

        ages, ranks = {"user": 0, "agent": 0}, {"user": 0, "agent": 0}
        seen_keys: set[tuple[str, str]] = set()
        has_later_call = False
        for index in reversed(range(len(self._events))):
            event, folded_text = self._events[index], self._folded_texts[index]
            if event.call:
                has_later_call = True
                continue
            role, mentions = event.role, self._find_mentions(index, parameter, literals)
            question_words = self._get_question_words(index) if mentions else frozenset()
            for position, mention in enumerate(mentions):
                preceding_words = segment_words(folded_text[: mention.start][-CUE_CHARACTERS:])[-3:]
                following_words = segment_words(
                    folded_text[mention.end : mention.end + CUE_CHARACTERS]
                )[:2]
                is_named = has_parameter_name([*preceding_words, *following_words])
                is_asked = has_parameter_name(question_words)
                features = [f"{role} {mention.kind}", f"{role} named {is_named}"]
                features += _tag_words("previous", preceding_words[-1:])
                features += _tag_words("before", preceding_words)
                features += _tag_words("next", following_words[:1])
                features += _tag_words("after", following_words)
                features += _tag_words("question", question_words)
                if parameter.is_free_text and role == "user":
                    features += self._describe_span(event.text, mention)
                if (role, mention.canonical_value) not in seen_keys:
                    age = min(ages[role], MAX_AGE)
                    features += [
                        f"{role} age {age}",
                        f"{role} rank {min(ranks[role], 3)} named {is_named}",
                        f"{role} asked {is_asked} stale {has_later_call}",
                        f"{role} position {min(position, 2)} of {min(len(mentions), 3)}",
                        f"{role} symbol {_get_symbol(folded_text, mention)}",
                    ]
                    if age == 0:
                        features += _tag_words(
                            f"{role} latest", (*preceding_words[-1:], *following_words[:1])
                        )
                seen_keys.add((role, mention.canonical_value))
                yield mention, event.text[mention.start : mention.end], features
            ages[role] += 1
            ranks[role] += any(mention.kind != "span" for mention in mentions)

    def _describe_span(self, text: str, mention: _Mention) -> list[str]:
        """Return the features that tell whether `mention` is a name, even in lowercase `text`."""
        language_code, phrase = self._context.language_code, text[mention.start : mention.end]
        is_name, is_cased = mention[:2] in find_names(text, language_code), not text[1:].islower()
        return [
            f"name {is_name} cased {is_cased}",
            f"frequency {round(2 * get_min_frequency(phrase, language_code))}",
            f"verb {phrase in get_speech_act_rules(language_code).verb_lemmas}",
            *_tag_words("word", segment_words(fold_case(phrase))),
        ]

    def _find_mentions(
        self, event_index: int, parameter: Parameter, literals: set[str]
    ) -> list[_Mention]:
        event, folded_text = self._events[event_index], self._folded_texts[event_index]
        if parameter.value_type != "text":
            return [
                item
                for item in self._find_typed_mentions(event)
                if item.kind == parameter.value_type
            ]
        spellings = {alias: value for alias, value in self._aliases.items() if value in literals}
        mentions = [
            _Mention(start, end, canonical_value, "literal")
            for spelling, canonical_value in (
                spellings | {value: value for value in literals}
            ).items()
            if spelling in folded_text
            for start, end in find_literal_spans(spelling, folded_text)
        ]
        mentions = [
            mention
            for mention in mentions
            if not any(
                other_mention.start <= mention.start and mention.end <= other_mention.end
                for other_mention in mentions
                if other_mention.end - other_mention.start > mention.end - mention.start
            )
        ]
        if not parameter.is_enum:
            dates = (item for item in self._find_typed_mentions(event) if item.kind != "number")
            known_spans = {(mention.start, mention.end) for mention in (*mentions, *dates)}
            mentions += [
                _Mention(start, end, canonicalize_scalar(event.text[start:end])[1], "span")
                for start, end in find_free_text_spans(event.text, self._context.language_code)
                if (start, end) not in known_spans
                if event.role == "user" or not event.text[start:end].islower()
            ]
        return sorted(mentions)

    def _get_question_words(self, event_index: int) -> frozenset[str]:
        """Return the words of the agent's message that the event `event_index` answers."""
        roles = [event.role for event in self._events[max(0, event_index - 1) : event_index + 1]]
        if roles != ["agent", "user"]:
            return frozenset()
        return _list_content_words(self._folded_texts[event_index - 1], self._context.language_code)

    def _add_message_words(
        self, tool_name: str, parameter: Parameter, candidates: Mapping[str, Candidate]
    ) -> None:
        """Add the words of the messages, which can imply a value without naming it."""
        features: list[str] = []
        ages = {"user": 0, "agent": 0}
        for event, folded_text in zip(
            reversed(self._events), reversed(self._folded_texts), strict=True
        ):
            if event.role != "tool" and (ages[event.role] == 0 or event.role == "user"):
                scope = "last" if ages[event.role] == 0 else "any"
                words = _list_content_words(folded_text, self._context.language_code)
                features += _tag_words(f"{scope} {event.role}", words)
                ages[event.role] += 1
        for canonical_value, candidate in candidates.items():
            if canonical_value == ABSENT_VALUE or canonical_value in parameter.known_values:
                prefix = f"{VALUE_PREFIX}{canonical_value}"
                candidate.features.add(f"{prefix} {tool_name}")
                if parameter.is_enum and parameter.value_type != "number":
                    candidate.features.update(f"{prefix} {feature}" for feature in features)


@lru_cache(maxsize=2**14)
def _list_content_words(folded_text: str, language_code: str) -> frozenset[str]:
    rules = get_speech_act_rules(language_code)
    return frozenset(segment_words(folded_text)) - (rules.function_words - POLARITY_WORDS)


def _tag_words(name: str, words: Iterable[str]) -> list[str]:
    return [f"{name}{WORD_SEPARATOR}{word}" for word in words]


def _get_symbol(folded_text: str, mention: _Mention) -> str:
    """Return the currency sign or other symbol at the start of `mention`, if any."""
    characters = folded_text[max(0, mention.start - 1) : mention.start + 1]
    return "".join(character for character in characters if not character.isalnum()).strip()


def _get_shape(text: str) -> str:
    """Return `text` with each run of capitals, of other letters and of digits as one symbol."""
    if text.isdecimal():
        return f"digits {len(text)}"
    return "".join(symbol for symbol, _ in groupby(text, _classify_character))[:MAX_SHAPE_LENGTH]


def _classify_character(character: str) -> str:
    if character.isdigit():
        return "9"
    if character.isupper():
        return "A"
    return "a" if character.isalpha() else character


def _is_nested(value: Any) -> bool:
    return isinstance(value, list | dict)
