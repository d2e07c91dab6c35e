"""Policies over a latent action, which LaRL and MALA have in place of action words."""

import torch
from torch import Tensor, nn
from torch.distributions import Distribution, Normal, OneHotCategorical
from torch.nn import functional as F

from plainact.nn.transformer import create_embedding
from plainact.ontology.acts import Action

SHOWN_DIMENSION_COUNT = 10


class CategoricalLatent(nn.Module):
    """`variable_count` one-hot variables of `class_count` classes, from and to vectors of `width`.

    An action is (variables, classes).
    """

    kl_weight = 0.001

    def __init__(self, variable_count: int, class_count: int, width: int) -> None:
        super().__init__()
        self.policy = nn.Linear(width, variable_count * class_count)
        self.action_embedding = create_embedding(variable_count * class_count, width)
        self._shape = variable_count, class_count

    def forward(self, query: Tensor) -> Distribution:
        """Return the distribution of actions for `query`, (batch, width)."""
        return OneHotCategorical(logits=self.policy(query).float().unflatten(1, self._shape))

    def sample_reparameterized(self, distribution: Distribution) -> Tensor:
        """Return a straight-through sample of `distribution`."""
        return F.gumbel_softmax(distribution.logits, hard=True)  # type: ignore[attr-defined]

    def get_prior(self, actions: Tensor) -> Distribution:
        """Return the uniform distribution in the shape of `actions`."""
        return OneHotCategorical(logits=torch.zeros_like(actions))

    def embed_actions(self, actions: Tensor) -> Tensor:
        """Return (batch, variables, width) for `actions`."""
        vectors = self.action_embedding.weight.unflatten(0, self._shape)
        return torch.einsum("bvc,vcw->bvw", actions, vectors)

    def format_actions(self, actions: Tensor) -> list[Action]:
        """Return each of `actions` as codes such as `z3=17`."""
        return [
            tuple(f"z{variable}={class_id}" for variable, class_id in enumerate(class_ids))
            for class_ids in actions.argmax(2).tolist()
        ]

    def compute_mode_probability(self, distribution: Distribution) -> Tensor:
        """Return (batch,): that a sample of `distribution` has the codes of its mode."""
        return distribution.log_prob(distribution.mode).sum(1).exp()


class GaussianLatent(nn.Module):
    """`variable_count` Gaussian variables, from and to vectors of `width`.

    An action is (variables,).
    """

    kl_weight = 0.01

    def __init__(self, variable_count: int, width: int) -> None:
        super().__init__()
        self.policy = nn.Linear(width, 2 * variable_count)
        self.action_embedding = nn.Linear(variable_count, width)

    def forward(self, query: Tensor) -> Distribution:
        """Return the distribution of actions for `query`, (batch, width)."""
        mean, raw_scale = self.policy(query).float().chunk(2, 1)
        return Normal(mean, F.softplus(raw_scale) + 1e-3)

    def sample_reparameterized(self, distribution: Distribution) -> Tensor:
        """Return a reparameterized sample of `distribution`."""
        return distribution.rsample()

    def get_prior(self, actions: Tensor) -> Distribution:
        """Return the standard normal distribution in the shape of `actions`."""
        return Normal(torch.zeros_like(actions), 1)

    def embed_actions(self, actions: Tensor) -> Tensor:
        """Return (batch, 1, width) for `actions`."""
        return self.action_embedding(actions)[:, None]

    def format_actions(self, actions: Tensor) -> list[Action]:
        """Return the signs of the largest dimensions of each of `actions`, such as `z3=+`."""
        dimensions = _find_largest_dimensions(actions)
        rows = zip(dimensions.tolist(), actions.gather(1, dimensions).tolist(), strict=True)
        return [
            tuple(
                f"z{dimension}={'+' if value > 0 else '-'}"
                for dimension, value in zip(*row, strict=True)
            )
            for row in rows
        ]

    def compute_mode_probability(self, distribution: Distribution) -> Tensor:
        """Return (batch,): that a sample of `distribution` has the signs shown for its mode."""
        same_sign_probabilities = torch.special.ndtr(distribution.mode.abs() / distribution.stddev)
        return same_sign_probabilities.gather(1, _find_largest_dimensions(distribution.mode)).prod(
            1
        )


def _find_largest_dimensions(actions: Tensor) -> Tensor:
    return actions.abs().topk(min(SHOWN_DIMENSION_COUNT, actions.shape[1])).indices.sort().values
