"""No sitting is lost from a bank's folder, whatever is saved there. The people are simulated."""

import errno
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from benchmarks.simulated_bank import SimulatedBank
from ctestlab import calibrate, load
from ctestlab.cli import main
from ctestlab.errors import InputError
from ctestlab.report import output
from ctestlab.study import write_study

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def terms(tmp_path, monkeypatch):
    """Three sittings of one test, whose people share their ids, and a bank of the first."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(output, "_reports", lambda results: ("report", "report"))
    bank = SimulatedBank(3)
    for name, people in {"autumn": 30, "spring": 30, "summer": 40}.items():
        write_study(bank.study(bank.rng.normal(size=people)), tmp_path / name)
    calibrate("autumn").save("bank")


def run(line):
    return CliRunner().invoke(main, line.split())


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_forgetting_the_anchor_stops():
    before = contents("bank")
    result = run("calibrate spring --out bank")
    assert result.exit_code == 2 and "--anchor bank --update" in result.stderr
    with pytest.raises(InputError, match="would be lost"):
        calibrate("summer").save("bank")
    assert contents("bank") == before


def test_the_same_study_may_be_run_again_until_the_bank_holds_another():
    assert run("calibrate autumn --out bank").exit_code == 0
    assert not Path("bank/earlier-1").exists()
    assert run("calibrate spring --anchor bank --update --out bank").exit_code == 0
    for study in ("autumn", "spring"):
        assert run(f"calibrate {study} --out bank").exit_code == 2
    assert run("calibrate spring --anchor bank/earlier-1 --update --out bank").exit_code == 0
    assert load("bank").bank.population.people == 60


@pytest.mark.parametrize("number", [1, 2])
def test_a_bank_of_an_old_format_is_guarded_too(number):
    shutil.copytree(HERE / f"format_{number}", "old")
    shutil.copytree(HERE / "format_1" / "study", "own")
    assert run("calibrate spring --out old").exit_code == 2
    assert run("calibrate own --no-text --out old").exit_code == 0


def test_two_updates_at_once_both_count():
    start = threading.Barrier(2)

    def update(study):
        start.wait()
        line = f"calibrate {study} --anchor bank --update --out bank"
        main(line.split(), standalone_mode=False)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(update, ["spring", "summer"]))
    assert load("bank").bank.population.people == 100


def test_in_python_the_second_of_two_updates_stops():
    first, second = (load("bank").update(study) for study in ("spring", "summer"))
    first.save("bank")
    with pytest.raises(InputError, match="would be lost"):
        second.save("bank")
    assert load("bank").bank.population.people == 60


@pytest.mark.parametrize(("owner", "name"), [(shutil, "copy2"), (Path, "write_text")])
def test_a_full_disk_is_named_and_changes_nothing(monkeypatch, owner, name):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents("bank")
    monkeypatch.setattr(owner, name, full)
    result = run("calibrate spring --anchor bank --update --out bank")
    assert result.exit_code == 2 and "Make room on the disk" in result.stderr
    assert contents("bank") == before


@pytest.mark.parametrize("layout", ["long", "wide"])
def test_a_passage_that_the_bank_lacks_stops_scoring_until_it_is_ignored(layout):
    study = SimulatedBank(4).study(np.linspace(-1, 1, 20))
    write_study(study, Path("more"))
    if layout == "wide":
        answers = study.answers
        answers = answers.assign(column=answers["passage_id"] + "_" + answers["gap"].astype(str))
        wide = answers.pivot(index="person_id", columns="column", values="answer")
        wide.to_csv("more/answers.csv")
    stopped = run("score bank more")
    assert stopped.exit_code == 2 and "--unpiloted" in stopped.stderr
    assert run("score bank more --ignore t3 --out scores.csv").exit_code == 0
    assert list(pd.read_csv("scores.csv")["gaps"]) == [60] * 20


def test_the_command_and_the_function_give_the_same_files():
    assert run("calibrate autumn --out typed").exit_code == 0
    for name in ("calibration.json", "people.csv", "gaps.csv"):
        assert Path("typed", name).read_bytes() == Path("bank", name).read_bytes()
