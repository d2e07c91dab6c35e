"""Find the values that have a recognizable form: e-mail addresses, dates, numbers and codes.

Every repetition is bounded or possessive and starts at a word boundary, so matching is linear.
"""

import re
from collections.abc import Callable, Iterable
from copy import copy
from functools import cache, partial

from plainact.lang.privacy import get_privacy_rules
from plainact.lang.privacy_rules import NO_MATCH_PATTERN, PrivacyRules
from plainact.preprocessing.redaction.dictionary import Dictionary, load_dictionary
from plainact.preprocessing.redaction.spans import HiddenSpan, SpanKind
from plainact.preprocessing.segmentation import UNSPACED_RUN

_EMAIL = r"\w[\w.+'-]{0,63}@[\w-]++(?:\.[\w-]++)*+"
_LINK = (
    r"(?:https?://|www\.)(?:[.,;:!?')]{0,8}+[^\s.,;:!?')<>\"\]])++"
    r"|(?:[\w-]{1,63}\.){1,4}(?:com|org|net|edu|gov|io|co\.uk)\b(?:/[\w/%?=&#-]*+)?"
)
_NUMERIC_DATE = r"(?:\d{4}(?:[/.-]\d\d?){2}|(?:\d\d?[/.-]){2}(?:\d\d){1,2})(?!\w|[.-]\d)"
_CLOCK_TIME = r"\d\d?(?::\d\d){1,2}\b"
_CURRENCY_SYMBOL = "[$£€¥₹₩₽฿]"
_DECIMAL = r"\d{1,12}(?:[.,]\d{1,3}){0,5}"
# A number in any other form is hidden all the same, as a number.
_PHONE = (
    r"(?:\+\d{1,3}[ .-]?(?:\(\d{1,4}\) ?)?|\(\d{2,5}\)[ -]?|\d{3}[.-](?=\d{3}[.-]\d{4})"
    r"|(?=0\d{1,4}[ -]\d{3})|\d{3}-(?=\d{4}\b))\d(?:[ .-]?\d){3,13}\b"
)
_NOT_LIST_MARKER = r"(?!(?<=\n)\d[.)] |\A1[.)] )"
_DIGIT_GROUPS = r"\d++(?:(?:[.,:/-]| (?=\d++(?![\w:/])))\d++){0,40}+"
_CODE_JOINER = r"(?:[-#!$%&*+@]{1,3}|\.(?=(?-i:[a-z\d])))"
_CODE = (
    rf"{_NOT_LIST_MARKER}(?=(?:[^\W\d]++{_CODE_JOINER}){{0,3}}[^\W\d]*+\d)"
    rf"\w++(?:{_CODE_JOINER}\w++)*+"
    r"|@\w[\w.]*+"  # a handle
    r"|[a-z](?:[ .-][a-z]\b){3,}+"  # a word that is spelled out
)
# Every value has one of these, or a word that is listed in `ValueMatcher._value_words`.
_VALUE_HINT = re.compile(r"[\d@\u0e00-\uffff]|[.:-][\w/]| \w \w \w\b")


class ValueMatcher:
    """The value patterns of `language`, a wordfreq code, together with those of English."""

    def __init__(self, language: str) -> None:
        rules, dictionary = get_privacy_rules(language), load_dictionary(language)
        currency = rf"(?:{_CURRENCY_SYMBOL}|{rules.currency}\b)"
        forms = {  # of two that match at one offset, the first is taken
            SpanKind.EMAIL: f"{_EMAIL}|{rules.spelled_email}",
            SpanKind.LINK: _LINK,
            SpanKind.ADDRESS: rules.address,
            SpanKind.DATE: _build_date_pattern(rules, dictionary),
            SpanKind.TIME: f"{rules.time}|{_CLOCK_TIME}",
            SpanKind.AMOUNT: rf"{_CURRENCY_SYMBOL} ?{_DECIMAL}k?\b|{_DECIMAL} ?{currency}",
            SpanKind.PHONE: _PHONE,
            SpanKind.NUMBER: _build_number_pattern(rules, dictionary),
            SpanKind.CODE: _CODE,
        }
        alternatives = "|".join(f"(?P<{kind}>{form})" for kind, form in forms.items())
        pattern = re.compile(rf"(?<!\w)(?=\S)(?:{alternatives})", re.IGNORECASE)
        self._match_values: Callable[[str], list[HiddenSpan]] = partial(_match_values, pattern)
        self._value_words = {
            *dictionary.number_words,
            *dictionary.month_names,
            *rules.value_words,
        }

    def find_values(self, text: str, keys: Iterable[str]) -> list[HiddenSpan]:
        """Return the values in `text`, which is normalized and has the lower-case words `keys`."""
        if self._value_words.isdisjoint(keys) and not _VALUE_HINT.search(text):
            return []  # as in most messages; the full pattern is the slowest step of redaction
        return self._match_values(text)

    def with_cache(self) -> ValueMatcher:
        """Return a copy that keeps every text that it has matched, for several passes over few."""
        matcher = copy(self)
        matcher._match_values = cache(self._match_values)
        return matcher


load_value_matcher = cache(ValueMatcher)


def _match_values(pattern: re.Pattern[str], text: str) -> list[HiddenSpan]:
    matches = pattern.finditer(text)
    return [HiddenSpan(*match.span(), SpanKind(match.lastgroup or "")) for match in matches]


def _build_date_pattern(rules: PrivacyRules, dictionary: Dictionary) -> str:
    month = rf"{_join_words(dictionary.month_names)}\b"
    day, connector = rf"\d\d?(?:{rules.ordinal_suffix}|\.)?", rf"(?:{rules.date_connector} )?"
    day_and_month = rf"(?:{day} {connector}{month}|{month}\.? {connector}{day}\b)"
    return rf"{_NUMERIC_DATE}|{day_and_month}(?:,? {connector}\d{{4}}\b)?|{rules.date}"


def _build_number_pattern(rules: PrivacyRules, dictionary: Dictionary) -> str:
    digits = rf"{_NOT_LIST_MARKER}{_DIGIT_GROUPS}{rules.ordinal_suffix}?(?![\w@]|[-#!&*+]\w)"

    numerals = {word for word in dictionary.number_words if UNSPACED_RUN.match(word)}
    word = rf"{_join_words(dictionary.number_words - numerals)}\b"
    connectors = rf"(?:{rules.number_connector}[ -]){{0,2}}"
    next_word = rf"(?:,? |-){connectors}(?:{word}|\d++\b)"
    not_ambiguous = rf"(?!{_join_words(dictionary.ambiguous_number_words)}\b(?!{next_word}))"

    # In a script without spaces, one or two numerals are usually part of a word.
    numeral = _join_words(
        numeral
        for numeral in numerals
        if not any(numeral[:length] in numerals for length in range(1, len(numeral)))
    )
    return (
        rf"{digits}|{connectors}{not_ambiguous}{word}(?:{next_word})*+"
        rf"|{numeral}(?: ?{numeral}){{2,}}+"
    )


def _join_words(words: Iterable[str]) -> str:
    sorted_words = sorted(words, key=lambda word: (-len(word), word))
    return f"(?:{'|'.join(map(re.escape, sorted_words)) or NO_MATCH_PATTERN})"
