"""Weight the logged conversations by how well they match a customer's description of a problem.

Each conversation has a key, which places it among those with similar text and steps. A small
network maps a description to a query, and a softmax over the keys gives the weights. Unlike a
classifier of clusters, it needs no number of problems, and has no boundary that splits one.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import expit, softmax
from torch import Tensor, nn
from torch.nn import functional as F

from plainact.assist.paths import Weights
from plainact.induction.steps.features import Float32Array, normalize_rows

ARRAY_PREFIX = "workflow.classifier."
KEY_WIDTH, HIDDEN_WIDTH = 64, 512
NEIGHBOR_COUNT, SMOOTHING_STEPS = 5, 2
TARGET_SHARPNESS = 45  # the inverse temperature of the target weights, over cosine similarities
MEAN_SHIFT_STEPS, FOCUS_SIMILARITY, FOCUS_SHARPNESS = 4, 0.82, 36
VOTE_EXPONENT = 0.5  # below 1, so that a problem's rarer branches are represented
MIN_SAME_PROBLEM_SIMILARITY = 0.92
INPUT_SCALE = 20  # gives the components of a unit vector about unit variance
INPUT_DROPOUT, HIDDEN_DROPOUT = 0.4, 0.3
MAX_DISTRACTOR_WEIGHT = 0.7  # of another description, which stands for a customer's digression
EPOCH_COUNT, MIN_UPDATES, BATCH_SIZE = 20, 100, 128
LEARNING_RATE, WEIGHT_DECAY = 3e-3, 0.1


class Problem(NamedTuple):
    """The normalized `weights` of one problem's paths, (paths,), and its unit key `center`.

    Attributes:
        probability: That the description is of this problem, and not of another.
    """

    weights: Weights
    center: Float32Array
    probability: float

    def resembles_problem(self, other: Problem) -> bool:
        """Return whether `other` has mostly the same paths."""
        return bool(self.center @ other.center >= MIN_SAME_PROBLEM_SIMILARITY)


class PathClassifier:
    """The classifier whose weights are among `arrays`."""

    def __init__(self, arrays: Mapping[str, Float32Array]) -> None:
        names = "mean", "keys", "hidden.weight", "hidden.bias", "query.weight", "query.bias"
        self._mean, self._keys, *self._layers = (arrays[ARRAY_PREFIX + name] for name in names)

    def compute_weights(self, vector: Float32Array) -> Weights:
        """Return the normalized weights, (paths,), for the description's `vector`, (width,)."""
        hidden_weight, hidden_bias, query_weight, query_bias = self._layers
        hidden_state = hidden_weight @ (INPUT_SCALE * (vector - self._mean)) + hidden_bias
        query = query_weight @ hidden_state.clip(min=0) + query_bias
        return np.asarray(softmax((self._keys @ query).astype(np.float64)))

    def find_problem(self, weights: Weights) -> Problem:
        """Return the leading problem under `weights`, by mean shift.

        A vote among several problems would ask the questions of each, and decide none.
        """
        focused_weights = weights
        for _ in range(MEAN_SHIFT_STEPS):
            center = normalize_rows(focused_weights[None].astype(np.float32) @ self._keys)[0]
            memberships = expit(FOCUS_SHARPNESS * (self._keys @ center - FOCUS_SIMILARITY))
            focused_weights = weights * memberships
        votes = weights**VOTE_EXPONENT * memberships
        return Problem(votes / votes.sum(), center, float(focused_weights.sum()))


def train_path_classifier(
    description_views: Sequence[Float32Array], conversation_vectors: Float32Array, seed: int
) -> dict[str, NDArray[np.float32]]:
    """Return the arrays of a `PathClassifier`.

    Args:
        description_views: Each has a vector of every conversation's problem, (paths, width).
        conversation_vectors: Of the whole conversations, (paths, any width).
        seed: Of the initial weights, dropout and the batches.
    """
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.default_generator.manual_seed(seed)
        keys = _compute_keys(torch.from_numpy(conversation_vectors))
        inputs = torch.from_numpy(np.vstack(description_views))
        mean = inputs.mean(0)
        layers = _fit_layers(INPUT_SCALE * (inputs - mean), keys)
    tensors = {"mean": mean, "keys": keys, **layers.state_dict()}
    return {ARRAY_PREFIX + name: tensor.numpy() for name, tensor in tensors.items()}


def _compute_keys(vectors: Tensor) -> Tensor:
    """Return unit keys, (paths, width), each an average over the neighbors of one of `vectors`.

    They are not centered, which would split the conversations of logs with a single problem.
    """
    vectors = F.normalize(vectors)
    neighbors = (vectors @ vectors.T).topk(min(NEIGHBOR_COUNT + 1, len(vectors))).indices
    adjacency = torch.zeros(len(vectors), len(vectors)).scatter_(1, neighbors, 1)
    transitions = F.normalize(adjacency + adjacency.T, p=1)
    components, scales, _ = torch.svd_lowrank(vectors, min(KEY_WIDTH, *vectors.shape), niter=6)
    keys = F.normalize(components * scales)
    for _ in range(SMOOTHING_STEPS):
        keys = transitions @ keys
    return F.normalize(keys)


def _fit_layers(inputs: Tensor, keys: Tensor) -> nn.ModuleDict:
    """Return the layers that map row `i` of `inputs` to the keys near `keys[i % len(keys)]`."""
    hidden, query = nn.Linear(inputs.shape[1], HIDDEN_WIDTH), nn.Linear(HIDDEN_WIDTH, keys.shape[1])
    layers = nn.ModuleDict({"hidden": hidden, "query": query})
    update_count = max(math.ceil(EPOCH_COUNT * len(inputs) / BATCH_SIZE), MIN_UPDATES)
    optimizer = torch.optim.AdamW(layers.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, update_count)
    for rows, distractor_rows in torch.randint(len(inputs), (update_count, 2, BATCH_SIZE)):
        distractor_weights = MAX_DISTRACTOR_WEIGHT * torch.rand(BATCH_SIZE, 1)
        batch = inputs[rows] + distractor_weights * inputs[distractor_rows]
        hidden_states = F.dropout(hidden(F.dropout(batch, INPUT_DROPOUT)).relu(), HIDDEN_DROPOUT)
        targets = (TARGET_SHARPNESS * keys[rows % len(keys)] @ keys.T).softmax(1)
        optimizer.zero_grad()
        F.cross_entropy(query(hidden_states) @ keys.T, targets).backward()
        optimizer.step()
        schedule.step()
    return layers
