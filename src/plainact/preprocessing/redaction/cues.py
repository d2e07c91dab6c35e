"""Compile the cues of a language."""

import re
from functools import cache

from plainact.lang.privacy import get_privacy_rules
from plainact.preprocessing.redaction.spans import SpanKind

_SENTENCE_END = re.compile(r"[.?!\n]")


class Cues:
    """The compiled cues of `language`, a wordfreq code, together with those of English.

    The attributes are named as in `PrivacyRules`. The three cues that scan a whole message take it
    in lower case, which is twice as fast as ignoring case, and end where their value starts.
    """

    def __init__(self, language: str) -> None:
        rules = get_privacy_rules(language)
        self.name_cue = _compile_cue(rules.name_cue)
        self.secret_cue = _compile_cue(rules.secret_cue)
        self.username_cue = _compile_cue(rules.username_cue)
        self.weak_name_cue = re.compile(rf"(?i)(?<!\w){rules.weak_name_cue} +$")
        self.product_cue = re.compile(rf"(?i)(?<!\w){rules.product_cue} +$")
        self.name_suffix = re.compile(rf"(?i) +{rules.name_suffix}")
        self.not_name_suffix = re.compile(rf"(?i) +{rules.not_name_suffix}")
        self.not_secret = re.compile(rf"(?i){rules.not_secret}")
        self.conjunction = re.compile(rf"(?i)(?<!\w){rules.conjunction}")
        self._answer_prefix = re.compile(rf"(?i)(?:\W{{0,8}}{rules.answer_prefix}){{0,4}}\W*+")
        self._requests = {
            SpanKind.PROPER_NAME: re.compile(rf"(?<!\w){rules.name_request}"),
            SpanKind.SECRET: re.compile(rf"(?<!\w){rules.secret_request}"),
            SpanKind.CODE: re.compile(rf"(?<!\w){rules.username_request}"),
        }

    def skip_answer_prefix(self, text: str, start: int) -> int:
        """Return the offset in `text` after any punctuation and "sure, it is" at `start`."""
        prefix = self._answer_prefix.match(text, start)
        return prefix.end() if prefix else start

    def find_requests(self, text: str) -> dict[SpanKind, bool]:
        """Map each kind that the agent's `text` requests to whether it requests nothing else."""
        requests, text = {}, text.lower()
        for kind, pattern in self._requests.items():
            if match := pattern.search(text):
                start = max(text.rfind(terminator, 0, match.start()) for terminator in ".?!\n") + 1
                end = _SENTENCE_END.search(text, match.end() - 1)
                sentence = text[start : end.start() if end else None].lstrip()
                # A sentence may start with "and" and still request one thing.
                requests[kind] = not self.conjunction.search(sentence, 1)
        return requests


load_cues = cache(Cues)


def _compile_cue(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){pattern}(?:(?<!\w)|(?!\w))[\s*\"']{{0,8}}")
