"""Read a large study from CSV: ``python benchmarks/reading.py [ROWS]``."""

import json
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from ctestlab.study import read_study

__all__ = ["measure", "peak_megabytes"]

_PASSAGES, _GAPS, _PASSAGES_EACH = 4000, 20, 5
# The ending, the whole word, a blank, and slips that grow rarer down the list, as real ones do.
_TYPED = ["rk", "zork", "", *(f"r{a}{b}" for a in "aeiou" for b in "bcdfghjklmnpqrstvwxz")]
_SLIPS = 1 / np.arange(1, len(_TYPED) - 2)
_SHARES = np.r_[0.55, 0.05, 0.15, 0.25 * _SLIPS / _SLIPS.sum()]


def measure(rows: int = 10_000_000) -> list[dict]:
    """Return the ``work``, ``seconds`` and ``peak_megabytes`` of reading, checking and scoring.

    A fresh process does the reading, so that the peak is its own; imports count toward the peak.
    """
    with tempfile.TemporaryDirectory() as folder:
        written = _write_study(Path(folder), rows // (_GAPS * _PASSAGES_EACH))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            read, seconds, peak = pool.submit(_read, folder).result()
    if read != written:
        raise AssertionError(f"Wrote {written} answers and right ones, but read {read}.")
    work = f"reading and scoring {read[0]:,} answer rows from CSV"
    return [{"work": work, "seconds": seconds, "peak_megabytes": peak}]


def _write_study(folder: Path, people: int) -> tuple[int, int]:
    """Return how many answers were written, and how many of them are right."""
    rng, right, text = np.random.default_rng(0), 0, " ".join(["vlim zo[rk]"] * _GAPS)
    passages = "".join(f"t{number},{text}\n" for number in range(_PASSAGES))
    (folder / "passages.csv").write_text("passage_id,text\n" + passages, encoding="utf-8")
    with (folder / "answers.csv").open("w", encoding="utf-8") as file:
        file.write("person_id,passage_id,gap,answer\n")
        for person in range(people):
            taken = rng.choice(_PASSAGES, _PASSAGES_EACH, replace=False)
            typed = rng.choice(len(_TYPED), (_PASSAGES_EACH, _GAPS), p=_SHARES)
            right += int((typed < 2).sum())
            file.writelines(
                f"s{person:06},t{passage},{gap},{_TYPED[answer]}\n"
                for passage, answers in zip(taken.tolist(), typed.tolist(), strict=True)
                for gap, answer in enumerate(answers, start=1)
            )
    return people * _PASSAGES_EACH * _GAPS, right


def _read(folder: str) -> tuple[tuple[int, int], float, float]:
    start = time.perf_counter()
    answers = read_study(folder).answers
    seconds = time.perf_counter() - start
    return (len(answers), int(answers["correct"].sum())), seconds, peak_megabytes()


def peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, getrusage starts from the peak of the parent process
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # bytes on macOS


if __name__ == "__main__":
    print(json.dumps(measure(*map(int, sys.argv[1:]))))
