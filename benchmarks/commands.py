"""What users wait for: the quick commands, and the books."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import duration, require, table, timed, verdict


def startup_report() -> str:
    with tempfile.TemporaryDirectory() as folder:
        _ctestlab("template", study := Path(folder, "study"))
        rows = table(
            _row("`ctestlab --help`", timed(lambda: _ctestlab("--help"), 7)[0], 1),
            _row("`ctestlab check`", timed(lambda: _ctestlab("check", study), 7)[0], 2),
        )
    return f"{rows}\n\nMedians of seven runs. The study is the one that `ctestlab template` writes."


def book_report(study: str, cold_limit: float, warm_limit: float | None = None) -> str:
    from features.parsing import english

    with tempfile.TemporaryDirectory() as folder:
        cache = Path(folder, "cache")
        settings = {"CTESTLAB_CACHE": str(cache), "CTESTLAB_SPACY_MODEL": str(english().path)}
        arguments = "book", "--study", study, "--out", Path(folder, "book")

        def build() -> float:
            return timed(lambda: _ctestlab(*arguments, **settings), rounds=1)[0]

        cold, unchanged = build(), build()
        shutil.rmtree(cache / "chapters")
        rows = table(
            _row("with empty caches", cold, cold_limit),
            _row("with vectors and parses cached", build(), warm_limit),
            _row("with no chapter changed", unchanged),
        )
    return f"{rows}\n\nOne run each of `ctestlab book --study {study}`, with the models on disk."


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
