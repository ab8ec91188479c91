"""The two regressions of the gap model: on the words that people chose, and on error rates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.optimize import lsq_linear, minimize
from scipy.special import expit

_RIDGE = 0.5  # keeps a weight finite if its cue never misleads
_NEWTON_STEPS = 30


def fit_choices(cues: Sequence[np.ndarray], counts: Sequence[np.ndarray]) -> np.ndarray:
    """Fit a conditional logit: P(word) ∝ exp(cues · weights) among the words of one gap.

    Each gap has ``cues`` (words, cues) and the ``counts`` (words,) of people who chose each word.
    """
    sizes = [len(own) for own in counts]
    starts, stacked = np.cumsum([0, *sizes[:-1]]), np.concatenate(cues, dtype=float)
    chosen, totals = np.concatenate(counts) @ stacked, np.array([own.sum() for own in counts])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = stacked @ weights
        highest = np.maximum.reduceat(scores, starts)
        relative = np.exp(scores - np.repeat(highest, sizes))
        sums = np.add.reduceat(relative, starts)
        misfit = totals @ (highest + np.log(sums)) - chosen @ weights
        expected = (relative * np.repeat(totals / sums, sizes)) @ stacked
        return misfit + _RIDGE / 2 * weights @ weights, expected - chosen + _RIDGE * weights

    return minimize(loss, np.zeros(stacked.shape[1]), jac=True, method="BFGS").x


@dataclass(frozen=True)
class Rates:
    """A logistic regression on rates, with a normal prior on its coefficients.

    Attributes:
        design: shape (rows, coefficients).
        rates, weights: each row's error rate, and how many answers it is worth.
        prior_mean, fixed_precision: of each coefficient.
        penalised: marks those whose precision is the penalty, and that cannot be negative.
    """

    design: np.ndarray
    rates: np.ndarray
    weights: np.ndarray
    prior_mean: np.ndarray
    fixed_precision: np.ndarray
    penalised: np.ndarray

    def without(self, rows: np.ndarray) -> "Rates":
        """Return the same problem with some rows ignored."""
        return replace(self, weights=self.weights * ~np.isin(np.arange(len(self.rates)), rows))

    def precision(self, penalty: float) -> np.ndarray:
        """Return the prior's precision matrix."""
        return np.diag(np.where(self.penalised, penalty, self.fixed_precision))

    def curvature(self, coefficients: np.ndarray, penalty: float) -> np.ndarray:
        """Return the Hessian of the negative log posterior."""
        rate = expit(self.design @ coefficients)
        information = self.design.T * (self.weights * rate * (1 - rate)) @ self.design
        return information + self.precision(penalty)

    def covariance(self, fitted: np.ndarray, penalty: float, clusters: np.ndarray) -> np.ndarray:
        """Return the sandwich covariance, in which the rows of a cluster may err together."""
        misses = self.weights * (self.rates - expit(self.design @ fitted))
        scores = pd.DataFrame(self.design * misses[:, None]).groupby(clusters).sum().to_numpy()
        bread = np.linalg.inv(self.curvature(fitted, penalty))
        return bread @ (scores.T @ scores + self.precision(penalty)) @ bread


def fit_rates(problem: Rates, penalty: float) -> np.ndarray:
    """Return the likeliest coefficients, by Newton's method with each step kept within bounds."""
    fitted, lowest = np.zeros(len(problem.prior_mean)), np.where(problem.penalised, 0, -np.inf)
    for _ in range(_NEWTON_STEPS):
        misses = problem.weights * (problem.rates - expit(problem.design @ fitted))
        slope = misses @ problem.design - problem.precision(penalty) @ (fitted - problem.prior_mean)
        root = np.linalg.cholesky(problem.curvature(fitted, penalty))
        bounds = (lowest - fitted, np.inf)
        step = lsq_linear(root.T, np.linalg.solve(root, slope), bounds, method="bvls").x
        fitted = fitted + step
        if np.abs(step).max() < 1e-5:
            break
    return fitted
