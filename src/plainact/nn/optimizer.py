"""Muon for the transformer's matrices and AdamW for the other parameters.

Muon (Jordan et al. 2024) needs about half the steps of AdamW. PyTorch's own works in bfloat16, one
matrix at a time, which is slow on most CPUs; this one stacks the matrices of a shape.
"""

from collections import defaultdict

import torch
from torch import Tensor, nn

from plainact.nn.device import enable_mixed_precision
from plainact.nn.transformer import TransformerLayer

MOMENTUM = 0.95
NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.7750, 2.0315)
NEWTON_SCHULZ_STEPS = 5


class MuonAdamW:
    """An optimizer of `module`. `weight_decay` applies to parameters of two or more dimensions."""

    def __init__(self, module: nn.Module, weight_decay: float) -> None:
        matrices = [
            parameter
            for layer in module.modules()
            if isinstance(layer, TransformerLayer)
            for parameter in layer.parameters()
            if parameter.ndim == 2 and parameter.requires_grad
        ]
        self._weight_decay = weight_decay
        self._matrix_groups: dict[str, list[nn.Parameter]] = defaultdict(list)
        for matrix in matrices:
            self._matrix_groups[f"muon.{min(matrix.shape)}x{max(matrix.shape)}"].append(matrix)
        self._momenta = {
            name: torch.stack(
                [_transpose_tall_matrix(torch.zeros_like(matrix)) for matrix in group]
            )
            for name, group in self._matrix_groups.items()
        }
        muon_parameters = set(matrices)
        decay_parameters: list[nn.Parameter] = []
        no_decay_parameters: list[nn.Parameter] = []
        for parameter in module.parameters():
            if parameter.requires_grad and parameter not in muon_parameters:
                (decay_parameters if parameter.ndim > 1 else no_decay_parameters).append(parameter)
        self._adamw = torch.optim.AdamW(
            [
                {"params": decay_parameters, "weight_decay": weight_decay},
                {"params": no_decay_parameters, "weight_decay": 0.0},
            ],
            betas=(0.9, 0.98),
            fused=True,
        )

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        """Update the parameters from their gradients, at `learning_rate`."""
        for parameter_group in self._adamw.param_groups:
            parameter_group["lr"] = learning_rate
        self._adamw.step()
        for name, matrices in self._matrix_groups.items():
            gradients = torch.stack([*map(_get_wide_gradient, matrices)])
            momentum = self._momenta[name].lerp_(gradients, 1 - MOMENTUM)
            updates = orthogonalize_matrices(gradients.lerp_(momentum, MOMENTUM))
            scale = 0.2 * updates.shape[2] ** 0.5  # the size of an AdamW update: one rate fits both
            for matrix, update in zip(matrices, updates, strict=True):
                weights = _transpose_tall_matrix(matrix).mul_(
                    1 - learning_rate * self._weight_decay
                )
                weights.sub_(update, alpha=learning_rate * scale)

    def state_dict(self) -> dict[str, Tensor]:
        """Return the optimizer's state as named tensors."""
        return self._momenta | {
            f"adam.{index}.{key}": tensor
            for index, state in self._adamw.state_dict()["state"].items()
            for key, tensor in state.items()
        }

    def load_state_dict(self, tensors: dict[str, Tensor]) -> None:
        """Restore the state from the `tensors` that `state_dict` returned."""
        adamw_state: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for name, tensor in tensors.items():
            if name in self._momenta:
                self._momenta[name].copy_(tensor)
            else:
                _, index, key = name.split(".")
                adamw_state[int(index)][key] = tensor
        self._adamw.load_state_dict(self._adamw.state_dict() | {"state": adamw_state})


def orthogonalize_matrices(matrices: Tensor) -> Tensor:
    """Bring the singular values of `matrices`, (count, rows, columns >= rows), close to 1."""
    a, b, c = NEWTON_SCHULZ_COEFFICIENTS
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    with enable_mixed_precision(matrices.device):
        for _ in range(NEWTON_SCHULZ_STEPS):
            gram = matrices @ matrices.mT
            polynomial = torch.baddbmm(gram, gram, gram, beta=b, alpha=c)
            matrices = torch.baddbmm(matrices, polynomial, matrices, beta=a)
    return matrices


def _get_wide_gradient(matrix: Tensor) -> Tensor:
    return _transpose_tall_matrix(torch.zeros_like(matrix) if matrix.grad is None else matrix.grad)


def _transpose_tall_matrix(matrix: Tensor) -> Tensor:
    return matrix.T if matrix.shape[0] > matrix.shape[1] else matrix
