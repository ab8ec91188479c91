"""The joint model's negative log-posterior, and its curvature.

    difficulty          b_i = v·φ_i + r_i
    log discrimination  α_i = w·φ_i + s_i
    P(level ≤ c)            = σ(λ_c − κ v·φ)

Each parameter is stored divided by its prior's standard deviation. So the penalty is half a sum
of squares, and a standard deviation of 0 switches a part of the model off.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from lltm.data import LEVEL_COUNT, Responses
from lltm.device import device, placed
from lltm.likelihood import AbilityGrid, binomial, level_log_probabilities, ordered

_ROWS_AT_A_TIME = 2**17  # so that the work stays in the processor's cache


class Parameters(NamedTuple):
    """The model's parameters, or their prior standard deviations."""

    difficulty: Tensor  # v, with the intercept first
    head: Tensor  # log κ, the first cutpoint, then the logs of the steps between cutpoints
    discrimination: Tensor  # w, for as many leading columns of φ as it has entries
    residuals: Tensor  # r and s, shape (items, 2)

    def flat(self) -> Tensor:
        return torch.cat([part.flatten() for part in self])

    def shaped(self, flat: Tensor) -> "Parameters":
        """Cut a flat vector into parts shaped like these."""
        pieces = flat.split([part.numel() for part in self])
        return Parameters(*(piece.view_as(part) for piece, part in zip(pieces, self, strict=True)))


class Answers:
    """The test-taker objective, with abilities fixed or integrated out."""

    def __init__(self, responses: Responses, items: int, ability_sd: float) -> None:
        self.person, self.item = placed(responses.person, int), placed(responses.item, int)
        self.correct, self.total = placed(responses.correct), placed(responses.total)
        self.ability: Tensor | AbilityGrid = (
            AbilityGrid(responses, items, 0.0, ability_sd, device=device())
            if responses.ability is None
            else placed(responses.ability[responses.person])
        )

    def log_likelihood(self, b: Tensor, a: Tensor, dispersion: float) -> Tensor:
        if isinstance(self.ability, AbilityGrid):
            return self.ability.log_joint(b, a, dispersion).logsumexp(dim=1).sum()
        columns = self.item, self.ability, self.correct, self.total
        blocks = zip(*(column.split(_ROWS_AT_A_TIME) for column in columns), strict=True)
        parts = [
            binomial(a.index_select(0, item) * (ability - b.index_select(0, item)), correct, total)
            for item, ability, correct, total in blocks
        ]
        return torch.stack(parts).sum() / dispersion

    def information(self, b: Tensor, a: Tensor, dispersion: float) -> tuple[Tensor, float]:
        """Return each item's Fisher information on (b, α), shape (items, 2, 2), and the
        ratio of the scores' squared errors to what independent gaps would give."""
        slope = a.index_select(0, self.item)
        if isinstance(self.ability, AbilityGrid):
            mean, variance = self.ability.posterior(b, a, dispersion)
            ability, blur = mean[self.person], variance[self.person] * slope**2
        else:
            ability, blur = self.ability, b.new_zeros(())
        logit = slope * (ability - b.index_select(0, self.item))
        chance = logit.sigmoid()
        expected = self.total * chance
        weight = expected * (1 - chance)
        # What an answer tells of an unknown ability, it does not tell of the item.
        kept = weight * (1 - weight * blur / dispersion).clamp(min=0.05)
        plain, first, second = (
            torch.zeros_like(b).index_add_(0, self.item, terms)
            for terms in (kept, kept * logit, kept * (logit**2 + blur))
        )
        information = torch.stack([a**2 * plain, -a * first, -a * first, second], dim=1)
        errors = (self.correct - expected).square().sum() + weight @ (weight * blur)
        return information.view(-1, 2, 2) / dispersion, float(errors / weight.sum())


@dataclass(frozen=True)
class Objective:
    """Features have a leading column of ones. ``level_counts`` has shape (texts, 6).

    ``slope_cost`` times κ² stands for the weights' uncertainty, which κ magnifies. Without it,
    a huge κ would let the labels escape the penalty on v. ``item_costs`` times each item's squared
    discrimination does the same for its difficulty, which matters where answers are few.
    """

    features: Tensor
    single_features: Tensor  # the same in float32
    answers: Answers | None
    label_features: Tensor
    level_counts: Tensor
    prior_sd: Parameters
    dispersion: float
    slope_cost: float = 0.0
    item_costs: Tensor | float = 0.0

    def parameters(self, point: Tensor) -> Parameters:
        return self.prior_sd.shaped(point * self.prior_sd.flat())

    def items(self, parameters: Parameters) -> tuple[Tensor, Tensor]:
        """Return each item's difficulty and discrimination."""
        v, _, w, residuals = parameters
        log_discrimination = self.features[:, : len(w)] @ w + residuals[:, 1]
        return self.features @ v + residuals[:, 0], log_discrimination.exp()

    def loss(self, point: Tensor) -> Tensor:
        parameters = self.parameters(point)
        levels = _levels(self.label_features @ parameters.difficulty, parameters.head)
        loss = point.square().sum() / 2 - (self.level_counts * levels).sum()
        loss = loss + self.slope_cost * (2 * parameters.head[0]).exp()
        if self.answers:
            b, a = self.items(parameters)
            loss = loss + (self.item_costs * a**2).sum()
            loss = loss - self.answers.log_likelihood(b, a, self.dispersion)
        return loss

    def label_information(self, parameters: Parameters) -> Tensor:
        """Return the labels' Fisher information on the difficulty weights and the head."""
        features = self.label_features
        difficulty = (features @ parameters.difficulty)[:, None]
        inputs = torch.cat([difficulty, parameters.head.expand(len(features), -1)], dim=1)
        levels = _levels(inputs.requires_grad_()[:, 0], inputs[:, 1:])
        scores = torch.stack(
            [
                torch.autograd.grad(levels[:, level].sum(), inputs, retain_graph=True)[0]
                for level in range(LEVEL_COUNT)
            ]
        )
        expected = levels.detach().exp() * self.level_counts.sum(dim=1, keepdim=True)
        by_text = torch.einsum("tl,lti,ltj->tij", expected, scores, scores)
        cross = features.T @ by_text[:, 0, 1:]
        top = torch.cat([features.T @ (by_text[:, 0, :1] * features), cross], dim=1)
        return torch.cat([top, torch.cat([cross.T, by_text[:, 1:, 1:].sum(dim=0)], dim=1)])


def cutpoints(head: Tensor) -> Tensor:
    """Return the cutpoints λ; a head of zeros gives the paper's starting values."""
    return ordered(head[..., 1:]) - 2.5


def _levels(difficulty: Tensor, head: Tensor) -> Tensor:
    return level_log_probabilities(head[..., 0].exp() * difficulty, cutpoints(head))
