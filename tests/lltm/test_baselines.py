from dataclasses import replace

import numpy as np
from numpy.testing import assert_allclose

import lltm
from lltm.metrics import rmse


def test_all_same_predicts_from_ability_alone(simulate):
    responses = simulate().responses
    assert_allclose(lltm.all_same(60).logit(responses), responses.ability[responses.person])


def test_with_many_answers_the_2pl_finds_the_truth(simulate):
    world = simulate(items=10, people=4000, each=10, slope=0.3)
    items = lltm.shrunken_2pl(world.responses, 10)
    assert_allclose(items.difficulty, world.items.difficulty, atol=0.06)
    assert_allclose(items.discrimination, world.items.discrimination, atol=0.04)


def test_with_two_answers_an_item_shrinkage_keeps_it_near_the_truth(simulate):
    world = simulate(items=300, people=100)
    items = lltm.shrunken_2pl(world.responses, 300)
    assert rmse(items.difficulty, world.items.difficulty) < 0.6 * world.items.difficulty.std()
    assert items.discrimination.std() < 0.1


def test_unanswered_items_get_the_mean_and_perfect_ones_stay_finite(simulate):
    given = simulate().responses
    perfect = replace(given, correct=np.where(given.item == 0, 20, given.correct))
    items = lltm.shrunken_2pl(perfect, 61)
    assert np.isfinite(items.difficulty).all() and items.difficulty[0] < -1
    assert_allclose(items.discrimination[60], items.discrimination[:60].mean(), atol=1e-3)
