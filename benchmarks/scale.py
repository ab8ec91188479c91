"""Time and memory of the default fit, at the paper's size and at ten times that."""

import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import lltm
from benchmarks import workloads
from benchmarks.measuring import duration, peak_megabytes, require, table, timed, verdict


def report() -> str:
    (seconds, peak, idle), (more_seconds, higher_peak, _) = _measure(1), _measure(10)
    slower, larger = more_seconds / seconds, (higher_peak - idle) / (peak - idle)

    def row(scale: int, seconds: float, megabytes: float, target: str) -> dict[str, str]:
        return {
            "sessions": f"{scale * workloads.PAPER_SESSIONS:,}",
            "passages": f"{scale * workloads.PAPER_PASSAGES:,}",
            "time": duration(seconds),
            "peak memory": f"{megabytes:,.0f} MB",
            "target": target,
        }

    rows = table(
        row(1, seconds, peak, verdict("2 GB", peak <= 2000)),
        row(
            10, more_seconds, higher_peak, verdict("at most twelvefold", max(slower, larger) <= 12)
        ),
    )
    return f"""{rows}

Time grows {slower:.1f}-fold. Memory grows {larger:.1f}-fold, not counting the {idle:,.0f} MB that
Python and the libraries hold from the start. Each default fit runs once, in a fresh process that
reads simulated sessions and {workloads.PAPER_FEATURES} simulated features from a file."""


def _measure(scale: int) -> tuple[float, float, float]:
    vectors, responses = workloads.bank(scale)
    with tempfile.TemporaryDirectory() as folder:
        np.savez(file := Path(folder, "bank.npz"), vectors=vectors, **vars(responses))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(_fit, file).result()


def _fit(file: Path) -> tuple[float, float, float]:
    """Return the seconds, and the peak megabytes after and before."""
    idle, arrays = peak_megabytes(), dict(np.load(file))
    vectors = arrays.pop("vectors")
    seconds, fit = timed(lambda: lltm.fit(vectors, lltm.Responses(**arrays)), rounds=1)
    require(fit.converged, "The fit has not converged.")
    return seconds, peak_megabytes(), idle
