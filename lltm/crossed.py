"""A logistic model with crossed random intercepts: the LLTM with a residual for each item.

    logit P(correct_i) = x_i · weights + Σ_k effect_k[group_k[i]],   effect_k ~ N(0, sd_k²)

The effects are integrated out by Laplace's approximation, as in R's ``lme4::glmer``. Time grows
with the cube of the number of effects, which suits up to a few thousand.
"""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize, sparse
from scipy.special import expit

__all__ = ["CrossedFit", "fit_crossed"]


@dataclass(frozen=True)
class CrossedFit:
    """Estimates in logits. ``effects[name][code]`` is the most likely effect of one group."""

    weights: np.ndarray  # (features,)
    covariance: np.ndarray  # (features, features), with the standard deviations taken as known
    sd: dict[str, float]
    effects: dict[str, np.ndarray]
    log_likelihood: float

    @property
    def se(self) -> np.ndarray:
        """The standard errors of the weights."""
        return np.sqrt(np.diag(self.covariance))


def fit_crossed(
    correct: np.ndarray,
    design: np.ndarray,
    groups: Mapping[str, np.ndarray],
    ridge: float = 0.0,
    sizes: Mapping[str, int] | None = None,
) -> CrossedFit:
    """Fit 0/1 answers ``(n,)`` to a ``design`` ``(n, features)`` that holds its own intercept.

    ``groups`` gives each answer's code, from 0, in each grouping. ``sizes`` gives the number of
    groups where some have no answers. ``ridge`` is the precision of a normal prior on the weights.
    """
    counts = [sizes[name] if sizes else int(codes.max()) + 1 for name, codes in groups.items()]
    starts = np.cumsum([0, *counts])
    columns = np.column_stack(list(groups.values())) + starts[:-1]
    problem = _Laplace(np.asarray(correct, float), design, columns, starts[-1], ridge)
    start = np.r_[np.ones(len(groups)), np.zeros(design.shape[1])]
    # A fair guess at the estimates' variance halves the number of steps.
    options = {"gtol": 3e-3, "hess_inv0": 0.02 * np.eye(len(start))}
    found = optimize.minimize(problem.loss, start, jac=True, method="BFGS", options=options)
    if np.abs(found.jac).max() > 0.1:
        warnings.warn(f"The crossed model did not converge: {found.message}", stacklevel=2)
    sd, weights = np.abs(found.x[: len(groups)]), found.x[len(groups) :]
    loadings, logits, factor = problem.find_mode(sd, weights)
    weighted = design * (expit(logits) * expit(-logits))[:, None]
    shared = loadings.T @ weighted
    information = design.T @ weighted - shared.T @ linalg.cho_solve((factor, True), shared)
    effects = np.split(problem.mode * np.repeat(sd, counts), starts[1:-1])
    return CrossedFit(
        weights=weights,
        covariance=linalg.inv(information + ridge * np.eye(len(weights))),
        sd=dict(zip(groups, sd.tolist(), strict=True)),
        effects=dict(zip(groups, effects, strict=True)),
        log_likelihood=float(ridge / 2 * weights @ weights - found.fun),
    )


class _Laplace:
    """−log p(answers | u) + |u|²/2 + log det(H)/2 at the mode u of the standardised effects."""

    def __init__(
        self, correct: np.ndarray, design: np.ndarray, columns: np.ndarray, size: int, ridge: float
    ) -> None:
        self.correct, self.design, self.columns, self.ridge = correct, design, columns, ridge
        self.mode = np.zeros(size)  # each search starts where the last one ended

    def _misfit(self, logits: np.ndarray, mode: np.ndarray) -> float:
        return float(np.logaddexp(0, logits).sum() - self.correct @ logits + mode @ mode / 2)

    def find_mode(
        self, sd: np.ndarray, weights: np.ndarray
    ) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
        """Newton's method with step halving; returns loadings, logits and H's Cholesky factor."""
        answers, size = len(self.correct), len(self.mode)
        rows = np.repeat(np.arange(answers), len(sd))
        loadings = sparse.csr_array(
            (np.tile(sd, answers), (rows, self.columns.ravel())), shape=(answers, size)
        )
        fixed = self.design @ weights
        for _ in range(100):
            logits = fixed + loadings @ self.mode
            variance = expit(logits) * expit(-logits)
            hessian = loadings.T @ (loadings * variance[:, None]) + sparse.eye_array(size)
            factor = linalg.cholesky(
                hessian.toarray("F"), True, overwrite_a=True, check_finite=False
            )
            slope = loadings.T @ (self.correct - expit(logits)) - self.mode
            step = linalg.cho_solve((factor, True), slope, check_finite=False)
            if np.abs(step).max() < 1e-6:
                break
            before = self._misfit(logits, self.mode)
            while self._misfit(logits + loadings @ step, self.mode + step) > before + 1e-9:
                step /= 2
            self.mode = self.mode + step
        return loadings, logits, factor

    def loss(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the loss and its exact gradient in the standard deviations and the weights."""
        sd, weights = np.split(parameters, [self.columns.shape[1]])
        loadings, logits, factor = self.find_mode(sd, weights)
        chance = expit(logits)
        residual, variance = self.correct - chance, chance * (1 - chance)
        lower = linalg.lapack.dpotri(factor, lower=True)[0]  # the lower triangle of H⁻¹
        left, right = self.columns[:, :, None], self.columns[:, None, :]
        spread = lower[np.maximum(left, right), np.minimum(left, right)] @ sd
        # The determinant depends on the logits, and they on the mode, which moves as well.
        pull = (spread @ sd) * variance * (1 - 2 * chance) / 2
        shift = linalg.cho_solve((factor, True), loadings.T @ pull, check_finite=False)
        by_logit = pull - residual - variance * (loadings @ shift)
        by_sd = by_logit @ self.mode[self.columns] + residual @ shift[self.columns]
        loss = self._misfit(logits, self.mode) + np.log(np.diag(factor)).sum()
        gradient = np.r_[by_sd + variance @ spread, by_logit @ self.design + self.ridge * weights]
        return loss + self.ridge / 2 * weights @ weights, gradient
