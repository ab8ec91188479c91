"""Timing, checking and tabulating."""

import resource
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

from tabulate import tabulate

Result = TypeVar("Result")


class BenchmarkError(Exception):
    """A peer is missing, or the answers disagree: the part has no figures to publish."""


def timed(work: Callable[[], Result], rounds: int = 3) -> tuple[float, Result]:
    """Return the median seconds by the clock, and the last result."""
    seconds = []
    for _ in range(rounds):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return median(seconds), result


def timed_by_turns(*works: Callable[[], Result], rounds: int = 5) -> list[tuple[float, Result]]:
    """Time several works like `timed`, so that a slow spell of the machine falls on all of them."""
    runs = zip(*([timed(work, rounds=1) for work in works] for _ in range(rounds)), strict=True)
    return [(median(seconds for seconds, _ in own), own[-1][1]) for own in runs]


def peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, getrusage starts from the peak of the parent process
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # bytes on macOS


def require(holds: object, fault: str) -> None:
    if not holds:
        raise BenchmarkError(fault)


def duration(seconds: float) -> str:
    return f"{seconds / 60:.1f} min" if seconds >= 100 else f"{seconds:#.3g} s"


def verdict(target: str, met: object) -> str:
    return f"{target}: {'met' if met else 'missed'}"


def table(*rows: dict[str, Any]) -> str:
    return tabulate(rows, headers="keys", tablefmt="github", disable_numparse=True)
