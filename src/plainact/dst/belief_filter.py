"""The recurrence of the dialogue tracker: a distribution over each slot's value, turn by turn.

At each turn a slot either keeps its value or draws a new one. The sum over its previous values is
exact, as in a hidden Markov model's forward algorithm, so weak evidence accumulates and early
uncertainty does not propagate as an error.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from plainact.dst.dialogue_features import NO_VALUE_ID
from plainact.nn.attention import MASK_VALUE

OCCUPANCY_RANK, OCCUPANCY_SCALE = 8, 3
KEEP_BIAS, RECALL_BIAS = 6.0, -2.0  # so that an untrained filter rarely changes a slot


class TurnEvidence(NamedTuple):
    """What the text says, whatever the state. The leading dimensions are (windows, turns).

    Attributes:
        slot_summaries: (..., slots, width), of the turn.
        value_vectors: (..., values, width), of each value's latest mention.
        pointer_logits: (..., slots, values), for the values that the turn itself mentions.
        is_mentioned: (..., values), in this turn or an earlier one.
    """

    slot_summaries: Tensor
    value_vectors: Tensor
    pointer_logits: Tensor
    is_mentioned: Tensor


class BeliefFilter(nn.Module):
    """A transition model of `slot_count` slots, with vectors of `width`.

    The first `fixed_value_count` values can be drawn without a mention.
    """

    def __init__(self, slot_count: int, fixed_value_count: int, width: int) -> None:
        super().__init__()
        self.occupancy_mixer = nn.Linear(slot_count, slot_count * OCCUPANCY_RANK)
        self.occupancy_projection = nn.Linear(OCCUPANCY_RANK, width, bias=False)
        self.query_projection = nn.Linear(width, 2 * width)
        self.fixed_value_head = nn.Linear(width, fixed_value_count)
        self.keep_head = nn.Linear(width, 1)

    def forward(self, evidence: TurnEvidence, slot_vectors: Tensor) -> Tensor:
        """Return the beliefs after each turn of `evidence`, (windows, turns, slots, values).

        `slot_vectors` is (slots, 2 * width). Every slot starts with no value.
        """
        beliefs = [torch.zeros_like(evidence.pointer_logits[:, 0])]
        beliefs[0][:, :, NO_VALUE_ID] = 1
        for tensors in zip(*(tensor.unbind(1) for tensor in evidence), strict=True):
            beliefs.append(self.update_beliefs(beliefs[-1], TurnEvidence(*tensors), slot_vectors))
        return torch.stack(beliefs[1:], 1)

    def update_beliefs(
        self, beliefs: Tensor, evidence: TurnEvidence, slot_vectors: Tensor
    ) -> Tensor:
        """Return `beliefs`, (..., slots, values), after one turn of `evidence`.

        `slot_vectors` is as in `forward`.
        """
        slot_queries, occupancy_vectors = slot_vectors.chunk(2, dim=1)
        occupancy = self.occupancy_mixer(1 - beliefs[..., NO_VALUE_ID])
        occupancy = self.occupancy_projection(occupancy.unflatten(-1, (-1, OCCUPANCY_RANK)))
        hidden_states = (evidence.slot_summaries + occupancy).relu()
        # A value's key says which slots hold it, so that "the same day" can find it.
        keys = evidence.value_vectors + OCCUPANCY_SCALE * beliefs.mT @ occupancy_vectors
        recall_queries, keep_queries = self.query_projection(hidden_states).chunk(2, dim=-1)
        queries = torch.cat([recall_queries + slot_queries, keep_queries], -2)
        recall_logits, keep_logits = (queries @ keys.mT * keys.shape[-1] ** -0.5).chunk(2, dim=-2)
        recall_logits = torch.where(
            evidence.is_mentioned[..., None, :], recall_logits + RECALL_BIAS, MASK_VALUE
        )
        fixed_logits = self.fixed_value_head(hidden_states)
        padding = 0, beliefs.shape[-1] - fixed_logits.shape[-1]
        sources = [
            evidence.pointer_logits,
            recall_logits,
            F.pad(fixed_logits, padding, value=MASK_VALUE),
        ]
        draw_logits = torch.stack(sources).logsumexp(0)
        keep_logits = keep_logits + self.keep_head(hidden_states) + KEEP_BIAS
        redrawn = beliefs * (draw_logits.logsumexp(-1, keepdim=True) - keep_logits).sigmoid()
        return beliefs - redrawn + redrawn.sum(-1, keepdim=True) * draw_logits.softmax(-1)
