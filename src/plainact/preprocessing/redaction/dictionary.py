"""Classify words with a language's dictionary (simplemma), frequencies (wordfreq) and names."""

from collections.abc import Mapping
from enum import Enum, auto
from functools import cache

from plainact.lang.en import LANGUAGE_CODE as ENGLISH
from plainact.lang.privacy import get_privacy_rules
from plainact.preprocessing.redaction.word_lists import (
    list_month_names,
    list_weekday_names,
    load_names,
    spell_numbers,
)
from plainact.preprocessing.segmentation import UNSPACED_RUN, fold_accents

MIN_COMMON_WORD_FREQUENCY = 1e-4  # Zipf 5: such a dictionary word needs no support from the corpus
MIN_INFORMAL_FREQUENCY = 1e-6  # Zipf 3
MIN_DERIVED_LENGTH = 10
MIN_STEM_LENGTH = 6
# A short chat abbreviation may be a name too: "ty" in an English locale, "tho" in another.
MAX_INITIALS_LENGTH, MAX_ABBREVIATION_LENGTH = 2, 3
# The locales whose lists hold only popular names. The other English ones include "Add" and "Else".
_POPULAR_ENGLISH_LOCALES = ("en_US", "en_GB")
_UNSPACED_LANGUAGES = ("zh", "ja", "th", "lo", "km", "my")
_SIMPLEMMA_CODES = {"fil": "tl", "sh": "hbs"}  # where they differ from wordfreq's
_SPELLED_NUMBERS = (*range(100), *range(100, 1001, 100), 10**4, 10**6)


class WordClass(Enum):
    """What the dictionaries say of a word."""

    COMMON = auto()  # a dictionary word that is no name
    SURNAME_HOMOGRAPH = auto()  # a dictionary word that is a surname or a rare given name
    GIVEN_HOMOGRAPH = auto()  # a dictionary word that is a popular given name
    INFORMAL = auto()  # in no dictionary, but frequent or a misspelling: "thx", "recieved"
    NAME = auto()  # a personal name or another proper noun, and no dictionary word
    UNKNOWN = auto()


DICTIONARY_CLASSES = (WordClass.COMMON, WordClass.SURNAME_HOMOGRAPH, WordClass.GIVEN_HOMOGRAPH)


class Dictionary:
    """The words of `language`, a wordfreq code, and of English, which occurs in any logs."""

    def __init__(self, language: str) -> None:
        import wordfreq  # slow imports, which public corpora do not need
        from simplemma.strategies import DEFAULT_DICTIONARY_FACTORY
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

        languages, is_english = list(dict.fromkeys([language, ENGLISH])), language == ENGLISH
        self.rules = get_privacy_rules(language)
        self._language = language
        lemma_languages = [_SIMPLEMMA_CODES.get(code, code) for code in languages]
        self._has_lemmas = lemma_languages[0] in SUPPORTED_LANGUAGES
        self._lemmas = [
            DEFAULT_DICTIONARY_FACTORY.get_dictionary(code)
            for code in lemma_languages
            if code in SUPPORTED_LANGUAGES
        ]
        self._frequencies = [
            wordfreq.get_frequency_dict(code, "small" if code == ENGLISH else "best")
            for code in languages
            if code in wordfreq.available_languages()
        ]
        self._accented_spellings = _index_by_folded_spelling(self._frequencies[0])

        self.month_names = set[str]().union(*map(list_month_names, languages))
        self.calendar_words = self.month_names.union(*map(list_weekday_names, languages))
        self.number_words = spell_numbers(language, _SPELLED_NUMBERS) | self.rules.number_words
        # Alone, these often mean something else: "that one", Italian "sei", French "neuf".
        self.ambiguous_number_words = spell_numbers(language, range(2 if is_english else 11))

        language_names = load_names(*languages)
        self.surnames = language_names.surnames
        self._all_names = frozenset[str]().union(*load_names(""))
        # The lists of the other languages are short, so those of every locale complete them.
        self._language_names = (
            frozenset[str]().union(*language_names) if is_english else self._all_names
        )
        self._english_given_names = load_names(*_POPULAR_ENGLISH_LOCALES).given_names
        self._other_given_names = frozenset() if is_english else load_names(language).given_names

    def get_frequency(self, word: str) -> float:
        """Return the share of `word`, in lower case without accents, in general text."""
        spellings = (word, self._accented_spellings.get(word, word))
        return max(table.get(form, 0.0) for table in self._frequencies for form in spellings)

    def classify_word(self, word: str) -> WordClass:
        """Return the class of `word`, which is in lower case without accents."""
        if word in self.rules.homograph_names:
            return WordClass.GIVEN_HOMOGRAPH
        if word in self.calendar_words and word in self._other_given_names:  # "Julio"
            return WordClass.GIVEN_HOMOGRAPH
        is_unspaced = UNSPACED_RUN.match(word) is not None
        if is_unspaced and self._language not in _UNSPACED_LANGUAGES:
            return WordClass.UNKNOWN
        if len(word) == 1 or self.is_function_word(word) or word in self.calendar_words:
            return WordClass.COMMON
        if is_unspaced:  # the word breaker cuts whatever its dictionary lacks into entries
            is_name = word in self._all_names and not self._is_high_frequency(word)
            return WordClass.NAME if is_name else WordClass.COMMON
        is_entry = self._is_common_entry(word)
        if word in self._other_given_names and is_entry:
            return WordClass.GIVEN_HOMOGRAPH
        if word in self._english_given_names:
            # The English dictionary has obscure senses of "lisa" and "john".
            is_word = is_entry and self._language != ENGLISH and self._is_high_frequency(word)
            return WordClass.GIVEN_HOMOGRAPH if is_word else WordClass.NAME
        if is_entry:
            return WordClass.SURNAME_HOMOGRAPH if word in self._language_names else WordClass.COMMON
        is_frequent = self.get_frequency(word) >= MIN_INFORMAL_FREQUENCY
        max_length = (
            MAX_INITIALS_LENGTH if word in self._language_names else MAX_ABBREVIATION_LENGTH
        )
        if is_frequent and len(word) <= max_length:
            return WordClass.INFORMAL
        if word in self._all_names or any(word.title() in lemmas for lemmas in self._lemmas):
            return WordClass.NAME
        return (
            WordClass.INFORMAL if is_frequent or self._is_derived_word(word) else WordClass.UNKNOWN
        )

    def is_function_word(self, word: str) -> bool:
        """Return whether `word`, in lower case, is a function word or a contraction."""
        return word in self.rules.function_words or "'" in word

    def is_personal_name(self, word: str) -> bool:
        """Return whether `word`, in lower case without accents, is a name in any locale."""
        return word in self._all_names

    def _is_high_frequency(self, word: str) -> bool:
        return self.get_frequency(word) >= MIN_COMMON_WORD_FREQUENCY

    def _is_common_entry(self, word: str) -> bool:
        for form in {word, self._accented_spellings.get(word, word)}:
            if any(lemmas.get(form, "").islower() for lemmas in self._lemmas):
                return True
            if self.rules.capitalizes_nouns and form.title() in self._lemmas[0]:
                return True
            if not form.islower() and any(form in lemmas for lemmas in self._lemmas):
                return True  # a script without case
        if self._has_lemmas:
            return False
        if word in self._all_names:  # the frequency list stands in for the dictionary
            return self._is_high_frequency(word)
        return not word.islower() or self.get_frequency(word) > 0

    def _is_derived_word(self, word: str) -> bool:
        """Return whether `word` is a compound or an inflection too rare for the dictionary."""
        if self._language == ENGLISH or len(word) < MIN_DERIVED_LENGTH:
            return False
        lengths = range(MIN_STEM_LENGTH, min(len(word), 20))
        return any(
            self._is_common_entry(stem)
            for length in lengths
            for stem in (word[:length], word[-length:])
        )


load_dictionary = cache(Dictionary)


def _index_by_folded_spelling(frequencies: Mapping[str, float]) -> dict[str, str]:
    """Map each spelling without accents to the commonest word with accents that it stands for."""
    words = [word for word in reversed(list(frequencies)) if not word.isascii()]
    folded_words = fold_accents("\n".join(words)).split("\n")
    pairs = zip(folded_words, words, strict=False)
    return {folded_word: word for folded_word, word in pairs if folded_word != word}
