"""A bank that grows, with simulated people."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated_bank import SimulatedBank
from ctestlab import calibrate
from ctestlab.calibration import sittings
from ctestlab.calibration.analysis import analyse
from ctestlab.calibration.plan import Plan
from ctestlab.calibration.scoring import score
from ctestlab.calibration.storage import load_calibration
from ctestlab.errors import InputError
from ctestlab.report import output
from ctestlab.report.verdict import verdict
from ctestlab.study import read_passages

FORMAT_1 = Path(__file__).parent / "format_1"


def part(study, people):
    return replace(study, answers=study.answers[study.answers["person_id"].isin(people)])


def two_sittings(first, second, lead=0.5):
    bank = SimulatedBank(4)
    both = bank.study(bank.rng.normal(np.repeat([0, lead], [first, second])))
    return part(both, both.people.index[:first]), part(both, both.people.index[first:]), both


@pytest.mark.parametrize(("first", "second"), [(25, 600), (100, 100), (300, 20)])
def test_two_sittings_in_turn_give_what_both_at_once_do(first, second):
    pilot, intake, both = two_sittings(first, second)
    before = analyse(pilot).calibration
    after = analyse(intake, Plan(before, update=True)).calibration
    at_once = analyse(both).calibration.gap_table
    # At once, zero is the mean of all the people, and in turn it stays that of the first.
    apart = after.gap_table["difficulty"] - at_once["difficulty"]
    assert (apart - apart.mean()).abs().mean() < 0.05
    assert score(after, pilot)["ability"].mean() == pytest.approx(0, abs=0.05)
    assert after.gap_table["se"].mean() < before.gap_table["se"].mean()
    assert after.gap_table["people"].equals(at_once["people"])
    assert after.gap_table["error_rate"].to_numpy() == pytest.approx(
        at_once["error_rate"], abs=1e-5
    )


def test_the_same_sitting_is_not_counted_twice_even_under_other_ids():
    pilot, intake, _ = two_sittings(25, 60)
    bank = analyse(intake, Plan(analyse(pilot).calibration, update=True)).calibration
    ids = "x" + pilot.answers["person_id"]
    renamed = replace(
        pilot, answers=pilot.answers.assign(person_id=ids), people=pilot.people.rename("x{}".format)
    )
    for again in (pilot, intake, renamed):
        with pytest.raises(InputError, match="would count them twice"):
            analyse(again, Plan(bank, update=True))
    assert "already holds answers" in verdict(analyse(intake, Plan(bank)))


def test_a_sitting_is_known_again_without_one_of_its_gaps():
    pilot, intake, _ = two_sittings(25, 25)
    bank, answers = analyse(pilot).calibration, pilot.answers
    fewer = replace(pilot, answers=answers[(answers["passage_id"] != "t0") | (answers["gap"] != 3)])
    with pytest.raises(InputError, match="t0, t1, t2 and t3 are in the anchor already"):
        analyse(fewer, Plan(bank, update=True))
    assert analyse(intake, Plan(bank, update=True)).calibration.population.people == 50


def test_format_1_knows_its_own_sitting(tmp_path):
    with pytest.raises(InputError, match="would count them twice"):
        calibrate(FORMAT_1 / "study", anchor=FORMAT_1, update=True, text=False).save(tmp_path)


def test_format_1_warns_of_a_key_that_nobody_could_type(tmp_path, recwarn):
    file = tmp_path / "calibration.json"
    record = json.loads((FORMAT_1 / file.name).read_bytes())
    texts = record["passages"]["text"]
    texts[0] = texts[0].replace("mor[ning]", "co[ﬀee]").replace("go[es]", "ﬁn[ds]")
    file.write_text(json.dumps(record))
    load_calibration(file)
    assert not recwarn  # as when a teacher's marks were calibrated
    record["gaps"]["error_rate"][:2] = 1.0, 1.0
    file.write_text(json.dumps(record))
    with pytest.warns(UserWarning, match="the key of garden:1 has a ligature"):
        load_calibration(file)


def test_an_update_needs_an_anchor():
    with pytest.raises(InputError, match="--update needs --anchor"):
        Plan(update=True)


def test_updating_in_place_keeps_the_earlier_results_and_counts_who_saw_what(tmp_path, monkeypatch):
    monkeypatch.setattr(output, "_reports", lambda results: ("report", "report"))
    pilot, intake, _ = two_sittings(25, 60)
    intake = replace(intake, answers=intake.answers[intake.answers["passage_id"] != "t3"])
    calibrate(pilot).save(tmp_path)
    before = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    calibrate(intake, anchor=tmp_path, update=True).save(tmp_path)
    assert {file.name: file.read_bytes() for file in (tmp_path / "earlier-1").iterdir()} == before
    assert list(pd.read_csv(tmp_path / "passages.csv")["seen"]) == [85, 85, 85, 25]
    assert read_passages(tmp_path / "passages.csv") == pilot.passages


@pytest.mark.parametrize("update", [False, True])
def test_format_1_serves_as_an_anchor(tmp_path, monkeypatch, update):
    """With its own people again, nothing should move."""
    monkeypatch.setattr(output, "_reports", lambda results: ("report", "report"))
    monkeypatch.setattr(sittings, "check", lambda *_: [])
    calibrate(FORMAT_1 / "study", anchor=FORMAT_1, update=update, text=False).save(tmp_path)
    assert json.loads((tmp_path / "calibration.json").read_bytes())["format"] == 3
    old, new = (load_calibration(folder).gap_table for folder in (FORMAT_1, tmp_path))
    assert (new["difficulty"] - old["difficulty"]).abs().mean() <= (0.25 if update else 0)
    assert new["people"].equals(old["people"] * (1 + update))
