"""The shipped gap model's features of new passages, and a change in the editor."""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from unittest.mock import patch

import torch

import ctestlab
from benchmarks.measuring import duration, table, verdict
from ctestlab.calibration.pretrained.gaps import gap_design, shipped_weights
from ctestlab.datasets.sample_study import sample_passages
from features.passages import Passage, parse_passage

_PASSAGES, _EDITED = 20, 5


def report() -> str:
    first, *passages = map(
        parse_passage, sample_passages()["marked"].sample(_PASSAGES + 1, random_state=0)
    )
    names, threads = shipped_weights().feature_names, torch.get_num_threads()
    torch.set_num_threads(1)  # a waiting thread spins, and that would count as work
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, CTESTLAB_CACHE=empty):
        gap_design({"p": first}, names)
        features = median(_cpu_seconds(partial(gap_design, {"p": p}, names)) for p in passages)
        gap, word = map(median, zip(*map(_edits, passages[:_EDITED]), strict=True))
    torch.set_num_threads(threads)
    rows = [
        {"work": work, "time": duration(spent), "target": verdict(f"{most} s", spent <= most)}
        for work, spent, most in (
            ("the features of a new passage", features, 0.5),
            ("the editor, after a gap is restored", gap, 1),
            ("the editor, after a word is changed", word, 1),
        )
    ]
    return f"""{table(*rows)}

CPU time on one thread, with the models loaded and the cache empty at first: medians over
{_PASSAGES} English sample passages of 20 gaps, and over {_EDITED} of them in the editor."""


def _edits(passage: Passage) -> tuple[float, float]:
    editor, gap = ctestlab.pretrained("en").edit({"p": passage}), passage.gaps[10]
    restoring = _cpu_seconds(partial(editor.toggle, gap.start))
    marked = editor.view["marked"].replace(f" {gap.word}", " something", 1)
    return restoring, _cpu_seconds(partial(editor.write, marked))


def _cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start
