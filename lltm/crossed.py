"""A logistic model with crossed random intercepts: the LLTM with a residual for each item.

    logit P(correct_i) = x_i · weights + Σ_k effect_k[group_k[i]],   effect_k ~ N(0, sd_k²)

The effects are integrated out by Laplace's approximation, as in R's ``lme4::glmer``. Time grows
with the cube of the number of effects, which suits up to a few thousand.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from scipy import optimize, sparse
from torch import Tensor

from lltm.arrays import Parameters
from lltm.curvature import Curvature
from lltm.objective import Objective
from lltm.solver import minimise, warn_unless
from lltm.tensors import binomial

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
    columns = torch.tensor(np.column_stack(list(groups.values())) + starts[:-1])
    marks, design_ = (torch.tensor(np.array(values, float)) for values in (correct, design))
    mode = marks.new_zeros(starts[-1])  # each search starts where the last one ended

    def at(estimates: np.ndarray) -> tuple[_Crossed, Curvature]:
        nonlocal mode
        sd, weights = torch.tensor(estimates).split([len(groups), design.shape[1]])
        none = marks.new_zeros(0, 2)
        prior_sd = Parameters(
            sd.repeat_interleave(torch.tensor(counts)), none[:, 0], none[:, 0], none
        )
        objective = _Crossed(none[:, :0], prior_sd, marks, design_ @ weights, columns)
        mode, _, _ = minimise(objective, mode, 1e-12, 200)
        return objective, objective.curvature(mode)

    def laplace(estimates: np.ndarray) -> tuple[float, np.ndarray]:
        loss, by_sd, by_logit = _laplace(*at(estimates), mode)
        weights = estimates[len(groups) :]
        return loss + ridge / 2 * weights @ weights, np.r_[
            by_sd, by_logit @ design + ridge * weights
        ]

    start = np.r_[np.ones(len(groups)), np.zeros(design.shape[1])]
    # A fair guess at the estimates' variance halves the number of steps.
    options = {"gtol": 3e-3, "hess_inv0": 0.02 * np.eye(len(start))}
    found = optimize.minimize(laplace, start, jac=True, method="BFGS", options=options)
    warn_unless(np.abs(found.jac).max() <= 0.1, found.message)
    (objective, curvature), (sd, weights) = at(found.x), np.split(found.x, [len(groups)])
    chance = objective.logits(objective.parameters(mode)).sigmoid().numpy()
    weighted = design * (chance * (1 - chance))[:, None]
    shared = objective.prior_sd.difficulty.numpy()[:, None] * (objective.members.T @ weighted)
    information = design.T @ weighted - shared.T @ curvature.covariance.numpy() @ shared
    effects = np.split(objective.parameters(mode).difficulty.numpy(), starts[1:-1])
    return CrossedFit(
        weights=weights,
        covariance=np.linalg.inv(information + ridge * np.eye(len(weights))),
        sd=dict(zip(groups, np.abs(sd).tolist(), strict=True)),
        effects=dict(zip(groups, effects, strict=True)),
        log_likelihood=float(ridge / 2 * weights @ weights - found.fun),
    )


@dataclass(frozen=True)
class _Crossed(Objective):
    """The effects, given the weights. ``columns`` has each answer's effect in each grouping."""

    correct: Tensor
    offset: Tensor
    columns: Tensor

    @property
    def members(self) -> sparse.csr_array:
        effects = sparse.eye_array(len(self.prior_sd.difficulty), format="csr")
        return sum(effects[column] for column in self.columns.T.numpy())

    def logits(self, parameters: Parameters) -> Tensor:
        return self.offset + parameters.difficulty[self.columns].sum(dim=1)

    def evaluate(self, point: Tensor) -> tuple[float, Tensor]:
        loss = self.loss(point := point.detach().requires_grad_())
        return loss.item(), torch.autograd.grad(loss, point)[0]

    def loss(self, point: Tensor) -> Tensor:
        logits = self.logits(self.parameters(point))
        return point @ point / 2 - binomial(logits, self.correct, torch.ones_like(logits))

    def information(self, parameters: Parameters) -> tuple[Tensor, Tensor]:
        chance, members = self.logits(parameters).sigmoid().numpy()[:, None], self.members
        shared = members.T @ (members * (chance * (1 - chance)))
        return self.offset.new_zeros(0, 2, 2), torch.from_numpy(shared.toarray())


def _laplace(
    objective: _Crossed, curvature: Curvature, mode: Tensor
) -> tuple[float, np.ndarray, np.ndarray]:
    """Return loss + log det(information) / 2, and its gradient in the SDs and in the logits."""
    columns, sd = objective.columns, objective.prior_sd.difficulty[objective.columns[0]]
    chance = objective.logits(objective.parameters(mode)).sigmoid()
    residual, variance = objective.correct - chance, chance * (1 - chance)
    spread = curvature.covariance[columns[:, :, None], columns[:, None, :]] @ sd
    # The determinant depends on the logits, and they on the mode, which moves as well.
    pull = (spread @ sd) * variance * (1 - 2 * chance) / 2
    pulled = torch.zeros_like(mode).index_add(0, columns.flatten(), pull.outer(sd).flatten())
    shift = curvature.solve(pulled)[columns]
    by_logit = pull - residual - variance * (shift @ sd)
    by_sd = by_logit @ mode[columns] + residual @ shift + variance @ spread
    loss = objective.loss(mode) + curvature.factor.diagonal().log().sum()
    return float(loss), by_sd.numpy(), by_logit.numpy()
