import math
from itertools import islice

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from plainact import PlainactError
from plainact.nn.trainer import OptimizationConfig, Trainer, iterate_batches


@given(st.lists(st.integers(0, 9), min_size=1, max_size=300), st.integers(1, 9))
def test_epoch_contains_each_example_once(lengths, batch_size):
    batch_count = math.ceil(len(lengths) / batch_size)
    batches = [*islice(iterate_batches(lengths, batch_size, 0), batch_count)]
    assert sorted(index for batch in batches for index in batch) == [*range(len(lengths))]
    assert all(batches)


def test_nan_loss_stops_training():
    module = torch.nn.Linear(1, 1)

    def compute_loss(_, progress):
        return (module.bias.sum() * 0 + 0.45 - progress).sqrt()

    with pytest.raises(PlainactError, match="NaN or infinite at step 6"):
        Trainer(0).fit("toy", module, compute_loss, [1] * 99, OptimizationConfig(10, 99))


def test_only_a_finished_stage_is_loaded(tmp_path):
    trainer = Trainer(0, tmp_path.joinpath)
    trained_module, new_module = torch.nn.Linear(1, 1), torch.nn.Linear(1, 1)
    assert not trainer.load_if_finished("toy", new_module, 3)
    trainer.fit(
        "toy", trained_module, lambda *_: trained_module.bias.sum(), [1], OptimizationConfig(3, 99)
    )
    assert not trainer.load_if_finished("toy", new_module, 4)
    assert new_module.bias != trained_module.bias
    assert trainer.load_if_finished("toy", new_module, 3)
    assert new_module.bias == trained_module.bias
