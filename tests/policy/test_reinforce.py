import numpy as np
import pytest
import torch

from plainact.nn.trainer import OptimizationConfig, Trainer
from plainact.policy.reinforce import Rollouts, compute_advantages, run_reinforce


@pytest.mark.parametrize(
    ("discount", "expected"), [(1, [[1, -2], [-1, 2]]), (0.5, [[0.5, -2], [-0.5, 2]])]
)
def test_advantage_is_the_discounted_difference_from_the_mean(discount, expected):
    assert compute_advantages(list, [[3, 0], [1, 4]], discount).tolist() == expected


def test_reinforce_raises_the_expected_reward_of_a_bandit():
    rewards = np.array([0, 1, 0.2])
    policy = torch.nn.ParameterDict({"logits": torch.zeros(3)})

    def sample_rollouts(_):
        distribution = torch.distributions.Categorical(logits=policy["logits"])
        action_ids = distribution.sample((8, 1))
        advantages = compute_advantages(rewards.take, action_ids.tolist())
        return Rollouts(distribution.log_prob(action_ids), advantages, torch.zeros(()))

    config = OptimizationConfig(60, 60, learning_rate=0.1)
    run_reinforce(policy, sample_rollouts, [0], config, Trainer(0))
    assert policy["logits"].detach().softmax(0).numpy() @ rewards > 0.9
