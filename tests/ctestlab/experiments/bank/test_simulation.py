import numpy as np
import pytest

from ctestlab.experiments.bank import simulation


@pytest.fixture(scope="module")
def bank():
    rng = np.random.default_rng(0)
    truth = rng.normal(0, simulation.DIFFICULTY_SD, 200)
    gaps = simulation.gap_difficulties(truth, rng)
    return truth, gaps, simulation.administer(gaps, truth, 8000, rng)


def test_gaps_are_centred_on_their_passage(bank):
    truth, gaps, _ = bank
    assert gaps.mean(axis=1) == pytest.approx(truth)


def test_a_session_has_five_to_eight_different_passages(bank):
    responses = bank[2].responses
    lengths = np.bincount(responses.person)
    assert (lengths.min(), lengths.max()) == (5, 8)
    assert lengths.mean() == pytest.approx(6.15, abs=0.04)
    assert len(set(zip(responses.person, responses.item, strict=True))) == len(responses.item)


def test_the_outside_score_has_the_stated_reliability(bank):
    sessions = bank[2]
    r = np.corrcoef(sessions.responses.ability, sessions.true_ability)[0, 1]
    assert r**2 == pytest.approx(0.92, abs=0.006)


def test_the_choice_adapts_but_never_sees_the_true_ability(bank):
    truth, _, sessions = bank
    person, item = sessions.responses.person, sessions.responses.item
    first = np.flatnonzero(np.diff(person, prepend=-1))
    opening, fifth = (
        np.corrcoef(truth[item[first + turn]], sessions.true_ability)[0, 1] for turn in (0, 4)
    )
    assert abs(opening) < 0.04
    assert fifth > 0.4


def test_retests_are_one_takers_sittings_within_thirty_days(bank):
    sessions = bank[2]
    first, second = sessions.retests.T
    assert (sessions.taker[first] == sessions.taker[second]).all()
    assert len(first) == np.sum((sessions.day > 0) & (sessions.day <= 30)) > 300
