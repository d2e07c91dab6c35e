"""Batched inference: over a list of inputs, or over concurrent calls."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import batched
from threading import Lock

import torch
from torch import nn

from plainact.nn.device import get_device, limit_thread_to_one_core
from plainact.progress import track_progress

MAX_THREAD_COUNT = 8  # more would only wait for the interpreter lock
GPU_BATCH_MULTIPLE = 8


def scale_batch_size(cpu_batch_size: int, module: nn.Module) -> int:
    """Return `cpu_batch_size`, which fits a CPU's cache, or more if `module` is on a GPU."""
    return cpu_batch_size * (1 if get_device(module).type == "cpu" else GPU_BATCH_MULTIPLE)


def map_batches[Input, Output](
    process_batch: Callable[[list[Input]], Iterable[Output]],
    inputs: Sequence[Input],
    get_length: Callable[[Input], int],
    batch_size: int = 256,
    title: str | None = None,
    is_stochastic: bool = False,
) -> list[Output]:
    """Process `inputs` in batches of similar length, and return the outputs in the inputs' order.

    The matrix products are too small to parallelize well, so each core takes whole batches.

    Args:
        process_batch: Returns one output for each input of a batch. It runs without gradients.
        inputs: The items to process.
        get_length: The sort key that groups inputs into batches.
        batch_size: The number of inputs in a batch.
        title: The label of the progress bar, or None for no bar.
        is_stochastic: Whether `process_batch` uses the global generator, which needs one thread.
    """
    order = sorted(range(len(inputs)), key=lambda index: get_length(inputs[index]))
    batches = list(batched(order, batch_size, strict=False))

    def process_indices(indices: tuple[int, ...]) -> dict[int, Output]:
        with torch.no_grad():
            batch_outputs = process_batch([inputs[index] for index in indices])
            return dict(zip(indices, batch_outputs, strict=True))

    thread_count = min(torch.get_num_threads(), len(batches), MAX_THREAD_COUNT)
    outputs: dict[int, Output] = {}
    with ExitStack() as stack:
        batch_outputs: Iterator[dict[int, Output]] = map(process_indices, batches)
        if thread_count > 1 and not is_stochastic:
            pool = ThreadPoolExecutor(thread_count, initializer=limit_thread_to_one_core)
            stack.callback(pool.shutdown, cancel_futures=True)
            batch_outputs = pool.map(process_indices, batches)
        for _ in track_progress(batches, title) if title and len(batches) > 1 else batches:
            outputs |= next(batch_outputs)
    return [outputs[index] for index in range(len(inputs))]


class DynamicBatcher[Input, Output]:
    """Runs waiting calls through `process_batch` together when a thread of `executor` is free."""

    def __init__(
        self, process_batch: Callable[[list[Input]], Iterable[Output]], executor: ThreadPoolExecutor
    ) -> None:
        self._process_batch, self._executor = process_batch, executor
        self._requests: list[tuple[Input, Future[Output]]] = []
        self._lock = Lock()

    def __call__(self, item: Input) -> Output:
        """Block until `item` has been processed, and return its output."""
        with self._lock:
            self._requests.append((item, future := Future[Output]()))
        self._executor.submit(self._process_requests)
        return future.result()

    @torch.inference_mode()
    def _process_requests(self) -> None:
        with self._lock:
            requests, self._requests = self._requests, []
        if requests:
            items, futures = zip(*requests, strict=True)
            try:
                outputs = [*self._process_batch([*items])]
            except Exception as error:
                for future in futures:
                    future.set_exception(error)
            else:
                for future, output in zip(futures, outputs, strict=True):
                    future.set_result(output)
