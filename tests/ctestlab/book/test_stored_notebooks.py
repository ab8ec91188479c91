"""The committed notebooks, and that nbval really compares what they show."""

import re
import subprocess
import sys
from xml.etree import ElementTree

import nbformat
import pytest
import yaml
from nbformat import v4

from ctestlab.book.execution import execute
from ctestlab.book.parameters import read_parameters, share_out
from ctestlab.book.sources import ROOT, code_cells, has_tag, read_chapter

NAMES = sorted(file.stem for file in (ROOT / "notebooks").glob("*.ipynb"))


def test_the_contents_list_every_page():
    contents = yaml.safe_load((ROOT / "_toc.yml").read_text())
    listed = [page["file"] for part in contents["parts"] for page in part["chapters"]]
    patterns = ("notebooks/*.ipynb", "book/*.md", "docs/**/*.md")
    files = [file.relative_to(ROOT) for pattern in patterns for file in ROOT.glob(pattern)]
    assert sorted([contents["root"], *listed]) == sorted(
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


def test_nbval_fails_on_a_changed_number_but_not_on_changed_pixels(tmp_path):
    table = 'show_table(pd.DataFrame({"r": [0.8123]}), "Fit.", "Simulated people.")'
    figure = 'show_figure(new_figure(height=1)[0], "A slope of 0.81.", "Simulated people.")'
    sentence = 'say("r is {r}.", r=0.8123)'
    cases = [("import pandas as pd\nfrom ctestlab.chapter import *", "", "")]
    cases += [(table, "", ""), (sentence, "", ""), (figure, "iVBOR", "iVBORAAAA")]
    cases += [(code, "0.81", "0.82") for code in (table, sentence, figure)]
    notebook = v4.new_notebook(cells=[v4.new_code_cell(code) for code, _, _ in cases])
    run = execute("changed", notebook, {}, threads=1)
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
