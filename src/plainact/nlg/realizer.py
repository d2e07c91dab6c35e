"""The realizer, p(x | a, c) of Eq. 2: a decoder constrained to its action's placeholders.

The action is therefore a true account of the response, and a reward can be computed from the
action alone.
"""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from plainact.nlg.response_config import ResponseModelConfig
from plainact.nn.attention import PackedSource
from plainact.nn.decoding import ConstrainedDecoder, DecoderConditioning
from plainact.nn.packing import PackedBatch
from plainact.nn.transformer import create_embedding
from plainact.ontology.acts import Action, is_placeholder
from plainact.policy.planners import build_multi_hot
from plainact.preprocessing.tokenizer import Tokens
from plainact.preprocessing.vocabulary import Vocabulary

MAX_RESPONSE_TOKENS = 64


class Realizer(ConstrainedDecoder):
    """The decoder of `config`. A model with no action words has no constraints."""

    def __init__(self, config: ResponseModelConfig) -> None:
        tokens = config.response_tokens
        vocabulary = Vocabulary(sorted(tokens, key=is_placeholder, reverse=True))
        constrained_count = sum(map(is_placeholder, tokens)) if any(config.actions) else 0
        super().__init__(
            config.transformer,
            len(vocabulary),
            constrained_count,
            config.use_copy,
            config.embedding_size,
        )
        self.vocabulary, self._action_words = vocabulary, Vocabulary(config.action_words)
        self.action_embedding = create_embedding(len(self._action_words), config.transformer.width)

    def condition_on_actions(
        self, source: PackedSource, actions: Sequence[Action]
    ) -> DecoderConditioning:
        """Return the conditioning for `actions`, each with its row of `source`."""
        words = PackedBatch([*map(self._action_words.encode, actions)], source.table.device)
        required_tokens = build_multi_hot(actions, self.vocabulary)[:, self.constrained_ids]
        action_vectors = words.sum_embeddings(self.action_embedding, words.ids)
        return DecoderConditioning(source, action_vectors, required_tokens)

    def compute_loss(
        self,
        conditioning: DecoderConditioning,
        responses: Sequence[Tokens],
        word_dropout: float = 0,
    ) -> Tensor:
        """Eq. 2: the mean loss of `responses` given `conditioning`, under `word_dropout`."""
        sequences = [*map(self.vocabulary.encode, responses)]
        losses = self.compute_token_losses(conditioning, sequences, word_dropout)
        return losses.sum() / len(responses)

    def sample_responses(
        self, conditioning: DecoderConditioning, uniforms: np.ndarray, min_p: float
    ) -> list[Tokens]:
        """Return as tokens what `sample_ids` gives for `conditioning`, `uniforms` and `min_p`."""
        return [*map(self.vocabulary.decode, self.sample_ids(conditioning, uniforms, min_p))]
