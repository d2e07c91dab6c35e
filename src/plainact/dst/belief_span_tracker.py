"""TSCP's tracker (Lei et al. 2018), which decodes the state as a belief span, with copying.

A span lists each slot followed by its value. A value is a constant, or is copied from the input.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from torch import Tensor

from plainact.dst.features import MAX_STATE_TOKENS, TrackerInput
from plainact.dst.tracker import StateUpdate, TrackerConfig
from plainact.dst.tracker_training import TrackerTrainingConfig, embed_with_noise
from plainact.dst.turn_tracker import TrackerBatch, TurnTracker
from plainact.nn.decoding import ConstrainedDecoder, DecoderConditioning
from plainact.nn.packing import PackedBatch
from plainact.nn.trainer import Trainer
from plainact.ontology.schema import Schema, canonicalize_value
from plainact.ontology.state import State
from plainact.preprocessing.annotations import AnnotatedDialogue
from plainact.preprocessing.vocabulary import SPECIAL_TOKENS, UNKNOWN_ID

FIRST_SLOT_ID = len(SPECIAL_TOKENS)


class BeliefSpanTracker(TurnTracker):
    """A decoder of the slots in `config`. `schema` normalizes the values."""

    def __init__(self, config: TrackerConfig, schema: Schema) -> None:
        super().__init__(config, schema)
        self._first_value_id = FIRST_SLOT_ID + len(config.slots)
        vocabulary_size = self._first_value_id + len(config.constants)
        self.decoder = ConstrainedDecoder(config.transformer, vocabulary_size, use_copy=True)

    def encode_span(self, tracker_input: TrackerInput, state: State) -> list[int]:
        """Return the token ids of `state`, less the values that `tracker_input` cannot give."""
        value_ids = self._index_values(tracker_input)
        return [
            token_id
            for slot_id, (domain, slot) in enumerate(self.config.slots, FIRST_SLOT_ID)
            if (value_id := value_ids.get(canonicalize_value(state.get(domain, {}).get(slot, ""))))
            for token_id in (slot_id, value_id)
        ][: 2 * MAX_STATE_TOKENS]

    def build_conditioning(
        self, inputs: Sequence[TrackerInput], batch: TrackerBatch, embeddings: Tensor | None = None
    ) -> DecoderConditioning:
        """Encode `inputs`, collated as `batch`. `embeddings`, (tokens, width), replace theirs."""
        hidden_states, copy_ids = self.encode(batch, embeddings), []
        for tracker_input in inputs:
            value_ids = self._index_values(tracker_input)
            copy_ids.append(
                [
                    value_ids[canonicalize_value(value)] if value else UNKNOWN_ID
                    for value in tracker_input.values
                ]
            )
        copy_batch = PackedBatch(copy_ids, hidden_states.device)
        return DecoderConditioning(
            self.decoder.transformer.project_source(hidden_states, batch.tokens),
            batch.tokens.mean(hidden_states),
            copy_ids=copy_batch.pad(copy_batch.ids, UNKNOWN_ID),
        )

    def predict_updates(self, inputs: list[TrackerInput]) -> list[StateUpdate]:
        """Return a value, or None, of every slot for each of `inputs`."""
        slot_count = len(self.config.slots)
        conditioning = self.build_conditioning(inputs, self.collate_inputs(inputs))
        max_steps = 2 * min(slot_count, MAX_STATE_TOKENS) + 1
        spans = self.decoder.sample_ids(conditioning, np.zeros((len(inputs), 1, max_steps)), 1)
        updates = []
        for tracker_input, span in zip(inputs, spans, strict=True):
            values = dict(enumerate(self._list_values(tracker_input), self._first_value_id))
            decoded_values = {
                slot_id - FIRST_SLOT_ID: values.get(value_id)
                for slot_id, value_id in pairwise(span)
            }
            updates.append({index: decoded_values.get(index) for index in range(slot_count)})
        return updates

    def _list_values(self, tracker_input: TrackerInput) -> list[str]:
        return [*self.config.constants, *filter(None, tracker_input.values)]

    def _index_values(self, tracker_input: TrackerInput) -> dict[str, int]:
        """Return the first id of each value."""
        entries = [*enumerate(self._list_values(tracker_input), self._first_value_id)]
        return {canonicalize_value(value): value_id for value_id, value in reversed(entries)}


def train_belief_span_tracker(
    tracker: BeliefSpanTracker,
    dialogues: Sequence[AnnotatedDialogue],
    config: TrackerTrainingConfig,
    trainer: Trainer,
) -> None:
    """Fit `tracker` to the gold states of `dialogues` with `trainer`, as `config` says."""
    if not config.optimization.max_steps:
        return
    examples = []
    for dialogue in dialogues:
        for turn_index, turn in enumerate(dialogue.turns):
            tracker_input = tracker.build_input(dialogue.get_history(turn_index), turn.user)
            span = tracker.encode_span(tracker_input, turn.gold_state.values)
            examples.append((tracker_input, span))

    def compute_loss(indices: list[int], _: float) -> Tensor:
        inputs, spans = zip(*(examples[index] for index in indices), strict=True)
        batch = tracker.collate_inputs(inputs)
        embeddings = embed_with_noise(tracker, batch, config)
        conditioning = tracker.build_conditioning(inputs, batch, embeddings)
        return tracker.decoder.compute_token_losses(conditioning, spans).sum() / len(spans)

    lengths = [len(tracker_input.tokens) for tracker_input, _ in examples]
    trainer.fit("tracker", tracker, compute_loss, lengths, config.optimization)
