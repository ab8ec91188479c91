"""The objective's Fisher information, factorised without ever being written out in full.

Answers depend on an item through two numbers, so each item's residuals can be eliminated as a
2 × 2 block. What remains for the shared weights is three weighted Gram matrices of the features.
"""

from functools import cached_property

import numpy as np

from lltm.arrays import Array, Parameters, cholesky_inverse, cholesky_solve, library, like

_BLOCKS = (0, 0), (1, 0), (1, 1)  # 0 stands for v, and 1 for w
_BAND = 192  # columns of a symmetric matrix that are worked out at a time
_SINGLE_PRECISION_BELOW = 1e5  # a bound on the condition number


class Curvature:
    """The information at one point, for Newton steps and for the Laplace approximation."""

    def __init__(self, features: Array, sd: Parameters, by_item: Array, direct: Array) -> None:
        """``by_item`` and ``direct`` are what `Objective.information` returns."""
        xp = self._xp = library(features)
        self._sd, self.by_item, self.direct = sd, by_item, direct
        self._design = features, features[:, : len(sd.discrimination)]
        self._shared_sd = xp.concatenate([sd.difficulty, sd.head, sd.discrimination])
        self._places = slice(features.shape[1]), slice(len(direct), None)
        identity = self._identity = like(np.eye(2), features)
        scale = self._scale = sd.residuals[:, :, None] * identity
        self._local = xp.linalg.inv(scale @ by_item @ scale + identity)
        self._gain = self._local @ scale @ by_item  # how residuals give way to the prediction
        left_over = xp.linalg.solve(identity + by_item @ scale @ scale, by_item)

        # Nearly all the passage model's time goes on products with the features: float32 halves it.
        spread = xp.stack([(part[1:] ** 2).sum() for part in (sd.difficulty, sd.discrimination)])
        steady = left_over.sum(0).diagonal() @ spread < _SINGLE_PRECISION_BELOW
        quick = features.float() if steady and len(sd.head) else features
        self._quick = quick, quick[:, : len(sd.discrimination)]

        count = len(self._shared_sd)
        shared = like(np.zeros((count, count)), features)
        for row, column in _BLOCKS:  # Cholesky reads the lower triangle only
            gram = _gram(self._quick[row], left_over[:, row, column], self._quick[column])
            shared[self._places[row], self._places[column]] = gram
        shared[: len(direct), : len(direct)] += direct
        shared *= self._shared_sd[:, None] * self._shared_sd
        shared.reshape(-1)[:: count + 1] += 1  # the prior, on the diagonal
        self.factor = xp.linalg.cholesky(shared)

    def solve(self, gradient: Array) -> Array:
        """Multiply by the inverse information."""
        xp, count = self._xp, len(self._shared_sd)
        shared, local = 1 * gradient[:count], gradient[count:].reshape(-1, 2, 1)
        passed_up = (self._gain.mT @ local)[..., 0]
        for side, (design, place) in enumerate(zip(self._design, self._places, strict=True)):
            shared[place] -= self._shared_sd[place] * (design.T @ passed_up[:, side])
        step = cholesky_solve(self.factor, shared)
        moved = [
            design @ (self._shared_sd * step)[place]
            for design, place in zip(self._design, self._places, strict=True)
        ]
        local_step = self._local @ local - self._gain @ xp.stack(moved, 1)[..., None]
        return xp.concatenate([step, local_step.flatten()])

    def known(self) -> Parameters:
        """Return the share of each parameter's prior variance that the data have removed."""
        local = self._local + self._gain @ self._prediction_covariance @ self._gain.mT
        parts = [self.covariance.diagonal(), local.diagonal(0, 1, 2).flatten()]
        return self._sd.shaped(1 - self._xp.concatenate(parts))

    def difficulty_variance(self) -> Array:
        """Return the posterior variance of each item's difficulty, shape (items,)."""
        scale, kept = self._scale, self._identity - self._scale @ self._gain
        return (kept @ self._prediction_covariance @ kept.mT + scale @ self._local @ scale)[:, 0, 0]

    def weight_covariance(self, row: int = 0, column: int = 0) -> Array:
        """Return the posterior covariance of the weights: 0 stands for v, and 1 for w."""
        first, second = self._places[row], self._places[column]
        scales = self._shared_sd[first, None] * self._shared_sd[second]
        return self.covariance[first, second] * scales

    @cached_property
    def covariance(self) -> Array:
        """The posterior covariance of all but the residuals, in units of their prior SDs."""
        return like(cholesky_inverse(like(self.factor, self._quick[0])), self.factor)

    @cached_property
    def _prediction_covariance(self) -> Array:
        """The covariance of (v·φ, w·φ) for each item, shape (items, 2, 2)."""
        difficulty, both, discrimination = (
            _row_forms(self._quick[row], self.weight_covariance(row, column), self._quick[column])
            for row, column in _BLOCKS
        )
        return self._xp.stack([difficulty, both, both, discrimination], 1).reshape(-1, 2, 2)


def _gram(left: Array, weights: Array, right: Array) -> Array:
    """Return leftᵀ diag(weights) right. ``left`` is ``right`` itself, or its leading columns."""
    weights = like(weights[:, None], left)
    if left.shape != right.shape:
        return (weights * left).T @ right
    gram = like(np.zeros((left.shape[1],) * 2), left)
    for start in range(0, len(gram), _BAND):
        band = slice(start, start + _BAND)
        below = right[:, start:].T @ (weights * left[:, band])
        gram[start:, band], gram[band, start:] = below, below.T
    return gram


def _row_forms(left: Array, matrix: Array, right: Array) -> Array:
    """Return the diagonal of left · matrix · rightᵀ, for ``left`` and ``right`` as in `_gram`."""
    if left.shape != right.shape:
        return like((right @ like(matrix.T, left) * left).sum(1), matrix)
    xp = library(matrix)
    folded = like(xp.tril(matrix) + xp.triu(matrix, 1).T, left)
    forms = like(np.zeros(len(left)), matrix)
    for start in range(0, len(matrix), _BAND):
        band = slice(start, start + _BAND)
        forms += (right[:, start:] @ folded[start:, band] * left[:, band]).sum(1)
    return forms
