import io
import re
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from ctestlab import authoring
from ctestlab.cli import main
from ctestlab.study import read_passages, write_template
from features.languages import get_language

TEXT = (
    "Our library nearly closed last winter. Volunteers repaired the roof, painted every room and "
    "collected thousands of books from their neighbours."
)


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture
def text(tmp_path):
    (tmp_path / "library.txt").write_text(TEXT)
    return tmp_path / "library.txt"


def test_predict_agrees_with_the_rate_that_gap_prints(text, tmp_path):
    learners = "--ability", -0.5, "--first-language", "es"
    files = "--page", tmp_path / "test.html", "--moodle", tmp_path / "quiz.xml"
    result = run("gap", text, "--gaps", 5, "--target", 0.35, "--force", "roof,", *learners, *files)
    assert result.exit_code == 0, result.output
    (tmp_path / "gapped.csv").write_text(result.stdout)
    table = pd.read_csv(tmp_path / "gapped.csv")
    assert list(table.columns[:3]) == ["passage_id", "text", "error_rate"]
    assert table["error_rate"].item() == pytest.approx(0.35, abs=0.02)

    predicted = run("predict", tmp_path / "gapped.csv", "--gaps", *learners)
    gaps = pd.read_csv(io.StringIO(predicted.stdout))
    assert gaps["error_rate"].mean() == pytest.approx(table["error_rate"].item(), abs=1e-5)
    assert len(gaps) == 5
    assert "roof" in set(gaps["word"])
    assert read_passages(tmp_path / "quiz.xml") == read_passages(tmp_path / "gapped.csv")
    assert (tmp_path / "test-key.html").exists()


def test_the_template_study_keeps_its_gaps(tmp_path):
    write_template(tmp_path / "study")
    result = run("gap", tmp_path / "study/passages.csv", "--out", tmp_path / "gapped.csv")
    assert result.exit_code == 0, result.output
    assert read_passages(tmp_path / "gapped.csv") == read_passages(tmp_path / "study")


def test_the_input_is_never_written_over(tmp_path):
    write_template(tmp_path)
    before = (tmp_path / "passages.csv").read_bytes()
    result = run("gap", tmp_path, "--out", tmp_path / "passages.csv")
    assert result.exit_code == 2
    assert (tmp_path / "passages.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "too short for 20 gaps"),
        (["--target", 30], "between 0 and 1"),
        (["--parallel", 2], "needs --booklet"),
        (["--booklet", 2, "--gaps", 5], "needs 2 texts"),
        (["--page", "test.pdf"], "must end in .html"),
    ],
)
def test_bad_input_exits_2_with_a_remedy(text, options, message):
    result = run("gap", text, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    "content", [f'Name,Tale\nlibrary,"{TEXT}"', f'passage_id,Tale\na,"{TEXT}"']
)
def test_the_advice_to_name_a_column_works(tmp_path, content):
    (tmp_path / "texts.csv").write_text(content)
    assert "--column" in run("gap", tmp_path / "texts.csv").stderr
    named = "--column", "text=Tale", "--column", f"passage_id={content.split(',')[0]}"
    assert "repa[ired]" in run("gap", tmp_path / "texts.csv", "--gaps", 5, *named).stdout


def test_every_option_that_authoring_names_is_an_option_of_gap():
    root = Path(authoring.__file__).parents[2]
    sources = [
        *(root / "ctestlab/authoring").glob("*.py"),
        *(root / f"ctestlab/{name}.py" for name in ("cli/gap", "report/notes")),
    ]
    named = {o for file in sources for o in re.findall(r"--[a-z][a-z-]+", file.read_text("utf-8"))}
    offered = set(re.findall(r"--[a-z][a-z-]+", run("gap", "--help").stdout))
    assert {"--forbid", "--target", "--language"} <= named <= offered


def test_a_german_test_is_made_for_a_level_and_a_hidden_length(tmp_path):
    (tmp_path / "markt.txt").write_text(
        "Der alte Markt öffnet samstags sehr früh. Die Plätze sind schnell besetzt, und die "
        "Kaffeemaschine läuft ohne Pause bis zum Mittag.",
        encoding="utf-8",
    )
    learners = "--ability", "b1", "--length", "hidden", "--first-language", "fr"
    files = "--out", tmp_path / "out.csv", "--page", tmp_path / "test.html"
    result = run("gap", tmp_path / "markt.txt", "--gaps", 5, "--target", 0.4, *learners, *files)
    assert result.exit_code == 0, result.output
    assert "B1 learners" in result.stderr

    def predicted(*options):
        printed = run("predict", tmp_path / "out.csv", "--gaps", *learners, *options).stdout
        return pd.read_csv(io.StringIO(printed))["error_rate"].mean()

    rate = pd.read_csv(tmp_path / "out.csv")["error_rate"].item()
    assert rate == pytest.approx(0.4, abs=0.02)
    assert predicted("--length", "shown") < predicted() == pytest.approx(rate, abs=1e-5)
    assert get_language("de").wording.hidden_length in (tmp_path / "test.html").read_text("utf-8")
