from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

from benchmarks.simulated_bank import SimulatedBank
from ctestlab.calibration.analysis import analyse
from ctestlab.calibration.checks.shifts import q_values
from ctestlab.report.verdict import verdict

PEOPLE = 500


@pytest.fixture(scope="module")
def faulty():
    """A study with one fault of each kind, whose second group is much abler than its first."""
    bank = SimulatedBank(6, gap_sd=1)
    group = np.repeat(["first", "second"], [240, 260])
    ability = bank.rng.normal(np.where(group == "first", -0.7, 0.7), 1)
    bank.difficulty[0, :6] = 0, 0, 0, -9, -1, -4
    bonus = np.zeros((PEOPLE, 6, 20))
    bonus[:, 0, 0] = -1.3 * ability
    bonus[:, 0, 1] = -1.5 * (group == "first")
    bonus[:, 4] = (bank.rng.normal(size=PEOPLE) - ability)[:, None]
    study = bank.study(ability, bonus=bonus, group=group)
    answers = study.answers
    solved = answers["correct"] & (answers["passage_id"] == "t0")
    second_answer = solved & (answers["gap"] == 5) & (bank.rng.random(len(answers)) < 0.4)
    answers.loc[second_answer, "answer"] = np.resize(["ne", " ZOne "], second_answer.sum())
    answers.loc[solved & (answers["gap"] == 6), "answer"] = "om"
    answers.loc[second_answer | (solved & (answers["gap"] == 6)), "correct"] = False
    return study, analyse(study)


@pytest.mark.parametrize(
    ("gap", "decision", "reason"),
    [
        (1, "drop", "no better than weak"),
        (2, "revise", "harder for the group “first”"),
        (3, "keep", "no fault"),
        (4, "revise", "almost everybody"),
        (5, "revise", "“zone” may belong in the key"),
        (6, "revise", "“zoom” may belong in the key"),
    ],
)
def test_each_faulty_gap_gets_its_reason(faulty, gap, decision, reason):
    row = faulty[1].gaps.set_index(["passage_id", "gap"]).loc["t0", gap]
    assert row["decision"] == decision and reason in row["reason"]


def test_a_passage_that_measures_something_else_is_dropped(faulty):
    passages = faulty[1].passages.set_index("passage_id")
    assert list(passages.index[passages["decision"] == "drop"]) == ["t4"]
    assert passages["infit"].idxmax() == "t4"
    assert "Drop 1 passage: t4." in verdict(faulty[1])


def test_reliability_is_cronbachs_alpha_over_passages(faulty):
    study, results = faulty
    scores = study.scores().pivot(index="person_id", columns="passage_id", values="correct")
    alpha = 6 / 5 * (1 - scores.var().sum() / scores.sum(axis=1).var())
    assert results.summary.alpha == pytest.approx(alpha)
    assert results.booklets["alpha"].item() == pytest.approx(alpha)
    assert results.summary.alpha_low < alpha < results.summary.alpha_high


def test_the_key_check_foretells_what_accepting_an_answer_changes(faulty):
    study, results = faulty
    candidate = results.key_check.set_index("answer").loc["ne"]
    accepted = study.answers["answer"].isin(["ne", " ZOne "])
    mended = study.answers.assign(correct=study.answers["correct"] | accepted)
    after = analyse(replace(study, answers=mended))
    gap = after.gaps.set_index(["passage_id", "gap"]).loc["t0", 5]
    assert candidate["people"] == accepted.sum()
    assert candidate["error_rate_if_accepted"] == pytest.approx(gap["error_rate"])
    assert candidate["alpha_if_accepted"] == pytest.approx(after.summary.alpha)
    assert candidate["discrimination_if_accepted"] == pytest.approx(gap["discrimination"], abs=0.01)


def test_a_sound_study_raises_no_alarm_although_its_groups_differ():
    bank = SimulatedBank(8, gap_sd=1)
    mean = np.resize([-1, 0, 1], 600)
    results = analyse(bank.study(bank.rng.normal(mean), group=mean.astype(str)))
    assert len(results.groups) == 3 * 8 * 21 and not results.groups["flagged"].any()
    assert 0.02 < (results.groups["p"] < 0.05).mean() < 0.08
    assert set(results.passages["decision"]) == {"keep"}
    assert (results.gaps["decision"] == "keep").mean() > 0.97
    assert results.passages["infit"].to_numpy() == pytest.approx(1, abs=0.25)


def test_a_whole_passage_that_favours_a_group_is_measured_and_blamed_alone():
    bank = SimulatedBank(4)
    group = np.repeat(["a", "b"], [290, 310])
    bonus = np.zeros((600, 4, 1))
    bonus[group == "a", 1] = -0.8
    table = analyse(bank.study(bank.rng.normal(size=600), bonus=bonus, group=group)).groups
    flagged = table[table["flagged"]]
    assert flagged[["group", "passage_id", "gap"]].to_numpy().tolist() == [["a", "t1", 0]]
    assert flagged["shift"].item() == pytest.approx(0.8, abs=0.2)


def test_marks_alone_need_no_key_check():
    study = SimulatedBank().study(np.linspace(-2, 2, 30))
    results = analyse(replace(study, answers=study.answers.assign(answer=np.nan)))
    assert results.key_check.empty and not results.summary.typed


def test_thousands_of_wrong_answers_give_no_clear_candidate_by_chance():
    bank = SimulatedBank(100)
    booklets = np.array([bank.rng.choice(100, 6, replace=False) for _ in range(1500)])
    evidence = analyse(bank.study(bank.rng.normal(size=1500), booklets)).key_check["evidence"]
    assert set(evidence) == {"possible"}


def test_q_values_are_scipys():
    p = pd.Series(np.random.default_rng(0).random(50).round(2) ** 3)
    assert q_values(p) == pytest.approx(false_discovery_control(p))
