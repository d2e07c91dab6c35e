"""The choice of the next token: lexical constraints, and min-p sampling."""

import numpy as np

from plainact.arrays import IntArray
from plainact.nn.attention import MASK_VALUE
from plainact.nn.kernels.compilation import FAST_MATH, Float32Array, compile_kernel
from plainact.preprocessing.vocabulary import END_ID, SPECIAL_TOKENS, START_ID, UNKNOWN_ID

FIRST_CONSTRAINED_ID = len(SPECIAL_TOKENS)


@compile_kernel()
def mask_logits(
    logits: Float32Array, remaining_tokens: Float32Array, step: int, max_steps: int
) -> None:
    """Mask the `logits`, (rows, vocabulary), that are forbidden at `step` of `max_steps`.

    `remaining_tokens`, (rows, constrained tokens), is 1 for each that a row has still to produce.
    """
    constrained_count = remaining_tokens.shape[1]
    for row in range(len(logits)):
        logits[row, START_ID] = logits[row, UNKNOWN_ID] = MASK_VALUE
        remaining_count = 0
        for index in range(constrained_count):
            if remaining_tokens[row, index]:
                remaining_count += 1
            else:
                logits[row, FIRST_CONSTRAINED_ID + index] = MASK_VALUE
        if remaining_count or not step:
            logits[row, END_ID] = MASK_VALUE
        if remaining_count >= max_steps - step:
            for token_id in range(FIRST_CONSTRAINED_ID + constrained_count, logits.shape[1]):
                logits[row, token_id] = MASK_VALUE


@compile_kernel(fastmath=FAST_MATH)
def sample_min_p(
    logits: Float32Array, rows: IntArray, uniform_samples: Float32Array, min_p: float
) -> IntArray:
    """Sample a token id for each of `rows` of `logits`, (rows, vocabulary), by `uniform_samples`.

    Only the few tokens that pass `min_p` are exponentiated.
    """
    token_ids, candidate_ids = np.empty(len(rows), np.int64), np.empty(logits.shape[1], np.int64)
    cumulative_weights, candidate_count = np.empty(logits.shape[1], np.float32), 0
    for sample in range(len(rows)):
        if not sample or rows[sample] != rows[sample - 1]:
            row_logits = logits[rows[sample]]
            candidate_count = _find_candidates(row_logits, min_p, candidate_ids, cumulative_weights)
        token_ids[sample] = END_ID  # if the logits are not numbers
        for index in range(candidate_count):
            token_ids[sample] = candidate_ids[index]
            total = cumulative_weights[candidate_count - 1]
            if cumulative_weights[index] >= (1 - uniform_samples[sample]) * total:
                break
    return token_ids


@compile_kernel(fastmath=FAST_MATH)
def _find_candidates(
    logits: Float32Array, min_p: float, token_ids: IntArray, cumulative_weights: Float32Array
) -> int:
    """Fill `token_ids` and `cumulative_weights` from `logits` that pass `min_p`; count them."""
    max_logit, candidate_count, total = logits[0], 0, np.float32(0)
    for token_id in range(len(logits)):
        max_logit = max(max_logit, logits[token_id])
    min_logit, last_id = max_logit + np.float32(np.log(min_p)), np.int32(0)
    # This scan is vectorized, unlike the next. The likely tokens have low ids.
    for token_id in range(len(logits)):
        last_id = max(last_id, np.int32(token_id if logits[token_id] >= min_logit else 0))
    for token_id in range(last_id + 1):
        if logits[token_id] >= min_logit:
            total += np.exp(logits[token_id] - max_logit)
            token_ids[candidate_count], cumulative_weights[candidate_count] = token_id, total
            candidate_count += 1
    return candidate_count
