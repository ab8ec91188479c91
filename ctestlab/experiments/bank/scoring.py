"""Score a model of the bank on held-out data, and put the scores in a table."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

import lltm
from ctestlab.chapter import by_sign, interval
from ctestlab.experiments.bank.experiment import Experiment
from lltm import metrics
from lltm.metrics import Estimate

Scores = dict[str, Estimate]

HEADINGS = {
    "pearson": "Levels: r",
    "spearman": "Levels: ρ",
    "item_mean": "Passage means: r",
    "cross_entropy": "Cross-entropy",
    "residual_sd": "Residual SD",
    "item_total": "With outside score: r",
    "retest": "Retest: r",
    "truth": "True difficulty: r",
    "coverage": "Inside the 90% interval",
}
LEVEL_METRICS = ("pearson", "spearman")
ANSWER_METRICS = ("item_mean", "cross_entropy", "residual_sd")
PEOPLE_METRICS = ("item_total", "retest")
MISSING = Estimate(np.nan, np.nan, np.nan)


def score_items(experiment: Experiment, items: lltm.Items) -> Scores:
    """Return the paper's five test-taker metrics on the held-out people."""
    held_out, retests = experiment.held_out(), experiment.bank.sessions.retests
    answers = metrics.response_metrics(items.logit(held_out), held_out)
    return answers | metrics.score_metrics(items, held_out, retests)


def score_levels(experiment: Experiment, fit: lltm.Fit) -> Scores:
    """Return the paper's two CEFR metrics on the held-out labelled texts."""
    test = experiment.labelled.held_out
    difficulty = fit.predict(experiment.label_features[test]).difficulty
    return metrics.level_metrics(difficulty, experiment.labelled.levels[test])


def unlinked(difficulty: np.ndarray) -> lltm.Items:
    """Use difficulties learned from labels alone: their zero is arbitrary, so centre them."""
    count = len(difficulty)
    return lltm.Items(difficulty - difficulty.mean(), np.ones(count), np.full(count, np.nan))


def loss_difference(ours: lltm.Items, other: lltm.Items, held_out: lltm.Responses) -> Estimate:
    """Return our cross-entropy minus the other's, paired by person. Below 0, ours is better."""
    mine, theirs = (metrics.row_losses(items.logit(held_out), held_out) for items in (ours, other))
    return metrics.per_gap(mine - theirs, held_out, held_out.person)


def loss_verdict(difference: Estimate) -> str:
    """Put a `loss_difference` in words that complete "ours predicts …"."""
    low, high = round(difference.low, 4), round(difference.high, 4)  # as they are shown
    return by_sign(low, high, "worse than", "better than", "about as well as")


def tabulate(
    rows: Mapping[str, Scores], columns: tuple[str, ...], heading: str = "Model"
) -> pd.DataFrame:
    """Write each named row's scores with their intervals; a missing one is a dash."""
    cells = {
        HEADINGS[column]: [interval(*row.get(column, MISSING), digits=3) for row in rows.values()]
        for column in columns
    }
    return pd.DataFrame({heading: list(rows), **cells})
