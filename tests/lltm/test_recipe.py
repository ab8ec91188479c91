from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lltm
from lltm.metrics import pearson, rmse, row_losses

QUICK = lltm.PaperRecipe(epochs=200, learning_rate=0.05, batch_size=10_000)


def with_ones(features):
    return np.c_[features, np.ones(len(features))]


def test_the_defaults_and_the_start_are_the_papers():
    recipe = lltm.PaperRecipe()
    assert (recipe.epochs, recipe.learning_rate, recipe.ratio) == (1000, 0.01, 8)
    labels = lltm.Labels(np.ones((1, 400)), [2])
    start = lltm.fit_paper_recipe(labels.features, None, labels, replace(recipe, epochs=0))
    assert_allclose(start.cutpoints, [-2.5, -1.5, -0.5, 0.5, 1.5])
    assert 0.049 < abs(start.difficulty_weights).max() <= 400**-0.5


def test_it_recovers_the_items_from_answers(simulate):
    world = simulate()
    for batch_size, epochs in ((10_000, 200), (50, 6)):  # more rows than items, and fewer
        recipe = lltm.PaperRecipe(epochs, 0.02, batch_size=batch_size)
        fit = lltm.fit_paper_recipe(with_ones(world.features), world.responses, recipe=recipe)
        assert rmse(fit.items.difficulty, world.items.difficulty) < 0.1
        assert rmse(fit.items.discrimination, world.items.discrimination) < 0.1


def test_on_labels_it_reaches_the_unpenalised_ordinal_fit(simulate):
    world = simulate()
    recipe = lltm.fit_paper_recipe(world.features, None, world.labels, replace(QUICK, epochs=500))
    exact = lltm.fit(labels=world.labels, settings=lltm.Settings(weight_sd=100))
    assert_allclose(recipe.difficulty_weights[1:], exact.difficulty_weights[1:], atol=0.01)


def test_free_abilities_and_the_continuous_likelihood_find_the_order(simulate):
    world = simulate(people=200)
    for responses, recipe in (
        (replace(world.responses, ability=None), QUICK),
        (world.responses, replace(QUICK, likelihood="continuous")),
    ):
        fit = lltm.fit_paper_recipe(with_ones(world.features), responses, recipe=recipe)
        assert pearson(fit.items.difficulty, world.items.difficulty) > 0.98


@pytest.mark.parametrize("seed", range(6))
def test_free_abilities_never_come_out_mirrored(simulate, seed):
    world = simulate(people=100)
    labels = lltm.Labels(with_ones(world.labels.features), world.labels.levels)
    responses, recipe = replace(world.responses, ability=None), replace(QUICK, seed=seed)
    fit = lltm.fit_paper_recipe(with_ones(world.features), responses, labels, recipe)
    assert fit.items.discrimination.min() > 0


def test_1v8_fits_the_answers_better_than_1v1(simulate):
    world = simulate(people=200)
    labels = lltm.Labels(with_ones(world.labels.features), world.labels.levels)

    def loss(ratio):
        recipe = replace(QUICK, ratio=ratio)
        fit = lltm.fit_paper_recipe(with_ones(world.features), world.responses, labels, recipe)
        return row_losses(fit.items.logit(world.responses), world.responses).sum()

    assert loss(8) < loss(1)


def test_the_seed_decides_the_result(simulate):
    world = simulate(people=50)
    first, again, other = (
        lltm.fit_paper_recipe(world.features, world.responses, None, lltm.PaperRecipe(2, seed=seed))
        for seed in (0, 0, 1)
    )
    assert_array_equal(first.difficulty_weights, again.difficulty_weights)
    assert not np.allclose(first.difficulty_weights, other.difficulty_weights)
