"""Estimate the gaps' difficulties by penalised marginal likelihood.

Where `lltm.fit` has one population and free items, a study needs anchors, gaps nested in passages
and a mean for each group of people: otherwise a strong class makes its booklet look easy.
"""

import warnings
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field, replace

import numpy as np
import pandas as pd
from scipy import sparse

from ctestlab.calibration.design import Design, mean_by
from ctestlab.calibration.likelihood import Likelihood, Posterior, passage_contrasts
from ctestlab.calibration.linking import LinearModel, Spreads, variances
from lltm import ConvergenceWarning

_ROUNDS = 300
_TOLERANCE = 1e-4  # logits, and relative change of each spread
_IMMOVABLE = 1e10  # the precision of an anchor
_SMALLEST_GROUP, _MOST_GROUPS = 10, 500
# No answer can show that groups with nothing in common are alike, so these are assumed (logits).
_UNLINKED_GROUP_SD, _UNLINKED_SE = 0.7, 0.3


@dataclass(frozen=True)
class Evidence:
    """What is known beside the answers.

    Attributes:
        text: each passage's predicted difficulty in logits; zeros if there is none.
        outside: each person's outside score in any unit; NaN if there is none.
        anchor: each gap's fixed difficulty; NaN for a gap that is to be estimated.
        anchor_se: each passage's standard error as an anchor; infinite for the others.
        fixed: the fields of `Spreads` that are not to be learnt.
    """

    text: np.ndarray
    outside: np.ndarray
    anchor: np.ndarray
    anchor_se: np.ndarray
    fixed: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Estimate:
    """Logits. Without anchors, 0 is the people's mean ability.

    Attributes:
        difficulty, se: for each gap.
        passage_se: for each passage.
        link_se: for each passage, the error shared by everyone who took a booklet with it.
        part: for each passage, the number of the set that people or anchors connect it with.
        mean, sd: of the people's true abilities.
    """

    difficulty: np.ndarray
    se: np.ndarray
    passage_se: np.ndarray
    link_se: np.ndarray
    part: np.ndarray
    mean: float
    sd: float
    spreads: Spreads


def estimate(design: Design, evidence: Evidence) -> Estimate:
    """Alternate between abilities, difficulties and spreads until none of them moves."""
    problem = _Problem(design, evidence)
    difficulty, terms = problem.start()
    spreads, staleness = Spreads(**evidence.fixed), np.inf
    for _ in range(_ROUNDS):
        expected = problem.model.expected_ability @ terms
        posterior = problem.likelihood.posterior(
            difficulty, expected, spreads.person, spreads.dispersion
        )
        if staleness > 0.1:  # inverting is the dearest step, and a rough inverse will do
            held = _IMMOVABLE * problem.anchored
            covariance = problem.model.covariance(posterior.sitting_information, spreads, held)
            determined, staleness = problem.model.determined(covariance, spreads), 0.0
        gap_step, step = problem.steps(difficulty, terms, posterior, spreads, covariance)
        damping = 1 / max(1.0, np.abs(step).max())
        difficulty, terms = difficulty + (damping * gap_step).clip(-1, 1), terms + damping * step
        terms[problem.model.passages] = mean_by(design.gap_passage, difficulty)
        before, spreads = (
            spreads,
            problem.retuned(
                difficulty, terms, posterior.ability - expected, posterior, spreads, determined
            ),
        )
        growth = np.log(np.divide(astuple(spreads), astuple(before)))
        change = np.abs(np.r_[gap_step, step, growth]).max()
        staleness += change
        if change < _TOLERANCE:
            break
    else:
        message = f"The calibration has not converged: its last step was {change:.2g} logits."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return problem.result(difficulty, expected, posterior, spreads)


class _Problem:
    """What stays the same from round to round."""

    def __init__(self, design: Design, evidence: Evidence) -> None:
        self.design, self.evidence = design, evidence
        self.free = np.isnan(evidence.anchor)
        self.anchored = np.bincount(design.gap_passage, ~self.free) > 0
        self.part = design.parts(self.anchored)
        self.unlinked = self.part.max() > 0 and "group" not in evidence.fixed
        self.likelihood = Likelihood(design)
        self.outside = _standardised(evidence.outside)
        text = evidence.text - evidence.text.mean()
        group = _groups(design, self.part)
        self.model = LinearModel(design, group, self.outside, text, bool(self.anchored.any()))

    def start(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the gaps' smoothed log-odds of an error, moved to the anchors, and the terms."""
        design, terms = self.design, np.zeros(self.model.size)
        right, given = np.bincount(design.gap, design.correct), np.bincount(design.gap)
        odds = np.log((given - right + 0.5) / (right + 0.5))
        origin = 0.0 if self.free.all() else np.nanmedian(self.evidence.anchor - odds)
        terms[self.model.groups] = terms[self.model.grand_mean] = origin
        difficulty = np.where(self.free, odds + origin, self.evidence.anchor)
        terms[self.model.passages] = mean_by(design.gap_passage, difficulty)
        terms[self.model.centre] = difficulty.mean()
        return difficulty, terms

    def steps(
        self,
        difficulty: np.ndarray,
        terms: np.ndarray,
        posterior: Posterior,
        spreads: Spreads,
        covariance: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return Newton's steps: gaps move within their passage, and all passages together."""
        passage, passages = self.design.gap_passage, self.model.passages
        gradient = self.model.prior_gradient(terms, posterior.ability, spreads)
        pull = spreads.dispersion * gradient[passages] / np.bincount(passage)
        departure = difficulty - terms[passages][passage]
        gap_gradient = pull[passage] - posterior.surplus - departure / spreads.gap**2
        within = gap_gradient / (posterior.information + spreads.gap**-2)
        weight = posterior.information + 1e-9
        common = np.bincount(passage, weight * within) / np.bincount(passage, weight)
        gradient[passages] -= np.bincount(passage, posterior.surplus) / spreads.dispersion
        step = covariance @ gradient
        shift = np.where(self.anchored, 0, step[passages] - common)
        return self.free * (within + shift[passage]), step

    def retuned(
        self,
        difficulty: np.ndarray,
        terms: np.ndarray,
        people: np.ndarray,
        posterior: Posterior,
        spreads: Spreads,
        determined: tuple[float, float],
    ) -> Spreads:
        """MacKay's update, as in `lltm`. Each first guess counts as two observations.

        ``people`` holds how far each ability lies from what its prior expects.
        """

        def learnt(name: str, departures: np.ndarray, count: float) -> float:
            squares = departures @ departures + 2 * getattr(Spreads, name) ** 2
            return float(np.sqrt(squares / (max(count, 0) + 2)))

        passage, model = self.design.gap_passage, self.model
        passages, groups = model.departures(terms)
        known_passages, known_groups = determined
        known = 1 - self.free / (posterior.information * spreads.gap**2 + 1)
        known_people = (1 - posterior.variance / spreads.person**2).sum() - known_groups
        person = learnt("person", people, known_people)
        unexplained = person / np.hypot(person, terms[model.weight] * self.outside.std())
        # Learnt from unlinked groups, it would take up the differences between their booklets.
        group = (
            _UNLINKED_GROUP_SD * unexplained
            if self.unlinked
            else learnt("group", groups, known_groups)
        )
        retuned = Spreads(
            gap=learnt(
                "gap",
                difficulty - terms[model.passages][passage],
                known.sum() - mean_by(passage, known).sum(),
            ),
            passage=learnt("passage", passages, known_passages),
            person=person,
            group=group,
            dispersion=self._dispersion(posterior),
        )
        return replace(retuned, **self.evidence.fixed)

    def _dispersion(self, posterior: Posterior) -> float:
        """Compare each person's passages with one another, which needs no true ability."""
        contrast, variance = passage_contrasts(self.design, posterior)
        passage, guess_weight = self.design.sitting_passage, 10
        # A passage's mean contrast is spent on its difficulty or, for an anchor, is drift.
        contrast = contrast - (variance > 1e-9) * mean_by(passage, contrast)[passage]
        expected = variance.sum() - mean_by(passage, variance).sum()
        squares = contrast @ contrast + guess_weight * Spreads.dispersion
        return max(1.0, float(squares / (expected + guess_weight)))

    def result(
        self, difficulty: np.ndarray, expected: np.ndarray, posterior: Posterior, spreads: Spreads
    ) -> Estimate:
        """Add standard errors, in which anchors are as uncertain as they were estimated."""
        design, model, information = self.design, self.model, posterior.sitting_information
        covariance = model.covariance(information, spreads, self.evidence.anchor_se**-2.0)
        mean = float(posterior.ability.mean())
        if self.anchored.any():
            covariance = covariance[model.passages, model.passages]
        else:
            covariance = model.from_average_person(covariance, information, spreads)
            difficulty, mean = difficulty - mean, 0.0
        allowance = _UNLINKED_SE**2 * self.unlinked
        passage_variance = covariance.diagonal() + allowance
        shares = sparse.diags_array(1 / design.taken.sum(axis=1)) @ design.taken
        first_takers = np.unique(design.booklet, return_index=True)[1]
        booklet_variance = variances(shares[first_takers], covariance)[design.booklet]
        link_variance = mean_by(design.sitting_passage, booklet_variance[design.sitting_person])
        precision = posterior.information + spreads.gap**-2
        # A gap's own variance already holds its passage's sampling error, but not its link's.
        shared = (passage_variance - 1 / np.bincount(design.gap_passage, precision)).clip(min=0)
        return Estimate(
            difficulty=difficulty,
            se=np.sqrt(1 / precision + shared[design.gap_passage]),
            passage_se=np.sqrt(passage_variance),
            link_se=np.sqrt(link_variance + allowance),
            part=self.part,
            mean=mean,
            sd=float(np.hypot(spreads.person, expected.std())),
            spreads=spreads,
        )


def _groups(design: Design, part: np.ndarray) -> np.ndarray:
    """Each well-used booklet's takers are a group; the others form one for each part."""
    person_part = np.zeros(len(design.person_ids), int)
    person_part[design.sitting_person] = part[design.sitting_passage]
    booklet = design.booklet
    well_used = (np.bincount(booklet)[booklet] >= _SMALLEST_GROUP) & (booklet < _MOST_GROUPS)
    return pd.factorize(np.where(well_used, booklet, _MOST_GROUPS + person_part))[0]


def _standardised(scores: np.ndarray) -> np.ndarray:
    known = np.isfinite(scores)
    if known.sum() < 3 or not scores[known].std():
        return np.zeros(len(scores))
    return np.where(known, (scores - scores[known].mean()) / scores[known].std(), 0)
