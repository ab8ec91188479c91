from dataclasses import replace

import numpy as np
import pytest

from benchmarks.simulated_bank import SimulatedBank
from ctestlab.calibration.analysis import analyse
from ctestlab.calibration.levels import Z90
from ctestlab.calibration.plan import Plan
from ctestlab.errors import InputError
from ctestlab.report.verdict import verdict

pytestmark = pytest.mark.filterwarnings("error")
OVERLAPPING = np.repeat([[0, 1, 2], [2, 3, 4]], 200, axis=0)
APART = np.repeat([[0, 1, 2], [3, 4, 5]], 200, axis=0)


def lead_of_second_half(results):
    first, second = results.people["ability"].to_numpy().reshape(2, -1).mean(axis=1)
    return second - first


def test_ability_follows_the_raw_score_and_difficulty_the_error_rate():
    bank = SimulatedBank(6, gap_sd=2.4)
    results = analyse(bank.study(bank.rng.normal(size=30), ability=bank.rng.normal(size=30)))
    ranks = results.people[["ability", "correct"]].rank()
    assert ranks["ability"].equals(ranks["correct"])
    assert results.passages.sort_values("error_rate")["difficulty"].is_monotonic_increasing
    for _, gaps in results.gaps.groupby("passage_id"):
        assert gaps["difficulty"].rank().equals(gaps["error_rate"].rank())
    table = results.score_table.set_index("correct").loc[results.people["correct"]]
    assert table[["ability", "se"]].to_numpy() == pytest.approx(results.people[["ability", "se"]])


def test_intervals_cover_the_truth_although_gaps_depend_on_each_other():
    bank = SimulatedBank(6, dependence=0.8)
    ability = bank.rng.normal(0, 1.2, 1000)
    results = analyse(bank.study(ability))
    error = results.people["ability"] - bank.unit * (ability - ability.mean())
    assert 0.86 < np.mean(error.abs() < Z90 * results.people["se"]) < 0.94
    error = results.gaps["difficulty"] - bank.unit * (bank.difficulty.ravel() - ability.mean())
    assert 0.8 < np.mean(error.abs() < Z90 * results.gaps["se"]) < 0.97
    assert results.calibration.scale.dispersion > 2


@pytest.mark.parametrize(
    ("passages", "ability"),
    [
        pytest.param(1, [0], id="one person"),
        pytest.param(2, [-1, 0, 0, 1, 2], id="five people"),
        pytest.param(1, np.linspace(-2, 2, 40), id="one passage"),
        pytest.param(3, [30] * 25, id="all right"),
        pytest.param(3, [-30] * 25, id="all wrong"),
        pytest.param(3, [30, -30, *np.linspace(-1, 1, 28)], id="a perfect and a zero score"),
    ],
)
def test_everything_is_finite_without_variance(passages, ability):
    results = analyse(SimulatedBank(passages, gap_sd=3).study(np.array(ability, float)))
    for table in (results.people, results.passages, results.gaps, results.score_table):
        assert np.isfinite(table.filter(["ability", "difficulty", "se"])).all(axis=None)
        assert (table["se"] > 0).all()
    assert "nan" not in verdict(results)


def test_the_order_of_the_rows_does_not_matter():
    bank = SimulatedBank(3)
    study = bank.study(bank.rng.normal(size=40))
    study = replace(study, answers=study.answers.sample(frac=0.9, random_state=0))
    ordered, shuffled = analyse(replace(study, answers=study.answers.sort_index())), analyse(study)
    assert shuffled.people["ability"].to_numpy() == pytest.approx(
        ordered.people["ability"], abs=1e-5
    )


def test_a_common_passage_links_unequal_groups():
    bank = SimulatedBank(5, dependence=0)
    results = analyse(bank.study(bank.rng.normal(np.repeat([-1, 1], 200), 0.8), OVERLAPPING))
    error = (results.gaps["difficulty"] - bank.difficulty.ravel()).to_numpy()
    assert error[60:].mean() - error[:40].mean() == pytest.approx(0, abs=0.12)
    assert "not all linked" not in verdict(results)


def test_booklets_without_a_common_passage_need_the_word_that_groups_are_alike():
    bank = SimulatedBank(6)
    bank.difficulty[3:] += 2
    ability = bank.rng.normal(size=400)
    study = bank.study(ability, APART)
    with pytest.raises(InputError, match=r"Are the groups alike.*--equal-groups"):
        analyse(study)
    random = analyse(study, Plan(equal_groups=True))
    assert "your word" in verdict(random)
    assert lead_of_second_half(random) == pytest.approx(0, abs=0.05)


def test_an_outside_score_that_is_mostly_noise_links_nothing():
    bank = SimulatedBank(6)
    truth = bank.rng.normal(np.repeat([-1, 1], 200), 1)
    with pytest.raises(InputError, match="outside scores cannot link them"):
        analyse(bank.study(truth, APART, ability=bank.rng.normal(truth, 2)))


def test_outside_scores_link_booklets_without_a_common_passage():
    bank = SimulatedBank(6)
    bank.difficulty[3:] += 2
    truth = bank.rng.normal(np.repeat([-1, 1], 200), 1)
    results = analyse(bank.study(truth, APART, ability=50 + 10 * bank.rng.normal(truth, 0.3)))
    assert lead_of_second_half(results) == pytest.approx(1.7, abs=0.4)
    assert "outside scores" in verdict(results)
