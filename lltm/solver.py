"""The one way to fit: Fisher scoring, corrected by L-BFGS, and priors learnt by turns."""

import warnings
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Protocol, TypeVar

import numpy as np

from lltm.arrays import Array, library
from lltm.curvature import Curvature
from lltm.objective import Objective

_REBUILD_EVERY = 12  # steps between one information matrix and the next
_ROUNDS = 60
Model = TypeVar("Model", bound=Objective)


class Minimisable(Protocol):
    """All that `minimise` needs. A curvature's ``solve`` divides a gradient by the information."""

    def evaluate(self, point: Array) -> tuple[float, Array]: ...

    def curvature(self, point: Array) -> Any: ...


class ConvergenceWarning(UserWarning):
    """The fit stopped before it had converged."""


def warn_unless(converged: bool, remedy: str) -> None:
    """Warn the caller of the function that calls this."""
    if not converged:
        warnings.warn(f"The fit has not converged. {remedy}", ConvergenceWarning, stacklevel=3)


def tune(
    objective: Model,
    point: Array,
    retuned: Callable[[Model, Array, Curvature], tuple[Model, float]],
    settled: float,
    steps: int,
) -> tuple[Model, Array, bool]:
    """Fit and learn the priors by turns, until none changes by the share ``settled``."""
    xp = library(point)
    growth, tolerance = xp.ones_like(point), 250 * settled**2
    point, _, _ = minimise(objective, point, tolerance, steps)  # tune only from near a fit
    for _ in range(_ROUNDS):
        point, curvature, _ = minimise(objective, point, tolerance, steps)
        before, last = objective.prior_sd, growth
        objective, other_change = retuned(objective, point, curvature)
        with np.errstate(divide="ignore", invalid="ignore"):
            growth = xp.nan_to_num(objective.prior_sd.flat() / before.flat(), nan=1.0)
            # An SD that the data hardly fix creeps, in steps that barely shrink: take two at once.
            extra = xp.where(abs(xp.log(growth) / xp.log(last) - 0.9) < 0.2, growth, 1.0)
        objective = replace(objective, prior_sd=before.shaped(objective.prior_sd.flat() * extra))
        point = point / growth / extra
        if max(float(abs(growth - 1).max()), other_change) < settled:
            return objective, point, True
    return objective, point, False


def minimise(
    objective: Minimisable, point: Array, tolerance: float, steps: int
) -> tuple[Array, Any, bool]:
    """Return the minimum, the curvature last used, and whether it converged.

    It has converged when a full step promises to gain less log-posterior than ``tolerance``.
    """
    history: deque[tuple[Array, Array]] = deque(maxlen=20)
    loss, gradient = objective.evaluate(point)
    curvature = objective.curvature(point)
    for count in range(1, steps + 1):
        direction = _direction(gradient, history, curvature.solve)
        promised = -float(gradient @ direction)
        if promised < tolerance + 1e-13 * abs(loss):  # below that lies rounding error
            return point, curvature, True
        for size in (0.5**halvings for halvings in range(40)):
            new_loss, new_gradient = objective.evaluate(point + size * direction)
            if new_loss <= loss - 1e-4 * size * promised and abs(new_gradient).max() < np.inf:
                break
        else:
            break
        move, change = size * direction, new_gradient - gradient
        if move @ change > 0:
            history.append((move, change))
        point, loss, gradient = point + move, new_loss, new_gradient
        if count % _REBUILD_EVERY == 0 or size < 0.25:
            curvature = objective.curvature(point)
    return point, curvature, False


def _direction(
    gradient: Array, history: deque[tuple[Array, Array]], solve: Callable[[Array], Array]
) -> Array:
    """The two loops of L-BFGS, with the Fisher information as the first guess."""
    direction, shares = -gradient, []
    for move, change in reversed(history):
        shares.append(move @ direction / (move @ change))
        direction = direction - shares[-1] * change
    direction = solve(direction)
    for (move, change), share in zip(history, reversed(shares), strict=True):
        direction = direction + (share - change @ direction / (move @ change)) * move
    return direction
