"""Cronbach's α with passages or gaps as the items, and each booklet's α, abilities and errors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import lsqr
from scipy.special import fdtri

from ctestlab.calibration.design import Design, incidence, mean_by
from ctestlab.calibration.model import Bank
from ctestlab.calibration.scoring import score_table

MOST_BOOKLETS = 500  # beyond that, as in adaptive tests, nearly everyone has one of their own
_ENOUGH_FOR_ALPHA, _MOST_PEOPLE = 10, 10_000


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
        length = 1 / np.mean(1 / counts)
        return cls(effect - effect.mean(), centred - both @ solution, length, freedom)

    def alpha(self, more_person: float = 0.0, more_residual: float = 0.0) -> float:
        """Return α, perhaps with something added to the sums of squares; NaN if there is none."""
        between = self.length * (self.person_effect @ self.person_effect + more_person)
        if self.freedom < 2 or len(self.person_effect) < 3 or between < 1e-9:
            return np.nan
        within = (self.residual @ self.residual + more_residual) / self.freedom
        return float(1 - within / (between / (len(self.person_effect) - 1)))

    def interval(self) -> tuple[float, float]:
        """Return Feldt's 90% interval for α."""
        ratios = fdtri(len(self.person_effect) - 1, self.freedom, [0.95, 0.05])
        low, high = 1 - (1 - self.alpha()) * ratios
        return float(low), float(high)


def alpha_by_gaps(design: Design, began: np.ndarray) -> float:
    """Return α as if gaps were independent. A large study gives a sample of those who ``began``."""
    people = np.random.default_rng(0).permutation(np.flatnonzero(began))[:_MOST_PEOPLE]
    rows = np.isin(design.person, people)
    return ScoreVariance.of(
        design.person[rows], design.gap[rows], design.correct[rows] * 1.0
    ).alpha()


def booklet_table(design: Design, people: pd.DataFrame) -> pd.DataFrame:
    """Return the commonest booklets, numbered from 1, with their people's mean ability and α."""
    scores, rows = np.bincount(design.sitting, design.correct), []
    sitting_booklet = design.booklet[design.sitting_person]
    for booklet in range(min(design.booklet.max() + 1, MOST_BOOKLETS)):
        takers, own = people[design.booklet == booklet], sitting_booklet == booklet
        passage, alpha = design.sitting_passage[own], [np.nan] * 3
        if len(takers) >= _ENOUGH_FOR_ALPHA:
            variance = ScoreVariance.of(design.sitting_person[own], passage, scores[own])
            alpha = [variance.alpha(), *variance.interval()]
        rows.append(
            {
                "booklet": booklet + 1,
                "passages": ", ".join(design.passage_ids[np.unique(passage)]),
                "gaps": takers["gaps"].iloc[0],
                "people": len(takers),
                "mean_correct": takers["correct"].mean(),
                "mean_ability": takers["ability"].mean(),
                **dict(zip(["alpha", "alpha_low", "alpha_high"], alpha, strict=True)),
            }
        )
    return pd.DataFrame(rows)


def score_tables(design: Design, calibration: Bank) -> pd.DataFrame:
    """Return the `score_table` of each of the commonest booklets."""
    tables = {
        booklet + 1: score_table(calibration, design.gaps[design.booklet_gaps[[booklet]].indices])
        for booklet in range(min(design.booklet.max() + 1, MOST_BOOKLETS))
    }
    return pd.concat(tables, names=["booklet"]).reset_index("booklet").reset_index(drop=True)
