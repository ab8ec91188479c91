"""Weigh a masked language model's accuracy on the 2019 study against its time.

    python scripts/measure_gap_model.py [MODEL]

MODEL is one of the RoBERTa family, by default the shipped one. The figures are in
docs/model-card-gaps.md.
"""

import os
import statistics
import sys
import tempfile
import time

from ctestlab.chapter import interval
from ctestlab.datasets import load_study
from ctestlab.datasets.sample_study import sample_passages
from ctestlab.experiments.gaps.data import gap_data
from ctestlab.experiments.gaps.prediction import Comparison
from ctestlab.models.gaps import predict_gaps
from features.gaps import language_model
from features.passages import parse_passage
from lltm.metrics import pearson, rmse

TIMED_PASSAGES = 5


def seconds_a_passage() -> list[float]:
    """Time new 20-gap passages with an empty cache, after one that loads the models."""
    seconds = []
    with tempfile.TemporaryDirectory() as empty:
        os.environ["CTESTLAB_CACHE"] = empty
        for marked in sample_passages()["marked"][: TIMED_PASSAGES + 1]:
            start = time.process_time()
            predict_gaps({"timed": parse_passage(marked)})
            seconds.append(time.process_time() - start)
    return seconds[1:]


def main(model: str = language_model.MODEL) -> None:
    language_model.MODEL = model
    comparison = Comparison(gap_data(load_study("public")))
    print("r", interval(*comparison.estimate(pearson, comparison.shipped)))
    print("RMSE", interval(*comparison.estimate(rmse, comparison.shipped), digits=3))
    seconds = seconds_a_passage()
    print(
        f"CPU seconds a passage: median {statistics.median(seconds):.1f}, most {max(seconds):.1f}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
