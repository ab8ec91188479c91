"""The Rasch likelihood on a grid of abilities, worked out once for each form of a passage.

A gap of difficulty b is right with probability σ(θ − b). The log-likelihood is divided by the
*dispersion*, as in `lltm`, because the gaps of one passage tell less than independent ones would.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, softmax

from ctestlab.calibration.design import Design, incidence

_STEP = 0.2
NODES = np.arange(-55, 56) * _STEP


@dataclass(frozen=True)
class Posterior:
    """What the answers say, given the gaps' difficulties.

    Attributes:
        weights: each person's distribution over `NODES`, shape (people, nodes).
        ability, variance: its mean and variance, shape (people,).
        surplus, information: for each gap, right answers beyond those expected, and Σ p (1 − p).
        sitting_surplus, sitting_information: the same for each sitting, at the person's mean.
    """

    weights: np.ndarray
    ability: np.ndarray
    variance: np.ndarray
    surplus: np.ndarray
    information: np.ndarray
    sitting_surplus: np.ndarray
    sitting_information: np.ndarray


class Likelihood:
    """The scores that the Rasch model needs, which are far fewer than the answers."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._forms = incidence(design.sitting_person, design.form)
        self._person_score, self._gap_score, self._sitting_score = (
            np.bincount(owner, design.correct)
            for owner in (design.person, design.gap, design.sitting)
        )

    def posterior(
        self, difficulty: np.ndarray, mean: np.ndarray | float, sd: float, dispersion: float
    ) -> Posterior:
        """Combine the answers with a normal prior, whose ``mean`` may differ between people."""
        design, logit = self._design, NODES - difficulty[:, None]
        chance = expit(logit)
        spread = chance * (1 - chance)
        all_wrong = self._forms @ (design.form_gaps @ log_expit(-logit))
        slope = self._person_score / dispersion + mean / sd**2
        log_joint = all_wrong / dispersion + np.outer(slope, NODES) - (NODES / sd) ** 2 / 2
        weights = softmax(log_joint, axis=1)
        ability, takers = weights @ NODES, self.takers(weights)
        return Posterior(
            weights=weights,
            ability=ability,
            variance=(weights @ NODES**2 - ability**2).clip(min=1e-6),
            surplus=self._gap_score - (takers * chance).sum(axis=1),
            information=(takers * spread).sum(axis=1),
            sitting_surplus=self._sitting_score - self._at(ability, design.form_gaps @ chance),
            sitting_information=self._at(ability, design.form_gaps @ spread).clip(min=1e-9),
        )

    def takers(self, weights: np.ndarray) -> np.ndarray:
        """Return how many people at each node were given each gap, shape (gaps, nodes)."""
        return self._design.form_gaps.T @ (self._forms.T @ weights)

    def _at(self, ability: np.ndarray, curves: np.ndarray) -> np.ndarray:
        """Read each sitting's curve, shape (forms, nodes), at its person's ability."""
        form = self._design.form
        place = (ability[self._design.sitting_person] - NODES[0]) / _STEP
        left = place.astype(int).clip(0, len(NODES) - 2)
        return curves[form, left] + (place - left) * (curves[form, left + 1] - curves[form, left])


def passage_contrasts(design: Design, posterior: Posterior) -> tuple[np.ndarray, np.ndarray]:
    """Return how far each sitting departs from the person's other sittings, in gaps, and the
    variance that this would have if gaps were independent. Both are 0 for a lone sitting."""
    person, information = design.sitting_person, posterior.sitting_information
    share = information / np.bincount(person, information)[person]
    overall = np.bincount(person, posterior.sitting_surplus)[person]
    return posterior.sitting_surplus - share * overall, information * (1 - share)
