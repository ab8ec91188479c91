"""The 2014 paper's measures of a prediction, and a test of the difference between two."""

import numpy as np
import pandas as pd

from ctestlab.experiments.gaps.learners import difficulty_class

CLASSES = 4
_PERMUTATIONS = 1999


def _confusion(predicted: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """Shares of gaps by observed (row) and predicted class.

    scikit-learn's measures give the same values, but take too long for thousands of resamples.
    """
    cells = ((observed - 1) * CLASSES + predicted - 1).astype(int)
    return np.bincount(cells, minlength=CLASSES**2).reshape(CLASSES, CLASSES) / len(cells)


def accuracy(predicted: np.ndarray, observed: np.ndarray) -> float:
    """Return the share of gaps put in the right class. It equals the weighted recall."""
    return float(np.mean(predicted == observed))


def precision(predicted: np.ndarray, observed: np.ndarray) -> float:
    """Return the classes' precision, weighted by their true sizes."""
    table = _confusion(predicted, observed)
    return float(table.sum(1) @ (np.diag(table) / np.maximum(table.sum(0), 1e-12)))


def f1(predicted: np.ndarray, observed: np.ndarray) -> float:
    """Return the classes' F1, weighted by their true sizes."""
    table = _confusion(predicted, observed)
    return float(
        table.sum(1) @ (2 * np.diag(table) / np.maximum(table.sum(0) + table.sum(1), 1e-12))
    )


def quadratic_kappa(predicted: np.ndarray, observed: np.ndarray) -> float:
    """Return Cohen's kappa with squared distances as weights; 0 if every gap is in one class."""
    table = _confusion(predicted, observed)
    distance = np.subtract.outer(range(CLASSES), range(CLASSES)) ** 2
    by_chance = table.sum(1) @ distance @ table.sum(0)
    return float(1 - (table * distance).sum() / by_chance) if by_chance else 0.0


def rate_kappa(predicted: np.ndarray, observed: np.ndarray) -> float:
    """Return the quadratic kappa of error rates, once they are sorted into the classes."""
    return quadratic_kappa(difficulty_class(predicted), difficulty_class(observed))


def fleiss_kappa(counts: pd.DataFrame) -> float:
    """Return raters' agreement, from how many put each gap (row) in each class (column).

    Gaps with one rater are left out. It is NaN if none remains or only one class is used.
    """
    shared = counts[counts.sum(axis=1) > 1].to_numpy(float)
    if np.count_nonzero(shared.sum(axis=0)) < 2:
        return np.nan
    raters = shared.sum(axis=1)
    agreement = np.mean((shared * (shared - 1)).sum(axis=1) / (raters * (raters - 1)))
    by_chance = np.square(shared.sum(axis=0) / raters.sum()).sum()
    return float((agreement - by_chance) / (1 - by_chance))


def paired_p_value(
    first: np.ndarray, second: np.ndarray, observed: np.ndarray, clusters: np.ndarray
) -> float:
    """Test whether two predictions' squared errors differ, by swapping them in whole clusters."""
    gains = pd.Series((first - observed) ** 2 - (second - observed) ** 2).groupby(clusters).sum()
    signs = np.random.default_rng(0).choice([-1, 1], (_PERMUTATIONS, len(gains)))
    as_extreme = np.abs(signs @ gains.to_numpy()) >= abs(gains.sum()) - 1e-12
    return float((1 + as_extreme.sum()) / (1 + _PERMUTATIONS))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Adjust p-values for being several, by Holm's method."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]
