"""What users wait for: the quick commands, and the books."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from statistics import median

from benchmarks.measuring import duration, require, table, timed, verdict


def startup_report() -> str:
    with tempfile.TemporaryDirectory() as folder:
        _ctestlab("template", study := Path(folder, "study"))
        rows = table(
            _row("`ctestlab --help`", timed(lambda: _ctestlab("--help"), 7)[0], 1),
            _row("`ctestlab check`", timed(lambda: _ctestlab("check", study), 7)[0], 2),
        )
        _write_class(pilot := Path(folder, "pilot"))
        calibrate = "calibrate", pilot, "--out", Path(folder, "results")
        costs = table(
            _row("`ctestlab check`", _cpu_seconds("check", pilot), 3),
            _row("`ctestlab calibrate --no-text`", _cpu_seconds(*calibrate, "--no-text"), 4),
            _row("`ctestlab calibrate`, new passages", _cold_cpu_seconds(*calibrate), 12),
            _row("`ctestlab calibrate`, features cached", _cpu_seconds(*calibrate)),
        )
    return (
        f"{rows}\n\nMedians of seven runs. The study is the one that `ctestlab template` writes."
        f"\n\n{costs}\n\nCPU time, as medians of three runs, with 30 simulated people who typed "
        "answers to four sample passages. The models are on disk."
    )


def gap_report() -> str:
    import pandas as pd

    from ctestlab.datasets.sample_study import SAMPLE_FOLDER

    files = {"en": "passages.csv", "de": "passages-de.csv"}
    seconds: dict[str, list[float]] = {code: [] for code in files}
    for _, (code, name) in product(range(3), files.items()):  # by turns, so that both meet any load
        with tempfile.TemporaryDirectory() as folder:
            texts = pd.read_csv(SAMPLE_FOLDER / name).groupby("cefr").head(1).head(5)
            texts[["passage_id", "text"]].to_csv(file := Path(folder, "texts.csv"), index=False)
            seconds[code].append(_cold_cpu_seconds("gap", file, "--gaps", "20", rounds=1))
    english, german = (median(seconds[code]) for code in files)
    twice = verdict(f"at most twice as long (it is {german / english:.2f})", german <= 2 * english)
    rows = table(
        _row("five English texts", english, 12),
        _row("five German texts", german) | {"target": twice},
    )
    return (
        f"{rows}\n\nCPU time of `ctestlab gap --gaps 20`, as medians of three runs, on one sample "
        "passage of each level from A1 to C1. The models are on disk, and the cache is empty."
    )


def book_report(study: str, cold_limit: float, warm_limit: float | None = None) -> str:
    with tempfile.TemporaryDirectory() as folder, _empty_cache() as cache:
        arguments = "book", "--study", study, "--out", Path(folder, "book")

        def build() -> float:
            return timed(lambda: _ctestlab(*arguments, CTESTLAB_CACHE=cache), rounds=1)[0]

        cold, unchanged = build(), build()
        shutil.rmtree(Path(cache, "chapters"))
        rows = table(
            _row("with empty caches", cold, cold_limit),
            _row("with vectors and parses cached", build(), warm_limit),
            _row("with no chapter changed", unchanged),
        )
    return f"{rows}\n\nOne run each of `ctestlab book --study {study}`, with the models on disk."


def _write_class(folder: Path) -> None:
    """Write a study of 30 people who all took the same four passages."""
    import numpy as np
    import pandas as pd
    from scipy.special import expit

    from ctestlab.datasets.sample_study import sample_passages
    from features.passages import parse_passage

    rng, passages = np.random.default_rng(0), sample_passages().head(4)
    ability, rows = rng.normal(size=30), []
    for passage_id, marked in passages[["passage_id", "marked"]].values:
        for number, gap in enumerate(parse_passage(marked).gaps, start=1):
            ending = gap.endings[0]
            right = rng.random(30) < expit(ability - rng.normal(-0.5, 1.5))
            typed = np.where(right, ending, rng.choice(["", ending[:-1], ending + "s", "e"], 30))
            rows += [(f"simulated-{who}", passage_id, number, x) for who, x in enumerate(typed)]
    folder.mkdir()
    answers = pd.DataFrame(rows, columns=["person_id", "passage_id", "gap", "answer"])
    answers.to_csv(folder / "answers.csv", index=False)
    texts = passages[["passage_id"]].assign(text=passages["marked"])
    texts.to_csv(folder / "passages.csv", index=False)


@contextmanager
def _empty_cache() -> Iterator[str]:
    """Yield a cache folder that holds only spaCy's models, so that no download is timed."""
    from features import pipelines
    from features.languages import LANGUAGES

    with tempfile.TemporaryDirectory() as folder:
        for language in LANGUAGES.values():
            parser = pipelines.pipeline(language.parser).path
            Path(folder, parser.name).symlink_to(parser)
        yield folder


def _cold_cpu_seconds(*arguments: str | Path, rounds: int = 3) -> float:
    seconds = []
    for _ in range(rounds):
        with _empty_cache() as cache:
            seconds.append(_cpu_seconds(*arguments, rounds=1, CTESTLAB_CACHE=cache))
    return median(seconds)


def _cpu_seconds(*arguments: str | Path, rounds: int = 3, **settings: str) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    seconds = []
    for _ in range(rounds):
        before = spent()
        _ctestlab(*arguments, **settings)
        seconds.append(spent() - before)
    return median(seconds)


def _row(work: str, seconds: float, limit: float | None = None) -> dict[str, str]:
    row = {"work": work, "time": duration(seconds), "target": ""}
    if limit:
        most = f"{limit / 60:g} min" if limit >= 60 else f"{limit:g} s"
        row["target"] = verdict(f"under {most}", seconds < limit)
    return row


def _ctestlab(*arguments: str | Path, **settings: str) -> None:
    command = [Path(sys.executable).with_name("ctestlab"), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | settings)
    require(done.returncode == 0, f"ctestlab {arguments[0]} failed: {done.stderr}")
