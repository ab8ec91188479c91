import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from ctestlab.cli import main
from ctestlab.cli.check import check
from ctestlab.study import ReadOptions, read_passages, read_study, write_template

FORMATS = Path(__file__).parents[1] / "study" / "formats"
EXPECTED = (FORMATS / "expected-scores.csv").read_text("utf-8")


def run(*arguments):
    return CliRunner().invoke(main, ["check", *map(str, arguments)])


def test_the_report_says_what_was_read_and_skipped():
    result = run(FORMATS / "qualtrics")
    assert result.exit_code == 0
    for fact in ("ExternalReference", "skipped row 4", "not given", "5 people", "No faults"):
        assert fact in result.stdout


def test_scores_have_standard_output_to_themselves():
    result = run(FORMATS / "h5p", "--scores", "--answers-file", FORMATS / "clean" / "answers.csv")
    assert result.stdout == EXPECTED
    assert "matched to passage" in result.stderr


def test_scores_can_go_to_a_workbook(tmp_path):
    run(FORMATS / "clean", "--scores", "--out", tmp_path / "scores.xlsx")
    scores = pd.read_excel(tmp_path / "scores.xlsx", dtype=str, engine="calamine")
    assert scores.to_csv(index=False, lineterminator="\n") == EXPECTED


def test_rows_that_rest_on_a_guess_are_marked():
    result = run(FORMATS / "wide", "--scores")
    lines = [line.rpartition(",") for line in result.stdout.splitlines()]
    assert [scores for scores, _, _ in lines] == EXPECTED.splitlines()
    assert [mark for _, _, mark in lines if mark] == ["caution", "1 empty passage not counted"]
    assert result.stderr.count("taken as not given") == 1


def test_other_commands_pass_on_the_notes_that_change_a_result(tmp_path):
    write_template(tmp_path)
    (tmp_path / "answers.csv").write_text("person_id,garden_1,garden_2\n1,ning,es\n2,,\n")
    calibration = next((FORMATS.parents[1] / "calibration" / "format_1").rglob("calibration.json"))
    result = CliRunner().invoke(main, ["score", str(calibration), str(tmp_path)])
    assert (result.exit_code, len(result.stdout.splitlines())) == (0, 2)
    assert "skipped row 3: no answers ('2')" in result.stderr
    assert "read as a wide table" not in result.stderr


def test_the_language_is_named_and_a_mixture_is_pointed_out(tmp_path):
    write_template(tmp_path, "de")
    assert "Language: German (detected" in run(tmp_path).stdout
    with (tmp_path / "passages.csv").open("a", encoding="utf-8") as file:
        file.write(f'market,"{read_passages(FORMATS / "clean")["market"].marked()}",\n')
    assert "not all in one language (German: 'markt'" in run(tmp_path).stdout
    assert "No faults" not in run(tmp_path).stdout
    assert not read_study(tmp_path).is_english
    assert "Language: German (by --language)" in run(tmp_path, "--language", "DE").stdout
    assert "no text model" in run(tmp_path, "--language", "es").stdout
    assert run(tmp_path, "--language", "klingon").exit_code == 2


def test_faults_exit_2_after_the_notes():
    result = run(FORMATS / "moodle", "--scores", "--match", "Response 1=fair")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.index("Moodle's quiz") < result.stderr.index("unknown passage 'fair'")


def test_options_reach_the_reader():
    options = "--separator ; --header-row 2 --layout wide --ignore market --empty-passage wrong"
    scores = run(FORMATS / "wide", "--scores", *options.split()).stdout
    assert "market" not in scores
    assert "105,choir,0,6" in scores


@pytest.mark.parametrize("option", [("--column", "person_id"), ("--separator", ";;")])
def test_malformed_options_exit_2(option):
    assert run(FORMATS / "clean", *option).exit_code == 2


def test_the_flags_and_the_python_options_have_the_same_defaults():
    given = check.make_context("check", [str(FORMATS / "clean")]).params
    assert ReadOptions(**{f.name: given[f.name] for f in fields(ReadOptions)}) == ReadOptions()


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], {"numpy", "pandas"}), (["check", str(FORMATS / "moodle")], set())],
    ids=["help", "check"],
)
def test_the_quick_commands_import_nothing_heavy(arguments, unwanted):
    program = (
        "import sys; from ctestlab.cli import main;"
        f"main({arguments!r}, standalone_mode=False); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    imported = set(done.stdout.decode().splitlines()[-1].split())
    assert "click" in imported
    assert not imported & {"torch", "spacy", "transformers", "scipy", "matplotlib", *unwanted}
