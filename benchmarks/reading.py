"""Read a large study from CSV."""

import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.measuring import duration, peak_megabytes, require, table
from ctestlab.study import read_study

_PASSAGES, _GAPS, _PASSAGES_EACH = 4000, 20, 5
# The ending, the whole word, a blank, and slips that grow rarer down the list, as real ones do.
_TYPED = ["rk", "zork", "", *(f"r{a}{b}" for a in "aeiou" for b in "bcdfghjklmnpqrstvwxz")]
_SLIPS = 1 / np.arange(1, len(_TYPED) - 2)
_SHARES = np.r_[0.55, 0.05, 0.15, 0.25 * _SLIPS / _SLIPS.sum()]


def report(rows: int = 10_000_000) -> str:
    """A fresh process does the reading, so that the peak is its own; imports count toward it."""
    with tempfile.TemporaryDirectory() as folder:
        written = _write_study(Path(folder), rows // (_GAPS * _PASSAGES_EACH))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            read, seconds, peak = pool.submit(_read, folder).result()
    require(read == written, f"Wrote {written} answers and right ones, but read {read}.")
    row = {
        "work": f"reading and scoring {read[0]:,} answer rows from CSV",
        "time": duration(seconds),
        "peak memory": f"{peak:,.0f} MB",
    }
    return f"{table(row)}\n\nOne run, in a fresh process, on a simulated study."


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
