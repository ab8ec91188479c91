"""Speededness, lenient marking, bands and people's own levels, with simulated people."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

from benchmarks.simulated_bank import SimulatedBank
from ctestlab import calibrate, load
from ctestlab.calibration.analysis import analyse
from ctestlab.calibration.checks.decisions import RUSHED
from ctestlab.calibration.plan import Plan, shared_first_language
from ctestlab.calibration.scoring import score
from ctestlab.calibration.storage import load_calibration
from ctestlab.cli import main
from ctestlab.errors import InputError
from ctestlab.report.page import report_pages
from ctestlab.report.verdict import verdict
from ctestlab.study import LEVELS, write_study
from features.passages import parse_passage

FORMAT_1 = Path(__file__).parent / "format_1"


def stopping(study, people, passage_id="t2", after=10):
    """Let some people leave blank the rest of the last passage."""
    answers = study.answers.replace({"answer": {"": "xx"}})
    late = (answers["passage_id"] == passage_id) & (answers["gap"] > after)
    answers.loc[late & answers["person_id"].isin(people), ["answer", "correct"]] = "", False
    return replace(study, answers=answers)


def test_gaps_not_reached_are_missing_for_difficulties_and_wrong_for_scores():
    bank = SimulatedBank(3)
    unhurried = bank.study(bank.rng.normal(size=300))
    study = stopping(unhurried, unhurried.people.index[:120])
    truth = analyse(unhurried).gaps["difficulty"][-10:]
    wrong, missing = analyse(study, Plan(not_reached="wrong")), analyse(study)

    assert (wrong.gaps["difficulty"][-10:] - truth).mean() > 0.8
    assert wrong.gaps["reason"].str.endswith(RUSHED).tolist() == [False] * 50 + [True] * 10
    assert "speeded: 120 of 300 people stopped early" in verdict(wrong)
    assert (missing.gaps["difficulty"][-10:] - truth).mean() == pytest.approx(0, abs=0.1)
    assert list(missing.gaps["people"][-11:]) == [300] + [180] * 10
    assert missing.people["correct"].equals(wrong.people["correct"])
    assert (missing.people["gaps"] == 60).all()


def test_people_who_run_out_of_time_anywhere_in_the_last_passage_leave_it_as_it_is():
    bank = SimulatedBank(4, seed=3)
    ability = bank.rng.normal(size=300)
    unhurried = bank.study(ability)
    answers, slow = unhurried.answers.copy(), np.argsort(ability + bank.rng.normal(size=300))[:90]
    last = pd.Series(bank.rng.integers(0, 18, 90), unhurried.people.index[slow])
    late = (answers["passage_id"] == "t3") & (answers["gap"] > answers["person_id"].map(last))
    answers.loc[late, ["answer", "correct"]] = "", False
    truth, found = analyse(unhurried), analyse(replace(unhurried, answers=answers))
    error = (found.gaps["difficulty"] - truth.gaps["difficulty"]).to_numpy()
    assert error[60:].mean() == pytest.approx(0, abs=0.15)
    assert (found.people["ability"] - truth.people["ability"])[slow].mean() < -0.3
    assert "The test was speeded" in verdict(found)


@pytest.mark.parametrize(("people", "seed"), [(100, 0), (100, 1), (300, 2), (300, 3)])
def test_skipping_the_gaps_of_a_hard_last_passage_is_not_speededness(people, seed):
    bank = SimulatedBank(4, seed=seed)
    bank.difficulty[3] += 2.5
    study = bank.study(bank.rng.normal(size=people))
    answers = study.answers.replace({"answer": {"": "xx"}})
    answers.loc[~answers["correct"] & (bank.rng.random(len(answers)) < 0.4), "answer"] = ""
    assert analyse(replace(study, answers=answers)).summary.stopped == 0


def test_a_language_that_contradicts_the_calibration_stops_scoring():
    line = ["score", str(FORMAT_1.with_name("format_2")), str(FORMAT_1 / "study"), "--language"]
    result = CliRunner().invoke(main, [*line, "de"])
    assert result.exit_code == 2 and "made with --language en" in result.stderr
    assert CliRunner().invoke(main, [*line, "en"]).exit_code == 0


def test_empty_sheets_score_nothing_and_change_neither_gaps_nor_reliability():
    study = SimulatedBank(3).study(np.random.default_rng(1).normal(size=120))
    answers, absent = (
        study.answers.copy(),
        study.answers["person_id"].isin(study.people.index[100:]),
    )
    answers.loc[absent, ["answer", "correct"]] = "", False
    found, truth = (analyse(replace(study, answers=own)) for own in (answers, answers[~absent]))
    assert list(found.gaps["difficulty"]) == pytest.approx(truth.gaps["difficulty"], abs=0.03)
    assert found.summary.alpha == pytest.approx(truth.summary.alpha)
    assert found.summary.sd == pytest.approx(truth.summary.sd, abs=0.03)
    assert list(found.people["correct"][100:]) == [0] * 20


@pytest.mark.parametrize("after", [0, 15])
def test_what_nobody_reached_is_not_judged_and_does_not_break_the_report(after):
    study = SimulatedBank(3).study(np.linspace(-1, 1, 30))
    results = analyse(stopping(study, study.people.index, after=after), Plan(not_reached="missing"))
    last = results.gaps.iloc[-1]
    assert last["people"] == 0 and last["se"] > 1 and np.isnan(last["error_rate"])
    page = BeautifulSoup(report_pages(results).for_the_author, "html.parser")
    assert "30 of 30 people stopped early" in page.find(id="speed").text
    assert "nan" not in page.text.split() and "nan%" not in page.text


@pytest.mark.parametrize("unpiloted", [False, True])
def test_a_dropped_gap_stays_out_of_scores_and_is_named(recwarn, unpiloted):
    study = SimulatedBank(2).study(np.linspace(-1, 1, 30))
    kept = (study.answers["passage_id"] != "t0") | (study.answers["gap"] != 3)
    results = analyse(replace(study, answers=study.answers[kept]))
    recwarn.clear()
    scores = score(results.calibration, study, unpiloted=unpiloted)
    assert scores["ability"].equals(results.people["ability"])
    assert [str(w.message) for w in recwarn] == ["Left out, as in the calibration: t0 gap 3."]


@pytest.mark.parametrize(
    ("abilities", "said"), [([50] * 5, ["right"]), ([-50] * 5, ["wrong"]), ([-50, 50], [])]
)
def test_a_study_whose_answers_are_all_alike_is_not_for_scoring(abilities, said):
    remarks = verdict(analyse(SimulatedBank(2).study(np.array(abilities))))
    assert re.findall(r"Every answer is (\w+)", remarks) == said


@pytest.mark.parametrize("option", [{"first_language": "es"}, {"length": "hidden"}])
def test_conditions_that_contradict_the_anchor_are_refused(option):
    anchor = load_calibration(FORMAT_1.with_name("format_2"))
    assert Plan(anchor, first_language="de", length="shown").conditions("en") == anchor.conditions
    with pytest.raises(InputError, match="holds only for that"):
        Plan(anchor, **option)


def test_lenient_marking_is_stored_and_used_in_scoring():
    study = SimulatedBank(2).study(np.linspace(-1, 1, 30))
    passages = {
        id_: parse_passage(own.marked().replace("[rk]", "[rké]"))
        for id_, own in study.passages.items()
    }
    answers = study.answers.replace({"answer": {"rk": "rké"}})
    plain = answers["correct"] & (answers["person_id"] == "s29")
    answers.loc[plain, ["answer", "correct"]] = "rke", False
    accented = replace(study, passages=passages, answers=answers)

    strict, lenient = analyse(accented), analyse(accented, Plan(marking="lenient"))
    assert strict.people["correct"].iloc[-1] == 0
    with pytest.warns(UserWarning, match=f"lenient, which accepted {plain.sum()} answers"):
        assert score(lenient.calibration, accented)["correct"].iloc[-1] == plain.sum()
    assert f"accepted {plain.sum()} answers" in verdict(lenient)
    with pytest.raises(InputError, match="made with --marking lenient"):
        Plan(lenient.calibration, marking="strict")


def test_calibrate_and_score_give_the_bands_of_the_paper_table(tmp_path):
    write_study(SimulatedBank(3).study(np.linspace(-2, 2, 40)), tmp_path / "study")
    (tmp_path / "cuts.csv").write_text("band,score\nlow,0\nmiddle,25\n<b>top,40\n")
    study, out, cuts = (str(tmp_path / name) for name in ("study", "out", "cuts.csv"))
    said = CliRunner().invoke(main, ["calibrate", study, "--out", out, "--cuts", cuts]).stderr
    assert "are in the right band" in said

    people = pd.read_csv(tmp_path / "out" / "people.csv")
    by_hand = np.take(["low", "middle", "<b>top"], np.digitize(people["correct"], [25, 40]))
    assert list(people["band"]) == list(by_hand) == list(load(out).score(study, cuts=cuts)["band"])
    assert people["borderline"].equals(people["band_probability"] < 0.8)
    page = BeautifulSoup((tmp_path / "out" / "report.html").read_bytes(), "html.parser")
    rows = page.find(id="bands").find_all("tbody")[-1].find_all("tr")
    assert [[cell.text for cell in row.find_all("td")[:2]] for row in rows] == [
        ["low", "0–24"],
        ["middle", "25–39"],
        ["<b>top", "40–60"],
    ]


def test_people_get_a_level_only_from_boundaries_fitted_to_their_own():
    bank = SimulatedBank(4)
    ability = bank.rng.normal(0, 1.5, 150)
    own = np.take(LEVELS, np.digitize(ability, [-1, 1]) + 1)
    results = calibrate(bank.study(ability, cefr=own)).results
    assert "cefr" not in results.people
    assert (results.people["cefr_fitted"] == own).mean() > 0.75
    assert "Boundaries fitted" in report_pages(results).for_anyone


@pytest.mark.parametrize(
    ("given", "expected"),
    [(["Spanish", "es", " Español", "de", ""], "es"), (["zh-CN", "Chinesisch"], "zh"),
     (["de", "es"], None), (["Klingon"], None), ([None, ""], None)],
)  # fmt: skip
def test_the_first_language_is_that_of_most_people(given, expected):
    assert shared_first_language(pd.DataFrame({"first_language": given})) == expected


def test_the_first_language_comes_from_the_people_table_and_none_is_assumed():
    study = SimulatedBank().study(np.linspace(-2, 2, 30))
    spanish = replace(study, background=study.people[[]].assign(first_language="Spanish"))

    def found(study, **options):
        return analyse(study, Plan(text=False, **options)).calibration.conditions.first_language

    assert (found(study), found(spanish), found(spanish, first_language="fr")) == (None, "es", "fr")
