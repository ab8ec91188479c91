"""Simulated people sit an adaptive C-test. The settings were fixed before any model was fitted."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr

from ctestlab.datasets.sample_study import GAP_SD, PERSON_BY_PASSAGE_SD
from lltm import Responses
from lltm.metrics import retest_pairs

DIFFICULTY_SD = 0.9
ABILITY_SD = 0.85  # as in the 2019 study
OUTSIDE_RELIABILITY = 0.92
GAPS = 20
_LENGTHS = {5: 0.35, 6: 0.3, 7: 0.2, 8: 0.15}  # 6.15 passages a session, as in the paper
_SECOND_SITTINGS = 0.1
_DRIFT_SD_A_MONTH = 0.1
_CHOICE_SD = 0.8  # random spread around the ideal passage, which limits exposure
_SLOPE = 0.6  # roughly how steep a passage's curve is when its gaps differ so much


@dataclass(frozen=True)
class Sessions:
    """Exam sessions: ``responses`` counts each as a person, with its outside score.

    ``taker``, ``day`` and the ``true_ability`` (NaN for real people) have shape (sessions,).
    """

    responses: Responses
    taker: np.ndarray
    day: np.ndarray
    true_ability: np.ndarray

    @property
    def retests(self) -> np.ndarray:
        """Pairs of one taker's sessions within 30 days, shape (pairs, 2)."""
        dated = np.flatnonzero(np.isfinite(self.day))
        return dated[retest_pairs(self.taker[dated], self.day[dated])]

    def of(self, chosen: np.ndarray) -> Responses:
        """Return the rows of the sessions that a mask of shape (sessions,) marks."""
        return self.responses.select(chosen[self.responses.person])


def gap_difficulties(difficulty: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Scatter each passage's gaps around its difficulty, shape (passages, 20)."""
    offsets = rng.normal(0, GAP_SD, (len(difficulty), GAPS))
    return difficulty[:, None] + offsets - offsets.mean(axis=1, keepdims=True)


def answer(gaps: np.ndarray, ability: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Count the right gaps in each row of ``gaps`` (rows, 20), for abilities (rows,)."""
    standing = ability + rng.normal(0, PERSON_BY_PASSAGE_SD, len(ability))
    return (rng.random(gaps.shape) < expit(standing[:, None] - gaps)).sum(axis=1)


def outside_scores(ability: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Measure abilities as another test would, with the paper's reliability."""
    return ability + rng.normal(0, ABILITY_SD * np.sqrt(1 / OUTSIDE_RELIABILITY - 1), len(ability))


def administer(
    gaps: np.ndarray, estimates: np.ndarray, count: int, rng: np.random.Generator
) -> Sessions:
    """Run ``count`` sessions on passages whose true gap difficulties are ``gaps``.

    The choice of the next passage sees only the earlier answers and the ``estimates`` of
    difficulty, shape (passages,).
    """
    if len(gaps) < max(_LENGTHS):
        raise ValueError(f"A bank needs at least {max(_LENGTHS)} passages, not {len(gaps)}.")
    taker, day, ability = _people(count, rng)
    length = rng.choice(list(_LENGTHS), count, p=list(_LENGTHS.values()))
    by_difficulty = np.argsort(estimates, kind="stable")
    places, correct = np.zeros((2, count, max(_LENGTHS)), int)
    guess, precision = np.zeros(count), np.full(count, ABILITY_SD**-2)
    for turn in range(max(_LENGTHS)):
        places[:, turn] = _choose(guess, places[:, :turn], len(gaps), rng)
        item = by_difficulty[places[:, turn]]
        correct[:, turn] = answer(gaps[item], ability, rng)
        chance = expit(_SLOPE * (guess - estimates[item]))
        precision += GAPS * _SLOPE**2 * chance * (1 - chance)
        guess += _SLOPE * (correct[:, turn] - GAPS * chance) / precision
    given = np.arange(max(_LENGTHS)) < length[:, None]
    responses = Responses(
        person=np.nonzero(given)[0],
        item=by_difficulty[places[given]],
        correct=correct[given],
        total=np.full(given.sum(), GAPS),
        ability=outside_scores(ability, rng),
    )
    return Sessions(responses, taker, day, ability)


def _people(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each session's taker, day and true ability. Some return within two months."""
    returning = int(count * _SECOND_SITTINGS)
    taker = np.r_[np.arange(count - returning), np.arange(returning)]
    day = np.r_[np.zeros(count - returning), rng.integers(1, 61, returning)]
    drift = rng.normal(0, _DRIFT_SD_A_MONTH * np.sqrt(day / 30))
    return taker, day, rng.normal(0, ABILITY_SD, count)[taker] + drift


def _choose(guess: np.ndarray, seen: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Pick a place in the bank's order of difficulty that suits each guess and is not yet seen."""
    target = ndtr(rng.normal(guess, _CHOICE_SD) / np.hypot(guess.std(), _CHOICE_SD))
    place = np.minimum((target * size).astype(int), size - 1)
    while (repeated := (seen == place[:, None]).any(axis=1)).any():
        place[repeated] = (place[repeated] + 1) % size
    return place
