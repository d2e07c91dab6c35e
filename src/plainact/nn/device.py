"""The device that models run on, their training precision, and CPU resource settings."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

import torch
from torch import nn

from plainact.errors import PlainactError

_HAS_GLIBC = platform.libc_ver()[0] == "glibc"
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
# PyTorch and oneDNN each cache a kernel for the last 1,024 shapes, at nearly a megabyte apiece.
_KERNEL_CACHE_SIZES = {"LRU_CACHE_CAPACITY": "16", "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "256"}
_selected_device: ContextVar[str | None] = ContextVar("selected_device", default=None)


@contextmanager
def select_device(name: str | None) -> Iterator[None]:
    """Make `prepare_device` return the device `name` in the block. None changes nothing."""
    if name is not None:
        gpu_names = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
        names = ["cpu", *(["cuda"] if gpu_names else []), *gpu_names]
        if name not in names:
            raise PlainactError(f"--device: {name!r} is not available. Use: {', '.join(names)}.")
    token = _selected_device.set(name or _selected_device.get())
    try:
        yield
    finally:
        _selected_device.reset(token)


def prepare_device() -> torch.device:
    """Return the selected device, or else a GPU if there is one and otherwise the CPU."""
    _configure_allocator()
    return torch.device(_selected_device.get() or ("cuda" if torch.cuda.is_available() else "cpu"))


@cache
def _configure_allocator() -> None:
    for variable, cache_size in _KERNEL_CACHE_SIZES.items():
        os.environ.setdefault(variable, cache_size)
    if _HAS_GLIBC:
        # By default each large tensor is mapped afresh, and page faults take a tenth of the time.
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 256 << 20)


def limit_thread_to_one_core() -> None:
    """Make the calling thread's operators serial. `torch.set_num_threads` affects all threads."""
    from threadpoolctl import threadpool_limits

    torch.get_num_threads()  # PyTorch sets a thread's count on first use, which would undo ours
    threadpool_limits(1, "openmp")


def release_memory() -> None:
    """Return freed heap memory to the system, since tensors of varying size fragment it."""
    if _HAS_GLIBC:
        ctypes.CDLL(None).malloc_trim(0)


def get_device(module: nn.Module) -> torch.device:
    """Return the device of the parameters of `module`."""
    return next(module.parameters()).device


def enable_mixed_precision(device: torch.device) -> torch.autocast:
    """Return a context that computes in bfloat16 if `device` supports it natively.

    Only training uses it. In float32 a prediction does not depend on the rest of its batch.
    """
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


def disable_mixed_precision(device: torch.device) -> torch.autocast:
    """Return a float32 context on `device`, for decoding or for summing small probabilities."""
    return torch.autocast(device.type, enabled=False)


@cache
def has_bfloat16(device: torch.device) -> bool:
    """Return whether `device` has bfloat16 hardware. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
