"""What the passage model and the paper's recipe need of torch: a device, and log-likelihoods
that it can differentiate. A text has level c or lower with probability σ(λ_c − b).
"""

import os
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, DTypeLike
from torch import Tensor
from torch.nn.functional import logsigmoid, pad

from lltm.arrays import like
from lltm.likelihood import AbilityGrid, integrate


def device() -> torch.device:
    """Return the device that ``CTESTLAB_DEVICE`` names, else a CUDA GPU if there is one."""
    default = "cuda" if torch.cuda.is_available() else "cpu"
    name = os.environ.get("CTESTLAB_DEVICE") or default
    return torch.device("cpu" if name.startswith("mps") else name)  # Apple's has no float64


def placed(values: ArrayLike, dtype: DTypeLike = float) -> Tensor:
    """Copy an array to that device."""
    return torch.from_numpy(np.array(values, dtype, order="C")).to(device())


def binomial(logit: Tensor, correct: Tensor, total: Tensor) -> Tensor:
    """Return the log-probability of all the rows' gaps, taken one by one."""
    return correct @ logit + total @ logsigmoid(-logit)


def continuous_bernoulli(logit: Tensor, correct: Tensor, total: Tensor) -> Tensor:
    """Return the log-density of all the rows' shares of right gaps (the paper's appendix A)."""
    return torch.distributions.ContinuousBernoulli(logits=logit).log_prob(correct / total).sum()


def level_log_probabilities(difficulty: Tensor, cutpoints: Tensor) -> Tensor:
    """Return shape (texts, 6) from difficulties (texts,) and cutpoints (5,) or (texts, 5)."""
    margin = cutpoints - difficulty[:, None]
    # σ(u) − σ(l) = σ(u) σ(−l) (1 − exp(l − u)), which stays exact far out in the tails.
    width = torch.log(-torch.expm1(-margin.diff(dim=1)))
    return pad(logsigmoid(margin), (0, 1)) + pad(logsigmoid(-margin), (1, 0)) + pad(width, (1, 1))


def cutpoints(head: Tensor) -> Tensor:
    """Return the rising cutpoints λ; a head of zeros gives the paper's starting values."""
    return torch.cat([head[..., 1:2], head[..., 2:].exp()], dim=-1).cumsum(dim=-1) - 2.5


class Marginal(torch.autograd.Function):
    """The log-likelihood of an `AbilityGrid`'s answers. SciPy's sparse products are several times
    faster than torch's, so the grid does the work and hands over its gradient."""

    @staticmethod
    def forward(ctx: Any, grid: AbilityGrid, b: Tensor, a: Tensor, dispersion: float) -> Tensor:
        items = b.numpy(force=True), a.numpy(force=True), dispersion
        log_likelihood, weights = integrate(grid.log_joint(*items))
        ctx.slopes = grid.gradient(weights, *items)
        return like(np.array(log_likelihood), b)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor, Tensor, None]:
        by_b, by_a = (gradients[0] * like(slope, gradients[0]) for slope in ctx.slopes)
        return None, by_b, by_a, None
