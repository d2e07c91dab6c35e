"""Run tasks on a Ray cluster, whose nodes have plainact but may not share the driver's files."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib.util import find_spec
from typing import Any

from plainact.errors import PlainactError

PENDING_TASKS_PER_CPU = 2  # enough to keep workers busy while the driver consumes results


@contextmanager
def connect_to_ray(address: str, local_cpu_count: int | None = None) -> Iterator[None]:
    """Connect for the block to the cluster `address`, unless the program is connected to one.

    The address "local" starts a cluster of `local_cpu_count` cores, by default all of them.
    """
    if not find_spec("ray"):
        raise PlainactError("--ray needs an extra: pip install 'plainact[ray]'")
    options: dict[str, Any] = {}
    if address == "local":  # Ray has no authentication, so it must listen on loopback only
        os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")
        options = {"num_cpus": local_cpu_count, "include_dashboard": False}
    import ray

    if ray.is_initialized():
        yield
        return
    try:
        ray_context = ray.init(address, log_to_driver=False, **options)
    except (ConnectionError, ValueError) as error:
        raise PlainactError(f"--ray {address}: no cluster was found ({error}).") from error
    with ray_context:
        yield


def map_on_ray[Input, Output](
    create_function: Callable[[], Callable[[Input], Output]], inputs: Iterable[Input], address: str
) -> Iterator[Output]:
    """Yield, in order, the output for each of `inputs`, computed on the cluster `address`.

    Each worker calls `create_function` once. Only a few inputs for each core are read ahead.
    """
    with connect_to_ray(address):
        import ray

        # Ray would fetch a reference that is not inside a list for every task.
        task, references = ray.remote(_run_task), [ray.put(create_function)]
        futures: deque[Any] = deque()
        try:
            for item in inputs:
                futures.append(task.remote(references, item))
                cpu_count = ray.cluster_resources().get("CPU", 1)  # a cluster can autoscale
                while len(futures) > PENDING_TASKS_PER_CPU * cpu_count:
                    yield ray.get(futures.popleft())
            while futures:
                yield ray.get(futures.popleft())
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None) or error
            raise PlainactError(f"--ray {address}: a worker failed ({cause}).") from error


def _run_task(references: list[Any], item: object) -> object:
    return _load_function(*references)(item)


@lru_cache(maxsize=1)
def _load_function(reference: Any) -> Callable[[Any], object]:
    import ray

    return ray.get(reference)()
