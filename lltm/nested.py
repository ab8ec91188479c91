"""The model of gaps nested in passages, answered by people nested in groups.

    difficulty  b_g = v·φ_g + u_passage + r_g,  where a passage's residuals r sum to 0
    ability     θ_j ~ Normal(grand mean + group's effect + weight · outside score, person SD)

Dividing the log-likelihood by the dispersion allows for a person's luck with a whole passage. That
luck cancels between its gaps, so the residuals' penalty is divided as well.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lltm.arrays import Parameters
from lltm.curvature import Curvature
from lltm.objective import Objective, learnt_sd
from lltm.sittings import Posterior, Sittings

_UNLINKED_SHARE = 0.7  # no answer can show how unlinked groups differ, so their SD is assumed


class Spreads(NamedTuple):
    """Standard deviations in logits, and the dispersion. The defaults are first guesses."""

    gap: float = 1.5  # of gaps around their prediction, within a passage
    passage: float = 0.8  # of passages around theirs
    person: float = 1.0  # of people around what their group and outside score lead one to expect
    group: float = 0.5  # of the groups' means
    dispersion: float = 1.5  # the variance of a passage score, relative to independent gaps


class Sizes(NamedTuple):
    """The lengths of the parts of v. The last holds the grand mean and the outside weight."""

    weights: int
    passages: int
    groups: int
    population: int = 2

    def split(self, v: np.ndarray) -> list[np.ndarray]:
        return np.split(v, np.cumsum(self[:-1]))

    def prior_sd(self, gaps: int, spreads: Spreads) -> Parameters:
        shared = np.repeat([1, spreads.passage, spreads.group, 1], self)
        residuals = np.tile([spreads.gap * spreads.dispersion**0.5, 0], (gaps, 1))
        return Parameters(shared, np.zeros(0), np.zeros(0), residuals)


@dataclass(frozen=True)
class Nested(Objective):
    """``features`` are centred within passages; what a passage's gaps share is in ``passages``."""

    sizes: Sizes
    sittings: Sittings
    passage: np.ndarray  # of each gap
    offset: np.ndarray  # each gap's difficulty under the prior's mean weights
    passages: sparse.csr_array  # takes v to each passage's mean, beyond the offset
    people: sparse.csr_array  # takes v to each person's prior mean
    earlier: np.ndarray  # each gap's estimate from other answers
    precision: np.ndarray  # of that estimate; 0 if there is none
    spreads: Spreads
    guesses: Spreads
    fixed: Collection[str]
    unlinked: bool

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Return the mean of each passage's gaps."""
        return np.bincount(self.passage, values) / np.bincount(self.passage)

    def centred(self, values: np.ndarray) -> np.ndarray:
        return values - self.mean(values)[self.passage]

    def places(self, parameters: Parameters) -> tuple[np.ndarray, np.ndarray]:
        """Return each gap's difficulty, and each person's prior mean."""
        v, _, _, residuals = parameters
        within = self.features @ v[: self.features.shape[1]] + self.centred(residuals[:, 0])
        difficulty = self.offset + (self.passages @ v)[self.passage] + within
        return difficulty, self.people @ v

    def posterior(self, parameters: Parameters) -> Posterior:
        b, mean = self.places(parameters)
        return self.sittings.posterior(b, mean, self.spreads.person, self.spreads.dispersion)

    def evaluate(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        b, mean = self.places(self.parameters(point))
        sittings, sd, dispersion = self.sittings, self.spreads.person, self.spreads.dispersion
        log_likelihood, weights = sittings.with_prior(b, mean, sd, dispersion)
        v, head, w, residuals = self.prior_sd.shaped(point)
        penalised = Parameters(v, head, w, np.outer(self.centred(residuals[:, 0]), [1, 0])).flat()
        penalty = penalised @ penalised + self.precision @ (b - self.earlier) ** 2

        # The chain rule, back through `places`.
        by_b = self.precision * (b - self.earlier)
        by_b -= sittings.gradient(weights, b, np.ones(len(b)), dispersion)[0]
        by_mean = (mean - weights @ sittings.nodes) / sd**2
        by_v = self.passages.T @ np.bincount(self.passage, by_b) + self.people.T @ by_mean
        by_v[: self.features.shape[1]] += by_b @ self.features
        slopes = Parameters(by_v, head, w, np.outer(self.centred(by_b), [1, 0]))
        return penalty / 2 - log_likelihood, penalised + slopes.flat() * self.prior_sd.flat()

    def ties(self, posterior: Posterior) -> tuple[np.ndarray, sparse.csr_array]:
        """Return the information on each ability, and that which it shares with v."""
        weights = posterior.sitting_information / self.spreads.dispersion
        shape, prior = (len(posterior.ability), self.sizes.passages), self.spreads.person**-2
        sat = sparse.csr_array((weights, (self.sittings.person, self.sittings.passage)), shape)
        return sat.sum(axis=1) + prior, sat @ self.passages + prior * self.people

    def information(self, parameters: Parameters) -> tuple[np.ndarray, np.ndarray]:
        posterior, dispersion = self.posterior(parameters), self.spreads.dispersion
        by_gap = np.zeros((len(self.passage), 2, 2))
        by_gap[:, 0, 0] = posterior.information / dispersion + self.precision
        by_passage = np.bincount(self.passage, self.precision)
        np.add.at(by_passage, self.sittings.passage, posterior.sitting_information / dispersion)
        own, ties = self.ties(posterior)
        shared = (
            self.passages.T @ (self.passages * by_passage[:, None])
            + self.people.T @ self.people / self.spreads.person**2
            - ties.T @ (ties / own[:, None])  # the abilities, integrated out
        )
        return by_gap, shared.toarray()

    def retuned(self, point: np.ndarray, curvature: Curvature) -> tuple["Nested", float]:
        """Learn the spreads. Also return the change in those that `prior_sd` does not show."""
        parameters, known, old = self.parameters(point), curvature.known(), self.spreads
        posterior, (_, mean) = self.posterior(parameters), self.places(parameters)
        _, passages, groups, (_, weight) = self.sizes.split(parameters.difficulty)
        _, known_passages, known_groups, _ = map(np.sum, self.sizes.split(known.difficulty))
        known_gaps = known.residuals[:, 0].sum() - self.mean(known.residuals[:, 0]).sum()
        known_people = (1 - posterior.variance / old.person**2).sum() - known_groups
        people, guess = posterior.ability - mean, self.guesses
        new = Spreads(
            gap=learnt_sd(self.centred(parameters.residuals[:, 0]), known_gaps, guess.gap, 2),
            passage=learnt_sd(passages, known_passages, guess.passage, 2),
            person=learnt_sd(people, known_people, guess.person, 2),
            group=learnt_sd(groups, known_groups, guess.group, 2),
            dispersion=self._dispersion(posterior),
        )
        if self.unlinked:  # learnt, it would take up the differences between the groups' booklets
            explained = float(weight) * self.people[:, [-1]].toarray().std()
            new = new._replace(group=_UNLINKED_SHARE * new.person / np.hypot(new.person, explained))
        new = new._replace(**{name: getattr(guess, name) for name in self.fixed})
        retuned = replace(self, spreads=new, prior_sd=self.sizes.prior_sd(len(self.passage), new))
        return retuned, float(np.abs(np.divide(new, old) - 1).max())

    def _dispersion(self, posterior: Posterior) -> float:
        """Compare each person's passages with one another, which needs no true ability."""
        passage, guess_weight = self.sittings.passage, 10
        contrast, variance = posterior.contrast, posterior.contrast_variance
        takers = np.bincount(passage).clip(min=1)
        # A passage's mean contrast is spent on its difficulty or, for an anchor, is drift.
        contrast = contrast - (variance > 1e-9) * (np.bincount(passage, contrast) / takers)[passage]
        expected = variance.sum() - (np.bincount(passage, variance) / takers).sum()
        squares = contrast @ contrast + guess_weight * self.guesses.dispersion
        return max(1.0, float(squares / (expected + guess_weight)))
