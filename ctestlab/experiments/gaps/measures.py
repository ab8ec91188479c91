"""The 2014 paper's measures of a prediction, and of teachers' guesses."""

import numpy as np
import pandas as pd

from ctestlab.study import Study
from lltm.metrics import rmse

_PERMUTATIONS = 1999


def difficulty_class(rates: np.ndarray) -> np.ndarray:
    """Return the paper's classes, from 1 (error rate up to 0.25) to 4 (over 0.75)."""
    return np.digitize(np.round(rates, 9), (0.25, 0.5, 0.75), right=True) + 1


def accuracy(predicted: np.ndarray, observed: np.ndarray) -> float:
    """Return the share of gaps put in the right class. It equals the weighted recall."""
    return float(np.mean(predicted == observed))


def quadratic_kappa(predicted: np.ndarray, observed: np.ndarray) -> float:
    """Return Cohen's kappa with squared distances as weights; 0 if every gap is in one class.

    scikit-learn's gives the same value, but takes too long for thousands of resamples.
    """
    by_chance = predicted.var() + observed.var() + (predicted.mean() - observed.mean()) ** 2
    return float(1 - np.mean((predicted - observed) ** 2) / by_chance) if by_chance else 0.0


def rate_kappa(predicted: np.ndarray, observed: np.ndarray) -> float:
    """Return the quadratic kappa of error rates, once they are sorted into the classes."""
    return quadratic_kappa(difficulty_class(predicted), difficulty_class(observed))


def rmse_change(predicted: np.ndarray, reference: np.ndarray, observed: np.ndarray) -> float:
    """Return how much larger a prediction's RMSE is than the reference's."""
    return rmse(predicted, observed) - rmse(reference, observed)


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


def teachers_guesses(study: Study) -> tuple[pd.DataFrame, float]:
    """Return the guesses at answered gaps, and the teachers' Fleiss' kappa.

    The table has ``rater_id``, the guessed ``class`` and the ``observed`` class. Several
    teachers' median comes last, as one more rater; between two classes it is the higher.
    """
    columns, keys = ["rater_id", "class", "observed"], ["passage_id", "gap", "observed"]
    if study.ratings is None:
        return pd.DataFrame(columns=columns), np.nan
    gaps = study.gap_errors()
    gaps["observed"] = difficulty_class(gaps["error_rate"].to_numpy())
    guesses = study.ratings.merge(gaps, on=["passage_id", "gap"])
    kappa = fleiss_kappa(guesses.groupby([*keys, "class"]).size().unstack(fill_value=0))
    if guesses["rater_id"].nunique() > 1:
        median = np.ceil(guesses.groupby(keys)["class"].median()).astype(int).reset_index()
        guesses = pd.concat([guesses, median.assign(rater_id="The teachers' median")])
    return guesses[columns], kappa
