"""The planner, p(a | c) of Eq. 1: a distribution over the actions seen in training.

Its word vectors may start from the memory that learned the actions (section 3.4), so that a rare
action shares statistics with common ones.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from plainact.induction.action_tagger import MemoryTagger
from plainact.literals import PlannerKind
from plainact.nn.attention import MASK_VALUE
from plainact.nn.memory import KeyValueMemory
from plainact.nn.packing import PackedBatch
from plainact.nn.transformer import create_embedding
from plainact.ontology.acts import Action
from plainact.preprocessing.vocabulary import Vocabulary

IGNORE_INDEX = -1
QUERY_SCALE = 0.25
FORBIDDEN_MASK_WEIGHT = 100  # so that a forbidden action ranks below any untrue one


class ResidualPolicyHead(nn.Module):
    """What reinforcement learning adds to a planner: a logit offset for each of `word_count` words.

    It reads a query of `width` and `feature_count` context features. It starts at zero, where the
    planner imitates the logs.
    """

    def __init__(self, word_count: int, feature_count: int, width: int) -> None:
        super().__init__()
        self.feature_embedding = create_embedding(feature_count, width)
        self.input_projection = nn.Linear(width + word_count, width)
        self.logit_offset = nn.Linear(width, word_count)
        self.log_inverse_temperature = nn.Parameter(torch.zeros(()))
        for parameter in self.logit_offset.parameters():
            nn.init.zeros_(parameter)

    def forward(
        self, query: Tensor, features: PackedBatch, prior_log_probs: Tensor, word_matrix: Tensor
    ) -> Tensor:
        """Return logits, (batch, actions).

        Args:
            query: (batch, width).
            features: The ids of the context features.
            prior_log_probs: (batch, actions), before reinforcement.
            word_matrix: (actions, words), 1 where an action has a word.
        """
        expected_words = prior_log_probs.exp() @ word_matrix
        hidden_states = self.input_projection(torch.cat([query, expected_words], 1))
        hidden_states = hidden_states + features.sum(self.feature_embedding(features.ids))
        offsets: Tensor = self.logit_offset(hidden_states.relu()) @ word_matrix.T
        return prior_log_probs * self.log_inverse_temperature.exp() + offsets


class Planner(nn.Module, ABC):
    """A distribution over `actions`, made of `words`, given a query of `width`.

    Its reinforcement head also reads `feature_count` context features.
    """

    word_matrix: Tensor  # (actions, words)
    _group_ids: Tensor  # (actions,), equal for actions that the user has merged
    _mask_weights: Tensor  # (actions,), positive for a forbidden action

    def __init__(
        self, actions: Sequence[Action], words: Vocabulary, feature_count: int, width: int
    ) -> None:
        super().__init__()
        self.words = words
        self.register_buffer("word_matrix", build_multi_hot(actions, words), persistent=False)
        self.residual_head = ResidualPolicyHead(len(words), feature_count, width)
        self.apply_overrides(actions, [True] * len(actions))

    @abstractmethod
    def compute_prior(self, query: Tensor) -> Tensor:
        """Return (batch, actions): a logged agent's log-probabilities for `query`."""

    @abstractmethod
    def compute_loss(self, query: Tensor, actions: Sequence[Action]) -> Tensor:
        """Eq. 1: the mean loss of the logged `actions`, given `query`, (batch, width)."""

    @abstractmethod
    def initialize_from_memory(self, tagger: MemoryTagger) -> None:
        """Start the word vectors from the memory of `tagger`."""

    def compute_policy(
        self,
        query: Tensor,
        features: PackedBatch,
        prior_log_probs: Tensor,
        masked_words: Sequence[Collection[str]],
    ) -> Tensor:
        """Return the bot's own log-probabilities, (batch, actions).

        Args:
            query: (batch, width).
            features: The ids of the context features.
            prior_log_probs: The result of `compute_prior`.
            masked_words: For each row, the words that its action must not have.
        """
        action_mask = (
            build_multi_hot(masked_words, self.words).to(query.device) @ self.word_matrix.T
        )
        logits: Tensor = self.residual_head(query, features, prior_log_probs, self.word_matrix)
        return (logits.float() + (action_mask + self._mask_weights) * MASK_VALUE).log_softmax(1)

    def apply_overrides(self, names: Sequence[Action], is_allowed: Sequence[bool]) -> None:
        """Merge the actions with equal `names`, and mask each that is not `is_allowed`."""
        ids_by_name = {name: group_id for group_id, name in enumerate(names)}
        for buffer, values in (
            ("_group_ids", [ids_by_name[name] for name in names]),
            (
                "_mask_weights",
                [
                    0 if is_action_allowed else FORBIDDEN_MASK_WEIGHT
                    for is_action_allowed in is_allowed
                ],
            ),
        ):
            tensor = torch.tensor(values, device=self.word_matrix.device)
            self.register_buffer(buffer, tensor, persistent=False)

    def pool_merged_actions(self, probabilities: Tensor) -> Tensor:
        """Move each merged group's `probabilities`, (batch, actions), to its likeliest member."""
        group_ids = self._group_ids.expand_as(probabilities)
        totals = torch.zeros_like(probabilities).scatter_add_(1, group_ids, probabilities)
        maxima = torch.zeros_like(totals).scatter_reduce_(1, group_ids, probabilities, "amax")
        return totals.gather(1, group_ids) * (probabilities == maxima.gather(1, group_ids))

    @torch.no_grad()
    def _copy_word_vectors(self, target: Tensor, source: Tensor, tagger: MemoryTagger) -> None:
        width = min(target.shape[1], source.shape[1])
        for word, vector in zip(tagger.config.memory_words, source, strict=True):
            if word in self.words.ids:
                target[self.words.ids[word], :width] = vector[:width]


class ClassifierPlanner(Planner):
    """Act-CLS. Each action has a vector, plus the sum of its words' if `use_word_vectors`.

    `actions`, `words`, `feature_count` and `width` are those of Planner.
    """

    def __init__(
        self,
        actions: Sequence[Action],
        words: Vocabulary,
        feature_count: int,
        width: int,
        use_word_vectors: bool,
    ) -> None:
        super().__init__(actions, words, feature_count, width)
        self._action_ids = {action: action_id for action_id, action in enumerate(actions)}
        self.word_vectors = (
            nn.Parameter(torch.randn(len(words), width) / width**0.5) if use_word_vectors else None
        )
        self.action_vectors = nn.Parameter(torch.zeros(len(actions), width))
        self.bias = nn.Parameter(torch.zeros(len(actions)))

    def compute_prior(self, query: Tensor) -> Tensor:
        """Return (batch, actions): a logged agent's log-probabilities for `query`."""
        logits = query @ self.action_vectors.T
        if self.word_vectors is not None:
            logits = logits + query @ self.word_vectors.T @ self.word_matrix.T
        return (logits * QUERY_SCALE + self.bias).float().log_softmax(1)

    def compute_loss(self, query: Tensor, actions: Sequence[Action]) -> Tensor:
        """Eq. 1 for `query`, (batch, width). One of `actions` that it cannot plan costs nothing."""
        action_ids = [self._action_ids.get(action, IGNORE_INDEX) for action in actions]
        targets, log_probs = torch.tensor(action_ids).to(query.device), self.compute_prior(query)
        loss = F.nll_loss(log_probs, targets, ignore_index=IGNORE_INDEX, reduction="sum")
        return loss / len(actions)

    def initialize_from_memory(self, tagger: MemoryTagger) -> None:
        """Start the word vectors from the normalized keys of `tagger`."""
        if self.word_vectors is not None:
            self._copy_word_vectors(self.word_vectors, F.normalize(tagger.memory.keys), tagger)


class DecoderPlanner(Planner):
    """Act-DEC, which decodes an action word by word. Its search over `actions` is exact.

    `words`, `feature_count` and `width` are those of Planner.
    """

    def __init__(
        self, actions: Sequence[Action], words: Vocabulary, feature_count: int, width: int
    ) -> None:
        super().__init__(actions, words, feature_count, width)
        self._word_ids_by_action = [*map(words.encode, actions)]
        self.memory = KeyValueMemory(len(words), width)

    def compute_prior(self, query: Tensor) -> Tensor:
        """Return (batch, actions): a logged agent's log-probabilities for `query`."""
        return self.memory.compute_log_probs(query, self._word_ids_by_action).log_softmax(1)

    def compute_loss(self, query: Tensor, actions: Sequence[Action]) -> Tensor:
        """Eq. 1: the mean loss of the logged `actions`, given `query`, (batch, width)."""
        return self.memory.compute_loss(query, [*map(self.words.encode, actions)])

    def initialize_from_memory(self, tagger: MemoryTagger) -> None:
        """Start the keys and values from those of `tagger`."""
        self._copy_word_vectors(self.memory.keys, tagger.memory.keys, tagger)
        self._copy_word_vectors(self.memory.values, tagger.memory.values, tagger)


def create_planner(
    kind: PlannerKind, actions: Sequence[Action], words: Vocabulary, feature_count: int, width: int
) -> Planner:
    """Return a planner of `kind`. `actions`, `words`, `feature_count` and `width` are its own."""
    if kind in ("decoder", "decoder-memory"):
        return DecoderPlanner(actions, words, feature_count, width)
    return ClassifierPlanner(actions, words, feature_count, width, kind != "classifier")


def build_multi_hot(word_sets: Sequence[Collection[str]], vocabulary: Vocabulary) -> Tensor:
    """Return (sets, vocabulary) on the CPU: 1 where one of `word_sets` has a `vocabulary` word."""
    ids = vocabulary.ids
    word_ids = [[ids[word] for word in words if word in ids] for words in word_sets]
    entries = PackedBatch(word_ids, torch.device("cpu"))
    matrix = torch.zeros(len(word_sets), len(vocabulary))
    matrix[entries.sequence_indices, entries.ids] = 1
    return matrix
