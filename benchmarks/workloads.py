"""Seeded, simulated work for the benchmarks."""

import numpy as np
from scipy.special import expit

import lltm
from ctestlab.experiments.bank import simulation

PAPER_SESSIONS, PAPER_PASSAGES, PAPER_FEATURES = 100_495, 4_151, 768


def bank(scale: float = 1, extra_sessions: int = 0) -> tuple[np.ndarray, lltm.Responses]:
    """Return the vectors and adaptive sessions of a bank so many times the paper's.

    Like an encoder's, the vectors are correlated, with a few strong directions, and they
    explain a passage's difficulty up to r = 0.8.
    """
    rng, passages = np.random.default_rng(0), round(scale * PAPER_PASSAGES)
    strength = np.arange(1, PAPER_FEATURES + 1) ** -0.5
    rotation = np.linalg.qr(rng.normal(size=(PAPER_FEATURES, PAPER_FEATURES)))[0]
    vectors = rng.normal(size=(passages, PAPER_FEATURES)) @ (strength[:, None] * rotation)
    signal = vectors @ rng.normal(size=PAPER_FEATURES)
    truth = simulation.DIFFICULTY_SD * rng.normal(0.8 * signal / signal.std(), 0.6)
    gaps = simulation.gap_difficulties(truth, rng)
    sessions = round(scale * PAPER_SESSIONS) + extra_sessions
    taken = simulation.administer(gaps, rng.normal(truth, 0.5), sessions, rng)
    return vectors, taken.responses


def dichotomous(people: int = 2000, items: int = 200, each: int = 40) -> lltm.Responses:
    """Return right and wrong answers from a 2PL model, without outside scores."""
    rng = np.random.default_rng(0)
    difficulty, discrimination = rng.normal(size=items), rng.lognormal(0, 0.3, items)
    person = np.repeat(np.arange(people), each)
    item = rng.random((people, items)).argsort(axis=1)[:, :each].ravel()
    logit = discrimination[item] * (rng.normal(size=people)[person] - difficulty[item])
    return lltm.Responses(person, item, rng.binomial(1, expit(logit)), np.ones(len(item), int))
