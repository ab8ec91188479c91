import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

from benchmarks.simulated_bank import SimulatedBank
from ctestlab import calibrate, load
from ctestlab.calibration.storage import load_calibration
from ctestlab.cli import main
from ctestlab.errors import InputError
from ctestlab.report import output
from ctestlab.study import write_study
from features.passages import parse_passage

FORMAT_1 = Path(__file__).parent / "format_1"
FILES = [
    "calibration.json",
    "gaps.csv",
    "passages.csv",
    "people.csv",
    "report-with-solutions.html",
    "report.html",
    "results.xlsx",
]


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(output, "_reports", lambda results: ("report", "report"))


@pytest.fixture
def folder(tmp_path):
    write_study(SimulatedBank(3, gaps=8).study(np.linspace(-2, 2, 30)), tmp_path / "study")
    return tmp_path / "study"


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_report_is_whole_and_offline_and_text_stays_text(tmp_path):
    bank = SimulatedBank(3, gaps=8)
    bank.difficulty[0, :2] = -1
    study = bank.study(bank.rng.normal(0, 1.5, 200), group=np.resize(["<i>", "=A1"], 200))
    answers, odd_id = study.answers, r"<u>$\x$"
    for gap, typed in ((1, "=1+1"), (2, "<b>")):
        rows = answers["correct"] & (answers["passage_id"] == "t0") & (answers["gap"] == gap)
        answers.loc[rows, ["answer", "correct"]] = typed, False
    passages = {
        **study.passages,
        odd_id: parse_passage("<script> " + study.passages["t0"].marked()),
    }
    info, answers = study.passage_info.rename({"t0": odd_id}), answers.replace("t0", odd_id)
    study = replace(study, name="<em>", passages=passages, passage_info=info, answers=answers)
    calibrate(study).save(tmp_path)

    page = (tmp_path / "report-with-solutions.html").read_text(encoding="utf-8")
    assert page.index("200 people answered 3 passages") < page.index("<main")
    for part in ("Wright map", "From raw score", "The gaps of t2", "not in English", "zo[=1+1]"):
        assert part in page
    assert all(f"&lt;{tag}&gt;" in page for tag in ("b", "i", "u", "em", "script"))
    assert not re.search(r"<b>|<i>|<script|<u>\$|\{glue|(src|href)=\"(?!data:|#)", page)
    assert page.count("<img") == 5
    cells = [
        c for sheet in openpyxl.load_workbook(tmp_path / "results.xlsx") for r in sheet for c in r
    ]
    assert "=1+1" in {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}


def test_the_commands_write_the_promised_files_and_score_reproduces_them(quick, folder, tmp_path):
    out = tmp_path / "out"
    result = run("calibrate", folder, "--out", out)
    assert (result.exit_code, result.stdout) == (0, "")
    assert "not in English" in result.stderr
    assert sorted(contents(out)) == FILES
    for name, columns in {
        "people": "person_id,ability,se,",
        "passages": "passage_id,difficulty,se,",
        "gaps": "passage_id,gap,error_rate,difficulty,se,",
    }.items():
        assert (out / f"{name}.csv").read_text(encoding="utf-8").startswith(columns)
    assert "s29" not in (out / "calibration.json").read_text(encoding="utf-8")
    assert run("score", out, folder).stdout_bytes == (out / "people.csv").read_bytes()
    (folder / "passages.csv").unlink()
    assert run("score", out, folder).stdout_bytes == (out / "people.csv").read_bytes()


def test_kept_columns_reach_the_people_but_not_the_report(tmp_path):
    study = SimulatedBank(2, gaps=4).study(np.linspace(-2, 2, 5))
    people = study.people.assign(**{"full name as in the register": "Ada Lovelace"})
    kept, cautions = ("full name as in the register",), {"s1": "guessed"}
    study = replace(study, people=people, kept=kept, cautions=cautions, warnings=("A guess.",))
    for _ in ("a new folder", "which is then known as ours"):
        calibrate(study).save(tmp_path)
    sheets = pd.read_excel(tmp_path / "results.xlsx", sheet_name=None, engine="calamine")
    for table in (pd.read_csv(tmp_path / "people.csv"), sheets["people"]):
        assert table.iloc[1][[*kept, "caution"]].tolist() == ["Ada Lovelace", "guessed"]
    assert {"wrong_answers", "left_out"} < set(sheets)
    page = (tmp_path / "report-with-solutions.html").read_text(encoding="utf-8")
    assert "Lovelace" not in page and page.index("A guess.") < page.index("<main")


def test_an_anchors_other_passages_are_carried_along(quick, tmp_path):
    bank, ability = SimulatedBank(4), np.linspace(-2, 2, 30)
    calibrate(bank.study(ability, np.tile([0, 1, 2], (30, 1)))).save(tmp_path / "a")
    calibrate(bank.study(ability, np.tile([2, 3], (30, 1))), anchor=tmp_path / "a").save(
        tmp_path / "b"
    )
    first, second = (pd.read_csv(tmp_path / name / "passages.csv", index_col=0) for name in "ab")
    assert second["difficulty"][first.index].equals(first["difficulty"])
    assert second["people"].to_dict() == {"t2": 30, "t3": 30, "t0": 0, "t1": 0}


def test_a_folder_that_is_not_ours_is_left_alone(quick, folder, tmp_path):
    calibrate(folder).save(tmp_path / "out")
    for _ in ("a study", "a study with a copy of a calibration in it"):
        before = contents(folder)
        result = run("calibrate", folder, "--out", folder)
        assert result.exit_code == 2
        with pytest.raises(InputError, match="Nothing was changed"):
            calibrate(folder).save(folder)
        assert contents(folder) == before
        (folder / "calibration.json").write_bytes(contents(tmp_path / "out")["calibration.json"])


def test_running_again_keeps_the_users_own_files(quick, folder, tmp_path):
    out = tmp_path / "out"
    calibrate(folder).save(out)
    (out / "notes.txt").write_text("mine")
    assert run("calibrate", folder, "--out", out, "--drop-gap", "t0:3").exit_code == 0
    assert contents(out)["notes.txt"] == b"mine"
    assert set(pd.read_csv(out / "people.csv")["gaps"]) == {23}


@pytest.mark.parametrize("moves", [0, 3, 8])
def test_an_interrupted_run_leaves_the_earlier_output(quick, folder, tmp_path, monkeypatch, moves):
    out = tmp_path / "out"
    calibrate(folder).save(out)
    before, rename, count = contents(out), Path.rename, iter(range(100))

    def interrupted(source, target):
        if next(count) == moves:
            raise KeyboardInterrupt
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        calibrate(folder, marking="lenient").save(out)
    assert contents(out) == before


@pytest.mark.parametrize(
    ("renames", "people", "command"),
    [(1, 30, "score"), (7, 30, "calibrate"), (8, 3, "file"), (10, 3, "score")],
)
def test_the_command_after_a_kill_finds_a_whole_calibration(
    quick, folder, tmp_path, killed_run, renames, people, command
):
    out, new = tmp_path / "out", tmp_path / "new"
    calibrate(folder).save(out)
    calibrate(SimulatedBank(3, gaps=8).study(np.zeros(3))).save(new)
    expected = contents(out if people == 30 else new) | {"notes.txt": b"mine"}
    (out / "notes.txt").write_text("mine")
    assert killed_run(renames, "replace_contents", out, new)
    assert not all((out / name).exists() for name in FILES)
    if command == "score":
        assert run("score", out, folder).exit_code == 0
    elif command == "file":
        assert load_calibration(out / "calibration.json").gap_table["people"].max() == people
    else:
        assert run("calibrate", new, "--out", out).exit_code == 2  # which is no study
    assert contents(out) == expected


def test_a_calibration_of_format_1_still_scores_as_it_did():
    """Never regenerate these files: they stand for calibrations that users have saved."""
    expected = pd.read_csv(FORMAT_1 / "people.csv").drop(columns=["cefr", "cefr_low", "cefr_high"])
    pd.testing.assert_frame_equal(load(FORMAT_1).score(FORMAT_1 / "study"), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        pytest.param(lambda saved: saved.update(format=9), "has format 9", id="newer"),
        pytest.param(lambda saved: saved.pop("kind"), "not a calibration", id="foreign"),
        pytest.param(lambda saved: saved.pop("gaps"), "damaged", id="no gaps"),
        pytest.param(lambda saved: saved["gaps"]["se"].pop(), "damaged", id="short column"),
        pytest.param(lambda saved: saved["scale"].update(sd=-1), "damaged", id="negative SD"),
        pytest.param(lambda saved: saved["text"].update(line=[1]), "damaged", id="broken link"),
    ],
)
def test_an_unusable_calibration_is_refused(tmp_path, damage, fault):
    saved = json.loads((FORMAT_1 / "calibration.json").read_bytes())
    damage(saved)
    (tmp_path / "calibration.json").write_text(json.dumps(saved))
    with pytest.raises(InputError, match=fault):
        load_calibration(tmp_path)


def test_a_missing_or_cut_calibration_exits_with_a_remedy(folder, tmp_path):
    assert "cannot be read" in run("score", folder, folder).stderr
    (tmp_path / "calibration.json").write_bytes((FORMAT_1 / "calibration.json").read_bytes()[:200])
    result = run("score", tmp_path, folder)
    assert result.exit_code == 2 and "calibrate the study again" in result.stderr
