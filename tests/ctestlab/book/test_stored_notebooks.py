"""The committed notebooks, and that nbval really compares what they show."""

import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import pytest
import yaml
from nbformat import v4

from ctestlab import __version__
from ctestlab.book.execution import execute
from ctestlab.book.parameters import read_parameters, share_out
from ctestlab.book.sources import ROOT, code_cells, has_tag, page_parts, read_chapter

NAMES = sorted(file.stem for file in (ROOT / "notebooks").glob("*.ipynb"))


def test_the_contents_list_every_page():
    patterns = ("notebooks/*.ipynb", "book/*.md", "docs/**/*.md")
    files = [file.relative_to(ROOT) for pattern in patterns for file in ROOT.glob(pattern)]
    assert sorted(["book/index", *page_parts()]) == sorted(
        f.with_suffix("").as_posix() for f in files
    )


@pytest.mark.parametrize("name", NAMES)
def test_a_chapter_has_one_cell_of_explained_parameters(name):
    notebook = read_chapter(name)
    parameters = read_parameters(notebook)
    assert sum(has_tag(cell, "parameters") for cell in notebook.cells) == 1
    assert "study" not in parameters or parameters["study"].default == "sample"
    assert [key for key, parameter in parameters.items() if not parameter.meaning] == []
    full = notebook.metadata.get("ctestlab", {}).get("full", {})
    assert share_out(full, {name: notebook}) == {name: full}


@pytest.mark.parametrize("name", NAMES)
def test_a_chapter_is_stored_executed_with_no_stray_output_or_path(name):
    notebook = read_chapter(name)
    for cell in code_cells(notebook):
        assert cell.execution_count, "nbval does not compare a cell that was never run"
        assert {output.output_type for output in cell.outputs} <= {"display_data"}
    text = re.sub(r"base64,[\w+/=]+", "", nbformat.writes(notebook))
    assert not re.findall(
        r"(?<![\w.<])/(?:home|Users|root|tmp|work|usr|var)/\S*|\b[A-Z]:\\\\", text
    )


def faults(notebook):
    """Name what would not read well in JupyterLab or on GitHub."""
    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    prose = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    prose += [output.get("data", {}).get("text/markdown", "") for output in outputs]
    found = re.findall(r"\{[\w:-]+\}`|(?:```|:::)\{[\w-]+\}", "\n".join(prose))
    for output in outputs:
        kinds = " ".join(output.get("data", {}))
        if "widget" in kinds:
            found.append("widget")
        if "image/" in kinds and not output.metadata.get("image/png", {}).get("alt"):
            found.append("no alternative text")
    return found


@pytest.mark.parametrize("name", NAMES)
def test_a_chapter_reads_whole_and_ends_with_its_answer(name):
    notebook = read_chapter(name)
    assert faults(notebook) == []
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert re.findall(r"^## (.*)", prose, re.MULTILINE)[-2:] == ["The answer", "Things to try"]


def test_a_raw_role_a_widget_and_a_bare_picture_are_found():
    kinds = [{"text/markdown": "r is {glue:text}`r`"}, {"image/png": ""}]
    kinds += [{"application/vnd.jupyter.widget-view+json": {}}]
    cell = v4.new_code_cell(outputs=[v4.new_output("display_data", data) for data in kinds])
    notebook = v4.new_notebook(cells=[v4.new_markdown_cell("```{note}"), cell])
    assert faults(notebook) == ["```{note}", "{glue:text}`", "no alternative text", "widget"]


def words_and_numbers(notebook):
    outputs = (output.data for cell in code_cells(notebook) for output in cell.outputs)
    texts = (data.get("text/markdown") or data.get("text/html") or "a picture" for data in outputs)
    return re.sub(r"Made with ctestlab \S+", "", "\n".join(texts)).splitlines()


def agree(line, stored):
    """The words are the same. A number on the edge of rounding may fall to either side."""
    number = re.compile(r"(−?\d+\.\d+|\d+(?=%))")
    ours, theirs = number.split(line), number.split(stored)
    return ours[::2] == theirs[::2] and all(
        abs(float(a.replace("−", "-")) - float(b.replace("−", "-")))
        < 1.5 * 10 ** -len(b.partition(".")[2])
        for a, b in zip(ours[1::2], theirs[1::2], strict=True)
    )


def test_only_a_last_digit_may_differ_and_only_by_one():
    stored = "r is 0.50 [0.00, 0.80], in 12% of 40"
    assert agree("r is 0.51 [−0.01, 0.80], in 13% of 40", stored)
    for old, new in [("0.50", "0.52"), ("0.80", "−0.80"), ("12%", "14%"), ("40", "41"), ("r", "p")]:
        assert not agree(stored.replace(old, new), stored)


@pytest.mark.parametrize("name", NAMES)
def test_the_built_book_shows_what_is_stored(name):
    """This is nbval's comparison, for CI, which has executed each chapter once already."""
    if not (site := os.environ.get("CTESTLAB_BUILT_BOOK")):
        pytest.skip("CTESTLAB_BUILT_BOOK names no sample book; nbval makes the same comparison")
    built = nbformat.read(Path(site, "notebooks", f"{name}.ipynb"), as_version=4)
    assert faults(built) == []
    lines = zip(words_and_numbers(built), words_and_numbers(read_chapter(name)), strict=True)
    assert [pair for pair in lines if not agree(*pair)] == []


def test_the_citation_names_this_version():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))
    assert citation["version"] == __version__


def test_nbval_fails_on_a_changed_number_but_not_on_changed_pixels(tmp_path, kernel):
    table = 'show_table(pd.DataFrame({"r": [0.8123]}), "Fit.", "Simulated people.")'
    figure = 'show_figure(new_figure(height=1)[0], "A slope of 0.81.", "Simulated people.")'
    sentence = 'say("r is {r}.", r=0.8123)'
    cases = [("import pandas as pd\nfrom ctestlab.chapter import *", "", "")]
    cases += [(table, "", ""), (sentence, "", ""), (figure, "iVBOR", "iVBORAAAA")]
    cases += [(code, "0.81", "0.82") for code in (table, sentence, figure)]
    notebook = v4.new_notebook(cells=[v4.new_code_cell(code) for code, _, _ in cases])
    run = execute("changed", notebook, {}, kernel)
    for cell, outputs, (_, old, new) in zip(notebook.cells, run["outputs"], cases, strict=True):
        cell.outputs, cell.execution_count = outputs, 1
        for output in cell.outputs:
            output.data = {kind: value.replace(old, new) for kind, value in output.data.items()}
    nbformat.write(notebook, tmp_path / "changed.ipynb")

    # What pytest prints depends on the terminal and on the variable CI. Its report does not.
    report = tmp_path / "report.xml"
    options = ["-p", "no:cacheprovider", "-c", "pyproject.toml", f"--junitxml={report}"]
    subprocess.run([sys.executable, "-m", "pytest", *options, tmp_path], cwd=ROOT)

    cells = list(ElementTree.parse(report).iter("testcase"))
    assert [[part.tag for part in cell] for cell in cells] == 4 * [[]] + 3 * [["failure"]]
    assert all("Cell outputs differ" in cell.findtext("failure") for cell in cells[4:])
