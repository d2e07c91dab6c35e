"""Mask card numbers and secrets in the customer's text before a reply repeats it."""

import re

from plainact.assist.context import AssistContext
from plainact.assist.customer_facts import has_identifier
from plainact.lang.en.workflow_cues import ANSWER_FILLER, IDENTIFIER_NAME, MONEY, PIN_NAME
from plainact.preprocessing.redaction.fitting import RedactionLexicon
from plainact.preprocessing.redaction.redactor import Redactor
from plainact.preprocessing.redaction.rules import classify_key
from plainact.preprocessing.redaction.spans import HiddenSpan, RawMessage, SpanKind, merge_spans

SECRET_PLACEHOLDER = f"[{SpanKind.SECRET}]"
MIN_PIN_DIGITS, MIN_CARD_DIGITS, MAX_COMMON_CARD_DIGITS = 3, 13, 16
_IDENTIFIER_KINDS = {SpanKind.EMAIL, SpanKind.PHONE, SpanKind.CODE, SpanKind.NUMBER}
_DIGIT_GAP = re.compile(r"(?<=\d)[\s\u2010-\u2015-]{1,3}(?=\d)")


def names_secret(text: str) -> bool:
    """Return whether `text` speaks of a password, a PIN or the like."""
    return classify_key(text) is SpanKind.SECRET or bool(PIN_NAME.search(text))


def mask_message(text: str, request_text: str = "") -> str:
    """Return `text`, the response to `request_text`, without card numbers and secrets."""
    if names_secret(request_text):
        return SECRET_PLACEHOLDER
    has_secret = names_secret(text)
    for start, end, kind in reversed(_find_spans(text, request_text)):
        digits = _extract_digits(text[start:end])
        if len(digits) >= MIN_CARD_DIGITS:
            text = text[:start] + _format_last_digits(digits) + text[end:]
        elif kind is SpanKind.SECRET or (
            has_secret and (kind is SpanKind.CODE or len(digits) >= MIN_PIN_DIGITS)
        ):
            text = text[:start] + SECRET_PLACEHOLDER + text[end:]
    return text


def extract_identifier(text: str, request_text: str) -> str:
    """Return the only code, number, e-mail or postal address in the response `text`, or else "".

    "Sure, my username is jwu69301" gives "jwu69301". `request_text` is what it responds to.
    """
    spans = _find_spans(text, request_text)
    starts = [span.start for span in spans if span.kind is SpanKind.ADDRESS]
    if len(starts) == 1 and not has_identifier(text[: starts[0]]):  # its span may lack the town
        return ANSWER_FILLER.sub("", text[starts[0] :])
    spans = [span for span in spans if span.kind in _IDENTIFIER_KINDS]
    if len(spans) != 1:
        return ""
    start, end, kind = spans[0]
    # A number or a code may be part of a longer value, such as an address or "size 10".
    is_whole = kind in (SpanKind.EMAIL, SpanKind.PHONE) or IDENTIFIER_NAME.search(request_text)
    return (
        text[start:end]
        if is_whole and not has_identifier(MONEY.sub("", text[:start] + text[end:]))
        else ""
    )


def mask_echoed_card_numbers(text: str, transcript: AssistContext) -> str:
    """Return the result `text` without the card numbers that the user gave in `transcript`."""
    user_digits = [_extract_digits(item.text) for item in transcript.events if item.role == "user"]
    for start, end, _ in reversed(_find_spans(text)):
        digits = _extract_digits(text[start:end])
        if len(digits) >= MIN_CARD_DIGITS and any(digits in item for item in user_digits):
            text = text[:start] + _format_last_digits(digits) + text[end:]
    return text


def _find_spans(text: str, request_text: str = "") -> list[HiddenSpan]:
    """Use the default rules, since a model of a public corpus has no redactor."""
    messages = [RawMessage(True, request_text), RawMessage(False, text)]
    spans = Redactor(RedactionLexicon()).find_spans(messages)[1]
    # A span takes in any gap up to the next digit, so that "4111 - 2222" is one number.
    return merge_spans(
        span._replace(end=gap.end() + 1) if (gap := _DIGIT_GAP.match(text, span.end)) else span
        for span in spans
    )


def _extract_digits(text: str) -> str:
    return "".join(filter(str.isdecimal, text))


def _format_last_digits(digits: str) -> str:
    # A longer number may end with a security code that follows the card number.
    return f"****{digits[-4:]}" if len(digits) <= MAX_COMMON_CARD_DIGITS else "****"
