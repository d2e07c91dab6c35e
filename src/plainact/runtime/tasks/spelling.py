"""Correct typing errors in the words that understanding depends on."""

import re
from collections.abc import Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA
from wordfreq import zipf_frequency

from plainact.lang.en import LANGUAGE_CODE
from plainact.lang.en.task_cues import SPELLING_VARIANTS

# On the Zipf scale, "resturant" is about 2, "feast" 4 and "would" 6.
MAX_MISSPELLING_FREQUENCY, MAX_RARE_FREQUENCY, MAX_CONTENT_FREQUENCY = 2.8, 3.7, 5.5
MIN_CORRECTED_LENGTH, MIN_TWO_EDIT_LENGTH = 4, 8

_WORD = re.compile(r"(?<![\w'@.])[A-Za-z]+(?![\w'@])")


class SpellingCorrector:
    """Corrects to the nearest of `words`. A real word is never changed: "feast" is not "east".

    Nor is a rare word that matches one of `synonym_patterns`, such as "upmarket".
    """

    def __init__(self, words: Sequence[str], synonym_patterns: Sequence[re.Pattern[str]]) -> None:
        self._synonym_patterns = synonym_patterns
        self._words = dict.fromkeys(word for word in words if len(word) >= MIN_CORRECTED_LENGTH)

    def correct_text(self, text: str) -> str:
        """Return `text` with its misspelled words replaced."""
        return _WORD.sub(lambda match: self._correct_word(match[0]), text)

    def _correct_word(self, original_word: str) -> str:
        word = original_word.lower()
        if word in SPELLING_VARIANTS:
            return SPELLING_VARIANTS[word]
        if len(word) < MIN_CORRECTED_LENGTH or word in self._words:
            return original_word
        if zipf_frequency(word, LANGUAGE_CODE) > MAX_MISSPELLING_FREQUENCY:
            return original_word
        if any(pattern.fullmatch(word) for pattern in self._synonym_patterns):
            return original_word
        match = process.extractOne(word, self._words.keys(), scorer=OSA.distance, score_cutoff=2)
        if not match or word[2:] == match[0]:  # a prefix, as in "unreserve"
            return original_word
        nearest_word, edit_count, _ = match
        is_long = max(len(word), len(nearest_word)) >= MIN_TWO_EDIT_LENGTH
        return nearest_word if edit_count == 1 or is_long else original_word


def is_rare_word(word: str) -> bool:
    """Return whether `word` is one word that is rare enough in English to be a name."""
    return word.isalpha() and zipf_frequency(word, LANGUAGE_CODE) < MAX_RARE_FREQUENCY


def is_function_word(word: str) -> bool:
    """Return whether `word` is as frequent in English as a function word."""
    return zipf_frequency(word, LANGUAGE_CODE) >= MAX_CONTENT_FREQUENCY
