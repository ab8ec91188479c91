"""Follow the page "Change a chapter" as a reviewer would."""

import shlex
import subprocess
import sys

import nbformat
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from nbformat import v4

from ctestlab.book.sources import ROOT, code_cells, read_chapter

CHECK = """assert set(items["Rasch LLTM"].discrimination) == {1}
assert np.ptp(items["Ours: test-taker"].discrimination) < 1e-9"""


def blocks(language):
    page = (ROOT / "book" / "change-a-chapter.md").read_text(encoding="utf-8")
    return [token.content for token in MarkdownIt().parse(page) if token.info == language]


def side(diff, sign):
    return "\n".join(line[1:] for line in diff.splitlines() if line[0] in (" ", sign))


def test_one_edited_cell_adds_a_row_to_table_1_and_changes_a_model(tmp_path):
    notebook, edited = read_chapter("paper_table"), set()
    for diff in blocks("diff"):
        (cell,) = (cell for cell in code_cells(notebook) if side(diff, "-") in cell.source)
        cell.source = cell.source.replace(side(diff, "-"), side(diff, "+"))
        edited.add(cell.id)
    assert len(edited) == 1
    notebook.cells.append(v4.new_code_cell(CHECK))
    nbformat.write(notebook, tmp_path / "paper_table.ipynb")

    (command,) = blocks("sh")
    subprocess.run([sys.executable, "-m", *shlex.split(command)], cwd=tmp_path, check=True)

    cells = code_cells(nbformat.read(tmp_path / "changed.ipynb", as_version=4))
    shown = (output.get("data", {}).get("text/html", "") for c in cells for output in c.outputs)
    figures = BeautifulSoup("".join(shown), "html.parser")(class_="ctestlab")
    assert len(figures) == 3
    for figure in figures:
        row = figure.find("td", string="Rasch LLTM").parent
        assert sum("0." in cell.text for cell in row("td")) >= 3
