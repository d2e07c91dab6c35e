"""The training loop of every stage.

A step's batch and random state follow from the seed and the step's number alone. A checkpoint
therefore needs only the weights, the optimizer and that number to resume to the same result.
"""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import Annotated

import numpy as np
import safetensors.torch
import torch
from msgspec import Meta, Struct, field
from torch import Tensor, nn

from plainact.arrays import IntArray
from plainact.constraints import PositiveFloat
from plainact.errors import PlainactError
from plainact.io_utils import read_bytes, translate_errors, write_atomically
from plainact.nn.device import enable_mixed_precision, get_device, prepare_device, release_memory
from plainact.nn.distributed import get_rank, shard_batch, wrap_data_parallel
from plainact.nn.optimizer import MuonAdamW
from plainact.progress import logger, track_progress

CHECKPOINT_INTERVAL_SECONDS = 30
BATCHES_PER_BUCKET = 24  # examples are sorted by length within this many batches
MIN_DECAY_STEPS = 60
WARMUP_FRACTION, COOLDOWN_FRACTION = 0.03, 0.7  # of the steps

# From a batch's example indices and the fraction of steps completed, to a scalar loss.
LossFunction = Callable[[list[int], float], Tensor]


class OptimizationConfig(Struct, frozen=True, forbid_unknown_fields=True):
    """The length and rates of one stage. It ends at `max_steps` or `max_epochs`, if sooner.

    `decay_epochs` is the timescale on which weight decay forgets a step.
    """

    max_steps: Annotated[int, Meta(ge=0)] = field(name="steps")
    max_epochs: PositiveFloat = field(name="passes")
    batch_size: Annotated[int, Meta(gt=0)] = field(default=128, name="batch")
    learning_rate: PositiveFloat = field(default=4e-3, name="rate")
    decay_epochs: PositiveFloat = field(default=4, name="horizon")

    def count_steps(self, example_count: int) -> int:
        """Return the number of steps for `example_count` examples."""
        steps_per_epoch = math.ceil(example_count / self.batch_size)
        return min(self.max_steps, math.ceil(self.max_epochs * steps_per_epoch))

    def compute_weight_decay(self, example_count: int) -> float:
        """Return the weight decay, which is stronger for a smaller `example_count`."""
        decay_steps = max(self.decay_epochs * example_count / self.batch_size, MIN_DECAY_STEPS)
        return 1 / (self.learning_rate * decay_steps)


class _LossModule(nn.Module):
    """Makes a loss function the forward pass of `module`, as DistributedDataParallel requires."""

    def __init__(self, module: nn.Module, compute_loss: LossFunction) -> None:
        super().__init__()
        self.module, self._compute_loss = module, compute_loss

    def forward(self, example_indices: list[int], progress: float) -> Tensor:
        with enable_mixed_precision(get_device(self.module)):
            return self._compute_loss(example_indices, progress)


@dataclass(frozen=True)
class Trainer:
    """Trains stages reproducibly from `seed`. `get_checkpoint_path` takes a stage's name."""

    seed: int
    get_checkpoint_path: Callable[[str], Path] | None = None

    def create_module[**P, M: nn.Module](
        self, factory: Callable[P, M], *args: P.args, **kwargs: P.kwargs
    ) -> M:
        """Call `factory` with `args` and `kwargs` under the seed, and move it to the device."""
        torch.manual_seed(self.seed)
        return factory(*args, **kwargs).to(prepare_device())

    def load_if_finished(self, stage: str, module: nn.Module, step_count: int) -> bool:
        """Load `module` from `stage`'s checkpoint if it is at `step_count`; return whether so."""
        path = self.get_checkpoint_path(stage) if self.get_checkpoint_path else None
        if not path or not path.exists():
            return False
        with _open_checkpoint(path) as tensors:
            if is_finished := int(tensors["step"]) == step_count:
                module.eval().load_state_dict(_select_prefix("weights/", tensors))
        return is_finished

    def fit(
        self,
        stage: str,
        module: nn.Module,
        compute_loss: LossFunction,
        example_lengths: Sequence[int],
        config: OptimizationConfig,
    ) -> None:
        """Train a module, resuming from the stage's checkpoint if there is one.

        Args:
            stage: Names the checkpoint and the log lines.
            module: The parameters to train. It is left in evaluation mode.
            compute_loss: The mean loss of a batch.
            example_lengths: One sort key for each example, so that a batch has similar lengths.
            config: The number of steps and the rates.
        """
        step_count = config.count_steps(len(example_lengths))
        module.eval()
        if not step_count:
            return
        optimizer = MuonAdamW(module, config.compute_weight_decay(len(example_lengths)))
        path = self.get_checkpoint_path(stage) if self.get_checkpoint_path else None
        first_step = _load_checkpoint(path, module, optimizer) if path else 0
        if first_step:
            logger.info("%s: resuming at step %d of %d", stage, first_step, step_count)
        all_batches = iterate_batches(example_lengths, config.batch_size, self.seed)
        batches = islice(all_batches, first_step, None)
        start_time = checkpoint_time = time.monotonic()
        losses = []
        loss_module = wrap_data_parallel(_LossModule(module, compute_loss).train())
        release_memory()
        for step in track_progress(range(first_step, step_count), stage):
            torch.manual_seed(self.seed * 1_000_003 + step + step_count * get_rank())
            shard, loss_weight = shard_batch(next(batches))
            loss = loss_module(shard, step / step_count) * loss_weight
            loss.backward()
            if not torch.isfinite(loss + nn.utils.clip_grad_norm_(module.parameters(), 1.0)):
                raise PlainactError(
                    f"Training stopped: the {stage} loss became NaN or infinite at step "
                    f"{step + 1}. Lower its `rate` with --config, and train into a new directory."
                )
            optimizer.step(config.learning_rate * _schedule_learning_rate(step, step_count))
            module.zero_grad()
            losses.append(loss.item())
            is_due = time.monotonic() - checkpoint_time > CHECKPOINT_INTERVAL_SECONDS
            if path and (is_due or step + 1 == step_count) and get_rank() == 0:
                _save_checkpoint(path, module, optimizer, step + 1)
                release_memory()
                checkpoint_time = time.monotonic()
        module.eval()
        if losses:
            seconds, recent_loss = time.monotonic() - start_time, np.mean(losses[-50:])
            logger.info(
                "%s: %d steps in %.0f s, loss %.3f", stage, len(losses), seconds, recent_loss
            )


def iterate_batches(lengths: Sequence[int], batch_size: int, seed: int) -> Iterator[list[int]]:
    """Yield example indices for ever, shuffled by `seed`: `batch_size` of similar `lengths`."""
    length_array = np.asarray(lengths)
    for epoch in count():
        rng = np.random.default_rng([seed, epoch])
        batches = []
        for bucket in _split_indices(
            rng.permutation(len(lengths)), batch_size * BATCHES_PER_BUCKET
        ):
            sorted_bucket = bucket[np.argsort(length_array[bucket], kind="stable")]
            batches += _split_indices(sorted_bucket, batch_size)
        yield from (batches[index].tolist() for index in rng.permutation(len(batches)))


def _schedule_learning_rate(step: int, step_count: int) -> float:
    """Return the multiplier of a trapezoidal schedule."""
    warmup = (step + 1) / (WARMUP_FRACTION * step_count)
    return min(1, warmup, (step_count - step) / (COOLDOWN_FRACTION * step_count))


def _split_indices(indices: IntArray, chunk_size: int) -> list[IntArray]:
    """Split into chunks of `chunk_size`, but for the last two, which share the remainder."""
    boundaries = [*range(chunk_size, len(indices), chunk_size)]
    if boundaries:
        boundaries[-1] = (boundaries[-1] - chunk_size + len(indices)) // 2
    return np.split(indices, boundaries)


def _save_checkpoint(path: Path, module: nn.Module, optimizer: MuonAdamW, step: int) -> None:
    tensors = {f"weights/{name}": tensor for name, tensor in module.state_dict().items()}
    tensors |= {f"optimizer/{name}": tensor for name, tensor in optimizer.state_dict().items()}
    write_atomically(path, safetensors.torch.save(tensors | {"step": torch.tensor(step)}))


def _load_checkpoint(path: Path, module: nn.Module, optimizer: MuonAdamW) -> int:
    if not path.exists():
        return 0
    with _open_checkpoint(path) as tensors:
        module.load_state_dict(_select_prefix("weights/", tensors))
        optimizer.load_state_dict(_select_prefix("optimizer/", tensors))
        return int(tensors["step"])


@contextmanager
def _open_checkpoint(path: Path) -> Iterator[dict[str, Tensor]]:
    error_message = (
        "is a damaged checkpoint, or another release's; delete it to train that stage again"
    )
    with translate_errors(path, error_message, safetensors.SafetensorError, RuntimeError, KeyError):
        yield safetensors.torch.load(read_bytes(path))


def _select_prefix(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {
        name.removeprefix(prefix): tensor
        for name, tensor in tensors.items()
        if name.startswith(prefix)
    }
