"""Reinforcement of a planner of action words (Eq. 3).

The encoder and the realizer stay frozen. The realizer says exactly its action's placeholders, so a
dialogue is rewarded without decoding. The reward is task success, less penalties for slots that
nobody requested and for repeated names. One more term belongs to single turns, and is summed
exactly and not sampled: the overlap between the action's usual wording and the logged response's.
"""

import math
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor

from plainact.arrays import FloatArray, IntArray
from plainact.evaluation.response_normalization import ResponseNormalizer
from plainact.methods.base import Episode
from plainact.nlg.mbr import compute_cross_gains
from plainact.nlg.response_model import ResponseExample, WordActionModel
from plainact.nn.batching import map_batches
from plainact.nn.trainer import Trainer
from plainact.ontology.acts import Action
from plainact.ontology.database import Database
from plainact.policy.context_features import ContextFeatures
from plainact.policy.offers import OFFER_STATUSES, OfferMemory
from plainact.policy.reinforce import (
    ReinforcementConfig,
    Rollouts,
    compute_advantages,
    run_reinforce,
)
from plainact.policy.rewards import RewardFunction
from plainact.preprocessing.tokenizer import Tokens

MAX_CACHED_TURNS = 120_000  # whose encodings are kept in memory


def reinforce_planner(
    model: WordActionModel,
    episodes: Sequence[Episode],
    database: Database,
    config: ReinforcementConfig,
    trainer: Trainer,
) -> None:
    """Train the residual head of `model` on `episodes` with `trainer`, as `config` says.

    Goals are checked against `database`.
    """
    turn_count = sum(len(episode.examples) for episode in episodes)
    episodes = episodes[:: math.ceil(turn_count / MAX_CACHED_TURNS)]
    torch.manual_seed(trainer.seed)
    sampler = _RolloutSampler(model, episodes, database, config)
    policy, episode_lengths = model.planner.residual_head, [0] * len(episodes)
    run_reinforce(policy, sampler.sample_rollouts, episode_lengths, config.optimization, trainer)


class _RolloutSampler:
    """Samples `model`'s actions in `episodes`, whose turns are encoded once, each as one row.

    A rollout's offer status depends on its own actions, so a turn is sampled under every status,
    and the rollout then takes the sample of the one that it is in.
    """

    def __init__(
        self,
        model: WordActionModel,
        episodes: Sequence[Episode],
        database: Database,
        config: ReinforcementConfig,
    ) -> None:
        self._model, self._episodes, self._config = model, episodes, config
        self._first_rows = [0, *accumulate(len(episode.examples) for episode in episodes)]
        examples = [example for episode in episodes for example in episode.examples]
        contexts = [example.context for example in examples]
        self._status_contexts = [
            [context._replace(own_offer=status) for status in OFFER_STATUSES]
            for context in contexts
        ]
        queries = map_batches(
            lambda batch: model.encode(batch, config.word_dropout).pool(),
            contexts,
            ContextFeatures.count_tokens,
            is_stochastic=True,
        )
        self._queries = torch.stack(queries)
        normalizer, actions = ResponseNormalizer(database.schema), model.config.actions
        self._slot_classes = [normalizer(" ".join(action)).slot_classes for action in actions]
        self._gain_rows, gains = _compute_overlap_gains(actions, examples)
        self._overlap_rewards = (config.overlap_weight * gains).to(self._queries.device)
        penalties = config.unrequested_penalty, config.repetition_penalty
        self._reward_functions = [
            RewardFunction(episode.dialogue, database, *penalties) for episode in episodes
        ]

    def sample_rollouts(self, episode_indices: list[int]) -> Rollouts:
        """Sample and reward `rollout_count` rollouts of each of `episode_indices`."""
        config = self._config
        row_ranges = [range(*self._first_rows[index : index + 2]) for index in episode_indices]
        rows = [row for row_range in row_ranges for row in row_range]
        prior_log_probs, log_probs = self._compute_log_probs(rows)
        probabilities = log_probs.exp()
        action_ids = _sample_categorical(probabilities.detach(), config.rollout_count)
        episode_action_ids = action_ids.cpu().split([*map(len, row_ranges)])
        status_ids, advantages = zip(
            *map(self._evaluate_rollouts, episode_indices, episode_action_ids, strict=True),
            strict=True,
        )
        is_visited = np.vstack(status_ids)[:, None] == np.arange(len(OFFER_STATUSES))[:, None]
        log_ratios = log_probs.detach() - prior_log_probs[:, None]
        overlap_rewards = self._overlap_rewards[self._gain_rows[rows], None]
        exact_rewards = (probabilities * (overlap_rewards - config.kl_weight * log_ratios)).sum(2)
        # The divisor gives a leave-one-out baseline.
        weights = np.vstack(advantages)[:, None] * is_visited / (config.rollout_count - 1)
        visit_rates = log_probs.new_tensor(is_visited.mean(2))
        return Rollouts(
            log_probs.gather(2, action_ids),
            weights / len(episode_indices),
            -(exact_rewards * visit_rates).sum() / len(episode_indices),
        )

    def _compute_log_probs(self, rows: list[int]) -> tuple[Tensor, Tensor]:
        """Return the prior's, (turns, actions), and the policy's, (turns, statuses, actions)."""
        queries, status_count = self._queries[rows], len(OFFER_STATUSES)
        with torch.no_grad():
            prior_log_probs = self._model.planner.compute_prior(queries)
        log_probs = self._model.compute_policy(
            [context for row in rows for context in self._status_contexts[row]],
            queries.repeat_interleave(status_count, 0),
            prior_log_probs.repeat_interleave(status_count, 0),
        )
        return prior_log_probs, log_probs.unflatten(0, (len(rows), status_count))

    def _evaluate_rollouts(
        self, episode_index: int, action_ids: Tensor
    ) -> tuple[IntArray, FloatArray]:
        """Return the status ids and the advantages, both (turns, rollouts), of one episode.

        `action_ids` is (turns, statuses, rollouts).
        """
        examples, ids = self._episodes[episode_index].examples, action_ids.numpy()
        status_ids = _track_offers(ids, examples, self._model.config.actions)
        rollouts = np.take_along_axis(ids, status_ids[:, None], 1)[:, 0].T.tolist()
        slot_classes = [[*map(self._slot_classes.__getitem__, rollout)] for rollout in rollouts]
        advantages = compute_advantages(self._reward_functions[episode_index], slot_classes)
        return status_ids, advantages.T


def _compute_overlap_gains(
    actions: Sequence[Action], examples: Sequence[ResponseExample]
) -> tuple[Tensor, Tensor]:
    """Return each example's row, and (rows, actions) of gains. Rare actions share the last row."""
    action_ids = {action: action_id for action_id, action in enumerate(actions)}
    rows = [action_ids.get(example.action, len(actions)) for example in examples]
    responses: list[list[Tokens]] = [[] for _ in range(len(actions) + 1)]
    for row, example in zip(rows, examples, strict=True):
        responses[row].append(example.response)
    # An action that only occurs in episodes that were left out counts as an empty response.
    gains = compute_cross_gains([group or [()] for group in responses])
    return torch.tensor(rows), torch.from_numpy(gains[:, : len(actions)]).float()


def _track_offers(
    action_ids: IntArray, examples: Sequence[ResponseExample], actions: Sequence[Action]
) -> IntArray:
    """Return (turns, rollouts): the index of each rollout's offer status in each of `examples`.

    `action_ids`, (turns, statuses, rollouts), index `actions`.
    """
    status_ids = np.empty((len(examples), action_ids.shape[2]), np.int64)
    for rollout_index, rollout_ids in enumerate(action_ids.transpose(2, 0, 1).tolist()):
        offers = OfferMemory()
        for turn_index, (context, _, _) in enumerate(examples):
            status_id = OFFER_STATUSES.index(offers.get_status(context.search))
            offers.record_action(context.search, actions[rollout_ids[turn_index][status_id]])
            status_ids[turn_index, rollout_index] = status_id
    return status_ids


def _sample_categorical(probabilities: Tensor, sample_count: int) -> Tensor:
    cumulative_sums = probabilities.cumsum(-1)
    uniforms = 1 - torch.rand(*probabilities.shape[:-1], sample_count, device=probabilities.device)
    return torch.searchsorted(cumulative_sums, uniforms * cumulative_sums[..., -1:])
