from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, logit

import lltm
from lltm.estimation import FLAT
from lltm.metrics import rmse, row_losses

pytestmark = pytest.mark.filterwarnings("error")

FIXED = lltm.Settings(weight_sd=1, residual_sd=0.4, discrimination_sd=0.2, dispersion=1)
TWO_PL = lltm.Settings("common", residual_sd=FLAT, discrimination_sd=FLAT, dispersion=1)


def test_one_item_has_the_closed_form():
    responses = lltm.Responses([0, 1], [0, 0], [14, 16], [20, 20], [0.5, 0.5])
    settings = lltm.Settings("one", residual_sd=0, dispersion=2)
    items = lltm.fit(responses=responses, settings=settings).items
    assert_allclose(items.difficulty, 0.5 - logit(0.75), atol=1e-3)
    assert_allclose(items.se, np.sqrt(2 / (40 * 0.75 * 0.25)), atol=1e-3)


def test_cutpoints_without_features_are_the_logits_of_cumulative_shares():
    counts = np.array([100, 200, 300, 200, 150, 50])
    fit = lltm.fit(labels=lltm.Labels(np.zeros((1000, 0)), np.repeat(np.arange(6), counts)))
    assert_allclose(fit.cutpoints, logit(counts.cumsum()[:-1] / 1000), atol=1e-3)
    assert_allclose(fit.level_probabilities(np.zeros(1))[0], counts / 1000, atol=1e-3)


def test_noise_free_answers_give_the_exact_weights(simulate):
    world = simulate(slope=0.3)
    exact = replace(world.responses, correct=20 * expit(world.items.logit(world.responses)))
    plain = lltm.Settings(weight_sd=FLAT, residual_sd=0, discrimination_sd=0, dispersion=1)
    fit = lltm.fit(world.features, exact, settings=plain)
    assert_allclose(fit.difficulty_weights, [0, *world.weights], atol=1e-4)
    assert_allclose(fit.discrimination_weights, [0, 0.3, 0, 0, 0], atol=1e-4)


@pytest.mark.parametrize("known", [True, False], ids=["outside scores", "free abilities"])
def test_the_joint_fit_recovers_its_parameters(simulate, known):
    world = simulate(items=200, people=2000, residual_sd=0.4, slope=0.2, texts=1500)
    responses = world.responses if known else replace(world.responses, ability=None)
    fit = lltm.fit(world.features, responses, world.labels)
    assert fit.converged
    assert_allclose(fit.difficulty_weights[1:], world.weights, atol=0.07)
    assert_allclose(fit.discrimination_weights[1], 0.2, atol=0.03)
    assert_allclose(fit.cutpoints, world.cutpoints, atol=0.15)
    assert_allclose([fit.level_slope, fit.residual_sd, fit.dispersion], [3, 0.4, 1], rtol=0.12)
    assert rmse(fit.items.difficulty, world.items.difficulty) < 0.1


def test_counts_equal_their_gaps_taken_singly(simulate):
    world = simulate(people=60)
    counts = world.responses
    marks = (np.arange(20) < counts.correct[:, None]).ravel()
    person, item = counts.person.repeat(20), counts.item.repeat(20)
    single = lltm.Responses(person, item, marks, np.ones(len(marks)), counts.ability)
    first, second = (lltm.fit(world.features, r, settings=FIXED).items for r in (counts, single))
    assert_allclose([first.difficulty, first.se], [second.difficulty, second.se], atol=1e-6)


def test_units_of_features_and_the_order_of_rows_do_not_matter(simulate):
    world = simulate(residual_sd=0.3)
    other = np.c_[world.features * [1000, 0.001, -1, 1] + 50, np.ones(60)]
    first = lltm.fit(world.features, world.responses).predict(world.features)
    second = lltm.fit(other[:, :4], world.responses.select(slice(None, None, -1)))
    assert_allclose(second.predict(other[:, :4]).difficulty, first.difficulty, atol=1e-5)
    assert_allclose(second.predict(other[:, :4]).se, first.se, atol=1e-5)
    assert lltm.fit(other, world.responses).difficulty_weights[-1] == 0


def test_unanswered_items_have_no_say_in_the_fit(simulate):
    world = simulate(residual_sd=0.3)
    seen = world.responses.select(world.responses.item < 40)
    wild = np.vstack([world.features[:40], 5 * world.features[40:] + 3])
    weights = [lltm.fit(x, seen).difficulty_weights for x in (world.features[:40], wild)]
    assert_allclose(*weights, atol=1e-5)


def test_runs_are_identical_and_rounding_noise_does_not_grow(simulate):
    world, rng = simulate(items=100, people=100, residual_sd=0.3), np.random.default_rng(1)
    wide = world.features @ rng.normal(size=(4, 150)) + rng.normal(size=(100, 150))
    levels = np.searchsorted(world.cutpoints, world.items.difficulty)

    def difficulty(features):
        fit = lltm.fit(features, world.responses, lltm.Labels(features, levels))
        return fit.predict(features).difficulty

    first = difficulty(wide)
    assert_array_equal(difficulty(wide), first)
    assert_allclose(difficulty(wide * rng.normal(1, 1e-6, wide.shape)), first, atol=2e-5)


def test_a_group_of_noise_gets_a_penalty_of_its_own(simulate):
    world = simulate(items=100, residual_sd=0.2)
    features = np.c_[world.features, np.random.default_rng(1).normal(size=(100, 80))]
    pooled = lltm.fit(features, world.responses)
    apart = lltm.fit(features, world.responses, groups=np.arange(84) >= 4)
    assert apart.difficulty_weights[5:].std() < pooled.difficulty_weights[5:].std() / 2


def test_discrimination_is_positive_even_for_an_item_that_runs_backwards(simulate):
    world = simulate()
    given = world.responses
    flipped = replace(given, correct=np.where(given.item == 0, 20 - given.correct, given.correct))
    discrimination = lltm.fit(world.features, flipped).items.discrimination
    assert 0 < discrimination[0] < 0.5 < discrimination[1:].min()


def test_a_label_given_twice_counts_once_and_two_labels_count_half_each(simulate):
    x, first = simulate().labels.features, simulate().labels.levels
    second = np.minimum(first + 1, 5)

    def fitted(features, levels):
        fit = lltm.fit(labels=lltm.Labels(features, levels), settings=lltm.Settings(weight_sd=FLAT))
        return np.r_[fit.difficulty_weights, fit.cutpoints]

    assert_allclose(fitted(x, np.c_[first, first]), fitted(x, first))
    stacked = fitted(np.r_[x, x], np.r_[first, second])
    assert_allclose(fitted(x, np.c_[first, second]), stacked, atol=0.01)


@pytest.mark.parametrize("present", [[1, 2, 3], [0, 1, 4, 5], [0, 5], [2]])
def test_levels_that_no_text_has_get_ordered_cutpoints_and_little_chance(simulate, present):
    world = simulate(people=100)
    kept = np.isin(world.labels.levels, present)
    labels = lltm.Labels(world.labels.features[kept], world.labels.levels[kept])
    for responses in (None, world.responses):
        fit = lltm.fit(world.features, responses, labels)
        assert np.isfinite(fit.cutpoints).all() and (np.diff(fit.cutpoints) > 0).all()
        chances = fit.level_probabilities(fit.predict(labels.features).difficulty)
        assert chances[:, present].sum(axis=1).mean() > 0.95


def test_the_ratio_moves_the_fit_from_the_labels_toward_the_answers(simulate):
    world = simulate(people=200)

    def answers_loss(ratio):
        settings = lltm.Settings(level_slope="one", ratio=ratio)
        fit = lltm.fit(world.features, world.responses, world.labels, settings)
        assert fit.level_slope == 1
        logits = fit.predict(world.features).logit(world.responses)
        return row_losses(logits, world.responses).sum()

    assert answers_loss(1) > answers_loss(8) > answers_loss(None)


def test_too_few_steps_give_a_warning(simulate):
    world = simulate(residual_sd=0.3)
    with pytest.warns(lltm.ConvergenceWarning, match="more steps"):
        fit = lltm.fit(world.features, world.responses, settings=replace(FIXED, steps=1))
    assert not fit.converged


def test_a_new_item_moves_from_its_prediction_to_its_own_2pl(simulate):
    world = simulate(items=10, people=3000, each=10, residual_sd=0.6)
    given, errors, ses = world.responses, [], []
    own = lltm.fit(responses=given, settings=TWO_PL).items.difficulty[0]
    for takers in (0, 2, 30, 3000):
        rows = (given.item > 0) | (given.person < takers)
        fit = lltm.fit(world.features, given.select(rows), settings=FIXED)
        errors.append(abs(fit.items.difficulty[0] - own))
        ses.append(fit.items.se[0])
        if not takers:
            predicted = fit.predict(world.features[:1])
            assert_allclose(fit.items.difficulty[0], predicted.difficulty)
            assert_allclose(fit.items.se[0], predicted.se, rtol=1e-3)
    assert errors[0] > 0.2 > errors[2] > 0.002 > errors[3]
    assert ses == sorted(ses, reverse=True)


def test_a_free_item_owes_nothing_to_its_prediction():
    responses = lltm.Responses([0] * 3, [0, 1, 2], [10, 10, 2], [20] * 3, [0.0])
    settings = lltm.Settings("one", residual_sd=0, dispersion=1)
    fit = lltm.fit(None, responses, settings=settings, free=np.array([False, False, True]))
    assert_allclose(fit.items.difficulty, [0, 0, logit(0.9)], atol=0.02)


def test_90_percent_intervals_cover_answered_and_new_items(simulate):
    world = simulate(items=1200, people=1500, residual_sd=0.5, luck_sd=0.4)
    fit = lltm.fit(world.features, world.responses.select(world.responses.item < 600))
    low, high = fit.items.interval()
    covered = (low < world.items.difficulty) & (world.items.difficulty < high)
    assert 0.87 < covered[:600].mean() < 0.93
    assert 0.87 < covered[600:].mean() < 0.93


@pytest.mark.parametrize("known", [True, False])
def test_few_answers_to_each_item_do_not_inflate_the_discrimination(simulate, known):
    world = simulate(items=1500, people=500, residual_sd=0.5)
    responses = world.responses if known else replace(world.responses, ability=None)
    fit = lltm.fit(world.features, responses)
    assert np.median(fit.items.discrimination) == pytest.approx(1, abs=0.07)
    assert fit.residual_sd == pytest.approx(0.5, abs=0.07)


def test_levels_need_labels(simulate):
    world = simulate(people=50)
    with pytest.raises(ValueError, match="without labels"):
        lltm.fit(world.features, world.responses).level(np.zeros(1))
    fit = lltm.fit(labels=world.labels)
    assert list(fit.level(np.r_[fit.cutpoints - 0.01, 99])) == [0, 1, 2, 3, 4, 5]
