"""Fit the model of gaps, from a prior that the answers move."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from lltm.data import Responses
from lltm.nested import Nested, Sizes, Spreads
from lltm.results import Items, predicted
from lltm.sittings import Sittings, indicators
from lltm.solver import minimise, tune, warn_unless

_STEPS, _SETTLED = 500, 3e-4
_ANCHOR_PRECISION = 1e4  # for each answer that pulls against it
_OUTSIDE_SD = 3.0  # prior SD of the logits of ability for one SD of the outside score


@dataclass(frozen=True)
class Prior:
    """What is believed of gaps before they are answered; by default, next to nothing.

    Attributes:
        weights: of the features, in logits, with the intercept first, shape (1 + features,).
        covariance: of the weights.
    """

    weights: np.ndarray = field(default_factory=lambda: np.zeros(1))
    covariance: np.ndarray = field(default_factory=lambda: np.full((1, 1), 25.0))
    spreads: Spreads = field(default_factory=Spreads)

    @property
    def root(self) -> np.ndarray:
        """The matrix that takes independent standard normals to departures from the weights."""
        variances, axes = np.linalg.eigh(self.covariance)
        return axes * np.sqrt(variances.clip(min=0))

    def predict(self, features: np.ndarray) -> Items:
        """Predict gaps of unanswered passages, from features of shape (gaps, features)."""
        residual_sd = np.hypot(self.spreads.gap, self.spreads.passage)
        difficulty, se = predicted(features, self.weights, self.covariance, residual_sd)
        return Items(difficulty, np.ones(len(se)), se)


@dataclass(frozen=True)
class GapFit:
    """Logits. Unless earlier estimates fix the scale, 0 is the people's mean ability.

    Attributes:
        items: the gaps, each moved from its prediction by its own answers.
        learnt: the weights and spreads after these answers, and so the prior for new passages.
        passage_covariance: of the passages' mean difficulties, shape (passages, passages).
        unshrunk: what these answers alone say of each gap, to serve later as ``earlier``.
        mean, sd: of the people's true abilities.
    """

    items: Items
    learnt: Prior
    passage_covariance: np.ndarray
    unshrunk: Items
    mean: float
    sd: float


def fit_gaps(
    passage: np.ndarray,
    responses: Responses | None = None,
    features: np.ndarray | None = None,
    prior: Prior | None = None,
    *,
    group: np.ndarray | None = None,
    unlinked: bool = False,
    earlier: Items | None = None,
    anchors: np.ndarray | None = None,
    fixed: Collection[str] = (),
) -> GapFit:
    """Fit the Rasch LLTM with passage effects and residuals, by marginal maximum likelihood.

    Args:
        passage: each gap's passage, numbered from 0, shape (gaps,).
        responses: its items are gaps. Outside scores, in any unit, predict the abilities.
        features: shape (gaps, features), with a weight for each in ``prior``.
        group: each person's group, numbered from 0, shape (people,). Each has its own mean.
        unlinked: some groups share no passage with the others.
        earlier: estimates from other answers, with an infinite ``se`` where there is none.
        anchors: marks the gaps that are held at their earlier estimates, shape (gaps,).
        fixed: names the prior's `Spreads` that are not to be learnt.
    """
    passage, prior = np.asarray(passage), prior or Prior()
    responses, gaps = responses or Responses(*np.zeros((4, 0), int)), len(passage)
    design = np.column_stack([np.ones(gaps), np.zeros((gaps, 0)) if features is None else features])
    if design.shape[1] != len(prior.weights) or not np.isfinite(design).all():
        raise ValueError("features needs a column of finite numbers for each weight of the prior.")
    if not np.bincount(passage).all() or np.any(responses.item >= gaps):
        raise ValueError("passage needs an entry for each gap, and numbers without a break.")
    precision = earlier.se**-2.0 if earlier else np.zeros(gaps)
    pulls = 1 + np.bincount(responses.item, responses.total, gaps)
    held = precision if anchors is None else np.where(anchors, _ANCHOR_PRECISION * pulls, precision)
    means = indicators(passage).T @ design / np.bincount(passage)[:, None]
    of_passages = sparse.hstack([means @ prior.root, sparse.eye_array(len(means))])
    of_people = _people(responses, group, grand_mean_sd=3 if precision.any() else 0.1)
    both = sparse.block_diag([of_passages, of_people], format="csr")
    sizes = Sizes(len(prior.weights), len(means), of_people.shape[1] - 2)
    objective = Nested(
        features=(design - means[passage]) @ prior.root,
        prior_sd=sizes.prior_sd(gaps, prior.spreads),
        sizes=sizes,
        sittings=Sittings(responses, passage),
        passage=passage,
        offset=design @ prior.weights,
        passages=both[: len(means)],
        people=both[len(means) :],
        earlier=np.nan_to_num(earlier.difficulty) if earlier else precision,
        precision=held,
        spreads=prior.spreads,
        guesses=prior.spreads,
        fixed=fixed,
        unlinked=unlinked,
    )
    point = np.zeros_like(objective.prior_sd.flat())
    objective, point, settled = tune(objective, point, Nested.retuned, _SETTLED, _STEPS)
    point, _, converged = minimise(objective, point, 1e-8, _STEPS)
    warn_unless(converged and settled, "Look for passages that hardly anybody took.")
    # In the standard errors, anchors are as uncertain as they were estimated.
    return _result(replace(objective, precision=precision), point, prior)


def _people(answers: Responses, group: np.ndarray | None, grand_mean_sd: float) -> sparse.coo_array:
    """Return a column for each group, then the grand mean's and the outside score's."""
    group = np.zeros(answers.people, int) if group is None else np.asarray(group)
    outside = np.zeros(len(group))
    if answers.ability is not None and answers.ability.std():
        outside = _OUTSIDE_SD * (answers.ability - answers.ability.mean()) / answers.ability.std()
    return sparse.hstack([indicators(group), np.c_[np.full(len(group), grand_mean_sd), outside]])


def _result(objective: Nested, point: np.ndarray, prior: Prior) -> GapFit:
    parameters, curvature = objective.parameters(point), objective.curvature(point)
    posterior, spreads = objective.posterior(parameters), objective.spreads
    b, expected = objective.places(parameters)
    people, count = max(len(expected), 1), len(prior.weights)
    mean, sd = posterior.ability.sum() / people, expected.std() if len(expected) else 0
    # These rows take v to the weights and the passages' means. All but slopes move with the origin.
    rows = np.vstack(
        [prior.root @ np.eye(count, len(curvature.factor)), objective.passages.toarray()]
    )
    weights = prior.weights + rows[:count] @ parameters.difficulty
    moves, origin_variance = np.r_[1, np.zeros(count - 1), np.ones(len(rows) - count)], 0.0
    if not objective.precision.any():  # then the origin is the people's mean, which has an error
        own, ties = objective.ties(posterior)
        rows -= np.outer(moves, ties.T @ (1 / own) / people)
        b, weights, mean = b - mean, weights - mean * moves[:count], 0.0
        origin_variance = (1 / own).sum() / people**2
    rows *= objective.prior_sd.difficulty
    covariance = rows @ curvature.covariance @ rows.T
    covariance += origin_variance * np.outer(moves, moves)
    within = curvature.difficulty_variance() / spreads.dispersion
    # A gap's own variance already holds its passage's sampling error, but not its link's.
    linked = covariance.diagonal()[count:] - 1 / np.bincount(objective.passage, 1 / within)
    information, ones = posterior.information + 1e-12, np.ones(len(b))
    unshrunk = b - posterior.surplus / information  # one Newton step on the likelihood alone
    return GapFit(
        items=Items(b, ones, np.sqrt(within + linked.clip(min=0)[objective.passage])),
        learnt=Prior(weights, covariance[:count, :count], spreads),
        passage_covariance=covariance[count:, count:],
        unshrunk=Items(unshrunk, ones, np.sqrt(spreads.dispersion / information)),
        mean=float(mean),
        sd=float(np.hypot(spreads.person, sd)),
    )
