from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated_bank import SimulatedBank
from ctestlab.calibration.analysis import analyse
from ctestlab.calibration.plan import Plan
from ctestlab.calibration.scoring import score
from ctestlab.errors import InputError
from ctestlab.report.verdict import verdict
from features.passages import parse_passage


@pytest.fixture(scope="module")
def autumn():
    return analyse(term([0, 1, 2, 3, 4], seed=1)).calibration


def term(passages, mean=0.0, bonus=0.0, seed=2):
    bank = SimulatedBank(7, dependence=0.3)
    bank.rng = np.random.default_rng(seed)
    ability = bank.rng.normal(size=300)
    return bank.study(ability - ability.mean() + mean, np.tile(passages, (300, 1)), bonus)


def edited(study, passage_id, old, new, count=1):
    marked = study.passages[passage_id].marked().replace(old, new, count)
    return replace(study, passages={**study.passages, passage_id: parse_passage(marked)})


def test_an_abler_term_joins_the_old_scale(autumn):
    study = term([1, 2, 3, 4, 5, 6], mean=1)
    spring = analyse(study, Plan(autumn))
    kept = spring.calibration
    pd.testing.assert_frame_equal(kept.gap_table.iloc[:100], autumn.gap_table)
    pd.testing.assert_frame_equal(kept.passage_table.iloc[:5], autumn.passage_table)
    assert spring.summary.mean == pytest.approx(1, abs=0.1)
    error = kept.gap_table["difficulty"][100:] - SimulatedBank(7).difficulty[5:].ravel()
    assert error.mean() == pytest.approx(0, abs=0.1)
    assert len(spring.drift) == 4 * 21 and not spring.drift["flagged"].any()
    assert score(kept, study)["ability"].equals(spring.people["ability"])


def test_a_leaked_passage_and_a_changed_gap_drift_and_can_be_released(autumn):
    bonus = np.zeros((5, 20))
    bonus[1], bonus[2, 0] = 1, -2
    study = term([1, 2, 3, 4, 5], bonus=bonus)
    spring = analyse(study, Plan(autumn))
    drifted = spring.drift[spring.drift["flagged"]].set_index(["passage_id", "gap"])["shift"]
    assert list(drifted.index) == [("t2", 0), ("t3", 1)]
    assert drifted["t2", 0] == pytest.approx(-1, abs=0.2)
    assert "Drift was found in t2" in verdict(spring)
    moved = spring.calibration.gap_table["difficulty"] - autumn.gap_table["difficulty"]
    assert moved["t3", 1] == pytest.approx(2, abs=0.4) and moved["t3", 2] == 0
    released = analyse(study, Plan(autumn, release=["t2"]))
    assert released.summary.mean == pytest.approx(spring.summary.mean, abs=0.01)


@pytest.mark.parametrize("update", [False, True])
def test_one_leaked_anchor_of_three_is_freed_and_moves_nobody(autumn, update):
    bonus = np.zeros((4, 20))
    bonus[1] = 1.5
    spring = analyse(term([1, 2, 3, 5], bonus=bonus), Plan(autumn, update=update))
    assert spring.people["ability"].mean() == pytest.approx(0, abs=0.1)
    assert list(spring.passages["anchored"]) == [True, False, True, False]
    assert list(spring.passages["decision"]) == ["keep", "revise", "keep", "keep"]
    moved = spring.calibration.passage_table["difficulty"] - autumn.passage_table["difficulty"]
    assert moved["t2"] == pytest.approx(-1.5, abs=0.2)


def test_two_anchors_that_disagree_stop_the_calibration(autumn):
    bonus = np.zeros((3, 20))
    bonus[1] = 1.5
    with pytest.raises(InputError, match=r"as t2 has.*--release"):
        analyse(term([1, 2, 5], bonus=bonus), Plan(autumn))


def test_only_the_gap_whose_key_changed_is_estimated_afresh(autumn):
    spring = analyse(edited(term([0, 1], bonus=1), "t0", "[rk]", "[rk|ne]"), Plan(autumn))
    changed = spring.calibration.gap_table["difficulty"] != autumn.gap_table["difficulty"]
    assert list(changed.index[changed]) == [("t0", 1)]
    assert "the key has changed: t0 gap 1" in verdict(spring)


def test_revising_one_gap_keeps_what_is_known_of_the_other_nineteen(autumn):
    bonus = np.zeros((2, 20))
    bonus[0, 0] = -2
    spring = analyse(edited(term([0, 1], bonus=bonus), "t0", "zo[rk]", "z[ork]"), Plan(autumn))
    moved = spring.calibration.gap_table["difficulty"] - autumn.gap_table["difficulty"]
    assert list(moved.index[moved != 0]) == [("t0", 1)]
    assert moved["t0", 1] == pytest.approx(2, abs=0.4)
    assert spring.passages["anchored"].all()


def test_removing_a_gap_renumbers_the_others(autumn):
    study = edited(term([0, 1]), "t0", "zo[rk]", "zork")
    answers = study.answers.assign(gap=study.answers["gap"] - (study.answers["passage_id"] == "t0"))
    spring = analyse(replace(study, answers=answers[answers["gap"] > 0]), Plan(autumn))
    now, before = (each.gap_table["difficulty"]["t0"] for each in (spring.calibration, autumn))
    assert list(now) == list(before)[1:]


def test_a_rewritten_passage_is_no_anchor(autumn):
    spring = analyse(edited(term([0, 1]), "t0", "vlim", "grum", count=20), Plan(autumn))
    assert list(spring.passages["anchored"]) == [False, True]
    assert "estimated afresh and replaces" in verdict(spring)


@pytest.mark.parametrize(
    ("passages", "release", "fault"),
    [
        ([5, 6], [], "no passage in common"),
        ([0, 1], ["t9"], "Cannot release t9"),
        ([0, 1], ["t0", "t1"], "With t0 and t1 released, no passage ties"),
    ],
)
def test_impossible_anchoring_is_refused(autumn, passages, release, fault):
    with pytest.raises(InputError, match=fault):
        analyse(term(passages), Plan(autumn, release))


def test_scoring_one_person_gives_what_scoring_the_class_does(autumn):
    study = term([0, 3])
    alone = replace(study, answers=study.answers[study.answers["person_id"] == "s7"])
    assert score(autumn, alone).iloc[0].equals(score(autumn, study).iloc[7])


@pytest.mark.parametrize("passages", [[0, 6], [5, 6]])
def test_scoring_stops_at_unknown_passages(autumn, passages):
    with pytest.raises(InputError, match=r"lacks.* t6.*--unpiloted"):
        score(autumn, term(passages))


def test_a_gap_that_nobody_filled_stops_only_if_the_bank_knows_it_as_solvable(autumn):
    study, difficulty = term([0, 1], mean=-1), autumn.gap_table["difficulty"]["t0"]
    answers = study.answers[study.answers["person_id"].isin(study.people.index[:12])]

    def unfilled(gap):
        blank = (answers["passage_id"] == "t0") & (answers["gap"] == gap)
        typed, correct = answers["answer"].mask(blank, ""), answers["correct"] & ~blank
        return replace(study, answers=answers.assign(answer=typed, correct=correct))

    assert len(score(autumn, unfilled(difficulty.idxmax()))) == 12
    easy = difficulty.idxmin()
    for use in (score, lambda bank, study: analyse(study, Plan(bank))):
        with pytest.raises(InputError, match=rf"nobody filled in t0:{easy},.*--drop-gap"):
            use(autumn, unfilled(easy))


def test_scoring_refuses_another_text_and_keeps_the_calibrated_key(autumn):
    study = term([0, 1])
    with pytest.raises(InputError, match="gaps of t0 differ"):
        score(autumn, edited(study, "t0", "zo[rk]", "z[ork]"))
    lenient = edited(study, "t0", "[rk]", "[rk|rp]")
    first = (study.answers["passage_id"] == "t0") & (study.answers["gap"] == 1)
    marks = study.answers["correct"] | (first & (study.answers["answer"] == "rp"))
    lenient = replace(lenient, answers=study.answers.assign(correct=marks))
    with pytest.warns(UserWarning, match="key of t0 has changed"):
        assert score(autumn, lenient).equals(score(autumn, study))
