"""Input noise, which regularizes at a fraction of the cost of dropout on activations."""

import torch
from torch import Tensor

from plainact.preprocessing.vocabulary import SPECIAL_TOKENS, UNKNOWN_ID


def apply_word_dropout(token_ids: Tensor, probability: float) -> Tensor:
    """Replace each of `token_ids`, special tokens apart, by UNKNOWN_ID with `probability`."""
    if not probability:
        return token_ids
    is_dropped = torch.rand(token_ids.shape, device=token_ids.device) < probability
    return token_ids.masked_fill(is_dropped & (token_ids >= len(SPECIAL_TOKENS)), UNKNOWN_ID)


def sample_local_permutation(group_ids: Tensor, max_distance: float) -> Tensor:
    """Return a permutation, (tokens,), that moves no token further than `max_distance`.

    No token leaves its run of equal `group_ids`. With word dropout this is the noise function g
    of Eq. 8 (Lample et al. 2018).
    """
    device, token_count = group_ids.device, len(group_ids)
    run_indices = group_ids.unique_consecutive(return_inverse=True)[1]
    positions = torch.arange(token_count, device=device) + run_indices * (max_distance + 1)
    return (positions + torch.rand(token_count, device=device) * (max_distance + 1)).argsort()
