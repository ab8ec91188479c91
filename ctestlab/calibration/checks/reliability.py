"""Cronbach's α with passages as the items, for any pattern of booklets."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, stats
from scipy.sparse.linalg import lsqr

from ctestlab.calibration.design import incidence, mean_by


@dataclass(frozen=True)
class ScoreVariance:
    """Passage scores split into person + passage + residual, which is Hoyt's way to α.

    Attributes:
        person_effect: for each person, in gaps a passage, around 0.
        residual: for each sitting.
        length: the harmonic mean of the passages that a person took.
        freedom: the residuals' degrees of freedom.
    """

    person_effect: np.ndarray
    residual: np.ndarray
    length: float
    freedom: int

    @classmethod
    def of(cls, person: np.ndarray, passage: np.ndarray, score: np.ndarray) -> "ScoreVariance":
        """Split the sittings' scores. People and passages may have any numbers."""
        person, passage = (np.unique(owner, return_inverse=True)[1] for owner in (person, passage))
        rows, counts = np.arange(len(score)), np.bincount(person)
        people, passages = incidence(rows, person), incidence(rows, passage)
        scales = np.r_[counts, np.bincount(passage)] ** -0.5
        both = sparse.hstack([people, passages]) @ sparse.diags_array(scales)
        centred = score - mean_by(passage, score)[passage]
        solution = lsqr(both, centred, atol=1e-10, btol=1e-10)[0]
        effect = (solution * scales)[: len(counts)]
        freedom = len(score) - both.shape[1] + 1
        return cls(effect - effect.mean(), centred - both @ solution, stats.hmean(counts), freedom)

    def alpha(self, more_person: float = 0.0, more_residual: float = 0.0) -> float:
        """Return α, perhaps with something added to the sums of squares; NaN if there is none."""
        between = self.length * (self.person_effect @ self.person_effect + more_person)
        if self.freedom < 2 or len(self.person_effect) < 3 or between < 1e-9:
            return np.nan
        within = (self.residual @ self.residual + more_residual) / self.freedom
        return float(1 - within / (between / (len(self.person_effect) - 1)))

    def interval(self) -> tuple[float, float]:
        """Return Feldt's 90% interval for α."""
        ratios = stats.f.ppf([0.95, 0.05], len(self.person_effect) - 1, self.freedom)
        low, high = 1 - (1 - self.alpha()) * ratios
        return float(low), float(high)
