"""Everything that detection uses and that does not depend on the conversation."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from plainact.lang.en.privacy import ADDRESS_KEY, NAME_KEY, SECRET_KEY
from plainact.preprocessing.redaction.cues import load_cues
from plainact.preprocessing.redaction.dictionary import load_dictionary
from plainact.preprocessing.redaction.message_words import MessageWords
from plainact.preprocessing.redaction.names import find_unknown_words
from plainact.preprocessing.redaction.normalization import normalize_text
from plainact.preprocessing.redaction.spans import SpanKind
from plainact.preprocessing.redaction.value_patterns import load_value_matcher
from plainact.preprocessing.redaction.words import PhraseIndex, Word, WordAnalyzer, get_word_pattern

_WORD_BOUNDARY_IN_KEY = re.compile(r"(?<=[a-z])(?=[A-Z])|\W+")
_KINDS_BY_KEY_PATTERN = {
    SECRET_KEY: SpanKind.SECRET,
    NAME_KEY: SpanKind.PROPER_NAME,
    ADDRESS_KEY: SpanKind.ADDRESS,
}


class Rules:
    """The dictionary and patterns of a language, with what a corpus and its schema add.

    `RedactionLexicon` and `Redactor` describe the parameters.
    """

    def __init__(
        self,
        language: str,
        vocabulary: Collection[str] = (),
        terms: Iterable[str] = (),
        keep: Iterable[str] = (),
        redact: Iterable[str] = (),
    ) -> None:
        self.dictionary, self.cues = load_dictionary(language), load_cues(language)
        self.values = load_value_matcher(language)
        self._analyze_word = WordAnalyzer(self.dictionary, vocabulary).analyze_word
        self._terms = PhraseIndex[None]()
        for term in terms:
            self._terms.add_phrase(tuple(term.split()), None)
        self.keep, self.redact = _compile_literals(keep), _compile_literals(redact)
        # Tool results recur, within a conversation and across conversations.
        self.find_personal_phrases = lru_cache(maxsize=2**12)(self._find_personal_phrases)

    def split_words(self, text: str) -> list[Word]:
        """Return the words of `text`, which is normalized."""
        return list(map(self._analyze_word, get_word_pattern(text).findall(text)))

    def split_message(self, text: str) -> MessageWords:
        """Return the words of `text`, which is normalized, with their context."""
        return MessageWords(text, self.split_words(text), self.cues, self.dictionary)

    def find_terms(self, message: MessageWords) -> set[range]:
        """Return the runs of words in `message` that name a product or a firm."""
        return {run for run, _ in self._terms.find_phrases(message.keys)}

    def _find_personal_phrases(self, key: str, value: str) -> list[tuple[list[Word], SpanKind]]:
        """Return `value` if `key` names personal data, and else the words of the names in it."""
        if kind := classify_key(key):
            return [(self.split_words(normalize_text(value).text), kind)]
        if " " not in value:
            return []
        message = self.split_message(normalize_text(value).text)
        terms = self.find_terms(message)
        return [
            ([word], kind)
            for run, kind in find_unknown_words(message)
            if run not in terms and self.dictionary.is_personal_name(message.keys[run.start])
            for word in message.words[run.start : run.stop]
            if not word.is_known_word
        ]


@lru_cache(maxsize=2**10)
def classify_key(key: str) -> SpanKind | None:
    """Return the kind of personal data that a field named `key` holds, if its name tells."""
    snake_case = convert_key_to_snake_case(key)
    kinds = (kind for pattern, kind in _KINDS_BY_KEY_PATTERN.items() if pattern.search(snake_case))
    return next(kinds, None)


def convert_key_to_snake_case(key: str) -> str:
    """Return `key` in lower case, with underscores between its words."""
    return _WORD_BOUNDARY_IN_KEY.sub("_", key).lower()


def _compile_literals(phrases: Iterable[str]) -> re.Pattern[str] | None:
    sorted_phrases = sorted(phrases, key=len, reverse=True)
    literals = [normalize_text(phrase).text.split() for phrase in sorted_phrases]
    pattern = "|".join(r"\s+".join(map(re.escape, words)) for words in literals if words)
    # A word inside an e-mail address, a link or a code is not that word.
    bounded_pattern = rf"(?<![\w@/])(?<!\w[.-])(?:{pattern})(?![\w@]|[.-]\w)"
    return re.compile(bounded_pattern, re.IGNORECASE) if pattern else None
