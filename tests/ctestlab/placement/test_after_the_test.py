"""Marks typed in from paper, and the course lists that they give. The people are simulated."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from openpyxl import load_workbook

from ctestlab import Calibration, calibrate, load
from ctestlab.cli import main
from ctestlab.errors import InputError

CUTS = pd.DataFrame({"band": ["A2/B1", "summary", "=C1"], "lower": [np.nan, -0.6, 0.6]})


def run(*arguments):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def type_in(path, study):
    """Fill in the sheet's own columns, as a marker would."""
    sheet = (workbook := load_workbook(path))["answers"]
    gaps, totals = study.answers.itertuples(), study.scores().itertuples()
    typed = {(row.person_id, f"{row.passage_id}_{row.gap}"): int(row.correct) for row in gaps}
    typed |= {(row.person_id, row.passage_id): row.correct for row in totals}
    headings = [cell.value.split(" / ")[0] for cell in sheet[1][2:]]
    for person in study.people.index:
        sheet.append([person, "Ann Lee", *(typed.get((person, name)) for name in headings)])
    workbook.save(path)


def sit(bank, passages, people=40):
    forms = passages["passage_id"].str[1:].astype(int).to_numpy().reshape(2, -1)
    return bank.study(np.linspace(-2, 2, people), np.tile(forms, (people // 2, 1)))


@pytest.mark.parametrize("kind", ["gap", "passage"])
@pytest.mark.parametrize("maker", ["assemble", "gap"])
def test_typed_marks_score_and_calibrate_as_the_answers_do(bank, saved, tmp_path, kind, maker):
    if maker == "assemble":
        run("assemble", saved, "--forms", 2, "--passages", 3, "--out", tmp_path)
        sheet = tmp_path / f"marks-by-{kind}.xlsx"
    else:
        scale = load(saved)
        tests = scale.gap(
            scale.bank.passages, booklet=3, parallel=2, language=scale.bank.language.code
        )
        tests.save(tmp_path / "passages.csv", page=tmp_path / "test.html")
        sheet = tmp_path / f"test-marks-by-{kind}.xlsx"
    study = sit(bank, pd.read_csv(tmp_path / "passages.csv"))
    type_in(sheet, study)
    columns = ["person_id", "ability", "se", "correct", "gaps"]
    ours, typed = (load(saved).score(given)[columns] for given in (study, sheet))
    pd.testing.assert_frame_equal(typed, ours, atol=0.02, check_dtype=False)
    ours, typed = (calibrate(given, text=False, equal_groups=True) for given in (study, sheet))
    assert typed.people["correct"].tolist() == ours.people["correct"].tolist()
    assert typed.people["ability"].corr(ours.people["ability"]) > 0.995


@pytest.mark.filterwarnings("ignore:Left out")
@pytest.mark.parametrize("kind", ["gap", "passage"])
def test_a_gap_that_the_calibration_dropped_counts_in_neither_sheet(
    bank, calibration, tmp_path, kind
):
    scale = Calibration(replace(calibration, gap_table=calibration.gap_table.drop(3, level="gap")))
    forms = scale.assemble(2, 2)
    forms.save(tmp_path)
    study = sit(bank, forms.table)
    counted = replace(study, answers=study.answers[study.answers["gap"] != 3])
    type_in(sheet := tmp_path / f"marks-by-{kind}.xlsx", study if kind == "gap" else counted)
    typed, ours = scale.score(sheet), scale.score(study)
    assert set(typed["gaps"]) == {38}
    assert typed["ability"].tolist() == pytest.approx(ours["ability"].tolist())


def test_a_sheet_that_was_filled_in_is_never_replaced(bank, saved, tmp_path):
    forms = load(saved).assemble(2, 2)
    tests = load(saved).gap(dict(forms.passages), language=forms.bank.language.code)
    for save, name in (
        (lambda: forms.save(tmp_path), "marks-by-passage.xlsx"),
        (lambda: tests.save(page=tmp_path / "a.html"), "a-marks-by-gap.xlsx"),
    ):
        save(), save()
        type_in(tmp_path / name, sit(bank, forms.table, 2))
        with pytest.raises(InputError, match="has been filled in"):
            save()
        assert len(pd.read_excel(tmp_path / name, engine="openpyxl")) == 2


def test_each_course_gets_a_sheet_in_plain_words(bank, saved, tmp_path):
    forms = load(saved).assemble(2, 2)
    forms.save(tmp_path)
    type_in(sheet := tmp_path / "marks-by-gap.xlsx", sit(bank, forms.table))
    CUTS.to_csv(tmp_path / "cuts.csv", index=False)
    files = "--lists", tmp_path / "lists.xlsx", "--out", tmp_path / "scores.csv"
    done = run("score", saved, sheet, "--cuts", tmp_path / "cuts.csv", "--keep", "name", *files)
    sheets = pd.read_excel(tmp_path / "lists.xlsx", None, dtype={"Student": str}, engine="openpyxl")
    assert list(sheets) == ["Summary", "A2-B1", "summary 2", "=C1"]
    assert " ".join(sheets["Summary"]["Summary"]) in done.stderr
    scores = pd.read_csv(tmp_path / "scores.csv", dtype={"person_id": str})
    middle, listed = scores[scores["band"] == "summary"], sheets["summary 2"]
    assert listed["Student"].tolist() == middle["person_id"].tolist()
    assert set(listed["name"]) == {"Ann Lee"}
    assert listed["Ability"].tolist() == middle["ability"].round(1).tolist()
    nearest = np.where(
        middle["ability"] > 0, "borderline: could be =C1", "borderline: could be A2/B1"
    )
    assert listed["Placement"].tolist() == np.where(middle["borderline"], nearest, "clear").tolist()


def test_the_passages_that_are_said_to_halve_the_borderline_do_so(bank, calibration):
    rng, scale = np.random.default_rng(0), Calibration(calibration)

    def place(passages):
        taken = rng.random((1500, 24)).argsort()[:, :passages]
        return scale.place(bank.study(rng.normal(0, 1.1, 1500), taken), CUTS)

    first = place(3)
    longer = place(int(re.search(r"(\d+) in all", first.summary())[1]))
    ratio = longer.people["borderline"].mean() / first.people["borderline"].mean()
    assert ratio == pytest.approx(0.5, abs=0.07)
    assert repr(first) == "<Placement: 1,500 people in 3 bands>"


def test_no_length_makes_up_for_a_poor_link(bank, calibration):
    poor = replace(calibration, passage_table=calibration.passage_table.assign(link_se=0.4))
    study = bank.study(np.linspace(-1, 1, 50), np.tile(range(4), (50, 1)))
    assert "No longer test would halve that" in Calibration(poor).place(study, CUTS).summary()
