"""Long work: its progress, and its tasks spread over the cores or over a Dask cluster."""

import os
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, TypeVar

from tqdm import tqdm

from features.errors import SettingError

__all__ = ["parallel_map"]

Task = TypeVar("Task")
Result = TypeVar("Result")

_WORTH_SECONDS = 20  # new processes take seconds to import torch, so less work stays here
_CONNECT_SECONDS = 15
_WORKER_SECONDS = 30  # in which a cluster that scales on demand, or lost its last, finds a worker
_POLL_SECONDS = 1
_on_cluster = ContextVar("on_cluster", default=False)


def progress(steps: Iterable[Task], label: str, total: int | None = None) -> Iterable[Task]:
    """Yield the steps, with a bar on a terminal after the first two seconds."""
    return tqdm(steps, desc=label, total=total, delay=2, leave=False, disable=None)


def parallel_map(
    function: Callable[[Task], Result], tasks: Iterable[Task], *, multithreaded: bool = False
) -> Iterator[Result]:
    """Yield ``function(task)`` for each task, in order. The function may be a closure.

    Tasks go to the Dask cluster whose address ``CTESTLAB_SCHEDULER`` gives. Without one, long
    work goes to a process for each core, or for each of ``OMP_NUM_THREADS``, unless the function
    is ``multithreaded`` and so uses the cores already. A task must not rely on shared state,
    such as one random generator: give each its own seed.
    """
    tasks, address = list(tasks), os.environ.get("CTESTLAB_SCHEDULER")
    if _on_cluster.get():  # a task that waited for tasks of its own could block the cluster
        return map(function, tasks)
    if address and tasks:
        return _cluster_map(function, tasks, address)
    return map(function, tasks) if multithreaded else _local_map(function, tasks)


def _local_map(function: Callable[[Task], Result], tasks: list[Task]) -> Iterator[Result]:
    import joblib

    limit = os.environ.get("OMP_NUM_THREADS", "")
    cores = min(joblib.cpu_count(), int(limit)) if limit.isdigit() else joblib.cpu_count()
    start = time.monotonic()
    for done, task in enumerate(tasks):
        left = len(tasks) - done
        expected = left * (time.monotonic() - start) / done if done else 0
        if min(cores, left) > 1 and expected >= _WORTH_SECONDS:
            with joblib.parallel_config("loky", inner_max_num_threads=1):
                pool = joblib.Parallel(min(cores, left), return_as="generator", max_nbytes=None)
            yield from pool(map(joblib.delayed(function), tasks[done:]))
            return
        yield function(task)


def _cluster_map(
    function: Callable[[Task], Result], tasks: list[Task], address: str
) -> Iterator[Result]:
    try:
        from distributed import Client
    except ImportError as error:
        raise SettingError(
            f'To use the scheduler {address}, install Dask: pip install "ctestlab[dask]".'
        ) from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SettingError(
            f"No Dask scheduler answers at {address}. Give its address as tcp://HOST:PORT, or "
            "leave out --scheduler and CTESTLAB_SCHEDULER to work on this machine."
        ) from error
    with client:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # Sent once, with its data. Unlike scattered data, it outlives the worker that holds it.
            shared = client.submit(lambda: function, pure=False)
            futures = client.map(_run, tasks, function=shared, pure=False)
        for future in futures:
            _wait(future, client, address)
            yield future.result()


def _wait(future: Any, client: Any, address: str) -> None:
    """Wait for a task for as long as the cluster has a worker. Dask alone would wait for ever."""
    staffed = time.monotonic()
    while not future.done():
        with suppress(TimeoutError):
            future.exception(timeout=_POLL_SECONDS)
        if future.done() or client.nthreads():
            staffed = time.monotonic()
        elif time.monotonic() - staffed >= _WORKER_SECONDS:
            raise SettingError(
                f"The Dask scheduler at {address} has had no workers for {_WORKER_SECONDS} "
                f"seconds. Start one with `dask worker {address}`, or leave out --scheduler and "
                "CTESTLAB_SCHEDULER to work on this machine."
            )


def _run(task: Task, function: Callable[[Task], Result]) -> Result:
    token = _on_cluster.set(True)
    try:
        return function(task)
    finally:
        _on_cluster.reset(token)
