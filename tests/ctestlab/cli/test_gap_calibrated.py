"""`gap --calibration`, on the template's simulated people."""

import io
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from ctestlab import calibrate
from ctestlab.cli import main
from ctestlab.study import ReadOptions, read_passages, write_template

FORMAT_1 = Path(__file__).parents[1] / "calibration" / "format_1"
TEXT = (
    "Our library nearly closed last winter. Volunteers repaired the roof, painted every room and "
    "collected thousands of books from their neighbours."
)


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def table(*arguments):
    result = run(*arguments)
    assert result.exit_code == 0, result.output
    return pd.read_csv(io.StringIO(result.stdout), index_col="passage_id")


@pytest.fixture(scope="module")
def here(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calibrated")
    write_template(folder / "study")
    calibrate(folder / "study", length="hidden", first_language="es").save(folder / "bank")
    (folder / "library.txt").write_text(TEXT)
    return folder


def test_a_target_is_met_for_the_calibrations_people_and_predict_agrees(here, tmp_path):
    bank, out = ("--calibration", here / "bank"), tmp_path / "out.csv"
    files = "--out", out, "--page", tmp_path / "test.html"
    assert run("gap", here / "library.txt", "--gaps", 5, "--target", 0.45, *bank, *files).stderr
    made = pd.read_csv(out).iloc[0]
    assert made["error_rate"] == pytest.approx(0.45, abs=0.02)
    rates = table("predict", out, "--gaps", *bank)["error_rate"]
    assert made["error_rate"] == pytest.approx(rates.mean(), abs=1e-4)
    difficulty = table("predict", out, *bank)["difficulty"].item()
    assert made["difficulty"] == pytest.approx(difficulty, abs=1e-4)
    assert "does not show how many" in (tmp_path / "test.html").read_text("utf-8")


@pytest.mark.parametrize("ability", [0, -1])
def test_piloted_passages_have_the_rates_and_difficulties_that_predict_gives(here, ability):
    given = here / "bank" / "passages.csv", "--calibration", here / "bank"
    made = table("gap", *given, "--booklet", 3, "--ability", ability)
    rates = table("predict", *given, "--gaps", "--ability", ability)["error_rate"]
    saved = pd.read_csv(given[0], index_col="passage_id").sort_values("difficulty")
    assert made["text"].equals(saved["text"])
    assert made["difficulty"].tolist() == pytest.approx(saved["difficulty"].tolist(), abs=1e-4)
    means = rates.groupby("passage_id").mean()[made.index]
    assert made["error_rate"].tolist() == pytest.approx(means.tolist(), abs=1e-4)


def test_parallel_booklets_are_refused_if_the_nearest_pair_by_the_answers_is_far_apart(here):
    given = here / "bank" / "passages.csv", "--calibration", here / "bank"
    rates = table("gap", *given)["error_rate"].sort_values()
    nearest = rates.diff().argmin()
    low, high = rates.iloc[nearest - 1 : nearest + 1]
    refused = run("gap", *given, "--booklet", 1, "--parallel", 2)
    assert refused.exit_code == 2
    assert f"the nearest have error rates from {low:.2f} to {high:.2f}" in refused.stderr


def test_a_bank_in_any_language_is_printed_without_a_model(here, tmp_path):
    calibrate(here / "study", reading=ReadOptions(language="es")).save(tmp_path / "bank")
    program = """if True:
        import sys
        from ctestlab.cli import main
        main(sys.argv[1:], standalone_mode=False)
        assert "transformers" not in sys.modules"""
    options = "--calibration", "bank", "--language", "es", "--booklet", "3", "--moodle", "quiz.xml"
    command = [sys.executable, "-c", program, "gap", "bank/passages.csv", *options]
    subprocess.run(command, check=True, cwd=tmp_path, capture_output=True)
    assert read_passages(tmp_path / "quiz.xml") == read_passages(here / "study")


def test_a_calibrations_table_is_printed_as_it_was_given_without_the_option(here):
    result = run("gap", passages := here / "bank" / "passages.csv")
    assert result.stdout == run("gap", passages, "--calibration", here / "bank").stdout
    assert "do not see how many letters" in result.stderr


def test_a_calibration_that_recorded_no_length_takes_the_one_given(here, tmp_path):
    options = "--gaps", 5, "--calibration", FORMAT_1, "--page", tmp_path / "test.html"
    assert table("gap", here / "library.txt", *options, "--length", "hidden")["difficulty"].item()
    assert "does not show how many" in (tmp_path / "test.html").read_text("utf-8")


@pytest.mark.parametrize(
    "option",
    [("--length", "shown"), ("--language", "de"), ("--first-language", "de"), ("--ability", "B1")],
)
def test_what_contradicts_the_calibration_is_refused(here, option):
    result = run("gap", here / "study", "--calibration", here / "bank", *option)
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"Leave {option[0]} out" in result.stderr
