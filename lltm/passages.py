"""The model of passages: the joint objective of answers and levels.

difficulty          b_i = v·φ_i + r_i
log discrimination  α_i = w·φ_i + s_i
P(level ≤ c)            = σ(λ_c − κ v·φ)
"""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from lltm.arrays import Parameters
from lltm.curvature import Curvature
from lltm.data import LEVEL_COUNT, Responses
from lltm.likelihood import AbilityGrid, integrate, moments
from lltm.objective import Objective, learnt_sd
from lltm.tensors import Marginal, binomial, cutpoints, level_log_probabilities, placed

_ROWS_AT_A_TIME = 2**17  # so that the work stays in the processor's cache


class Answers:
    """The test-taker objective, with abilities fixed or integrated out."""

    def __init__(self, responses: Responses, items: int, ability_sd: float) -> None:
        self.person, self.item = placed(responses.person, int), placed(responses.item, int)
        self.correct, self.total = placed(responses.correct), placed(responses.total)
        self.ability: Tensor | AbilityGrid = (
            AbilityGrid(responses, items, 0.0, ability_sd)
            if responses.ability is None
            else placed(responses.ability[responses.person])
        )

    def log_likelihood(self, b: Tensor, a: Tensor, dispersion: float) -> Tensor:
        if isinstance(self.ability, AbilityGrid):
            return Marginal.apply(self.ability, b, a, dispersion)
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
            joint = self.ability.log_joint(b.numpy(force=True), a.numpy(force=True), dispersion)
            mean, variance = map(placed, moments(integrate(joint)[1], self.ability.nodes))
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
class Joint(Objective):
    """Features have a leading column of ones. ``level_counts`` has shape (texts, 6).
    Each of the ``pools`` marks parameters that share an unknown SD, and gives a first guess at it.

    ``slope_cost`` times κ² stands for the weights' uncertainty, which κ magnifies. Without it,
    a huge κ would let the labels escape the penalty on v. ``item_costs`` times each item's squared
    discrimination does the same for its difficulty, which matters where answers are few.
    """

    answers: Answers | None
    label_features: Tensor
    level_counts: Tensor
    dispersion: float
    learn_dispersion: bool = False
    pools: tuple[tuple[Tensor, float], ...] = ()
    slope_cost: float = 0.0
    item_costs: Tensor | float = 0.0

    def items(self, parameters: Parameters) -> tuple[Tensor, Tensor]:
        """Return each item's difficulty and discrimination."""
        v, _, w, residuals = parameters
        log_discrimination = self.features[:, : len(w)] @ w + residuals[:, 1]
        return self.features @ v + residuals[:, 0], log_discrimination.exp()

    def evaluate(self, point: Tensor) -> tuple[float, Tensor]:
        loss = self.loss(point := point.detach().requires_grad_())
        return loss.item(), torch.autograd.grad(loss, point)[0]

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

    def information(self, parameters: Parameters) -> tuple[Tensor, Tensor]:
        by_item = self.features.new_zeros(len(self.features), 2, 2)
        if self.answers:
            b, a = self.items(parameters)
            by_item, _ = self.answers.information(b, a, self.dispersion)
            by_item[:, 1, 1] += 4 * self.item_costs * a**2
        return by_item, self._label_information(parameters)

    def retuned(self, point: Tensor, curvature: Curvature) -> tuple["Joint", float]:
        """Learn the SDs, the costs and the dispersion. Also return the dispersion's change."""
        parameters, sd, determined = self.parameters(point), self.prior_sd.flat(), curvature.known()
        for pool, guess in self.pools:
            sd[pool] = learnt_sd(parameters.flat()[pool], determined.flat()[pool].sum(), guess, 1)
        covariance, weights = curvature.weight_covariance(), slice(1, self.features.shape[1])
        by_labels = float((covariance[1:, 1:] * curvature.direct[weights, weights]).sum())
        by_answers = (curvature.difficulty_variance() * curvature.by_item[:, 0, 0]).clamp(max=1)
        (b, a), dispersion = self.items(parameters), self.dispersion
        if self.learn_dispersion and self.answers:
            rows, (_, ratio) = len(self.answers.item), self.answers.information(b, a, dispersion)
            spare = max(rows - float(determined.flat().sum()) + by_labels, 0)
            dispersion = (ratio * rows + 1) / (spare + 1)
        retuned = replace(
            self,
            prior_sd=self.prior_sd.shaped(sd),
            dispersion=dispersion,
            slope_cost=by_labels / 2 / parameters.head[0].exp().item() ** 2,
            item_costs=by_answers / 2 / a**2,
        )
        return retuned, abs(dispersion / self.dispersion - 1)

    def _label_information(self, parameters: Parameters) -> Tensor:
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


def _levels(difficulty: Tensor, head: Tensor) -> Tensor:
    return level_log_probabilities(head[..., 0].exp() * difficulty, cutpoints(head))
