"""The measures of the paper's section 4.2, with bootstrap intervals."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from lltm.data import Responses
from lltm.likelihood import estimate_abilities
from lltm.results import Items

__all__ = [
    "Estimate",
    "bootstrap",
    "level_metrics",
    "pearson",
    "response_metrics",
    "retest_pairs",
    "rmse",
    "score_metrics",
    "spearman",
]

RESAMPLES = 400


class Estimate(NamedTuple):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


def pearson(x: np.ndarray, y: np.ndarray) -> float:
    """Return Pearson's r: 0 if either side is constant, as in the paper; NaN for under 3 pairs."""
    if len(x) < 3:
        return np.nan
    x, y = np.asarray(x, float), np.asarray(y, float)
    if min(np.ptp(x), np.ptp(y)) < 1e-12:
        return 0.0
    # A bootstrap calls this hundreds of times, and np.corrcoef takes twice as long.
    x, y = x - x.mean(), y - y.mean()
    return float((x @ y / np.sqrt((x @ x) * (y @ y))).clip(-1, 1))


def spearman(x: np.ndarray, y: np.ndarray) -> float:
    """Return Spearman's ρ, with tied values sharing their mean rank."""
    from scipy.stats import rankdata  # scipy.stats takes half a second to load

    return pearson(rankdata(x), rankdata(y))


def rmse(x: np.ndarray, y: np.ndarray) -> float:
    """Return the root mean square of the differences."""
    return float(np.sqrt(np.mean((x - y) ** 2)))


def bootstrap(
    statistic: Callable[..., float], *columns: np.ndarray, clusters: np.ndarray | None = None
) -> Estimate:
    """Return ``statistic(*columns)`` with a seeded percentile interval.

    Rows are resampled, or whole ``clusters`` (a label for each row) where rows depend on each
    other.
    """
    rows = np.arange(len(columns[0]))
    names, cluster = np.unique(rows if clusters is None else clusters, return_inverse=True)
    if len(names) < 3:
        return Estimate(float(statistic(*columns)) if len(rows) else np.nan, np.nan, np.nan)
    rng, values = np.random.default_rng(0), []
    for _ in range(RESAMPLES):
        times = np.bincount(rng.integers(len(names), size=len(names)), minlength=len(names))
        drawn = np.repeat(rows, times[cluster])
        values.append(statistic(*(column[drawn] for column in columns)))
    return Estimate(float(statistic(*columns)), *np.quantile(values, [0.025, 0.975]).tolist())


def level_metrics(difficulty: np.ndarray, levels: np.ndarray) -> dict[str, Estimate]:
    """Correlate difficulties (texts,) with each text's mean label, from (texts[, labels])."""
    level = np.column_stack([levels]).mean(axis=1)
    return {
        "pearson": bootstrap(pearson, difficulty, level),
        "spearman": bootstrap(spearman, difficulty, level),
    }


def row_losses(logit: np.ndarray, responses: Responses) -> np.ndarray:
    """Return each row's cross-entropy in nats, summed over its gaps."""
    return -responses.correct * logit - responses.total * log_expit(-logit)


def per_gap(values: np.ndarray, responses: Responses, clusters: np.ndarray) -> Estimate:
    """Average values that are sums over each row's gaps, resampling the rows' clusters."""
    sums = _sums(clusters, values, responses.total)
    return bootstrap(lambda value, gaps: value.sum() / gaps.sum(), *sums)


def response_metrics(
    logit: np.ndarray, responses: Responses, *, new_items: bool = False
) -> dict[str, Estimate]:
    """Compare held-out scores with the log-odds of a right gap in each row (`Items.logit`).

    Returns the correlation of observed and predicted mean scores over items (``item_mean``),
    the ``cross_entropy`` of a gap in nats, and the ``residual_sd`` of a passage's share of right
    gaps. The first interval resamples items, and the others people, or items if ``new_items``.
    """
    observed, predicted = responses.correct / responses.total, expit(logit)
    ones, residual = np.ones(len(observed)), observed - predicted
    takers, right, expected = _sums(responses.item, ones, observed, predicted)
    clusters = responses.item if new_items else responses.person
    return {
        "item_mean": bootstrap(pearson, right / takers, expected / takers),
        "cross_entropy": per_gap(row_losses(logit, responses), responses, clusters),
        "residual_sd": bootstrap(_pooled_sd, *_sums(clusters, ones, residual, residual**2)),
    }


def score_metrics(
    items: Items, responses: Responses, retests: np.ndarray, dispersion: float = 1.0
) -> dict[str, Estimate]:
    """Score people from their answers alone, and correlate those scores.

    Returns their correlation with the outside scores (``item_total``), and between the two
    sittings of ``retests`` (``retest``), which holds pairs of people, shape (pairs, 2).
    """
    if responses.ability is None:
        raise ValueError("The item-type/total correlation needs outside scores.")
    people = np.unique(responses.person)
    outside = responses.ability[people]
    scores, _ = estimate_abilities(responses, items, dispersion, outside.mean(), outside.std())
    pairs = retests[np.isin(retests, people).all(axis=1)]
    return {
        "item_total": bootstrap(pearson, scores[people], outside),
        "retest": bootstrap(pearson, scores[pairs[:, 0]], scores[pairs[:, 1]]),
    }


def retest_pairs(taker: np.ndarray, day: np.ndarray, within: float = 30) -> np.ndarray:
    """Return all pairs of one taker's sittings at most so many days apart, shape (pairs, 2)."""
    order = np.lexsort((day, taker))
    pairs = [np.zeros((0, 2), int)]
    for lag in range(1, np.unique(taker, return_counts=True)[1].max(initial=0)):
        first, second = order[:-lag], order[lag:]
        close = (taker[first] == taker[second]) & (day[second] - day[first] <= within)
        pairs.append(np.column_stack([first, second])[close])
    return np.concatenate(pairs)


def _sums(index: np.ndarray, *columns: np.ndarray) -> list[np.ndarray]:
    group = np.unique(index, return_inverse=True)[1]
    return [np.bincount(group, column) for column in columns]


def _pooled_sd(count: np.ndarray, total: np.ndarray, squares: np.ndarray) -> float:
    return float(np.sqrt(max(0, squares.sum() / count.sum() - (total.sum() / count.sum()) ** 2)))
