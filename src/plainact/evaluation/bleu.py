"""Corpus BLEU as sacreBLEU computes it, with per-response statistics for the bootstrap."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from plainact.arrays import IntArray
from plainact.preprocessing.ngrams import MAX_ORDER, index_ngrams

_TOKENIZER = Tokenizer13a()


def compute_bleu_statistics(responses: Sequence[str], references: Sequence[str]) -> IntArray:
    """Return a row for each pair of `responses` and `references`.

    A row has 4 counts of matching n-grams, 4 counts of all n-grams, and the reference's length.
    """
    pair_count = len(responses)
    texts = [
        [token for word in text.split() for token in _tokenize_word(word)]
        for text in (*responses, *references)
    ]
    match_counts, ngram_counts = [], []
    for text_indices, ngram_ids in index_ngrams(texts):
        # A key occurs twice if a response and its reference share the n-gram.
        keys = np.sort(ngram_ids * pair_count + text_indices % pair_count)
        shared_keys = keys[1:][keys[1:] == keys[:-1]]
        match_counts.append(np.bincount(shared_keys % pair_count, minlength=pair_count))
        response_indices = text_indices[text_indices < pair_count]
        ngram_counts.append(np.bincount(response_indices, minlength=pair_count))
    reference_lengths = [len(tokens) for tokens in texts[pair_count:]]
    return np.column_stack([*match_counts, *ngram_counts, reference_lengths])


def compute_bleu(summed_statistics: IntArray) -> float:
    """Return BLEU from `summed_statistics`, a sum of rows of `compute_bleu_statistics`."""
    *counts, reference_length = summed_statistics.tolist()
    match_counts, ngram_counts = counts[:MAX_ORDER], counts[MAX_ORDER:]
    response_length = ngram_counts[0]
    result = BLEU.compute_bleu(match_counts, ngram_counts, response_length, reference_length, "exp")
    return result.score


@lru_cache(maxsize=1 << 16)
def _tokenize_word(word: str) -> list[str]:
    """Tokenize `word`. No 13a rule spans a space, so the result can be cached by word."""
    tokens: list[str] = _TOKENIZER(word).split()
    return tokens
