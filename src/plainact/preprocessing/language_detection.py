"""Identify the language of a corpus from the frequencies of its words."""

import math
from collections import Counter
from collections.abc import Sequence

import regex

from plainact.lang.en import LANGUAGE_CODE as ENGLISH
from plainact.preprocessing.segmentation import segment_words

MAX_SAMPLE_TEXTS = 2000
MIN_FREQUENCY = 1e-7  # that of a word that a language's list lacks
MIN_ENGLISH_FREQUENCY = 1e-4
MIN_ENGLISH_FRACTION = 0.55  # above it, the other languages' lists need not be loaded

# wordfreq has no lists for these languages, each of which has a script of its own.
_SCRIPTS = {"th": r"\p{Thai}", "lo": r"\p{Lao}", "km": r"\p{Khmer}", "my": r"\p{Myanmar}"}


def detect_language(texts: Sequence[str]) -> str:
    """Return the code of the likeliest language of `texts`, which is English if they are empty."""
    import wordfreq  # its import is slow, and opening a model does not need it

    sample = texts[:: math.ceil(len(texts) / MAX_SAMPLE_TEXTS) or 1]
    words = (word for text in sample for word in segment_words(text.lower()))
    counts = Counter(word for word in words if word[0].isalpha())

    english_frequencies = wordfreq.get_frequency_dict(ENGLISH, "small")
    english_count = sum(
        count
        for word, count in counts.items()
        if english_frequencies.get(word, 0) >= MIN_ENGLISH_FREQUENCY
    )
    if english_count >= MIN_ENGLISH_FRACTION * counts.total():
        return ENGLISH
    for language, script in _SCRIPTS.items():
        if (
            2 * sum(count for word, count in counts.items() if regex.match(script, word))
            > counts.total()
        ):
            return language

    def compute_log_likelihood(language: str) -> float:
        frequencies = wordfreq.get_frequency_dict(language, "small")
        return sum(
            count * math.log(frequencies.get(word, MIN_FREQUENCY)) for word, count in counts.items()
        )

    return str(
        max([ENGLISH, *sorted(wordfreq.available_languages("small"))], key=compute_log_likelihood)
    )
