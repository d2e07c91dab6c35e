"""Minimum Bayes risk reranking: of several samples, the one that the others agree with most.

The gain is linearized BLEU (Tromble et al. 2008): a reward for each shared n-gram, larger for the
longer and rarer, less a penalty for each token. That form omits BLEU's brevity penalty, so a bot
whose responses are shorter than the logs' gets a lower length penalty.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from plainact.arrays import FloatArray, IntArray
from plainact.preprocessing.ngrams import index_ngrams
from plainact.preprocessing.tokenizer import Tokens

NGRAM_GAINS = (0.55, 1.1, 1.8, 2.8)  # 1 / (4 * precision), at the precisions of a BLEU near 20
LENGTH_PENALTIES = (0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.0)
DEFAULT_LENGTH_PENALTY = LENGTH_PENALTIES[0]
MIN_LENGTH_RATIO = 0.98  # to the logged responses
PLANNING_LENGTH_PENALTY = 0.35  # lower, since an uncertain planner already prefers short actions


def select_mbr_candidates(
    groups: Sequence[Sequence[Tokens]], length_penalty: float
) -> list[Tokens]:
    """Return the best candidate of each of `groups`, at `length_penalty` for each token."""
    candidates, group_ids = _flatten_groups(groups)
    if len(candidates) == len(groups):
        return candidates
    peer_counts = np.maximum(np.bincount(group_ids) - 1, 1)[group_ids]
    gains = -length_penalty * np.array([*map(len, candidates)], float)
    for gain, (indices, ngram_ids) in zip(NGRAM_GAINS, index_ngrams(candidates), strict=True):
        keys = ngram_ids * len(candidates) + group_ids[indices]
        _, key_indices, counts = np.unique(keys, return_inverse=True, return_counts=True)
        gains += gain * np.bincount(indices, counts[key_indices] - 1, len(candidates)) / peer_counts
    order = np.lexsort((-gains, group_ids))
    return [candidates[index] for index in order[np.unique(group_ids[order], return_index=True)[1]]]


def calibrate_length_penalty(groups: Sequence[Sequence[Tokens]], logged_token_count: int) -> float:
    """Return the highest penalty at which the best of `groups` have about `logged_token_count`."""
    for length_penalty in LENGTH_PENALTIES:
        token_count = sum(map(len, select_mbr_candidates(groups, length_penalty)))
        if token_count >= MIN_LENGTH_RATIO * logged_token_count:
            break
    return length_penalty


def compute_cross_gains(groups: Sequence[Sequence[Tokens]]) -> FloatArray:
    """Return (groups, groups): the mean gain of a column's best text against a row's `groups`."""
    from scipy.sparse import csr_array

    texts, group_ids = _flatten_groups(groups)
    best_texts = select_mbr_candidates(groups, DEFAULT_LENGTH_PENALTY)
    weights = 1 / np.bincount(group_ids)[group_ids]
    group_means = csr_array((weights, (group_ids, np.arange(len(texts)))))
    gains = np.tile([-PLANNING_LENGTH_PENALTY * len(text) for text in best_texts], (len(groups), 1))
    all_texts = [*texts, *best_texts]
    for gain, (indices, ngram_ids) in zip(NGRAM_GAINS, index_ngrams(all_texts), strict=True):
        shape = (len(all_texts), ngram_ids.max(initial=0) + 1)
        ngrams = csr_array((np.ones(len(indices)), (indices, ngram_ids)), shape)
        gains += gain * (group_means @ ngrams[: len(texts)] @ ngrams[len(texts) :].T).toarray()
    return gains


def _flatten_groups(groups: Sequence[Sequence[Tokens]]) -> tuple[list[Tokens], IntArray]:
    return [*chain.from_iterable(groups)], np.repeat(np.arange(len(groups)), [*map(len, groups)])
