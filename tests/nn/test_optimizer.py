import copy

import pytest
import torch

from plainact.nn import device
from plainact.nn.optimizer import MuonAdamW, orthogonalize_matrices
from plainact.nn.transformer import TransformerConfig, TransformerLayer


@pytest.fixture(autouse=True)
def disable_bfloat16(monkeypatch):
    monkeypatch.setattr(device, "has_bfloat16", lambda _: False)


@pytest.fixture
def layer():
    torch.manual_seed(0)
    return TransformerLayer(TransformerConfig(1, 8, 2, 32), has_cross_attention=False)


def apply_random_gradients(module, optimizer, seed):
    torch.manual_seed(seed)
    for parameter in module.parameters():
        parameter.grad = torch.randn_like(parameter)
    optimizer.step(0.1)


def test_orthogonalize_brings_singular_values_near_one():
    torch.manual_seed(0)
    matrices = torch.randn(3, 8, 32) * torch.logspace(0, 1.5, 8)[:, None]
    singular_values = torch.linalg.svdvals(orthogonalize_matrices(matrices))
    assert singular_values.min() > 0.6
    assert singular_values.max() < 1.3


@pytest.mark.parametrize("projection_name", ["up_projection", "down_projection"])
def test_steps_equal_those_of_pytorch_muon(layer, projection_name):
    weight = getattr(layer, projection_name).weight
    initial_weight, reference_weight = weight.detach().clone(), copy.deepcopy(weight)
    optimizer = MuonAdamW(layer, weight_decay=0.5)
    reference_optimizer = torch.optim.Muon(
        [reference_weight], lr=0.1, weight_decay=0.5, adjust_lr_fn="match_rms_adamw"
    )
    for seed in range(3):
        apply_random_gradients(layer, optimizer, seed)
        reference_weight.grad = weight.grad.clone()
        reference_optimizer.step()
    # The reference orthogonalizes in bfloat16.
    assert (weight - reference_weight).norm() < 0.05 * (initial_weight - reference_weight).norm()


def test_weight_decay_skips_vectors(layer):
    for parameter in layer.parameters():
        parameter.grad = torch.zeros_like(parameter)
    initial_layer = copy.deepcopy(layer)
    MuonAdamW(layer, weight_decay=0.5).step(0.1)
    torch.testing.assert_close(layer.norms[0].weight, initial_layer.norms[0].weight)
    expected = 0.95 * initial_layer.up_projection.weight
    torch.testing.assert_close(layer.up_projection.weight, expected)


def test_restored_optimizer_takes_the_same_step(layer):
    optimizer = MuonAdamW(layer, weight_decay=0.5)
    apply_random_gradients(layer, optimizer, seed=0)
    restored_layer = copy.deepcopy(layer)
    restored_optimizer = MuonAdamW(restored_layer, weight_decay=0.5)
    restored_optimizer.load_state_dict(copy.deepcopy(optimizer.state_dict()))
    apply_random_gradients(layer, optimizer, seed=1)
    apply_random_gradients(restored_layer, restored_optimizer, seed=1)
    torch.testing.assert_close(restored_layer.state_dict(), layer.state_dict(), rtol=0, atol=0)
