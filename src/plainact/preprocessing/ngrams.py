"""The n-grams of many texts as integer arrays, so that overlap is counted without a loop."""

from collections.abc import Hashable, Sequence
from itertools import chain, count

import numpy as np

from plainact.arrays import IntArray

MAX_ORDER = 4


def index_ngrams(texts: Sequence[Sequence[Hashable]]) -> list[tuple[IntArray, IntArray]]:
    """For each order from 1 to 4, return the text index and id of every n-gram in `texts`.

    A text's second "of the" gets another id than its first. The ids that two texts share are then
    exactly BLEU's clipped matches.
    """
    tokens = list(chain.from_iterable(texts))
    ids_by_token = dict(zip(dict.fromkeys(tokens), count()))
    token_ids = np.fromiter(map(ids_by_token.__getitem__, tokens), np.int64, len(tokens))
    text_index_by_token = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    orders, ngrams = [], token_ids
    for offset in range(MAX_ORDER):
        if offset:
            extended_ngrams = ngrams[:-1] * len(ids_by_token) + token_ids[offset:]
            ngrams = np.unique(extended_ngrams, return_inverse=True)[1]
        is_within_text = text_index_by_token[: len(ngrams)] == text_index_by_token[offset:]
        keys = np.sort((text_index_by_token[offset:] * len(tokens) + ngrams)[is_within_text])
        occurrence_indices = np.arange(len(keys)) - np.searchsorted(keys, keys)
        text_indices, ngram_types = np.divmod(keys, max(len(tokens), 1))
        ids = np.unique(occurrence_indices * len(tokens) + ngram_types, return_inverse=True)[1]
        orders.append((text_indices, ids))
    return orders
