from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import lltm


def score(correct, total, **options):
    count = len(correct)
    responses = lltm.Responses(np.arange(count), np.zeros(count, int), correct, [total] * count)
    return lltm.estimate_abilities(responses, lltm.all_same(1), **options)


def test_zero_and_perfect_scores_are_finite_and_least_certain():
    ability, se = score(np.arange(21), 20)
    assert (np.diff(ability) > 0).all() and abs(ability).max() < 3
    assert_allclose(ability, -ability[::-1], atol=1e-12)
    assert_allclose(se[[0, 20]], se.max())
    assert se.max() < 1


def test_a_person_without_answers_keeps_the_prior():
    responses = lltm.Responses([1], [0], [3], [20])
    ability, se = lltm.estimate_abilities(responses, lltm.all_same(1), mean=0.4, sd=1.5)
    assert_allclose([ability[0], se[0]], [0.4, 1.5], atol=1e-5)


def test_a_dispersion_of_two_halves_the_evidence():
    assert_allclose(score([30], 40, dispersion=2), score([15], 20))


@pytest.mark.parametrize(("gaps", "sd"), [(400, 1), (5000, 1), (400, 10)])
def test_a_long_test_has_the_standard_error_of_its_information(gaps, sd):
    truth = np.linspace(0, 0.5, 12)
    ability, se = score(gaps * expit(truth), gaps, sd=sd)
    assert_allclose(ability, truth, atol=0.01)
    assert_allclose(se, (gaps * expit(truth) * expit(-truth) + sd**-2) ** -0.5, rtol=0.02)


def test_intervals_hold_when_gaps_depend_on_each_other(simulate):
    world = simulate(people=3000, luck_sd=0.6)
    unknown = replace(world.responses, ability=None)
    fit = lltm.fit(world.features, unknown)

    def coverage(dispersion):
        ability, se = lltm.estimate_abilities(unknown, fit.items, dispersion)
        return np.mean(abs(ability - world.responses.ability) < 1.645 * se)

    assert 0.87 < coverage(fit.dispersion) < 0.93
    assert coverage(1) < 0.8
