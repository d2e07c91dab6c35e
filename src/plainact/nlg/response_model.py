"""The bot's network: one encoder of the context, shared by the policy and the realizer."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from plainact.nlg.realizer import Realizer
from plainact.nlg.response_config import ResponseModelConfig
from plainact.nn.attention import PackedSource
from plainact.nn.augmentation import apply_word_dropout
from plainact.nn.decoding import DecoderConditioning
from plainact.nn.device import get_device
from plainact.nn.packing import PackedBatch
from plainact.nn.transformer import create_embedding
from plainact.ontology.acts import Action
from plainact.policy.context_features import ContextFeatures
from plainact.policy.offers import OWN_OFFER_FEATURES
from plainact.policy.planners import create_planner
from plainact.preprocessing.tokenizer import Tokens
from plainact.preprocessing.vocabulary import START_TOKEN, Vocabulary

PLANNING_LOSS_WEIGHT = 4  # beside the loss of the turn's response
QUERY_DROPOUT = 0.3  # on one vector a turn, it costs nothing


class ResponseExample(NamedTuple):
    """A logged turn: its `context`, its `action` and its delexicalized `response`."""

    context: ContextFeatures
    action: Action
    response: Tokens


class EncodedContexts(NamedTuple):
    """`contexts` with their `hidden_states`, (tokens, width), laid out as `batch`."""

    contexts: Sequence[ContextFeatures]
    batch: PackedBatch
    hidden_states: Tensor

    def pool(self) -> Tensor:
        """Return the policy's query, (batch, width)."""
        return self.hidden_states[self.batch.starts] + self.batch.mean(self.hidden_states)

    def repeat_batch(self, count: int) -> EncodedContexts:
        """Return the whole batch `count` times over."""
        lengths = self.batch.lengths.tolist() * count
        batch = PackedBatch.from_lengths(lengths, self.hidden_states.device)
        return EncodedContexts([*self.contexts] * count, batch, self.hidden_states.repeat(count, 1))


class ActionDistribution(NamedTuple):
    """The policy's output for one context.

    Attributes:
        actions: The candidates.
        probabilities: (actions,), the bot's own.
        prior_probabilities: (actions,), a logged agent's.
    """

    actions: Sequence[Action]
    probabilities: NDArray[np.float32]
    prior_probabilities: NDArray[np.float32]

    @property
    def best_action(self) -> Action:
        """The action that the bot gives the highest probability."""
        return self.actions[int(self.probabilities.argmax())]


class ResponseModel(nn.Module, ABC):
    """The encoder and the realizer of `config`. A subclass adds the policy."""

    def __init__(self, config: ResponseModelConfig) -> None:
        super().__init__()
        self.config, self.encoder = config, config.create_encoder()
        self._features = Vocabulary(config.features)
        self.feature_embedding = create_embedding(len(self._features), self.encoder.width)
        self.speaker_embedding = create_embedding(2, self.encoder.width)
        self.realizer = Realizer(config)

    @abstractmethod
    def predict_actions(self, encoded_contexts: EncodedContexts) -> list[ActionDistribution]:
        """Return the policy's output for each of `encoded_contexts`."""

    @abstractmethod
    def build_conditioning(
        self, encoded_contexts: EncodedContexts, actions: Sequence[Action]
    ) -> DecoderConditioning:
        """Return the realizer's input for each of `encoded_contexts` and `actions`."""

    @abstractmethod
    def compute_loss(
        self,
        encoded_contexts: EncodedContexts,
        examples: Sequence[ResponseExample],
        word_dropout: float,
    ) -> Tensor:
        """Return the mean loss of `examples`, given `encoded_contexts`, at `word_dropout`."""

    def apply_overrides(self, names: Sequence[Action], is_allowed: Sequence[bool]) -> None:
        """Give `config.actions` their `names`, and mask each that is not `is_allowed`.

        A model with no action words has nothing to override.
        """

    def get_input_tokens(self, context: ContextFeatures) -> list[str]:
        """Return the tokens of `context` that the encoder reads."""
        return [START_TOKEN, *context.user_tokens, *context.agent_tokens]

    def encode(
        self, contexts: Sequence[ContextFeatures], word_dropout: float = 0
    ) -> EncodedContexts:
        """Encode `contexts`, masking `word_dropout` of their tokens and features."""
        batch = self.encoder.pack_texts(map(self.get_input_tokens, contexts))
        user_lengths = batch.lengths.new_tensor([len(item.user_tokens) for item in contexts])
        speaker_ids = (batch.positions > batch.broadcast(user_lengths)).long()
        features = self.pack_features(context.features for context in contexts)
        embeddings = self.encoder.embed_tokens(batch.ids, word_dropout)
        embeddings = embeddings + self.speaker_embedding(speaker_ids)
        feature_ids = apply_word_dropout(features.ids, word_dropout)
        feature_sums = features.sum_embeddings(self.feature_embedding, feature_ids)
        embeddings = embeddings + batch.broadcast(feature_sums * 0.3)
        return EncodedContexts(contexts, batch, self.encoder.encode_embeddings(embeddings, batch))

    def pack_features(self, feature_lists: Iterable[Iterable[str]]) -> PackedBatch:
        """Return the ids of `feature_lists`. A feature that training never saw is dropped."""
        ids = self._features.ids
        feature_ids = [
            [ids[feature] for feature in features if feature in ids] for features in feature_lists
        ]
        return PackedBatch(feature_ids, get_device(self.feature_embedding))

    def project_source(self, encoded_contexts: EncodedContexts) -> PackedSource:
        """Return `encoded_contexts` as the target of the realizer's cross-attention."""
        return self.realizer.transformer.project_source(
            encoded_contexts.hidden_states, encoded_contexts.batch
        )


class WordActionModel(ResponseModel):
    """A response model that plans one of the `actions` of `config`."""

    def __init__(self, config: ResponseModelConfig) -> None:
        super().__init__(config)
        words, width = Vocabulary(config.action_words), self.encoder.width
        self.planner = create_planner(
            config.planner, config.actions, words, len(self._features), width
        )
        self._has_merged_actions = False

    def compute_policy(
        self, contexts: Sequence[ContextFeatures], query: Tensor, prior_log_probs: Tensor
    ) -> Tensor:
        """Return log-probabilities, (batch, actions), for `contexts`.

        `query` is their pooled encoding, and `prior_log_probs` the planner's prior for it.
        """
        features = self.pack_features(
            (*context.features, OWN_OFFER_FEATURES[context.own_offer]) for context in contexts
        )
        masked_words = [context.masked_words for context in contexts]
        return self.planner.compute_policy(query, features, prior_log_probs, masked_words)

    def predict_actions(self, encoded_contexts: EncodedContexts) -> list[ActionDistribution]:
        """Return the planner's distribution for each of `encoded_contexts`."""
        query, planner = encoded_contexts.pool(), self.planner
        prior_log_probs = planner.compute_prior(query)
        probabilities = self.compute_policy(encoded_contexts.contexts, query, prior_log_probs).exp()
        if self._has_merged_actions:
            probabilities = planner.pool_merged_actions(probabilities)
        rows = zip(probabilities.cpu().numpy(), prior_log_probs.exp().cpu().numpy(), strict=True)
        # Rows are copied, or a live conversation would keep its whole batch in memory.
        return [
            ActionDistribution(self.config.actions, policy_row.copy(), prior_row.copy())
            for policy_row, prior_row in rows
        ]

    def build_conditioning(
        self, encoded_contexts: EncodedContexts, actions: Sequence[Action]
    ) -> DecoderConditioning:
        """Return the realizer's input for each of `encoded_contexts` and `actions`."""
        return self.realizer.condition_on_actions(self.project_source(encoded_contexts), actions)

    def compute_loss(
        self,
        encoded_contexts: EncodedContexts,
        examples: Sequence[ResponseExample],
        word_dropout: float,
    ) -> Tensor:
        """Eq. 1 and 2 for `examples`, whose contexts are `encoded_contexts`, at `word_dropout`."""
        _, actions, responses = zip(*examples, strict=True)
        planning_loss = self.planner.compute_loss(
            F.dropout(encoded_contexts.pool(), QUERY_DROPOUT), actions
        )
        conditioning = self.build_conditioning(encoded_contexts, actions)
        response_loss = self.realizer.compute_loss(conditioning, responses, word_dropout)
        return response_loss + PLANNING_LOSS_WEIGHT * planning_loss

    def apply_overrides(self, names: Sequence[Action], is_allowed: Sequence[bool]) -> None:
        """Give `config.actions` their `names`, and mask each that is not `is_allowed`."""
        self.planner.apply_overrides(names, is_allowed)
        self._has_merged_actions = len(set(names)) < len(names)
