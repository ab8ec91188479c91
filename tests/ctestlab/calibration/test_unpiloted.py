"""From a saved calibration to passages that it lacks, with the shipped text models."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

from ctestlab import load
from ctestlab.calibration.analysis import analyse
from ctestlab.calibration.design import Design
from ctestlab.calibration.plan import Plan
from ctestlab.calibration.prediction import predict_gaps
from ctestlab.calibration.scoring import score
from ctestlab.calibration.storage import as_record, from_record, load_calibration
from ctestlab.cli import main
from ctestlab.report.page import report_pages
from ctestlab.study import read_study

FORMAT_1, FORMAT_2 = (Path(__file__).parent / f"format_{number}" for number in (1, 2))
STUDY = FORMAT_1 / "study"


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


def only(study, passage_ids):
    return replace(study, answers=study.answers[study.answers["passage_id"].isin(passage_ids)])


@pytest.fixture(scope="module")
def study():
    return read_study(STUDY)


@pytest.fixture(scope="module")
def two_passages(study):
    return analyse(only(study, ["garden", "ferry"])).calibration


def test_a_calibration_of_format_2_still_scores_as_it_did():
    """Never regenerate these files: they stand for calibrations that users have saved."""
    expected = pd.read_csv(FORMAT_2 / "people.csv")
    found = load(FORMAT_2).score(STUDY)
    pd.testing.assert_frame_equal(found, expected[found.columns], atol=1e-4)
    saved = load_calibration(FORMAT_2)
    assert as_record(from_record(as_record(saved))) == as_record(saved)
    assert np.shape(saved.gap_weights.covariance) == (len(saved.gap_weights.weights),) * 2


def test_a_new_passage_adds_to_a_score_and_its_share_is_told(study, two_passages):
    known = score(two_passages, only(study, ["garden", "ferry"]), unpiloted=True)
    mixed = score(two_passages, study, unpiloted=True)
    new = score(two_passages, only(study, ["sleep"]), unpiloted=True)
    assert list(mixed)[:4] == ["person_id", "ability", "se", "predicted_share"]
    assert (known["predicted_share"] == 0).all() and (new["predicted_share"] == 1).all()
    assert mixed["predicted_share"].between(0.05, 0.5).all()
    assert mixed["se"].mean() < known["se"].mean() < new["se"].mean()
    assert new["ability"].corr(new["correct"], "spearman") == pytest.approx(1)


def test_predicted_rates_are_for_the_calibrations_people(study, two_passages):
    table = predict_gaps(two_passages, study.passages).set_index(["passage_id", "gap"])
    old, new = table[table["piloted"]], table.loc["sleep"]
    assert old["difficulty"].equals(two_passages.gap_table["difficulty"])
    seen = two_passages.gap_table["error_rate"].mean()
    assert old["error_rate"].mean() == pytest.approx(seen, abs=0.03)
    assert not new["piloted"].any() and new["se"].min() > old["se"].mean()
    assert table["error_rate"].between(table["low"], table["high"]).all()

    answers = study.answers
    weak = answers.assign(correct=answers["correct"] & (answers.index % 3 > 0))
    weaker = analyse(only(replace(study, answers=weak), ["garden", "ferry"])).calibration
    rates = predict_gaps(weaker, {"new": study.passages["sleep"]})["error_rate"]
    assert rates.mean() > new["error_rate"].mean() + 0.1


@pytest.mark.parametrize("saved", [FORMAT_1, FORMAT_2])
def test_both_formats_predict_gaps_from_the_command_line(saved, tmp_path):
    revised = (STUDY / "passages.csv").read_text("utf-8").replace("mor[ning]", "m[orning]")
    (tmp_path / "new.csv").write_text(revised, "utf-8")
    result = run("predict", tmp_path / "new.csv", "--gaps", "--calibration", saved)
    table = pd.read_csv(io.StringIO(result.stdout))
    assert " ".join(table.columns[:7]) == "passage_id gap word error_rate low high difficulty"
    assert list(table.loc[~table["piloted"], "word"]) == ["morning"]


@pytest.mark.parametrize(
    ("option", "fault"),
    [
        (["--length", "hidden"], "made with --length shown"),
        (["--language", "de"], "made with --language en"),
        (["--ability", "B1"], "already knows its people"),
    ],
)
def test_other_conditions_than_the_calibrations_are_refused(option, fault):
    result = run("predict", STUDY / "passages.csv", "--gaps", "--calibration", FORMAT_2, *option)
    assert result.exit_code == 2 and fault in result.stderr


def simulated(study, difficulty, people, seed):
    """Return the study with new marks from the Rasch model, for gaps in the study's order."""
    rng, gaps = np.random.default_rng(seed), Design.of(study).gaps.to_frame(index=False)
    ids = pd.Index([f"s{number}" for number in range(people)], name="person_id")
    right = rng.logistic(size=(people, len(gaps))) < rng.normal(size=(people, 1)) - difficulty
    answers = pd.DataFrame({"person_id": ids}).merge(gaps, how="cross")
    answers = answers.assign(answer=None, correct=right.ravel())
    return replace(study, answers=answers, people=study.people.iloc[[0] * people].set_axis(ids))


def test_a_prior_that_is_wrong_does_no_harm_with_thirty_takers(study):
    """The truth is pure noise, so the text can only mislead."""
    errors = {True: [], False: []}
    for seed in range(4):
        truth = np.random.default_rng(100 + seed).normal(-0.5, 1.5, len(study.gap_errors()))
        for text, own in errors.items():
            found = analyse(simulated(study, truth, 30, seed), Plan(text=text)).gaps["difficulty"]
            own.append(np.std(found - truth))
    assert np.mean(errors[True]) < 1.03 * np.mean(errors[False]) < 0.6


def test_the_report_names_the_causes_and_a_planted_surprise(study):
    gaps = load(FORMAT_2).predict_gaps(study.passages)
    truth = np.where(gaps["word"].str.len() > 4, 0.5, -1.5)
    planted = gaps.index[gaps["word"] == "the"][0]
    truth[planted] = 3
    results = analyse(simulated(study, truth, 200, 0))
    assert results.gaps["surprise"][planted] == "harder"
    assert (results.gaps["surprise"] != "").sum() <= 3
    page = BeautifulSoup(report_pages(results).for_the_author, "html.parser")
    assert "harder for these people: " in page.find(id="hardness").text
    assert "many letters missing" in page.find(id="hardness").text
    assert page.find(id="surprises").find("tbody").find_all("td")[1].text == "the"
