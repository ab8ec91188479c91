import numpy as np
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import logit

import lltm
from lltm import metrics


def test_correlations_agree_with_scipy_and_use_the_mean_label():
    rng = np.random.default_rng(0)
    levels = rng.integers(0, 6, (50, 2))
    difficulty = levels[:, 0] + rng.normal(size=50)
    found = metrics.level_metrics(difficulty, levels)
    assert_allclose(found["pearson"].value, stats.pearsonr(difficulty, levels.mean(1))[0])
    assert_allclose(found["spearman"].value, stats.spearmanr(difficulty, levels.mean(1))[0])


def test_a_constant_correlates_zero_and_too_few_rows_give_no_interval():
    assert metrics.pearson(np.ones(5), np.arange(5)) == 0
    assert np.isnan(metrics.pearson(np.arange(2), np.arange(2)))
    assert_allclose(metrics.bootstrap(np.mean, np.array([1, 2])), [1.5, np.nan, np.nan])
    assert np.isnan(metrics.bootstrap(np.mean, np.array([]))).all()


def test_the_interval_of_a_mean_is_two_standard_errors_of_the_clusters():
    values = np.random.default_rng(0).normal(size=400)
    plain = metrics.bootstrap(np.mean, values)
    assert_allclose(plain.high - plain.low, 2 * 1.96 * stats.sem(values), rtol=0.12)
    copies = metrics.bootstrap(np.mean, values.repeat(9), clusters=np.arange(400).repeat(9))
    assert_allclose(copies, plain)


def test_response_metrics_on_four_rows():
    responses = lltm.Responses([0, 1, 2, 3], [0, 0, 1, 2], [2, 4, 15, 9], [10, 10, 20, 10])
    chance, shares = np.array([0.3, 0.5, 0.6, 0.8]), np.array([0.2, 0.4, 0.75, 0.9])
    found = metrics.response_metrics(logit(chance), responses)
    losses = -shares * np.log(chance) - (1 - shares) * np.log(1 - chance)
    assert_allclose(found["cross_entropy"].value, losses @ responses.total / 50)
    assert_allclose(found["residual_sd"].value, np.std(shares - chance))
    assert_allclose(found["item_mean"].value, stats.pearsonr([0.3, 0.75, 0.9], [0.4, 0.6, 0.8])[0])


def test_intervals_for_new_items_resample_items(simulate):
    world = simulate(items=20, people=3000, residual_sd=0.5)
    logits = lltm.all_same(20).logit(world.responses)
    people, items = (
        metrics.response_metrics(logits, world.responses, new_items=new)["cross_entropy"]
        for new in (False, True)
    )
    assert_allclose(people.value, items.value)
    assert items.high - items.low > 2 * (people.high - people.low)


def test_retests_are_one_takers_sittings_within_30_days():
    taker, day = np.array([7, 3, 7, 7, 3, 5]), np.array([45, 0, 0, 30, 31, 1])
    assert sorted(metrics.retest_pairs(taker, day).tolist()) == [[2, 3], [3, 0]]
    assert metrics.retest_pairs(np.arange(3), np.zeros(3)).shape == (0, 2)


def test_retest_reliability_is_the_square_of_the_correlation_with_the_truth(simulate):
    world = simulate(people=1500, each=2, luck_sd=0.5)
    given = world.responses
    sittings = lltm.Responses(
        np.arange(3000), given.item, given.correct, given.total, given.ability.repeat(2)
    )
    found = metrics.score_metrics(world.items, sittings, np.arange(3000).reshape(-1, 2))
    assert 0.7 < found["item_total"].value < 0.9
    assert_allclose(found["retest"].value, found["item_total"].value ** 2, atol=0.03)
