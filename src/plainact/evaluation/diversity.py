"""The lexical diversity of responses."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from msgspec import Struct

_PUNCTUATION_REMOVAL = str.maketrans("", "", ".,?!()%/_:;'-")


class DiversityMetrics(Struct):
    """The counts of distinct n-grams, the word `entropy` in bits, and the mean response length."""

    unigrams: int
    bigrams: int
    trigrams: int
    entropy: float
    words_per_turn: float


def measure_diversity(responses: Sequence[str]) -> DiversityMetrics:
    """Return the diversity of `responses`, ignoring case and punctuation."""
    texts = [response.lower().translate(_PUNCTUATION_REMOVAL).split() for response in responses]
    word_counts = Counter(chain.from_iterable(texts))
    token_count = word_counts.total()
    bigrams = {bigram for words in texts for bigram in pairwise(words)}
    trigrams = {
        trigram for words in texts for trigram in zip(words, words[1:], words[2:], strict=False)
    }
    entropy = sum(
        count / token_count * math.log2(token_count / count) for count in word_counts.values()
    )
    return DiversityMetrics(
        unigrams=len(word_counts),
        bigrams=len(bigrams),
        trigrams=len(trigrams),
        entropy=round(entropy, 2),
        words_per_turn=round(token_count / len(texts), 2),
    )
