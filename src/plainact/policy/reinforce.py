"""REINFORCE (Eq. 3), over whatever a method samples: actions, latent variables or tokens."""

from collections.abc import Callable, Sequence
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct, field
from torch import Tensor, nn

from plainact.arrays import FloatArray
from plainact.constraints import NonNegativeFloat, Probability
from plainact.evaluation.task_success import SlotClassesByTurn
from plainact.nn.trainer import OptimizationConfig, Trainer
from plainact.policy.rewards import RewardFunction


class ReinforcementConfig(Struct, frozen=True, forbid_unknown_fields=True):
    """The `reinforcement` settings. Weights are beside a reward of 1 for each domain's task.

    Attributes:
        optimization: The steps and rates for a planner of action words.
        word_dropout: Of the words and features, or the planner would memorize each turn.
        rollout_count: The samples of each dialogue in a step.
        overlap_weight: Of the expected n-gram overlap with the logged response.
        unrequested_penalty: For each requestable slot that is given and was not requested.
        repetition_penalty: For naming an entity again while the search is unchanged.
        kl_weight: Of the divergence from the policy before reinforcement.
        latent_optimization: For LaRL and MALA, which must decode a response to reward it.
        token_optimization: For TSCP, which must too.
    """

    optimization: OptimizationConfig = field(
        default=OptimizationConfig(1200, 10, batch_size=64, decay_epochs=100), name="budget"
    )
    word_dropout: Probability = field(default=0.25, name="blanked")
    rollout_count: Annotated[int, Meta(ge=2, le=256)] = field(default=8, name="rollouts")
    overlap_weight: NonNegativeFloat = field(default=0.006, name="wording")
    unrequested_penalty: NonNegativeFloat = field(default=0.045, name="unasked")
    repetition_penalty: NonNegativeFloat = field(default=0.01, name="repeated")
    kl_weight: NonNegativeFloat = field(default=0.002, name="drift")
    latent_optimization: OptimizationConfig = field(
        default=OptimizationConfig(300, 30, batch_size=12, learning_rate=1e-3, decay_epochs=1000),
        name="latent",
    )
    token_optimization: OptimizationConfig = field(
        default=OptimizationConfig(200, 2, learning_rate=3e-4, decay_epochs=1000), name="words"
    )


class Rollouts(NamedTuple):
    """The samples of one batch.

    Attributes:
        log_probs: Of each sampled decision, with its gradient.
        advantages: In the same shape, scaled so that their weighted sum is the batch's objective.
        auxiliary_loss: The terms that are not sampled, such as a KL penalty.
    """

    log_probs: Tensor
    advantages: FloatArray
    auxiliary_loss: Tensor


def run_reinforce(
    policy: nn.Module,
    sample_rollouts: Callable[[list[int]], Rollouts],
    episode_lengths: Sequence[int],
    config: OptimizationConfig,
    trainer: Trainer,
) -> None:
    """Train by policy gradient.

    Args:
        policy: The parameters to train.
        sample_rollouts: Samples and rewards the episodes at the given indices.
        episode_lengths: One sort key for each episode.
        config: The steps and rates.
        trainer: Runs the steps.
    """

    def compute_loss(indices: list[int], _: float) -> Tensor:
        log_probs, advantages, auxiliary_loss = sample_rollouts(indices)
        return auxiliary_loss - (log_probs.new_tensor(advantages) * log_probs).sum()

    trainer.fit("planner", policy, compute_loss, episode_lengths, config)


def compute_advantages(
    reward_function: RewardFunction, rollouts: Sequence[SlotClassesByTurn], discount: float = 1
) -> FloatArray:
    """Return (rollouts, turns): each turn's reward, less its mean over one dialogue's `rollouts`.

    `reward_function` gives the rewards, and `discount` applies once for each later turn.
    """
    rewards = np.array([*map(reward_function, rollouts)])
    return (rewards - rewards.mean(axis=0)) * discount ** np.arange(rewards.shape[1])[::-1]
