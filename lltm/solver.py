"""Fisher scoring that rebuilds the information seldom and corrects it by L-BFGS in between."""

from collections import deque
from collections.abc import Callable

import torch
from torch import Tensor

from lltm.curvature import Curvature
from lltm.objective import Objective

_REBUILD_EVERY = 12


class ConvergenceWarning(UserWarning):
    """The fit stopped before it had converged."""


def minimise(
    objective: Objective, point: Tensor, tolerance: float, steps: int
) -> tuple[Tensor, Curvature, bool]:
    """Return the minimum, the curvature last used, and whether it converged.

    It has converged when a full step promises to gain less log-posterior than ``tolerance``.
    """
    history: deque[tuple[Tensor, Tensor]] = deque(maxlen=20)
    loss, gradient = _evaluate(objective, point)
    curvature = Curvature(objective, point)
    for count in range(1, steps + 1):
        direction = _direction(gradient, history, curvature.solve)
        promised = -float(gradient @ direction)
        if promised < tolerance + 1e-13 * abs(loss):  # below that lies rounding error
            return point, curvature, True
        for size in (0.5**halvings for halvings in range(40)):
            new_loss, new_gradient = _evaluate(objective, point + size * direction)
            if new_loss <= loss - 1e-4 * size * promised and new_gradient.isfinite().all():
                break
        else:
            break
        move, change = size * direction, new_gradient - gradient
        if move @ change > 0:
            history.append((move, change))
        point, loss, gradient = point + move, new_loss, new_gradient
        if count % _REBUILD_EVERY == 0 or size < 0.25:
            curvature = Curvature(objective, point)
    return point, curvature, False


def _evaluate(objective: Objective, point: Tensor) -> tuple[float, Tensor]:
    point = point.detach().requires_grad_()
    loss = objective.loss(point)
    return loss.item(), torch.autograd.grad(loss, point)[0]


def _direction(
    gradient: Tensor, history: deque[tuple[Tensor, Tensor]], solve: Callable[[Tensor], Tensor]
) -> Tensor:
    """The two loops of L-BFGS, with the Fisher information as the first guess."""
    direction, shares = -gradient, []
    for move, change in reversed(history):
        shares.append(move @ direction / (move @ change))
        direction = direction - shares[-1] * change
    direction = solve(direction)
    for (move, change), share in zip(history, reversed(shares), strict=True):
        direction = direction + (share - change @ direction / (move @ change)) * move
    return direction
