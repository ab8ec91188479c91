"""From a gap's difficulty in Rasch logits to the share of a class that gets it wrong."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from scipy.optimize import brentq, minimize_scalar
from scipy.special import expit, logit

PERSON_SD = 1.0  # of ability within a class, in logits
CLASS_SIZE = 10
COVERAGE = 0.9
_FLATTENING = (16 * np.sqrt(3) / (15 * np.pi)) ** 2
_NODES = np.linspace(-4, 4, 41)
_NODE_WEIGHTS = stats.norm.pdf(_NODES) / stats.norm.pdf(_NODES).sum()


def stretch(spread: float) -> float:
    """Return how many Rasch logits one logit of a predicted error rate stands for.

    The rate averages over the people, and over a doubt about the gap whose standard deviation is
    ``spread``. Averaging a logistic curve over N(0, s²) flattens it by about √(1 + 0.346 s²).
    """
    return float(np.sqrt(1 + _FLATTENING * (PERSON_SD**2 + spread**2)))


def spread_of(factor: float) -> float:
    """Undo `stretch`. A factor that people's differences alone would exceed gives 0.1."""
    return float(np.sqrt(max((factor**2 - 1) / _FLATTENING - PERSON_SD**2, 0.01)))


def fit_spread(logits: np.ndarray, rates: np.ndarray, people: np.ndarray) -> float:
    """Return the likeliest ``spread``, given held-out logits of the rates of so many people."""
    wrong = np.round(rates * people)[:, None]

    def misfit(spread: float) -> float:
        chances = stats.binom.pmf(wrong, people[:, None], _possible_rates(logits, spread))
        return -np.log(chances @ _NODE_WEIGHTS + 1e-300).sum()

    return float(minimize_scalar(misfit, bounds=(0.1, 4), options={"xatol": 1e-3}).x)


def rate_interval(
    rates: ArrayLike, spread: float, people: int = CLASS_SIZE
) -> tuple[np.ndarray, np.ndarray]:
    """Return the 5% and 95% points of the share of a class that misses gaps predicted so."""
    rates, logits, counts = np.asarray(rates), np.linspace(-9, 9, 181), np.arange(people + 1)
    possible = _possible_rates(logits, spread)[:, None, :]
    chances = stats.binom.pmf(counts[:, None], people, possible) @ _NODE_WEIGHTS
    # A count stands at the middle of its step, or few people would make the interval too wide.
    below, tail = chances.cumsum(axis=1) - chances / 2, (1 - COVERAGE) / 2
    ends = np.array([np.interp([tail, 1 - tail], row, counts / people) for row in below])
    low, high = (np.interp(logit(rates), logits, end) for end in ends.T)
    return np.minimum(low, rates), np.maximum(high, rates)


def matching_ability(rates: ArrayLike, wrong: float, spread: float) -> float:
    """Return the ability at which one person gets the share ``wrong`` of gaps predicted so."""
    difficulty, wrong = stretch(spread) * logit(np.asarray(rates)), np.clip(wrong, 0.01, 0.99)
    flatter = np.sqrt(1 + _FLATTENING * spread**2)
    return brentq(lambda ability: expit((difficulty - ability) / flatter).mean() - wrong, -50, 50)


def _possible_rates(logits: np.ndarray, spread: float) -> np.ndarray:
    """Return the population's error rate at each node of the doubt, shape (gaps, nodes)."""
    return expit((stretch(spread) * logits[:, None] + spread * _NODES) / stretch(0))
