"""The core computes on NumPy arrays or torch tensors alike. These few operations differ.

Only the passage model uses tensors, and torch takes seconds to load, so it is not imported here.
"""

import sys
from itertools import accumulate
from math import prod
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import cho_solve

Array = Any  # a NumPy array or a torch tensor


class Parameters(NamedTuple):
    """A model's parameters, or their prior standard deviations."""

    difficulty: Array  # v: the weights of the features φ, then any effects of groups
    head: Array  # for levels: log κ, the first cutpoint, and the logs of the steps to the others
    discrimination: Array  # w, for as many leading columns of φ as it has entries
    residuals: Array  # of each item's difficulty and log discrimination, shape (items, 2)

    def flat(self) -> Array:
        return library(self.difficulty).concatenate([part.flatten() for part in self])

    def shaped(self, flat: Array) -> "Parameters":
        """Cut a flat vector into parts shaped like these."""
        ends = [0, *accumulate(prod(part.shape) for part in self)]
        return Parameters(*(flat[ends[n] : ends[n + 1]].reshape(self[n].shape) for n in range(4)))


def library(array: Array) -> Any:
    """Return ``numpy`` or ``torch``, whose functions mostly share their names."""
    return np if isinstance(array, np.ndarray) else sys.modules["torch"]


def like(values: Array, array: Array) -> Array:
    """Give the values the type, precision and device of ``array``."""
    if isinstance(array, np.ndarray):
        return np.asarray(values, array.dtype)
    return library(array).as_tensor(values).to(array)


def cholesky_solve(factor: Array, vector: Array) -> Array:
    """Divide by the matrix whose lower Cholesky factor is given."""
    if isinstance(factor, np.ndarray):
        return cho_solve((factor.T, False), vector, check_finite=False)
    solve = library(factor).linalg.solve_triangular
    return solve(factor.T, solve(factor, vector[:, None], upper=False), upper=True)[:, 0]


def cholesky_inverse(factor: Array) -> Array:
    """Invert the matrix whose lower Cholesky factor is given."""
    if isinstance(factor, np.ndarray):
        return cholesky_solve(factor, np.eye(len(factor)))
    return library(factor).cholesky_inverse(factor)
