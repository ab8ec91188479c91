"""The linear model that places passages and groups of people on one scale.

    passage's mean gap difficulty ~ Normal(centre + slope · text prediction, passage SD)
    person's ability              ~ Normal(group mean + weight · outside score, person SD)
    group mean                    ~ Normal(grand mean, group SD)

With a sitting taken as a normal observation of ability minus difficulty, its information matrix
gives the solver's steps and the standard errors, including those of the links between booklets.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from ctestlab.calibration.design import Design

SLOPE_SD = 0.4  # how far the text predictions' slope may lie from 1, before any answers


@dataclass(frozen=True)
class Spreads:
    """Standard deviations in logits, and the dispersion. The defaults are first guesses.

    Attributes:
        gap: of the gaps within a passage.
        passage: of passages around their prediction.
        person: of people around what their group and outside score lead one to expect.
        group: of the means of the groups that took different booklets.
        dispersion: the variance of a passage score, relative to independent gaps.
    """

    gap: float = 1.5
    passage: float = 0.8
    person: float = 1.0
    group: float = 0.5
    dispersion: float = 1.5


class LinearModel:
    """Terms are the passages, the groups, then centre, slope − 1, weight and grand mean."""

    def __init__(
        self,
        design: Design,
        group: np.ndarray,
        outside: np.ndarray,
        text: np.ndarray,
        anchored: bool,
    ) -> None:
        passages, groups = len(text), group.max() + 1
        self.passages, self.groups = slice(passages), slice(passages, passages + groups)
        self.size = passages + groups + 4
        centre, slope, weight, grand_mean = range(self.size - 4, self.size)
        self.centre, self.weight, self.grand_mean = centre, weight, grand_mean
        self._design, self._text = design, text
        self.expected_ability = self._rows(len(group), (passages + group, 1), (weight, outside))
        self._passage_rows = self._rows(
            passages, (np.arange(passages), 1), (centre, -1), (slope, -text)
        )
        self._group_rows = self._rows(groups, (passages + np.arange(groups), 1), (grand_mean, -1))
        # Without anchors, only the grand mean's prior holds the scale's origin in place.
        self._precision = np.zeros(self.size)
        self._precision[-4:] = np.array([5, SLOPE_SD, 3, 3 if anchored else 0.1]) ** -2

    def departures(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return how far each passage and each group lies from what its prior expects."""
        return self._passage_rows @ terms - self._text, self._group_rows @ terms

    def determined(self, covariance: np.ndarray, spreads: Spreads) -> tuple[float, float]:
        """Return how many of the passages' and the groups' `departures` the answers fix."""
        passages = 1 - variances(self._passage_rows, covariance) / spreads.passage**2
        groups = 1 - variances(self._group_rows, covariance) / spreads.group**2
        return passages.sum(), groups.sum()

    def prior_gradient(
        self, terms: np.ndarray, ability: np.ndarray, spreads: Spreads
    ) -> np.ndarray:
        """Return the gradient of the priors' log-density with respect to the terms."""
        passages, groups = self.departures(terms)
        return (
            self.expected_ability.T @ (ability - self.expected_ability @ terms) / spreads.person**2
            - self._passage_rows.T @ passages / spreads.passage**2
            - self._group_rows.T @ groups / spreads.group**2
            - self._precision * terms
        )

    def covariance(
        self, sitting_information: np.ndarray, spreads: Spreads, anchor_precision: np.ndarray
    ) -> np.ndarray:
        """Return the terms' covariance with the abilities integrated out."""
        sittings, own, coupling = self._people(sitting_information, spreads)
        diagonal = self._precision + sittings.sum(axis=0)
        diagonal[self.passages] += anchor_precision
        information = (
            sparse.diags_array(diagonal)
            + self.expected_ability.T @ self.expected_ability / spreads.person**2
            + self._passage_rows.T @ self._passage_rows / spreads.passage**2
            + self._group_rows.T @ self._group_rows / spreads.group**2
            - coupling.T @ sparse.diags_array(1 / own) @ coupling
        )
        return linalg.inv(information.toarray(), overwrite_a=True)

    def from_average_person(
        self, covariance: np.ndarray, sitting_information: np.ndarray, spreads: Spreads
    ) -> np.ndarray:
        """Return the covariance of the passages when the people's mean ability is the origin."""
        _, own, coupling = self._people(sitting_information, spreads)
        loading = coupling.T @ (1 / own) / len(own)
        shared = covariance @ loading
        origin = loading @ shared + (1 / own).mean() / len(own)
        shared = shared[self.passages]
        return covariance[self.passages, self.passages] - shared - shared[:, None] + origin

    def _people(
        self, sitting_information: np.ndarray, spreads: Spreads
    ) -> tuple[sparse.csr_array, np.ndarray, sparse.csr_array]:
        """Return the sittings' weights, each ability's information and its ties to the terms."""
        places = self._design.sitting_person, self._design.sitting_passage
        weights = sitting_information / spreads.dispersion
        sittings = sparse.csr_array((weights, places), shape=self.expected_ability.shape)
        prior = spreads.person**-2
        return sittings, sittings.sum(axis=1) + prior, sittings + prior * self.expected_ability

    def _rows(
        self, count: int, *entries: tuple[np.ndarray | int, np.ndarray | int]
    ) -> sparse.csr_array:
        """Build ``count`` rows, each with the given (column, value) entries."""
        columns, values = (
            np.concatenate([np.broadcast_to(entry[side], count) for entry in entries])
            for side in (0, 1)
        )
        rows = np.tile(np.arange(count), len(entries))
        return sparse.csr_array((values.astype(float), (rows, columns)), shape=(count, self.size))


def variances(rows: sparse.csr_array, covariance: np.ndarray, chunk: int = 2000) -> np.ndarray:
    """Return the variance of each row's weighted sum of terms."""
    pieces = (rows[start : start + chunk] for start in range(0, rows.shape[0], chunk))
    return np.concatenate([piece.multiply(piece @ covariance).sum(axis=1) for piece in pieces])
