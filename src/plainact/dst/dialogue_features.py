"""The dialogue tracker's input: a window of exchanges, and the values that they mention.

An exchange is `<start>`, a user's message and the agent's message before it. It holds no state,
so one encoding serves every hypothesis about the state.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import batched
from math import ceil
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from plainact.dst.features import Segment, build_value_tokens, encode_role, merge_unknown_runs
from plainact.nn.packing import PackedBatch
from plainact.ontology.schema import canonicalize_value
from plainact.preprocessing.annotations import Utterance
from plainact.preprocessing.vocabulary import START_TOKEN, Vocabulary

# The first values of every window. A gold value that nobody has mentioned is "unavailable".
NO_VALUE_ID, UNAVAILABLE_VALUE_ID, FIRST_CONSTANT_ID = range(3)
SPEAKER_BITS = {Segment.AGENT: 1, Segment.USER: 2}
MAX_MENTION_AGE = 7
# Attention pads to the longest exchange, so exchanges are encoded in buckets of similar length.
MAX_BUCKET_COUNT, MIN_BUCKET_SIZE = 4, 24


class TokenFeature(IntEnum):
    """The columns of an exchange's array."""

    TOKEN_ID = 0
    ROLE_ID = 1
    COMMON_VALUE_ID = 2  # 0 unless the token carries a value that has an embedding
    EARLIER_SPEAKERS = 3  # the SPEAKER_BITS of those who mentioned that value in earlier exchanges
    VALUE_ID = 4  # the value's index in its window


class DialogueInput(NamedTuple):
    """One window.

    Attributes:
        exchanges: An array, (tokens, TokenFeature), for each turn.
        values: The values that a slot may take, by id: the constants, and then the mentioned ones.
    """

    exchanges: list[NDArray[np.int32]]
    values: list[str]


class DialogueBatch(NamedTuple):
    """Windows as tensors. Exchanges are sorted by length, and so not grouped by window.

    Attributes:
        token_features: (tokens, TokenFeature).
        tokens: The layout of all exchanges.
        buckets: The layouts of consecutive groups of them.
        window_indices: (exchanges,).
        turn_indices: (exchanges,).
        exchange_indices: (windows, turns), the inverse of those two. Padding has 0.
        mention_indices: (windows, turns, values), the token of each value's latest mention.
        mention_ages: The same shape: 1 for this turn, 2 for the last, and 0 if there is none yet.
    """

    token_features: Tensor
    tokens: PackedBatch
    buckets: list[PackedBatch]
    window_indices: Tensor
    turn_indices: Tensor
    exchange_indices: Tensor
    mention_indices: Tensor
    mention_ages: Tensor


class DialogueFeaturizer(NamedTuple):
    """Builds inputs with a tracker's `vocabulary`, `constants` and `common_value_ids`.

    A run of words outside `known_tokens` may be a value.
    """

    vocabulary: Vocabulary
    known_tokens: Container[str]
    constants: Sequence[str]
    common_value_ids: Mapping[str, int]

    def build_input(self, exchanges: Sequence[tuple[Utterance, Utterance]]) -> DialogueInput:
        """Featurize `exchanges`, each of which is an agent's message and then the user's."""
        values = [""] * FIRST_CONSTANT_ID + [*self.constants]
        value_ids, arrays = index_values(values), []
        speakers_by_value: dict[int, int] = {}
        for agent, user in exchanges:
            earlier_speakers, rows = speakers_by_value.copy(), []
            for segment, token, value in self._iterate_tokens(agent, user):
                value_id = NO_VALUE_ID
                if value is not None:
                    value_id = value_ids.setdefault(canonicalize_value(value), len(values))
                    if value_id == len(values):
                        values.append(value)
                    speakers = speakers_by_value.get(value_id, 0) | SPEAKER_BITS[segment]
                    speakers_by_value[value_id] = speakers
                rows.append(
                    (
                        *self.vocabulary.encode([token]),
                        encode_role(segment, value is not None),
                        self.common_value_ids.get(value or "", 0),
                        earlier_speakers.get(value_id, 0),
                        value_id,
                    )
                )
            arrays.append(np.array(rows, np.int32))
        return DialogueInput(arrays, values)

    def _iterate_tokens(
        self, agent: Utterance, user: Utterance
    ) -> Iterator[tuple[Segment, str, str | None]]:
        yield Segment.STATE, START_TOKEN, None
        for token, value in merge_unknown_runs(build_value_tokens(user), self.known_tokens):
            yield Segment.USER, token, value
        for token, value in build_value_tokens(agent):
            yield Segment.AGENT, token, value


def index_values(values: Sequence[str]) -> dict[str, int]:
    """Return the id of each of a window's `values`, by its canonical spelling."""
    entries = enumerate(values[FIRST_CONSTANT_ID:], FIRST_CONSTANT_ID)
    return {canonicalize_value(value): value_id for value_id, value in entries}


def collate_dialogues(inputs: Sequence[DialogueInput], device: torch.device) -> DialogueBatch:
    """Convert `inputs` to tensors on `device`."""
    entries = sorted(
        (len(exchange), window_index, turn_index)
        for window_index, item in enumerate(inputs)
        for turn_index, exchange in enumerate(item.exchanges)
    )
    features = np.concatenate([inputs[window].exchanges[turn] for _, window, turn in entries])
    lengths, window_indices, turn_indices = np.array(entries).T
    exchange_indices = np.zeros((len(inputs), turn_indices.max() + 1), np.int64)
    exchange_indices[window_indices, turn_indices] = np.arange(len(entries))

    # Of several mentions in an exchange, the first is kept, which is the user's if there is one.
    value_count = max(len(item.values) for item in inputs)
    first_mentions = np.full((*exchange_indices.shape, value_count), len(features))
    cells = window_indices.repeat(lengths), turn_indices.repeat(lengths)
    value_ids = features[:, TokenFeature.VALUE_ID]
    np.minimum.at(first_mentions, (*cells, value_ids), np.arange(len(features)))
    first_mentions[:, :, NO_VALUE_ID] = len(features)
    turns = np.arange(exchange_indices.shape[1])[:, None]
    latest_turns = np.maximum.accumulate(np.where(first_mentions < len(features), turns, -1), 1)
    is_mentioned = latest_turns >= 0
    mention_indices = np.take_along_axis(first_mentions, latest_turns, 1) * is_mentioned
    mention_ages = np.minimum(turns - latest_turns + 1, MAX_MENTION_AGE) * is_mentioned

    bucket_size = max(ceil(len(entries) / MAX_BUCKET_COUNT), MIN_BUCKET_SIZE)
    buckets = batched(lengths.tolist(), bucket_size, strict=False)
    indices = window_indices, turn_indices, exchange_indices, mention_indices, mention_ages
    return DialogueBatch(
        torch.as_tensor(features, dtype=torch.int64, device=device),
        PackedBatch.from_lengths(lengths.tolist(), device),
        [PackedBatch.from_lengths(bucket, device) for bucket in buckets],
        *(torch.as_tensor(array, device=device) for array in indices),
    )
