"""Split a normalized text into words, each with what the dictionary and the corpus say of it."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA

from plainact.preprocessing.redaction.dictionary import (
    MIN_COMMON_WORD_FREQUENCY,
    Dictionary,
    WordClass,
)
from plainact.preprocessing.segmentation import UNSPACED_RUN

MAX_RARE_FREQUENCY = 5e-6  # Zipf 3.7
MIN_MISSPELLING_LENGTH = 4

type Phrase = tuple[str, ...]

# An apostrophe ends a word ("Maria's", "l'hotel"), except where no word would remain ("didn't").
WORD = regex.compile(r"[\p{L}\p{M}]+(?:'[tT]\b)?")
_ASCII_WORD = re.compile(
    r"[A-Za-z]+(?:'[tT]\b)?"
)  # the same on ASCII text, and three times as fast
_REPEATED_LETTER = re.compile(r"(.)\1+")
_HOMOGRAPH_CLASSES = (WordClass.SURNAME_HOMOGRAPH, WordClass.GIVEN_HOMOGRAPH)
_NOUN_CLASSES = (WordClass.COMMON, WordClass.SURNAME_HOMOGRAPH, WordClass.INFORMAL)


class Word(NamedTuple):
    """The context-free properties of a word as written.

    Attributes:
        key: The word in lower case.
        word_class: Its class in the dictionary.
        is_title: Whether it starts with a capital that its language does not require.
        is_upper: Whether it has several letters, all of them capitals.
        is_function: Whether it is a function word.
        is_known_word: Whether it is in the corpus's vocabulary or very frequent in its language.
        is_rare: Whether it is neither ordinary nor moderately frequent in its language.
        is_unspaced: Whether its script is written without spaces.
        is_candidate: Whether it can be hidden without a cue or a neighbouring name.
    """

    key: str
    word_class: WordClass
    is_title: bool
    is_upper: bool
    is_function: bool
    is_known_word: bool
    is_rare: bool
    is_unspaced: bool
    is_candidate: bool

    @property
    def is_code(self) -> bool:
        """Whether it is a run of capitals that spells no word, such as a booking reference."""
        return self.is_upper and self.word_class is WordClass.UNKNOWN


class WordAnalyzer:
    """Computes and caches the `Word` of each spelling from `dictionary` and `vocabulary`."""

    def __init__(self, dictionary: Dictionary, vocabulary: Collection[str]) -> None:
        self._dictionary = dictionary
        self._vocabulary = frozenset(vocabulary)
        self._spelling_targets = sorted(word for word in vocabulary if word.islower())
        self.analyze_word = lru_cache(maxsize=2**17)(self._analyze_word)

    def _analyze_word(self, spelling: str) -> Word:
        dictionary, key = self._dictionary, spelling.lower()
        word_class = dictionary.classify_word(key)
        if word_class is WordClass.UNKNOWN and self._is_misspelling(key):
            word_class = WordClass.INFORMAL
        frequency = dictionary.get_frequency(key)
        is_function = dictionary.is_function_word(key)
        is_upper = len(key) > 1 and spelling.isupper()
        is_title = spelling[0].isupper() and not is_upper
        if dictionary.rules.capitalizes_nouns and word_class in _NOUN_CLASSES:
            is_title = False
        # A homograph may be frequent because it is a name.
        is_common_word = (
            word_class is WordClass.COMMON
            or key in dictionary.rules.homograph_names
            or (word_class in _HOMOGRAPH_CLASSES and not is_title and key.islower())
        )
        is_known_word = (
            is_function
            or key in self._vocabulary
            or key in dictionary.calendar_words
            or (is_common_word and frequency >= MIN_COMMON_WORD_FREQUENCY)
        )
        is_unspaced = UNSPACED_RUN.match(key) is not None
        is_candidate = (
            word_class is WordClass.GIVEN_HOMOGRAPH
            or (is_unspaced and (not is_known_word or key in dictionary.surnames))
            or (not is_known_word and (is_title or word_class is not WordClass.COMMON))
        )
        is_rare = not is_known_word and frequency < MAX_RARE_FREQUENCY
        return Word(
            key, word_class, is_title, is_upper, is_function, is_known_word, is_rare, is_unspaced,
            is_candidate,
        )  # fmt: skip

    def _is_misspelling(self, key: str) -> bool:
        if _REPEATED_LETTER.sub(r"\1", key) in self._vocabulary:  # "hellooo"
            return True
        return len(key) >= MIN_MISSPELLING_LENGTH and bool(
            process.extractOne(key, self._spelling_targets, scorer=OSA.distance, score_cutoff=1)
        )


class PhraseIndex[Value]:
    """A mapping from phrases to values that finds its phrases in a sequence of words."""

    def __init__(self) -> None:
        self._values: dict[Phrase, Value] = {}
        self._lengths_by_first_word: dict[str, set[int]] = {}

    def add_phrase(self, phrase: Phrase, value: Value) -> None:
        """Map `phrase` to `value`. An empty phrase is ignored."""
        if phrase:
            self._values.setdefault(phrase, value)
            self._lengths_by_first_word.setdefault(phrase[0], set()).add(len(phrase))

    def find_phrases(self, keys: Sequence[str]) -> Iterator[tuple[range, Value]]:
        """Yield the indices in `keys` and the value of every occurrence of a phrase."""
        if self._lengths_by_first_word.keys().isdisjoint(keys):
            return
        for start, key in enumerate(keys):
            for length in self._lengths_by_first_word.get(key, ()):
                phrase = tuple(keys[start : start + length])
                if len(phrase) == length and phrase in self._values:
                    yield range(start, start + length), self._values[phrase]


def get_word_pattern(text: str) -> re.Pattern[str] | regex.Pattern[str]:
    """Return the fastest pattern that matches the words of `text`."""
    return _ASCII_WORD if text.isascii() else WORD
