"""The likelihood of answers, with each person's ability integrated out on a grid.

With ability θ, difficulty b and discrimination a, a gap is right with probability σ(a (θ − b)).
"""

import numpy as np
from scipy import sparse
from scipy.special import expit, log_softmax

from lltm.data import Responses
from lltm.results import Items

_MOST_NODES = 1001


def normal_grid(sd: float, gaps: float, nodes: int) -> tuple[np.ndarray, np.ndarray]:
    """Return at least so many abilities around 0, and their log-probabilities under this SD.

    A test of many ``gaps`` gets more nodes, so that they lie at most 1.5 standard errors apart.
    """
    least_se = 2 / np.sqrt(gaps)
    nodes = int(np.clip(11 * sd / (1.5 * least_se), nodes, _MOST_NODES)) | 1
    standard = np.linspace(-5.5, 5.5, nodes)
    return sd * standard, log_softmax(-(standard**2) / 2)


def integrate(log_joint: np.ndarray) -> tuple[float, np.ndarray]:
    """From log p(answers, θ), shape (people, nodes), return everybody's log p(answers) and each
    person's posterior weights, in the same shape."""
    most = log_joint.max(axis=1, keepdims=True)
    weights = np.exp((log_joint - most).clip(min=-200))  # underflow is slow
    sums = weights.sum(axis=1, keepdims=True)
    weights /= sums
    return float(np.log(sums).sum() + most.sum()), weights


def moments(weights: np.ndarray, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the posterior mean and variance of each person's ability, shape (people,)."""
    mean = weights @ nodes
    return mean, (weights @ nodes**2 - mean**2).clip(min=0)


class AbilityGrid:
    """Each person's ability as a distribution on a grid, under a normal prior."""

    def __init__(
        self, responses: Responses, items: int, mean: float, sd: float, nodes: int = 61
    ) -> None:
        longest = np.bincount(responses.person, responses.total).max(initial=1)
        around, self.log_prior = normal_grid(sd, longest, nodes)
        self.nodes = mean + around
        self.correct, self.total = (
            sparse.csr_array(
                (counts.astype(float), (responses.person, responses.item)),
                shape=(responses.people, items),
            )
            for counts in (responses.correct, responses.total)
        )

    def log_joint(self, b: np.ndarray, a: np.ndarray, dispersion: float) -> np.ndarray:
        """Return log p(answers, θ) for each person and node, shape (people, nodes)."""
        logit = a[:, None] * (self.nodes - b[:, None])
        wrong = -np.log1p(np.exp(-np.abs(logit))) - logit.clip(min=0)  # log σ(−logit)
        line = self.correct @ np.c_[a, -a * b] / dispersion
        joint = self.total @ (wrong / dispersion)
        joint += line @ np.array([self.nodes, np.ones_like(self.nodes)])
        joint += self.log_prior
        return joint

    def gradient(
        self, weights: np.ndarray, b: np.ndarray, a: np.ndarray, dispersion: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the log-likelihood's slopes in b and in a, given the posterior ``weights``."""
        expected = (self.total.T @ weights) * expit(a[:, None] * (self.nodes - b[:, None]))
        surplus = self.correct.T @ np.ones(len(weights)) - expected.sum(axis=1)
        weighted = self.correct.T @ (weights @ self.nodes) - expected @ self.nodes
        return -a * surplus / dispersion, (weighted - b * surplus) / dispersion


def estimate_abilities(
    responses: Responses, items: Items, dispersion: float = 1.0, mean: float = 0.0, sd: float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """Return each person's ability and its standard error in logits, shape (people,).

    These are expected a posteriori, under a normal prior with this ``mean`` and ``sd``, so
    perfect and zero scores stay finite. Pass the fit's ``dispersion``: gaps of one passage depend
    on each other, and treating them as independent would misstate the error.
    """
    if np.any(responses.item >= len(items.difficulty)):
        raise ValueError("items needs an entry for each item that responses counts.")
    if not (dispersion > 0 and sd >= 0):
        raise ValueError("dispersion must be above 0, and sd cannot be negative.")
    grid = AbilityGrid(responses, len(items.difficulty), mean, sd, nodes=111)
    b, a = np.array([items.difficulty, items.discrimination], float)
    ability, variance = moments(integrate(grid.log_joint(b, a, dispersion))[1], grid.nodes)
    return ability, np.sqrt(variance)
