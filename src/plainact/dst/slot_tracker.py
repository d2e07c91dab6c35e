"""The paper's tracker, p(b_t | u_t, x_{t-1}, b_{t-1}) of Eq. 4.

Each slot chooses one option: keep its value, clear it, take a constant, or take the value of a
token.
"""

import torch
from torch import Tensor, nn

from plainact.dst.features import TrackerInput
from plainact.dst.tracker import SlotEmbedding, StateUpdate, TrackerConfig
from plainact.dst.turn_tracker import TrackerBatch, TurnTracker
from plainact.nn.attention import MASK_VALUE
from plainact.nn.transformer import create_embedding
from plainact.ontology.schema import Schema

KEEP_OPTION, CLEAR_OPTION, FIRST_VALUE_OPTION = range(3)


class SlotTracker(TurnTracker):
    """A classifier of each slot in `config` over its options. `schema` normalizes the values."""

    def __init__(self, config: TrackerConfig, schema: Schema) -> None:
        super().__init__(config, schema)
        width, slot_count = self.encoder.width, len(config.slots)
        self.slot_embedding = SlotEmbedding(config.slots, 2 * width)
        fixed_option_count = FIRST_VALUE_OPTION + len(config.constants)
        self.operation_head = nn.Sequential(nn.ReLU(), nn.Linear(width // 2, fixed_option_count))
        self.bottleneck = nn.Linear(width, width // 2)
        self.slot_bias = create_embedding(slot_count, width // 2)

    def forward(self, batch: TrackerBatch, embeddings: Tensor | None = None) -> Tensor:
        """Return log-probabilities, (batch, slots, options): keep, clear, constants, candidates.

        `embeddings`, (tokens, width), replace those of the tokens of `batch`.
        """
        hidden_states = self.encode(batch, embeddings)
        tokens, candidates = batch.tokens, batch.candidates
        attention_queries, pointer_queries = self.slot_embedding.compose_vectors().chunk(2, dim=1)
        attention_logits = tokens.pad(hidden_states @ attention_queries.T, MASK_VALUE)
        summaries = attention_logits.mT.softmax(2) @ tokens.pad(self.bottleneck(hidden_states))
        fixed_logits = self.operation_head(summaries + self.slot_bias.weight)
        candidate_indices = candidates.broadcast(tokens.starts) + candidates.ids
        candidate_states = hidden_states.index_select(0, candidate_indices)
        pointer_logits = candidates.pad(candidate_states @ pointer_queries.T, MASK_VALUE).mT
        return torch.cat([fixed_logits, pointer_logits], dim=2).float().log_softmax(2)

    def predict_updates(self, inputs: list[TrackerInput]) -> list[StateUpdate]:
        """Return the slots that each of `inputs` changes."""
        probabilities = self(self.collate_inputs(inputs)).exp().cpu()
        updates: list[StateUpdate] = [{} for _ in inputs]
        for row, slot_index in (probabilities[:, :, KEEP_OPTION] < 0.5).nonzero().tolist():
            values = [None, *self.config.constants, *filter(None, inputs[row].values)]
            keep_probability, *option_probabilities = probabilities[row, slot_index].tolist()
            totals: dict[str | None, float] = {}  # several options may give one value
            for value, probability in zip(values, option_probabilities, strict=False):
                totals[value] = totals.get(value, 0) + probability
            best_value = max(totals, key=totals.__getitem__)
            if totals[best_value] > keep_probability:
                updates[row][slot_index] = best_value
        return updates
