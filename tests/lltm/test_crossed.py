"""The crossed model against lme4's values, which reference/crossed.R stores."""

import json
from pathlib import Path

import numpy as np
import pytest

from lltm import laplace
from lltm.crossed import fit_crossed

LME4 = json.loads((Path(__file__).parent / "reference" / "crossed.json").read_text())
CORRECT = np.array(list(LME4["correct"]), int)
PERSON, ITEM = np.divmod(np.arange(len(CORRECT)), 24)
DESIGN = np.column_stack([np.ones(len(ITEM)), np.take(LME4["feature"], ITEM)])
GROUPS = {"person": PERSON, "item": ITEM, "sitting": 3 * PERSON + ITEM // 8}


def test_the_fit_is_lme4s():
    fit = fit_crossed(CORRECT, DESIGN, GROUPS)
    assert fit.log_likelihood == pytest.approx(LME4["log_likelihood"], abs=1e-3)
    assert fit.weights == pytest.approx(LME4["weights"], abs=1e-3)
    assert fit.se == pytest.approx(LME4["se"], abs=1e-3)
    assert list(fit.sd.values()) == pytest.approx(LME4["sd"], abs=1e-3)
    assert fit.effects["item"] == pytest.approx(LME4["item_effects"], abs=2e-3)


def test_the_fit_is_the_same_however_the_effects_are_blocked(monkeypatch):
    fit = fit_crossed(CORRECT, DESIGN, GROUPS)
    passage, _ = laplace._cheapest_blocks(list(GROUPS.values()), [1, 1, 1], len(CORRECT))
    by_passage = ITEM // 8, [None, np.arange(24) // 8, np.arange(120) % 3]
    assert not np.array_equal(passage, by_passage[0])
    monkeypatch.setattr(laplace, "_cheapest_blocks", lambda *_: by_passage)
    other = fit_crossed(CORRECT, DESIGN, GROUPS)
    assert other.log_likelihood == pytest.approx(fit.log_likelihood, abs=1e-6)
    assert other.effects["item"] == pytest.approx(fit.effects["item"], abs=1e-4)


def test_groups_that_do_not_differ_leave_a_plain_logistic_regression():
    correct = np.tile([1, 1, 1, 0], 10)
    fit = fit_crossed(correct, np.ones((40, 1)), {"person": np.arange(40) // 4})
    assert fit.sd["person"] == pytest.approx(0, abs=0.01)
    assert fit.weights == pytest.approx([np.log(3)], abs=1e-3)
    assert fit.se == pytest.approx([(40 * 0.75 * 0.25) ** -0.5], abs=1e-3)


def test_a_group_without_answers_has_no_effect():
    fit = fit_crossed(CORRECT, DESIGN, {"item": ITEM}, sizes={"item": 26})
    assert fit.effects["item"][24:].tolist() == [0, 0]


def test_the_ridge_keeps_a_weight_finite_when_its_answers_are_all_right():
    design = np.column_stack([DESIGN, ITEM == 0])
    fit = fit_crossed(CORRECT | (ITEM == 0), design, {"person": PERSON}, ridge=0.04)
    assert 2 < fit.weights[-1] < 10
    assert fit.se[-1] < 5
