"""Redact what is not running text: conversation ids, the keys of tool arguments, and metadata."""

import re
from collections.abc import Sequence

from plainact.lang.en.privacy import BIRTH_KEY, IDENTIFIER_KEY
from plainact.preprocessing.redaction.dictionary import WordClass
from plainact.preprocessing.redaction.normalization import normalize_text
from plainact.preprocessing.redaction.redactor import Redactor
from plainact.preprocessing.redaction.rules import classify_key, convert_key_to_snake_case
from plainact.preprocessing.redaction.spans import SpanKind

MIN_USERNAME_LENGTH = 5  # shorter runs of letters are prefixes, as in "SNG1213"

_PHONE_NUMBER = re.compile(r"(?<![a-z\d])(?:\d[ ().-]{0,2}){9,18}\d(?!\w)|\b\d{3}[ .-]\d{4}\b")
_HASH = re.compile(r"(?!\d+$)[\da-f]{8}(?:-?[\da-f]{4}){2,}[\da-f]{0,3}", re.IGNORECASE)
_CONTACT_OR_ACCOUNT = re.compile(r"\w@\w|\d{5}")  # "iso8601_date" is a field's name
_MEASUREMENT = re.compile(r"[-+]?\d{1,4}(?:[.,]\d{1,6})?%?|\d/\d\d?")
_TIMESTAMP = re.compile(
    r"(?:\d{4}[/.-]\d\d?[/.-]\d\d?|\d\d?[/.-]\d\d?[/.-]\d{4})(?:[T ]\d\d?:[\d:.+ APMUTCZ-]{2,24})?"
)
_NAME_CLASSES = (WordClass.NAME, WordClass.SURNAME_HOMOGRAPH)


def redact_ids(redactor: Redactor, ids: Sequence[str]) -> list[str]:
    """Return `ids`, with "#" and its position for each that may be a name or a contact detail."""
    existing_ids = set(ids)
    redacted_ids = []
    for position, conversation_id in enumerate(ids, 1):
        if _is_personal_id(redactor, conversation_id):
            conversation_id = f"#{position}"
            while conversation_id in existing_ids:
                conversation_id = f"#{conversation_id}"
        redacted_ids.append(conversation_id)
    return redacted_ids


def is_personal_key(redactor: Redactor, key: str) -> bool:
    """Return whether `key`, of a tool's arguments or results, identifies a person or an account.

    An object that maps people or accounts to values has data as its keys.
    """
    text = normalize_text(key).text
    if _CONTACT_OR_ACCOUNT.search(text) or _PHONE_NUMBER.search(text):
        return True
    # A single word is a field's name, though "iban" and "uri" are in the name lists.
    return " " in text and f"[{SpanKind.PROPER_NAME}]" in redactor.redact_text(key)


def redact_column(
    redactor: Redactor, key: str, values: Sequence[str], numbers: dict[str, int] | None = None
) -> list[str]:
    """Return `values`, those of the metadata column `key`, as they may be shared.

    Ratings and timestamps stay. Each distinct value that is hidden whole gets a number, as in
    "[proper_name] 2", so that conversations can still be grouped by agent. `numbers` holds
    those of the column's earlier values, and is updated.
    """
    redacted_values: dict[str, str] = {}
    numbers = {} if numbers is None else numbers
    for value in dict.fromkeys(values):
        text = _redact_metadata_value(redactor, key, value)
        if text != value and re.fullmatch(r"\[\w+\]", text):
            text = f"{text} {numbers.setdefault(value, len(numbers) + 1)}"
        redacted_values[value] = text
    return [redacted_values[value] for value in values]


def _redact_metadata_value(redactor: Redactor, key: str, value: str) -> str:
    snake_case, text = convert_key_to_snake_case(key), value.strip()
    if not text:
        return value
    if kind := classify_key(key):
        return f"[{kind}]"
    if BIRTH_KEY.search(snake_case):
        return f"[{SpanKind.DATE}]"
    if IDENTIFIER_KEY.search(snake_case):
        return f"[{SpanKind.CODE}]"
    is_plain = _MEASUREMENT.fullmatch(text) or _TIMESTAMP.fullmatch(text)
    return value if is_plain else redactor.redact_text(value)


def _is_personal_id(redactor: Redactor, conversation_id: str) -> bool:
    rules, text = redactor.rules, normalize_text(conversation_id).text
    if _HASH.fullmatch(text):
        return False
    if "@" in text or _PHONE_NUMBER.search(text) or (rules.redact and rules.redact.search(text)):
        return True
    words = rules.split_words(convert_key_to_snake_case(text))
    return any(
        word.is_unspaced
        or word.word_class is WordClass.GIVEN_HOMOGRAPH
        or (word.word_class in _NAME_CLASSES and not word.is_known_word)
        or (word.word_class is WordClass.UNKNOWN and len(word.key) >= MIN_USERNAME_LENGTH)
        or (word.word_class is WordClass.INFORMAL and rules.dictionary.is_personal_name(word.key))
        for word in words
    )
