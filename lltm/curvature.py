"""The objective's Fisher information, factorised without ever being written out in full.

Answers depend on an item through two numbers, so each item's residuals can be eliminated as a
2 × 2 block. What remains for the shared weights is three weighted Gram matrices of the features.
"""

from functools import cached_property

import torch
from torch import Tensor

from lltm.objective import Objective, Parameters


class Curvature:
    """The information at one point, for Newton steps and for the Laplace approximation."""

    def __init__(self, objective: Objective, point: Tensor) -> None:
        parameters, sd = objective.parameters(point), objective.prior_sd
        self._sd = sd
        self._design = objective.features, objective.features[:, : len(sd.discrimination)]
        self._shared_sd = torch.cat([sd.difficulty, sd.head, sd.discrimination])
        labelled = len(sd.difficulty) + len(sd.head)
        self._places = slice(len(sd.difficulty)), slice(labelled, None)

        by_item, self.error_ratio = point.new_zeros(len(sd.residuals), 2, 2), 1.0
        if objective.answers:
            items = objective.items(parameters)
            by_item, self.error_ratio = objective.answers.information(*items, objective.dispersion)
        scale, identity = sd.residuals.diag_embed(), torch.eye(2).to(point)
        self._local = (scale @ by_item @ scale + identity).inverse()
        self._gain = self._local @ scale @ by_item  # how residuals give way to the prediction
        left_over = torch.linalg.solve(identity + by_item @ scale @ scale, by_item)

        shared = point.new_zeros(len(self._shared_sd), len(self._shared_sd))
        for row, column in ((0, 0), (1, 0), (1, 1)):  # Cholesky reads the lower triangle only
            weighted = left_over[:, row, column, None] * self._design[column]
            shared[self._places[row], self._places[column]] = self._design[row].T @ weighted
        self._from_labels = objective.label_information(parameters)
        shared[:labelled, :labelled] += self._from_labels
        shared *= self._shared_sd[:, None] * self._shared_sd
        self._factor = torch.linalg.cholesky(shared + torch.eye(len(shared)).to(point))

    def solve(self, gradient: Tensor) -> Tensor:
        """Multiply by the inverse information."""
        count = len(self._shared_sd)
        shared, local = gradient[:count].clone(), gradient[count:].view(-1, 2, 1)
        passed_up = (self._gain.mT @ local)[..., 0]
        for side, (design, place) in enumerate(zip(self._design, self._places, strict=True)):
            shared[place] -= self._shared_sd[place] * (design.T @ passed_up[:, side])
        half = torch.linalg.solve_triangular(self._factor, shared[:, None], upper=False)
        step = torch.linalg.solve_triangular(self._factor.T, half, upper=True)[:, 0]
        moved = [
            design @ (self._shared_sd * step)[place]
            for design, place in zip(self._design, self._places, strict=True)
        ]
        local_step = self._local @ local - self._gain @ torch.stack(moved, dim=1)[..., None]
        return torch.cat([step, local_step.flatten()])

    def variances(self) -> Parameters:
        """Return each parameter's posterior variance as a share of its prior variance."""
        local = self._local + self._gain @ self._prediction_covariance @ self._gain.mT
        parts = [self._covariance.diagonal(), local.diagonal(dim1=1, dim2=2).flatten()]
        return self._sd.shaped(torch.cat(parts))

    def determined_by_labels(self) -> float:
        """Return the effective number of feature weights that the labels fix."""
        weights = slice(1, len(self._sd.difficulty))
        return float((self.weight_covariance()[1:, 1:] * self._from_labels[weights, weights]).sum())

    def difficulty_variance(self) -> Tensor:
        """Return the posterior variance of each item's difficulty, shape (items,)."""
        scale = self._sd.residuals.diag_embed()
        kept = torch.eye(2).to(scale) - scale @ self._gain
        return (kept @ self._prediction_covariance @ kept.mT + scale @ self._local @ scale)[:, 0, 0]

    def weight_covariance(self, row: int = 0, column: int = 0) -> Tensor:
        """Return the posterior covariance of the weights: 0 stands for v, and 1 for w."""
        first, second = self._places[row], self._places[column]
        scales = self._shared_sd[first, None] * self._shared_sd[second]
        return self._covariance[first, second] * scales

    @cached_property
    def _covariance(self) -> Tensor:
        return torch.cholesky_inverse(self._factor)

    @cached_property
    def _prediction_covariance(self) -> Tensor:
        """The covariance of (v·φ, w·φ) for each item, shape (items, 2, 2)."""
        difficulty, both, discrimination = (
            (self._design[row] @ self.weight_covariance(row, column) * self._design[column]).sum(1)
            for row, column in ((0, 0), (1, 0), (1, 1))
        )
        return torch.stack([difficulty, both, both, discrimination], dim=1).view(-1, 2, 2)
