"""What every model here is: weights and residuals with normal priors, and a log-posterior.

Each parameter is stored divided by its prior's standard deviation. So the penalty is half a sum
of squares, and a standard deviation of 0 switches a part of the model off.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from lltm.arrays import Array, Parameters
from lltm.curvature import Curvature


@dataclass(frozen=True)
class Objective(ABC):
    """A negative log-posterior. ``features`` has shape (items, features)."""

    features: Array
    prior_sd: Parameters

    def parameters(self, point: Array) -> Parameters:
        return self.prior_sd.shaped(point * self.prior_sd.flat())

    def curvature(self, point: Array) -> Curvature:
        return Curvature(self.features, self.prior_sd, *self.information(self.parameters(point)))

    @abstractmethod
    def evaluate(self, point: Array) -> tuple[float, Array]:
        """Return the loss and its gradient."""

    @abstractmethod
    def information(self, parameters: Parameters) -> tuple[Array, Array]:
        """Return the Fisher information on each item's difficulty and log discrimination, shape
        (items, 2, 2), and that on v and the head which does not pass through single items."""


def learnt_sd(values: Array, determined: Array | float, guess: float, weight: float) -> float:
    """MacKay's update: a variance is a sum of squares over the number of values that the data
    determine. The first guess counts as ``weight`` values, which keeps small studies off zero."""
    squares = float((values**2).sum()) + weight * guess**2
    return (squares / (max(float(determined), 0) + weight)) ** 0.5
