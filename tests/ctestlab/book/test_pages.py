"""An executed notebook as a page, as a file, and as a section of docs/results.md."""

from unittest import mock

import pandas as pd
import pytest
from nbformat import v4, writes

from ctestlab import chapter
from ctestlab.book import ChapterError, chapters, results
from ctestlab.book.pages import as_file, as_page
from ctestlab.book.sources import code_cells
from ctestlab.chapter import exhibits, prose


def executed(code, *tags):
    outputs = []

    def display(data, raw, metadata=None):
        outputs.append(v4.new_output("display_data", data, metadata=metadata or {}))

    with (
        mock.patch.object(prose, "display", display),
        mock.patch.object(exhibits, "display", display),
    ):
        exec(code, vars(chapter) | {"pd": pd})
    return v4.new_code_cell(code, outputs=outputs, metadata={"tags": list(tags)})


FIGURE = 'show_figure(new_figure(height=1)[0], "A line.", "Real people.")'
TABLE = 'show_table(pd.DataFrame({"model": ["a|b"], "r": [0.8]}), "Fit.", "None.")'


def test_a_page_has_sentences_as_prose_and_pictures_as_vectors(book):
    said = executed('say("r is {r}.", r=0.8)', "hide-input")
    notebook = book.add("one", "fit = 1", said, executed(f"{FIGURE}\nnote('Mind.')", "hide-input"))

    analysis, sentence, figure, remark = as_page("one", notebook, None).cells[-4:]

    assert (analysis.source, analysis.metadata) == ("fit = 1", {})
    assert (sentence.cell_type, sentence.source) == ("markdown", "r is 0.80.")
    assert (remark.cell_type, remark.source) == ("markdown", "> Mind.")
    picture = figure.outputs[0].data["text/html"]
    assert 'src="data:image/svg+xml' in picture and 'alt="A line."' in picture


def test_a_file_is_folded_in_jupyter_and_holds_each_picture_once(book):
    file = as_file(book.add("one", executed(FIGURE, "hide-input")))
    assert file.cells[-1].metadata.jupyter == {"source_hidden": True}
    assert file.cells[-1].outputs[0].metadata == {"image/png": {"alt": "A line."}}
    assert "svg" not in writes(file)


@pytest.fixture
def stored_outputs(monkeypatch):
    """Let each chapter's run give the outputs that it is stored with; one called bad fails."""

    def execute(name, notebook, values, _kernel):
        if name == "bad":
            raise ChapterError("It failed.")
        assert values["study"] == "public"
        outputs = [cell.outputs for cell in code_cells(notebook)]
        return {"outputs": outputs, "modules": [], "datasets": []}

    monkeypatch.setattr(chapters, "execute", execute)


def test_results_are_written_chapter_by_chapter(book, stored_outputs, capsys):
    answer = executed('say("r is {r}; see [two](two.ipynb).", r=0.81)', "result")
    shown = executed(f"{FIGURE}\n{TABLE}", "result")
    book.add("one", executed('say("An aside.")'), shown, answer, full={"seed": 7})
    book.add("bad", executed("", "result"))
    book.add("two", executed('say("Old.")', "result"))
    page = book.root / "docs" / "results.md"

    with pytest.raises(ChapterError, match="It failed"):
        results.write_results(jobs=1, root=book.root)
    assert "python -m ctestlab.book results bad\n" in capsys.readouterr().err

    first, _, second = page.read_text().partition("<!-- chapter: two -->")
    assert "[the chapter](../notebooks/one.ipynb), with study = public, seed = 7" in first
    assert "r is 0.81; see [two](../notebooks/two.ipynb)." in first
    assert r"| a\|b | 0.80 |" in " ".join(first.split())
    assert "aside" not in first and "A line" not in first and "Old." in second

    book.add("two", executed('say("Changed.")', "result"))
    results.write_results(["two"], root=book.root)

    assert page.read_text().startswith(first)
    assert "Changed." in page.read_text() and "Old." not in page.read_text()
