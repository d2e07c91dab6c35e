"""Data-parallel training over the processes that `torchrun` starts."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import distributed, nn
from torch.nn.parallel import DistributedDataParallel

from plainact.nn.device import prepare_device


@contextmanager
def join_process_group() -> Iterator[None]:
    """Join the other processes, if there are any and the caller has not joined them."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1 or distributed.is_initialized():
        yield
        return
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
    distributed.init_process_group(distributed.get_default_backend_for_device(prepare_device()))
    try:
        yield
    finally:
        distributed.destroy_process_group()


def get_rank() -> int:
    """Return this process's rank. Rank 0 writes the files."""
    return distributed.get_rank() if _is_distributed() else 0


def wait_for_all_ranks() -> None:
    """Block until every process has called this."""
    if _is_distributed():
        distributed.barrier()


def shard_batch(example_indices: list[int]) -> tuple[list[int], float]:
    """Return this rank's shard of `example_indices` and its loss weight.

    The weight corrects the all-reduce's mean for unequal shards. A rank with an empty shard gets
    one example with weight 0, so that it joins the all-reduce.
    """
    world_size = distributed.get_world_size() if _is_distributed() else 1
    shard = example_indices[get_rank() :: world_size]
    if not shard:
        return example_indices[:1], 0.0
    return shard, len(shard) * world_size / len(example_indices)


def wrap_data_parallel(module: nn.Module) -> nn.Module:
    """Return `module`, wrapped so that its gradients are averaged over any other processes."""
    if not _is_distributed():
        return module
    # A stage may leave some parameters out of its loss.
    return DistributedDataParallel(module, find_unused_parameters=True)


def _is_distributed() -> bool:
    return distributed.is_available() and distributed.is_initialized()
