"""A paper test that is marked by passage. The people are simulated."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from benchmarks.simulated_bank import SimulatedBank
from ctestlab import InputError, calibrate, fit_totals, load, read_study
from ctestlab.calibration.model import error_rate
from ctestlab.cli import main

BANK = SimulatedBank(5)


def term(passages, people=200, mean=0.0, seed=0, **more):
    """Return the marked study and the true abilities."""
    BANK.rng = np.random.default_rng(seed)
    ability = BANK.rng.normal(mean, 1, people)
    return BANK.study(ability, np.tile(passages, (people, 1)), **more), ability * BANK.unit


def totals(study):
    return study.scores().rename(columns={"correct": "score"})


def marks(study):
    return study.answers.drop(columns="answer").astype({"correct": int})


@pytest.fixture(scope="module")
def autumn():
    return term([0, 1, 2, 3])[0]


@pytest.fixture(scope="module")
def of_gaps(autumn):
    return calibrate(autumn, text=False)


@pytest.fixture(scope="module")
def of_totals(autumn):
    return calibrate(totals(autumn))


def test_totals_give_what_the_gaps_give_and_say_nothing_of_gaps(of_gaps, of_totals):
    for column in ("difficulty", "error_rate", "discrimination"):
        assert list(of_totals.passages[column]) == pytest.approx(of_gaps.passages[column], abs=0.1)
    assert np.corrcoef(of_totals.people["ability"], of_gaps.people["ability"])[0, 1] > 0.999
    assert of_totals.results.summary.alpha == pytest.approx(of_gaps.results.summary.alpha)
    assert of_totals.gaps.empty and of_totals.tables["pairs"].empty
    assert "Only each passage's total was used" in of_totals.methods()
    with pytest.raises(InputError, match="rests on totals"):
        of_totals.predict_gaps(["Every morning she goes out[side] and waters t[he] flowers."])


def test_nine_intervals_in_ten_hold_the_true_ability(of_totals):
    study, truth = term([0, 1, 2, 3], people=1000, seed=1)
    scores = of_totals.score(totals(study))
    error = scores["ability"] - truth
    assert (abs(error - error.mean()) < 1.645 * scores["se"]).mean() == pytest.approx(0.9, abs=0.03)


def test_totals_and_gaps_score_alike_on_either_calibration(of_gaps, of_totals):
    study, _ = term([1, 3], people=30, seed=2)
    for calibration in (of_gaps, of_totals):
        pd.testing.assert_frame_equal(
            calibration.score(totals(study)), calibration.score(marks(study))
        )


def test_it_saves_and_loads_with_texts(autumn, tmp_path):
    texts = pd.DataFrame({id_: [own.marked()] for id_, own in autumn.passages.items()}, ["text"]).T
    study = read_study(totals(autumn), texts.rename_axis("passage_id").reset_index())
    calibrate(study, text=False).save(tmp_path)
    for saved in (load(tmp_path), load(tmp_path / "calibration.json")):
        assert saved.gaps.empty and len(saved.bank.by_totals) == len(saved.bank.passages) == 4
    scores = load(tmp_path).score(autumn)
    assert list(scores["ability"]) == pytest.approx(load(tmp_path).people["ability"], abs=1e-4)
    page = (tmp_path / "report-with-solutions.html").read_text(encoding="utf-8")
    assert "Which passages need work?" in page and "Which gaps need work?" not in page


@pytest.mark.parametrize("update", [False, True])
@pytest.mark.parametrize("bank", ["of_gaps", "of_totals"])
def test_an_abler_class_is_anchored_with_a_new_passage(bank, update, request):
    bank, (study, truth) = request.getfixturevalue(bank), term([1, 2, 3, 4], mean=1, seed=3)
    later = calibrate(read_study(totals(study)), anchor=bank, update=update, text=False)
    shift = truth.mean() - term([0, 1, 2, 3])[1].mean()
    assert later.results.summary.mean == pytest.approx(shift, abs=0.12)
    assert later.bank.by_totals == bank.bank.by_totals | {"t4"}
    before, after = bank.bank.measured_gaps, later.bank.measured_gaps
    assert after.drop(columns=["difficulty", "unshrunk"]).equals(
        before.drop(columns=["difficulty", "unshrunk"])
    )
    moves = (after["difficulty"] - before["difficulty"]).groupby("passage_id")
    assert (moves.std() < 1e-3).all()
    moved = later.bank.passage_table["difficulty"][:4] != bank.bank.passage_table["difficulty"]
    assert moved.any() == update


@pytest.mark.parametrize("first", [marks, totals])
def test_updates_weigh_each_term_by_its_people(first):
    sizes = enumerate([30, 400, 30])
    small, large, last = (term([0, 1, 2], people, seed=10 + n)[0] for n, people in sizes)
    bank = calibrate(first(small)).update(totals(large)).update(totals(last))
    everybody = pd.concat(map(totals, (small, large, last))).groupby("passage_id")["score"].mean()
    mean, sd, _ = bank.bank.population
    gaps = bank.bank.gap_table["difficulty"]
    expected = pd.Series(20 - 20 * error_rate(gaps - mean, sd), gaps.index).groupby("passage_id")
    miss = expected.mean() - everybody
    assert list(miss - miss.mean()) == pytest.approx([0] * 3, abs=0.1)


def test_a_leaked_passage_is_freed_and_keeps_its_gaps(of_gaps):
    bonus = np.array([1.5, 0, 0, 0])[:, None]
    later = calibrate(
        totals(term([0, 1, 2, 3], seed=4, bonus=bonus)[0]), anchor=of_gaps, text=False
    )
    moves = later.bank.measured_gaps["difficulty"] - of_gaps.bank.gap_table["difficulty"]
    assert later.results.summary.freed == ["t0"]
    assert list(moves["t0"]) == pytest.approx([-1.5 * BANK.unit] * 20, abs=0.2)


def test_a_sitting_counts_once_but_like_totals_are_no_repeat(autumn, of_totals):
    renamed = totals(autumn).assign(person_id=lambda rows: "x" + rows["person_id"])
    with pytest.raises(InputError, match="count them twice"):
        of_totals.update(renamed)
    first, second = (totals(term([0, 1], 500, seed=seed)[0]) for seed in (5, 6))
    assert calibrate(first).update(second).bank.population.people == 1000


def test_marks_are_summed_for_an_anchor_of_totals(of_totals):
    study, _ = term([2, 3, 4], people=50, seed=7)
    later = calibrate(marks(study), anchor=of_totals)
    assert later.people.equals(calibrate(totals(study), anchor=of_totals).people)
    assert "knows t2 and t3 only by totals" in later.summary()


def test_a_total_out_of_other_gaps_is_refused(autumn, of_totals):
    fewer = replace(autumn, answers=autumn.answers.query("passage_id != 't1' or gap != 7"))
    with pytest.raises(InputError, match="t1 is out of 19 gaps, but the calibration holds 20"):
        of_totals.score(fewer)
    with pytest.raises(InputError, match="count 19 of its gaps, but not which"):
        calibrate(replace(fewer, answers=fewer.answers[:0], totals=totals(fewer)), text=False)
    bank = calibrate(marks(fewer))
    with pytest.raises(InputError, match="t1 is out of 20 gaps, but the calibration holds 19"):
        bank.score(totals(autumn))
    assert bank.score(totals(fewer)).equals(bank.score(marks(fewer)))


@pytest.mark.parametrize(
    "scores", [[[7]], [[0, 0], [0, 0]], [[20, 20], [3, 20], [9, 20]]], ids=["one", "zeros", "full"]
)
def test_the_smallest_studies_calibrate(scores, tmp_path):
    table = pd.DataFrame(scores).rename_axis(index="person_id", columns="passage_id").stack()
    calibrate(table.rename("score").reset_index().assign(gaps=20)).save(tmp_path)
    assert np.isfinite(load(tmp_path).people[["ability", "se"]]).all(axis=None)


def test_the_commands_calibrate_score_and_cut(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["autumn", "spring"]):
        study, truth = term([0, 1, 2], people=60, seed=seed)
        (tmp_path / name).mkdir()
        totals(study).to_csv(f"{name}/answers.csv", index=False)
        course = pd.Series(np.where(truth > 0, "high", "low"), study.people.index, name="course")
        course.to_csv(f"{name}/people.csv")
    (tmp_path / "raw.csv").write_text('band,score,passages\nlow,,"t0, t1, t2"\nhigh,35,\n')
    for line in (
        "calibrate autumn --out bank",
        "calibrate spring --anchor bank --update --cuts raw.csv --out bank",
        "cuts bank autumn --by course --out cuts.csv",
        "score bank spring --cuts cuts.csv --out set.csv",
        "score bank spring --cuts raw.csv --out typed.csv",
    ):
        result = CliRunner().invoke(main, line.split())
        assert result.exit_code == 0, (line, result.stderr)
    typed = pd.read_csv("typed.csv")
    assert list(typed["band"] == "high") == list(typed["correct"] >= 35)
    assert (pd.read_csv("set.csv")["band"].to_numpy() == course).mean() > 0.8


def test_the_models_of_totals_are_labelled(autumn, of_gaps):
    free, same = fit_totals(totals(autumn)), fit_totals(autumn, "rating scale")
    assert free.log_likelihood > same.log_likelihood and free.parameters > same.parameters
    assert list(free.people["person_id"]) == list(of_gaps.people["person_id"])
    assert np.corrcoef(same.passages["difficulty"], of_gaps.passages["difficulty"])[0, 1] > 0.99
    assert list(free.steps) == ["passage_id", "score", "people", "step", "se"]
    assert len(same.plot_curves().axes[0].lines) == 4 and "t3" in same._repr_html_()
    with pytest.raises(InputError, match="at least two passages"):
        fit_totals(totals(autumn).query("passage_id == 't0'"))
