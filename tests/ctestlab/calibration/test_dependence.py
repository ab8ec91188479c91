"""Faults that were planted in simulated answers are found, and none where there is none."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.simulated_bank import SimulatedBank
from ctestlab.calibration.analysis import analyse
from ctestlab.calibration.plan import Plan
from ctestlab.report import dependence
from ctestlab.report.verdict import verdict

PEOPLE = 400


def simulate(luck=0.5, bonus=0.0):
    bank = SimulatedBank(4, dependence=luck)
    bank.difficulty[0, :2] = -0.5
    group = np.where(np.arange(PEOPLE) % 2, "paper", "screen")
    return bank.study(bank.rng.normal(size=PEOPLE), None, bonus, group=group)


def analysed(study, correct=None):
    if correct is not None:
        study = replace(study, answers=study.answers.assign(correct=correct.ravel()))
    return analyse(study, Plan(text=False))


def marks(study):
    return study.answers["correct"].to_numpy(copy=True).reshape(PEOPLE, 4, 20)


@pytest.mark.parametrize("luck", [0.0, 0.7])
def test_a_sound_test_shows_only_its_luck_with_passages(luck):
    results = analysed(simulate(luck))
    summary, said = results.summary, dependence.findings(results)
    assert summary.testlet.sd**2 == pytest.approx(luck**2, abs=0.1)
    assert (summary.alpha_by_gaps - summary.alpha > 0.03) == bool(luck)
    assert not results.pairs["dependent"].any() and results.person_fit["misfit"].mean() <= 0.02
    assert len(said) == 6 and "second ability may" not in said["dimensionality"]
    assert f"{results.calibration.scale.dispersion:.2f}" in verdict(results)


def test_alpha_by_gaps_is_kuder_and_richardsons():
    study = simulate()
    table = marks(study).reshape(PEOPLE, 80)
    expected = 80 / 79 * (1 - table.var(axis=0).sum() / table.sum(axis=1).var())
    assert analysed(study).summary.alpha_by_gaps == pytest.approx(expected)


def test_two_columns_that_ran_together_are_a_pair_and_not_two_biased_gaps():
    study = simulate()
    correct = marks(study)
    correct[1::4, 0, :2] = False  # half the paper sheets lost both answers
    correct[:, 0, 1] &= correct[:, 0, 0]
    results = analysed(study, correct)
    assert results.pairs.query("dependent").values[:, :4].tolist() == [["t0", 1, "t0", 2]]
    assert (results.groups.query("passage_id == 't0' and gap in (1, 2)")["q"] < 0.05).all()
    assert not results.groups["flagged"].any()
    assert results.gaps["reason"][0].startswith("a dependent pair with gap 2")
    assert "t0:1 with t0:2" in verdict(results)


def test_two_biased_gaps_that_are_independent_stay_biased():
    bonus = np.zeros((PEOPLE, 4, 20))
    bonus[::2, 0, :2] = 1.5
    results = analysed(simulate(bonus=bonus))
    assert list(results.groups.query("flagged")["gap"]) == [1, 2]


def test_a_second_ability_is_found_with_its_gaps():
    bonus = np.random.default_rng(1).normal(0, 1.5, (PEOPLE, 1, 1)) * (np.arange(20) < 5)
    results = analysed(simulate(bonus=bonus))
    assert "A second ability" in dependence.dimensionality(results)
    assert all(int(gap[3:]) <= 5 for gap in results.components["one_side"][0].split(", "))


def test_person_fit_finds_who_copied_a_passage_and_whose_marks_were_shuffled():
    study = simulate()
    correct = marks(study)
    scores = correct.sum(axis=(1, 2))
    copied, shuffled = np.argsort(scores)[np.array([[10, 11, 12], [200, 201, 202]])]
    correct[copied, 2] = True
    correct[shuffled] = np.random.default_rng(0).permuted(correct[shuffled], axis=2)
    fit = analysed(study, correct).person_fit
    assert (fit["passages_z"][copied] > 2.58).all() and (fit["gaps_z"][shuffled] > 2.58).all()
    assert fit["misfit"][[*copied, *shuffled]].all()
