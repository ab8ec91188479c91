"""The partial credit and rating scale models of passage totals, by marginal maximum likelihood.

    log P(score k) − log P(score k − 1) = θ − δ_jk,     θ ~ Normal(0, sd²)

A passage j is one item, so its gaps may depend on each other in any way. Partial credit (Masters
1982) frees every step δ_jk. The rating scale (Andrich 1978) has δ_jk = b_j + τ_k, with one set of
τ for the passages of one length. Steps need not rise. A score that nobody has is given no chance,
which is its maximum-likelihood estimate (Wilson and Masters 1993). As in R's TAM, a passage's
rating scale also ends at its highest observed score.
"""

from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any, Literal

import numpy as np
from scipy import linalg, sparse
from scipy.special import log_softmax

from lltm.data import Responses
from lltm.likelihood import integrate, moments, normal_grid
from lltm.solver import minimise, warn_unless

_RIDGE = 1e-6  # keeps a passage finite that everybody has right
_NO_CHANCE = -1e4  # a log-probability


@dataclass(frozen=True)
class TotalsFit:
    """Logits, where 0 is the people's mean ability. Column k of a table stands for the score k.

    Attributes:
        intercepts: log P(k) at θ = 0, shape (passages, scores); −∞ for a score without a chance.
        steps: δ, in that shape; NaN for such a score, and for the lowest. After scores without a
            chance, it is the mean of the steps across them.
        step_se: with ``sd`` taken as known.
        sd: of the people's true abilities.
        ability, ability_se: expected a posteriori, shape (people,).
        parameters: how many were estimated.
    """

    intercepts: np.ndarray
    steps: np.ndarray
    step_se: np.ndarray
    sd: float
    ability: np.ndarray
    ability_se: np.ndarray
    log_likelihood: float
    parameters: int

    @property
    def reliability(self) -> float:
        """The share of the variance of true abilities that the estimates hold."""
        return float(self.ability.var() / (self.ability.var() + np.mean(self.ability_se**2)))

    def probabilities(self, abilities: np.ndarray) -> np.ndarray:
        """Return the chance of each score, shape (passages, scores, abilities)."""
        return np.exp(_log_chances(self.intercepts, np.asarray(abilities)))


def fit_totals(
    responses: Responses, model: Literal["partial credit", "rating scale"] = "partial credit"
) -> TotalsFit:
    """Fit either model to ``responses`` whose items are passages, each with one ``total``."""
    if model not in ("partial credit", "rating scale"):
        raise ValueError("model must be 'partial credit' or 'rating scale'.")
    passage, score = responses.item, responses.correct.astype(int)
    if not len(passage) or not np.bincount(passage).all() or np.any(score != responses.correct):
        raise ValueError("responses needs whole scores, and passages numbered without a break.")
    length = np.bincount(passage, responses.total) / np.bincount(passage)
    if np.any(length[passage] != responses.total):
        raise ValueError("A passage must have the same total for everybody.")
    shape = len(length), int(length.max()) + 1
    cells = responses.person, passage * shape[1] + score
    scored = sparse.csr_array((np.ones(len(score)), cells), (responses.people, shape[0] * shape[1]))
    family = np.arange(len(length)) if model == "partial credit" else length
    design, possible = _design(scored.sum(axis=0).reshape(shape), family)
    taken = scored @ sparse.kron(sparse.eye_array(shape[0]), np.ones((shape[1], 1)), "csr")
    nodes, log_prior = normal_grid(1, (taken @ length).max() * 4, nodes=61)
    objective = _Totals(scored, taken, design, possible, nodes, log_prior)
    point, _, converged = minimise(objective, np.r_[np.zeros(design.shape[1]), 0.5], 1e-9, 500)
    warn_unless(converged, "It needs more people who took two passages or more.")
    return objective.result(point)


def _design(counts: np.ndarray, family: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """Return the matrix that takes the parameters to the intercepts, and the possible scores.

    A family's passages share an intercept for each score but their lowest. Each but the first also
    has a shift, which counts once for each point.
    """
    possible, cell = np.zeros(counts.shape, bool), np.arange(counts.size).reshape(counts.shape)
    columns = []
    for name in np.unique(family):
        members = np.flatnonzero(family == name)
        scores = np.flatnonzero(counts[members].any(axis=0))
        possible[np.ix_(members, scores)] = True
        columns += [(cell[members, score], np.ones(len(members))) for score in scores[1:]]
        columns += [(cell[member, scores], scores - scores[0]) for member in members[1:]]
    design = sparse.lil_array((counts.size, len(columns)))
    for column, (rows, values) in enumerate(columns):
        design[rows, column] = values
    reached = counts[:, ::-1].cumsum(axis=1)[:, ::-1] > 0
    return design.tocsr(), possible & reached


def _log_chances(intercepts: np.ndarray, abilities: np.ndarray) -> np.ndarray:
    scores = np.arange(intercepts.shape[1])
    return log_softmax(intercepts[..., None] + np.outer(scores, abilities), axis=1)


@dataclass(frozen=True)
class _Totals:
    """A point holds the ``design``'s parameters, and last the SD, which stretches the nodes."""

    scored: sparse.csr_array  # (people, passages × scores)
    taken: sparse.csr_array  # (people, passages)
    design: sparse.csr_array
    possible: np.ndarray  # (passages, scores)
    nodes: np.ndarray
    log_prior: np.ndarray

    def at(self, point: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """Return the log-likelihood, people's posteriors and the scores' chances at each node."""
        intercepts = (self.design @ point[:-1]).reshape(self.possible.shape)
        logs = _log_chances(np.where(self.possible, intercepts, _NO_CHANCE), point[-1] * self.nodes)
        joint = self.scored @ logs.reshape(-1, len(self.nodes)) + self.log_prior
        return *integrate(joint), np.exp(logs)

    def evaluate(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        log_likelihood, weights, chances = self.at(point)
        expected = (self.taken.T @ weights)[:, None] * chances
        surplus = (self.scored.T @ weights).reshape(chances.shape) - expected
        by_sd = np.arange(chances.shape[1]) @ surplus.sum(axis=0) @ self.nodes
        slopes = np.r_[self.design.T @ surplus.sum(axis=2).ravel(), by_sd]
        return _RIDGE * point @ point / 2 - log_likelihood, _RIDGE * point - slopes

    def curvature(self, point: np.ndarray) -> Any:
        """Take the information as if abilities were known; the solver learns the difference."""
        _, weights, chances = self.at(point)
        by_step = self._on_parameters(self._information(weights, chances))
        factor = linalg.cho_factor(linalg.block_diag(by_step, len(weights) / point[-1] ** 2))
        return SimpleNamespace(solve=partial(linalg.cho_solve, factor))

    def _information(self, weights: np.ndarray, chances: np.ndarray) -> np.ndarray:
        expected = (self.taken.T @ weights)[:, None] * chances
        return np.diag(expected.sum(axis=2).ravel()) - linalg.block_diag(*expected @ chances.mT)

    def _on_parameters(self, information: np.ndarray) -> np.ndarray:
        return self.design.T @ information @ self.design + _RIDGE * np.eye(self.design.shape[1])

    def _lost(self, weights: np.ndarray, chances: np.ndarray) -> np.ndarray:
        """Return the information that not knowing the abilities takes away (Louis 1982)."""
        taken, flat = self.taken.toarray(), chances.reshape(-1, len(self.nodes))
        scores, rows = chances.shape[1], []
        for own, takers in zip(chances, taken.T > 0, strict=True):
            others = taken[takers].repeat(scores, axis=1)
            together = (taken[takers].T @ weights[takers]).repeat(scores, axis=0)
            means = (weights[takers] @ own.T).T @ (weights[takers] @ flat.T * others)
            rows.append(own @ (together * flat).T - means)
        return np.vstack(rows)

    def result(self, point: np.ndarray) -> TotalsFit:
        point = np.r_[point[:-1], abs(point[-1])]
        log_likelihood, weights, chances = self.at(point)
        information = self._information(weights, chances) - self._lost(weights, chances)
        # Each step is a difference between the intercepts of neighbouring possible scores.
        cell = np.flatnonzero(self.possible)
        follows = np.diff(cell // self.possible.shape[1]) == 0
        below, above = cell[:-1][follows], cell[1:][follows]
        rows = (self.design[below] - self.design[above]).toarray() / (above - below)[:, None]
        variance = (rows * np.linalg.solve(self._on_parameters(information), rows.T).T).sum(axis=1)
        steps, se = np.full((2, *self.possible.shape), np.nan)
        steps.flat[above], se.flat[above] = rows @ point[:-1], np.sqrt(abs(variance))
        intercepts = (self.design @ point[:-1]).reshape(self.possible.shape)
        ability, ability_variance = moments(weights, point[-1] * self.nodes)
        return TotalsFit(
            intercepts=log_softmax(np.where(self.possible, intercepts, -np.inf), axis=1),
            steps=steps,
            step_se=se,
            sd=float(point[-1]),
            ability=ability,
            ability_se=np.sqrt(ability_variance),
            log_likelihood=log_likelihood,
            parameters=len(point),
        )
