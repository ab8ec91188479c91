"""The paper's two baselines that use no text."""

import numpy as np
from scipy.special import expit

from lltm.data import Responses
from lltm.results import Items

_WEAK_PRECISION = np.eye(2) / 25  # keeps an item with one answer, or no wrong gap, finite
_LEAST_SLOPE = 0.05


def all_same(count: int) -> Items:
    """Give every item difficulty 0 and discrimination 1."""
    return Items(np.zeros(count), np.ones(count), np.full(count, np.nan))


def shrunken_2pl(responses: Responses, count: int) -> Items:
    """Fit ``count`` items by the three steps of the paper's appendix B.1, given outside scores.

    The steps are a logistic regression on ability for each item, empirical-Bayes shrinkage of
    its coefficients, and their conversion. An item that nobody took gets the mean coefficients.
    """
    intercept, slope = _shrink(*_regressions(responses, count)).T
    slope = slope.clip(min=_LEAST_SLOPE)
    return Items(-intercept / slope, slope, np.full(count, np.nan))


def _regressions(responses: Responses, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return coefficients (items, 2) and their information (items, 2, 2), by Newton's method."""
    if responses.ability is None:
        raise ValueError("This baseline needs the people's outside scores.")
    if not len(responses.item) or responses.item.max() >= count:
        raise ValueError(f"responses needs at least one row, and items below {count}.")
    item, ability = responses.item, responses.ability[responses.person]
    coefficients = np.zeros((count, 2))

    def moments(values: np.ndarray, *powers: int) -> np.ndarray:
        return np.column_stack([np.bincount(item, values * ability**n, count) for n in powers])

    for _ in range(100):
        chance = expit(coefficients[item, 0] + coefficients[item, 1] * ability)
        score = moments(responses.correct - responses.total * chance, 0, 1)
        information = moments(responses.total * chance * (1 - chance), 0, 1, 1, 2).reshape(-1, 2, 2)
        score = score - coefficients @ _WEAK_PRECISION
        step = np.linalg.solve(information + _WEAK_PRECISION, score[..., None])[..., 0]
        coefficients += step / np.abs(step).max(axis=1, keepdims=True).clip(min=1)
        if np.abs(step).max() < 1e-8:
            break
    return coefficients, information


def _shrink(coefficients: np.ndarray, information: np.ndarray) -> np.ndarray:
    """Take the coefficients as normal around a mean, whose law is estimated by EM."""
    mean, covariance = np.array([0.0, 1.0]), np.eye(2)
    taken = information[:, 0, 0] > 0
    for _ in range(100):
        variance = np.linalg.inv(information + np.linalg.inv(covariance))
        shrunk = mean + (variance @ information @ (coefficients - mean)[..., None])[..., 0]
        mean = shrunk[taken].mean(axis=0)
        covariance = np.cov(shrunk[taken].T, bias=True) + variance[taken].mean(axis=0)
    return shrunk
