"""Encode the observations of a conversation, and its prefixes as weighted views of them."""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from plainact.arrays import BoolArray
from plainact.assist.config import AssistantConfig
from plainact.assist.context import Observation
from plainact.induction.steps.features import SentenceEncoder

ROLES = ("user", "agent", "tool")
RECENCY_DECAY = 0.7
OPENING_DECAY = 0.6
MAX_OBSERVATIONS = 300  # of a longer prefix, the start and the end are encoded
OPENING_OBSERVATIONS = 30
CACHE_SIZE = 2**14  # observations


class View(IntEnum):
    """The weighted sums of observations that represent a prefix."""

    LAST = 0
    LAST_USER = 1
    LAST_TOOL = 2
    LAST_AGENT = 3
    TOOLS = 4
    USER = 5
    AGENT = 6
    OPENING = 7  # the user's first messages
    RECENT = 8
    SINCE_LAST_TOOL = 9


class EncodedDialogue(NamedTuple):
    """The observations of one conversation, as tensors.

    Attributes:
        feature_ids: The vocabulary indices of all their features, (features,).
        feature_counts: How many belong to each observation, (observations,).
        embeddings: The sentence embeddings, (observations, encoder width), which may be 0 wide.
        tool_ids: One more than the index of each call's tool, and 0 for a message or an unknown
            tool, (observations,).
        pooling: The weight of each observation in each view of each prefix that is to be scored,
            (prefixes, views, observations).
    """

    feature_ids: Tensor
    feature_counts: Tensor
    embeddings: Tensor
    tool_ids: Tensor
    pooling: Tensor


class DialogueEncoder:
    """Encodes observations with the vocabulary and the tools of `config`, and `encoder`, if any.

    Attributes:
        input_sizes: The size of the vocabulary, and the width of an embedding.
    """

    def __init__(self, config: AssistantConfig, encoder: SentenceEncoder | None) -> None:
        self.input_sizes = len(config.vocabulary), encoder.width if encoder else 0
        self._feature_indices = {name: index for index, name in enumerate(config.vocabulary)}
        self._tool_ids = {tool.name: index for index, tool in enumerate(config.tools, 1)}
        self._encoder = encoder
        self._get_feature_ids = lru_cache(CACHE_SIZE)(self._look_up_features)

    def encode_prefixes(
        self, observations: Sequence[Observation], prefix_lengths: Sequence[int]
    ) -> EncodedDialogue:
        """Encode the prefixes of `observations` that have `prefix_lengths`."""
        observations = observations[: max(prefix_lengths)]
        is_visible = np.arange(len(observations)) < np.array(prefix_lengths)[:, None]
        return self._encode_observations(observations, is_visible)

    def encode_branches(self, branches: Sequence[Sequence[Observation]]) -> EncodedDialogue:
        """Encode each of `branches` as one prefix. Their common start is encoded once."""
        tail_start = OPENING_OBSERVATIONS - MAX_OBSERVATIONS
        windows = [
            [*branch[:OPENING_OBSERVATIONS], *branch[OPENING_OBSERVATIONS:][tail_start:]]
            for branch in branches
        ]
        columns = zip(*windows, strict=False)
        shared_columns = takewhile(lambda column: column.count(column[0]) == len(column), columns)
        observations = [column[0] for column in shared_columns]
        shared_count = len(observations)
        branch_indices = [-1] * shared_count
        for branch_index, window in enumerate(windows):
            observations += window[shared_count:]
            branch_indices += [branch_index] * (len(window) - shared_count)
        branch_ids = np.array(branch_indices, np.int64)
        is_visible = (branch_ids < 0) | (branch_ids == np.arange(len(windows))[:, None])
        return self._encode_observations(observations, is_visible)

    def _look_up_features(self, features: frozenset[str]) -> NDArray[np.int64]:
        indices = self._feature_indices
        return np.array(sorted(indices[name] for name in features if name in indices), np.int64)

    def _encode_observations(
        self, observations: Sequence[Observation], is_visible: BoolArray
    ) -> EncodedDialogue:
        """`is_visible` (prefixes, observations) selects the `observations` of each prefix."""
        ids = [self._get_feature_ids(item.features) for item in observations]
        texts = [item.encoder_text for item in observations]
        embeddings = (
            self._encoder.embed_sentences(texts)
            if self._encoder
            else np.zeros((len(texts), 0), np.float32)
        )
        roles = np.array([ROLES.index(item.role) for item in observations], np.int64)
        tool_ids = [
            self._tool_ids.get(item.text, 0) if item.role == "tool" else 0 for item in observations
        ]
        arrays = (
            np.concatenate([np.zeros(0, np.int64), *ids]),
            np.array([*map(len, ids)], np.int64),
            embeddings * (roles != ROLES.index("tool"))[:, None],
            np.array(tool_ids, np.int64),
            _compute_pooling(roles, is_visible),
        )
        return EncodedDialogue(*map(torch.from_numpy, arrays))


def _compute_pooling(roles: NDArray[np.int64], is_visible: BoolArray) -> NDArray[np.float32]:
    """Return the weights (prefixes, views, len(roles)) of the prefixes of `is_visible`."""
    masks = np.stack([is_visible, *(is_visible & (roles == index) for index in range(len(ROLES)))])
    _, is_user, is_agent, is_tool = masks
    counts = masks.cumsum(axis=2)
    later_counts = counts[..., -1:] - counts
    ages, _, _, later_call_counts = later_counts
    is_last, is_last_user, is_last_agent, is_last_tool = masks & (later_counts == 0)
    weights_by_view = {
        View.LAST: is_last,
        View.LAST_USER: is_last_user,
        View.LAST_TOOL: is_last_tool,
        View.LAST_AGENT: is_last_agent,
        View.TOOLS: is_tool,
        View.USER: is_user,
        View.AGENT: is_agent,
        View.OPENING: is_user * OPENING_DECAY ** (is_user.cumsum(axis=1) - 1),
        View.RECENT: is_visible * RECENCY_DECAY**ages,
        View.SINCE_LAST_TOOL: is_visible & ~is_tool & (later_call_counts == 0),
    }
    weights = np.stack([weights_by_view[view] for view in View], axis=1, dtype=np.float32)
    norms = np.linalg.norm(weights, axis=2, keepdims=True).clip(min=1)
    norms[:, View.TOOLS] = 1  # a call keeps its weight as others are made
    return np.asarray(weights / norms)
