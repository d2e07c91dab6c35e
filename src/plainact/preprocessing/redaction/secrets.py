"""Find passwords, security answers and usernames, which may consist of any words."""

import re
from collections.abc import Mapping

from plainact.preprocessing.redaction.rules import Rules
from plainact.preprocessing.redaction.spans import HiddenSpan, SpanKind

MAX_SECRET_CHARACTERS = 80
MAX_ANSWER_WORDS = 6

_CLAUSE_END = re.compile(r"[.,;:!?\"')*]*(?:\n|$)|[.,;:!?\"')*]+\s| - ")


def find_secrets(text: str, requests: Mapping[SpanKind, bool], rules: Rules) -> list[HiddenSpan]:
    """Return the secrets and usernames in `text` that follow a cue or answer a request.

    Args:
        text: A normalized message.
        requests: The kinds that the agent requested, and for each whether it was the only one.
        rules: The compiled rules.
    """
    spans, lowercase_text = [], text.lower()
    for cue in rules.cues.secret_cue.finditer(lowercase_text):
        if secret := _read_secret(text, cue.end(), rules):
            spans.append(HiddenSpan(cue.end(), cue.end() + len(secret), SpanKind.SECRET))
    for cue in rules.cues.username_cue.finditer(lowercase_text):
        username = _read_secret(text, cue.end(), rules).partition(" ")[0]
        if not all(word.is_known_word for word in rules.split_words(username)):
            spans.append(HiddenSpan(cue.end(), cue.end() + len(username), SpanKind.CODE))
    if spans or requests.keys().isdisjoint((SpanKind.SECRET, SpanKind.CODE)):
        return spans

    start = rules.cues.skip_answer_prefix(text, 0)
    answer = _read_secret(text, start, rules)
    words, length = rules.split_words(answer), len(answer.split())
    if length > MAX_ANSWER_WORDS or sum(word.is_function for word in words) > 1:
        return []  # a sentence, and not a value
    is_unknown = not any(word.is_known_word for word in words)
    if SpanKind.SECRET in requests and (requests[SpanKind.SECRET] or is_unknown):
        return [HiddenSpan(start, start + len(answer), SpanKind.SECRET)]
    is_username = SpanKind.CODE in requests and length == 1 and is_unknown
    return [HiddenSpan(start, start + len(answer), SpanKind.CODE)] if is_username else []


def _read_secret(text: str, start: int, rules: Rules) -> str:
    """Return the quotation or clause at `start`, or "" if it only says something of a secret."""
    limit = min(start + MAX_SECRET_CHARACTERS, len(text))
    quote = text[start - 1 : start]
    if quote in ('"', "'") and (end := text.find(quote, start, limit)) > start:
        return text[start:end]
    if rules.cues.not_secret.match(text, start, limit):
        return ""
    terminators = (_CLAUSE_END, rules.cues.conjunction)
    matches = filter(None, (pattern.search(text, start + 1, limit) for pattern in terminators))
    secret = text[start : min((match.start() for match in matches), default=limit)].rstrip()
    return "" if all(word.is_function for word in rules.split_words(secret)) else secret
