"""Answers to gaps under the Rasch model, by sitting: one person's go at one passage."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator as operator
from scipy.special import expit

from lltm.data import Responses
from lltm.likelihood import AbilityGrid, integrate, moments


class Posterior(NamedTuple):
    """A *surplus* counts right answers beyond those expected, and *information* is Σ p (1 − p)."""

    weights: np.ndarray  # (people, nodes)
    ability: np.ndarray  # its mean and variance, (people,)
    variance: np.ndarray
    surplus: np.ndarray  # (gaps,)
    information: np.ndarray
    sitting_surplus: np.ndarray  # at the person's mean, (sittings,)
    sitting_information: np.ndarray
    contrast: np.ndarray  # a sitting's surplus beyond its share of the person's
    contrast_variance: np.ndarray  # if gaps were independent; 0 for a lone sitting


def indicators(group: np.ndarray) -> sparse.csr_array:
    """Return a row for each entry, with a 1 in the column of its group."""
    return sparse.eye_array(group.max(initial=0) + 1, format="csr")[group]


class Sittings(AbilityGrid):
    """``passage`` numbers each gap's passage. Sittings are sorted by person, then passage."""

    def __init__(self, responses: Responses, passage: np.ndarray) -> None:
        super().__init__(responses, len(passage), mean=0, sd=2, nodes=111)
        self.log_prior, self.rows = np.zeros(()), responses  # each person's prior is added later
        members = indicators(passage).T
        pairs = responses.person * members.shape[0] + passage[responses.item]
        pairs, self.sitting = np.unique(pairs, return_inverse=True)
        self.person, self.passage = np.divmod(pairs, members.shape[0])
        # Whole passages less the few gaps left out: a twentieth of the work of single answers.
        taken = (self.total @ members.T).sign()
        self.total = operator(taken) @ operator(members) - operator(taken @ members - self.total)

    def with_prior(
        self, b: np.ndarray, mean: np.ndarray, sd: float, dispersion: float
    ) -> tuple[float, np.ndarray]:
        """`integrate`, up to a constant, over abilities that are normal around ``mean``."""
        prior = ((self.nodes - mean.reshape(-1, 1)) / sd) ** 2 / 2
        return integrate(self.log_joint(b, np.ones(len(b)), dispersion) - prior)

    def posterior(self, b: np.ndarray, mean: np.ndarray, sd: float, dispersion: float) -> Posterior:
        """Compare the answers with gaps of difficulty ``b``."""
        _, weights = self.with_prior(b, mean, sd, dispersion)
        ability, variance = moments(weights, self.nodes)
        curves, takers = expit(self.nodes - b[:, None]), self.total.T @ weights
        by_gap = self.correct.sum(axis=0) - (takers * curves).sum(axis=1)
        rows = self.rows
        chance = expit(ability[rows.person] - b[rows.item])
        surplus = np.bincount(self.sitting, rows.correct - rows.total * chance)
        information = np.bincount(self.sitting, rows.total * chance * (1 - chance)).clip(min=1e-9)
        share = information / np.bincount(self.person, information)[self.person]
        contrast = surplus - share * np.bincount(self.person, surplus)[self.person]
        gaps = by_gap, (takers * curves * (1 - curves)).sum(axis=1)
        sittings = surplus, information, contrast, information * (1 - share)
        return Posterior(weights, ability, variance.clip(min=1e-6), *gaps, *sittings)
