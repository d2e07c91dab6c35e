"""Find where a text mentions a value, and compare values however they are written."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

from plainact.assist.tool_results import Scalar
from plainact.lang.en.request_cues import LEADING_WEEKDAY, PRONOUN_ONE
from plainact.lang.en.typed_values import find_typed_values

type ValueType = Literal["date", "time", "number", "boolean", "text", "json"]

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CLOCK_TIME = re.compile(r"(\d\d?):(\d\d)(?::00)?")
# More digits, or a leading zero, make an identifier.
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,6})(?:\.\d{1,6})?")
_NUMBER_PART = re.compile(r"\d[.,:/-]\d")


class TypedMention(NamedTuple):
    """The characters `text[start:end]`, which mean the canonical `value` of `value_type`.

    If it `is_ambiguous`, another mention has the other reading of those characters.
    """

    start: int
    end: int
    value_type: ValueType
    value: str
    is_ambiguous: bool


def canonicalize_scalar(value: Scalar) -> tuple[ValueType, str]:
    """Return the type of `value`, and a spelling that all equal values share."""
    return _canonicalize_text(str(value))


@lru_cache(maxsize=2**14)
def _canonicalize_text(text: str) -> tuple[ValueType, str]:
    text = " ".join(text.split()).casefold()
    if text in ("true", "false"):
        return "boolean", text
    if _ISO_DATE.fullmatch(text):
        return "date", text
    if match := _CLOCK_TIME.fullmatch(text):
        return "time", f"{match[1]:0>2}:{match[2]}"
    if _NUMBER.fullmatch(text):
        return "number", text.rstrip("0").rstrip(".") if "." in text else text
    return "text", text


def find_literal_spans(value: str, text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each whole-word occurrence of `value` in `text`."""
    start = text.find(value) if value else -1
    while start >= 0:
        end = start + len(value)
        neighbors = text[start - 1 : start] + text[end : end + 1]
        is_word = not any(character.isascii() and character.isalnum() for character in neighbors)
        # "5" is no mention in "5.50" or in "2026-01-5".
        is_part = _NUMBER_PART.fullmatch(
            text[max(0, start - 2) : start + 1]
        ) or _NUMBER_PART.fullmatch(text[end - 1 : end + 2])
        if is_word and not is_part:
            yield start, end
        start = text.find(value, end)


def fold_case(text: str) -> str:
    """Return `text` case-folded, except for the letters that would change its length."""
    if text.isascii():
        return text.lower()
    return "".join(
        folded_character if len(folded_character := character.casefold()) == 1 else character
        for character in text
    )


@lru_cache(maxsize=2**15)
def find_typed_mentions(text: str, today: date) -> tuple[TypedMention, ...]:
    """Return the valid dates, times and numbers in `text`. Relative dates count from `today`."""
    ignored_ends = {
        match.end() for cue in (PRONOUN_ONE, LEADING_WEEKDAY) for match in cue.finditer(text)
    }
    return tuple(
        TypedMention(start, end, *_canonicalize_text(candidate_value), alternative is not None)
        for start, end, _, value, alternative in find_typed_values(text, today)
        for candidate_value in (value, alternative)
        if candidate_value and end not in ignored_ends
    )
