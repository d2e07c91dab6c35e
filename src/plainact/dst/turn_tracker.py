"""Trackers that read one turn and the previous state, as the paper's and TSCP's do."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from plainact.dst.features import ROLES_PER_SEGMENT, Segment, TrackerInput, build_tracker_input
from plainact.dst.tracker import Tracker, TrackerConfig
from plainact.nn.batching import map_batches
from plainact.nn.packing import PackedBatch
from plainact.nn.text_encoder import BuiltinEncoder
from plainact.nn.transformer import create_embedding
from plainact.ontology.schema import Schema
from plainact.preprocessing.annotations import (
    AnnotatedDialogue,
    AnnotatedTurn,
    Utterance,
    get_last_state,
)
from plainact.preprocessing.vocabulary import Vocabulary


class TrackerBatch(NamedTuple):
    """Tracker inputs as tensors.

    Attributes:
        tokens: The token ids.
        role_ids: (tokens,).
        value_ids: (tokens,), 0 unless the token carries a common value.
        domain_ids: (batch,).
        candidates: The positions of the tokens that carry values.
    """

    tokens: PackedBatch
    role_ids: Tensor
    value_ids: Tensor
    domain_ids: Tensor
    candidates: PackedBatch


class TurnTracker(Tracker[TrackerInput]):
    """A tracker of the slots in `config`, whose values are normalized as in `schema`."""

    def __init__(self, config: TrackerConfig, schema: Schema) -> None:
        super().__init__(config, schema)
        self.encoder = BuiltinEncoder(config.tokens, config.transformer)
        width, common_value_count = self.encoder.width, len(config.common_values)
        self._domains = Vocabulary(sorted({domain for domain, _ in config.slots}))
        segment_count = len(Segment) if config.previous_user_token_count else len(Segment) - 1
        self.role_embedding = create_embedding(ROLES_PER_SEGMENT * segment_count, width)
        self.domain_embedding = create_embedding(len(self._domains), width)
        self.value_embedding = (
            create_embedding(1 + common_value_count, width) if common_value_count else None
        )

    def build_input(self, history: Sequence[AnnotatedTurn], user: Utterance) -> TrackerInput:
        """Featurize the message `user`, which follows the context window `history`."""
        token_count = self.config.previous_user_token_count
        return build_tracker_input(history, user, self.schema, self._known_tokens, token_count)

    def collate_inputs(self, inputs: Sequence[TrackerInput]) -> TrackerBatch:
        """Convert `inputs` to tensors."""
        tokens = self.encoder.pack_texts(item.tokens for item in inputs)
        device = tokens.ids.device
        value_ids = [
            self._common_value_ids.get(value or "", 0) for item in inputs for value in item.values
        ]
        candidate_positions = [
            [position for position, value in enumerate(item.values) if value is not None]
            for item in inputs
        ]
        return TrackerBatch(
            tokens,
            PackedBatch([item.role_ids for item in inputs], device).ids,
            torch.from_numpy(np.array(value_ids)).to(device),
            torch.tensor(self._domains.encode(item.domain or "" for item in inputs), device=device),
            PackedBatch(candidate_positions, device),
        )

    def encode(self, batch: TrackerBatch, embeddings: Tensor | None = None) -> Tensor:
        """Return the hidden states, (tokens, width), of `batch`.

        `embeddings`, (tokens, width), replace those of its tokens, as they do to add noise.
        """
        if embeddings is None:
            embeddings = self.encoder.embed_tokens(batch.tokens.ids)
        if self.value_embedding:
            embeddings = embeddings + self.value_embedding(batch.value_ids)
        domains = batch.tokens.broadcast(self.domain_embedding(batch.domain_ids))
        embeddings = embeddings + self.role_embedding(batch.role_ids) + domains
        return self.encoder.encode_embeddings(embeddings, batch.tokens)

    def annotate_states(self, dialogues: Sequence[AnnotatedDialogue]) -> None:
        """Set the predicted state of each turn of `dialogues`, from the previous predicted one."""
        for turn_index in range(max((len(dialogue.turns) for dialogue in dialogues), default=0)):
            pending_turns = [
                (dialogue.get_history(turn_index), dialogue.turns[turn_index])
                for dialogue in dialogues
                if turn_index < len(dialogue.turns)
            ]
            inputs = [self.build_input(history, turn.user) for history, turn in pending_turns]
            updates = map_batches(self.predict_updates, inputs, lambda item: len(item.tokens))
            for (history, turn), update in zip(pending_turns, updates, strict=True):
                previous_state = get_last_state(history)
                turn.predicted_state = previous_state.advance(
                    self.apply_update(previous_state.values, update)
                )
