"""A small classifier of what follows each prefix of a conversation.

Each observation is embedded once, from its sparse features and its frozen sentence embedding. A
prefix is then a few pooled views of those vectors, so one pass scores every prefix of a dialogue.
"""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from plainact.assist.dialogue_encoding import EncodedDialogue, View


class PolicyNetwork(nn.Module):
    """Maps prefixes to `class_count` logits.

    Args:
        vocabulary_size: The number of sparse features.
        encoder_width: The width of a sentence embedding, or 0.
        width: The width of an observation's vector. The hidden layer has twice as much.
        class_count: The number of outputs.
    """

    def __init__(
        self, vocabulary_size: int, encoder_width: int, width: int, class_count: int
    ) -> None:
        super().__init__()
        self.features = nn.Parameter(0.1 * torch.randn(vocabulary_size, width))
        self.projection = nn.Parameter(0.1 * torch.randn(encoder_width, width))
        self.hidden = nn.Linear(len(View) * width, 2 * width)
        self.output = nn.Linear(2 * width, class_count)

    def truncate_outputs(self, class_count: int) -> None:
        """Keep the first `class_count` outputs, and so drop those of an auxiliary task."""
        self.output.weight = nn.Parameter(self.output.weight[:class_count])
        self.output.bias = nn.Parameter(self.output.bias[:class_count])

    def forward(self, dialogues: Sequence[EncodedDialogue], dropout: float = 0) -> Tensor:
        """Return the logits (prefixes, class_count) of all the prefixes of `dialogues`."""
        counts = torch.cat([dialogue.feature_counts for dialogue in dialogues])
        ids = torch.cat([dialogue.feature_ids for dialogue in dialogues])
        weights = counts.clamp(min=1).rsqrt().repeat_interleave(counts)
        vectors = F.embedding_bag(
            ids,
            self.features,
            counts.cumsum(0) - counts,
            mode="sum",
            per_sample_weights=F.dropout(weights, dropout),
        )
        embeddings = torch.cat([dialogue.embeddings for dialogue in dialogues])
        vectors = F.dropout(vectors + embeddings @ self.projection, dropout / 2)
        offsets = accumulate((len(dialogue.embeddings) for dialogue in dialogues), initial=0)
        views = torch.cat(
            [
                dialogue.pooling @ vectors[offset : offset + len(dialogue.embeddings)]
                for dialogue, offset in zip(dialogues, offsets, strict=False)
            ]
        )
        # The exact GELU goes through oneDNN, whose set-up is slower than these layers.
        hidden_states = F.gelu(self.hidden(views.flatten(1)), approximate="tanh")
        return self.output(F.dropout(hidden_states, dropout))
