"""Agreement with R. reference/reference.R made the data and the stored estimates."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from numpy.testing import assert_allclose

import lltm
from lltm.estimation import FLAT

STORED = json.loads((Path(__file__).parent / "reference" / "reference.json").read_text("utf-8"))
PLAIN = {"discrimination": "one", "weight_sd": FLAT, "dispersion": 1}


def stored(name):
    return SimpleNamespace(**{key: np.array(value) for key, value in STORED[name].items()})


def from_marks(rows):
    marks = np.array([list(row) for row in rows])
    person, item = np.nonzero(marks != ".")
    return lltm.Responses(person, item, marks[person, item].astype(int), np.ones(len(item)))


def from_counts(r):
    return lltm.Responses(r.person, r.item, r.correct, np.full(len(r.item), 20), r.ability)


def agree(ours, theirs, within=0.001):
    assert_allclose(ours, theirs, rtol=0, atol=within)


def weight_se(fit):
    return np.sqrt(fit.weight_covariance.diagonal())


def test_2pl_and_its_abilities_agree_with_mirt():
    r = stored("two_pl")
    responses = from_marks(r.answers)
    settings = lltm.Settings(residual_sd=FLAT, discrimination_sd=FLAT)
    items = lltm.fit(responses=responses, settings=settings).items
    agree(items.difficulty, r.difficulty)
    agree(items.discrimination, r.discrimination)
    ability, se = lltm.estimate_abilities(responses, items)
    agree(ability, r.ability)
    agree(se, r.ability_se)


def test_lltm_agrees_with_mirt():
    r = stored("lltm")
    settings = lltm.Settings("common", weight_sd=FLAT, residual_sd=0, discrimination_sd=0)
    fit = lltm.fit(r.features, from_marks(r.answers), settings=settings)
    # mirt fixes the slope and frees the abilities' SD, and we do the reverse.
    slope = fit.items.discrimination[0]
    agree(slope, r.ability_sd)
    agree(slope * fit.difficulty_weights, r.weights)


def test_cefr_head_agrees_with_clm():
    r = stored("cefr")
    settings = lltm.Settings(weight_sd=FLAT)
    fit = lltm.fit(labels=lltm.Labels(r.features, r.levels), settings=settings)
    agree(fit.difficulty_weights[1:], r.weights)
    agree(fit.cutpoints - fit.difficulty_weights[0], r.cutpoints)
    agree(weight_se(fit)[1:], r.weight_se)


def test_lltm_with_known_abilities_agrees_with_glm():
    r = stored("residuals")
    fit = lltm.fit(r.features, from_counts(r), settings=lltm.Settings(**PLAIN, residual_sd=0))
    agree(fit.difficulty_weights, r.plain_weights)
    agree(weight_se(fit), r.plain_weight_se)


def test_residuals_agree_with_lme4_given_its_sd():
    r = stored("residuals")
    settings = lltm.Settings(**PLAIN, residual_sd=float(r.residual_sd))
    fit = lltm.fit(r.features, from_counts(r), settings=settings)
    agree(fit.items.difficulty, r.difficulty)
    agree(weight_se(fit), r.weight_se)
    # lme4's weights also answer to the determinant in its Laplace approximation.
    agree(fit.difficulty_weights, r.weights, within=0.003)


def test_weights_agree_with_lme4_at_the_joint_mode():
    r = stored("residuals")
    settings = lltm.Settings(**PLAIN, residual_sd=float(r.joint_sd))
    agree(
        lltm.fit(r.features, from_counts(r), settings=settings).difficulty_weights, r.joint_weights
    )


def test_residual_sd_is_that_of_lme4_corrected_for_the_weights():
    r = stored("residuals")
    fit = lltm.fit(r.features, from_counts(r), settings=lltm.Settings(**PLAIN))
    items, weights = len(r.features), len(r.weights)
    agree(fit.residual_sd, r.residual_sd * np.sqrt(items / (items - weights)), within=0.005)
