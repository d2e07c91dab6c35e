"""Predict an agent's next step and next tool with the trained models."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from plainact.assist.config import AssistantConfig, StepClass
from plainact.assist.context import Observation
from plainact.assist.dialogue_encoding import DialogueEncoder
from plainact.assist.policy_network import PolicyNetwork
from plainact.assist.tool_regression import ToolRegression
from plainact.induction.steps.features import SentenceEncoder

STEP_NETWORK, TOOL_NETWORK, TOOL_REGRESSION = "step", "tool", "tool_regression"
# The weights of the two models in the tool logits, chosen by cross-validated log loss.
NETWORK_WEIGHT, REGRESSION_WEIGHT = 0.45, 6.0


class StepPredictor:
    """The models of `config` and `encoder` in `arrays`. One that had no examples is absent."""

    def __init__(
        self,
        config: AssistantConfig,
        arrays: Mapping[str, NDArray[np.float32]],
        encoder: SentenceEncoder | None,
    ) -> None:
        self._tool_names = [signature.name for signature in config.tools]
        self._encoder = DialogueEncoder(config, encoder)
        self._step_network = _load_network(_select_weights(arrays, STEP_NETWORK))
        self._tool_network = _load_network(_select_weights(arrays, TOOL_NETWORK))
        self._regression: ToolRegression | None = None
        if weights := _select_weights(arrays, TOOL_REGRESSION):
            self._regression = ToolRegression(*self._encoder.input_sizes, len(config.tools))
            self._regression.load_state_dict(weights)

    @torch.inference_mode()
    def predict_steps(self, branches: Sequence[Sequence[Observation]]) -> NDArray[np.float32]:
        """Return the distribution after each of `branches`, (branches, step and reply classes)."""
        if self._step_network is None:
            return np.eye(len(StepClass), dtype=np.float32)[[StepClass.UNLISTED] * len(branches)]
        logits = self._step_network([self._encoder.encode_branches(branches)])
        return np.asarray(logits.softmax(dim=1).numpy())

    @torch.inference_mode()
    def predict_tools(self, observations: Sequence[Observation]) -> dict[str, float]:
        """Return, by name, each tool's probability if a call follows `observations`."""
        if self._tool_network is None:
            return {}
        dialogue = self._encoder.encode_branches([observations])
        logits = self._tool_network([dialogue])
        if self._regression:
            logits = NETWORK_WEIGHT * logits + REGRESSION_WEIGHT * self._regression(dialogue)
        return dict(zip(self._tool_names, logits[0].softmax(dim=0).tolist(), strict=True))


def _select_weights(arrays: Mapping[str, NDArray[np.float32]], name: str) -> dict[str, Tensor]:
    return {
        key.removeprefix(f"{name}."): torch.tensor(array)
        for key, array in arrays.items()
        if key.startswith(f"{name}.")
    }


def _load_network(weights: Mapping[str, Tensor]) -> PolicyNetwork | None:
    if not weights:
        return None
    encoder_width, width = weights["projection"].shape
    with torch.random.fork_rng(devices=[]):
        network = PolicyNetwork(
            len(weights["features"]), encoder_width, width, len(weights["output.bias"])
        )
    network.load_state_dict(weights)
    return network
