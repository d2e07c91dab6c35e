import torch
from threadpoolctl import threadpool_limits

from plainact.nn.memory import KeyValueMemory
from plainact.nn.trainer import OptimizationConfig, Trainer


def test_memory_learns_to_retrieve_words_and_stop():
    trainer, targets = Trainer(0), [[], [2], [0, 3]]
    memory = trainer.create_module(KeyValueMemory, 4, 16).cpu()
    queries, config = torch.randn(3, 16), OptimizationConfig(200, 200, learning_rate=0.05)
    trainer.fit("toy", memory, lambda *_: memory.compute_loss(queries, targets), [1], config)
    word_indicators = memory.retrieve_words(queries, 3, torch.zeros(3, 4)).sum(1)
    assert [row.nonzero()[:, 0].tolist() for row in word_indicators] == targets


@torch.no_grad()
def test_min_hops_overrides_a_closed_gate():
    torch.manual_seed(0)
    memory = KeyValueMemory(4, 16)
    memory.gate.bias.fill_(-100)
    hops = memory.retrieve_words(torch.randn(3, 16), 3, torch.zeros(3, 4), min_hops=1)
    assert hops.sum(2).tolist() == [[1, 0, 0]] * 3


def test_log_probs_equal_the_negative_loss():
    torch.manual_seed(0)
    memory, queries, targets = KeyValueMemory(5, 8), torch.randn(2, 8), [[], [4], [0, 3, 1]]
    losses = [
        [memory.compute_loss(query[None], [target]).item() for target in targets]
        for query in queries
    ]
    log_probs = memory.compute_log_probs(queries, targets)
    assert torch.allclose(log_probs, -torch.tensor(losses), atol=1e-4)


def test_gradient_is_deterministic_with_several_threads():
    memory, queries = KeyValueMemory(4, 128), torch.randn(600, 128)
    targets = [[0, 3], [2], []] * 200
    with threadpool_limits(2, "openmp"):
        losses = (memory.compute_loss(queries, targets) for _ in range(20))
        gradients = [torch.autograd.grad(loss, memory.values)[0] for loss in losses]
    assert all(torch.equal(gradients[0], gradient) for gradient in gradients[1:])
