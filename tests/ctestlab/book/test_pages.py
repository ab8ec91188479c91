"""The two pages that are made without Sphinx: the one-file report and docs/results.md."""

import base64

import nbformat
import pytest
from bs4 import BeautifulSoup
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from nbformat import v4

from ctestlab.book import ChapterError, chapters, markdown, results, single_page
from ctestlab.book.sources import code_cells

PICTURE = base64.b64encode(b"pixels").decode()
FIGURE = (
    f'<figure class="ctestlab"><img src="data:image/png;base64,{PICTURE}" alt="A line.">'
    '<figcaption>A line. <span class="people">Real people.</span></figcaption></figure>'
)
TABLE = (
    "<figure><figcaption>Fit.</figcaption><div><table><tr><th>model</th><th>r</th></tr>"
    "<tr><td>a|b</td><td>0.80</td></tr></table></div></figure>"
)


def executed(*shown, tags=(), **glue):
    outputs = [v4.new_output("display_data", {"text/html": markup}) for markup in shown]
    for name, value in glue.items():
        record = {"application/papermill.record/text/plain": repr(value)}
        outputs.append(
            v4.new_output("display_data", record, metadata={"scrapbook": {"name": name}})
        )
    return v4.new_code_cell("hidden_code()", outputs=outputs, metadata={"tags": list(tags)})


@settings(derandomize=True, deadline=None)
@given(st.text("a1 *_`[]()<>&;#!\\|~$/:"))
@example("![a](http://b) <i>c</i> &amp; __d__")
def test_escaped_text_stays_text(text):
    rendered = MarkdownIt().render(f"x {markdown.escape(text)} x")
    assert BeautifulSoup(rendered, "html.parser").p.string.split() == ["x", *text.split(), "x"]


def test_the_single_page_resolves_prose_and_keeps_text_as_text(book):
    typed = "<script>1</script> *a* $1 $2 {glue:text}`typed` ![b](http://c)"
    prose = v4.new_markdown_cell(
        "{cite:t}`vajjala2018` saw {glue:text}`typed` in [one](one.ipynb), "
        "[the manual](../docs/book.md) and a {term}`gap`.\n\n$x^2$\n\n```{note}\nMind.\n```"
    )
    notebooks = {"one": book.add("one", executed(FIGURE, typed=typed), prose)}

    page = BeautifulSoup(single_page(notebooks, "<b>T</b>", "<i>", root=book.root), "html.parser")

    assert f"Vajjala and Lučić (2018) saw {typed} in one, the manual and a gap." in page.text
    assert (page.h1.text, page.header.p.text, page.h2.text) == ("<b>T</b>", "<i>", "Chapter one")
    assert {link["href"] for link in page("a")} == {"#one"}
    assert [image["src"][:5] for image in page("img")] == ["data:"]
    assert not page(["script", "link"])
    assert "hidden_code" not in page.text
    assert page.math.msup and "Mind." in page.blockquote.text
    assert "figure.ctestlab" in page.style.string
    assert "OneStopEnglish" in page.find(id="references").text


def test_a_value_that_was_not_glued_is_an_error(book):
    notebooks = {"one": book.add("one", v4.new_markdown_cell("{glue:text}`lost`"))}
    with pytest.raises(ChapterError, match="lost"):
        single_page(notebooks, "T", root=book.root)


def test_results_are_written_chapter_by_chapter(book, monkeypatch):
    def execute(name, notebook, values, _threads):
        if name == "bad":
            raise ChapterError("It failed.")
        assert values["study"] == "public"
        return code_cells(nbformat.from_dict(notebook))

    monkeypatch.setattr(chapters, "execute", execute)
    monkeypatch.setattr(results, "choose_study", lambda study: None)
    answer = v4.new_markdown_cell("## The answer\nr is {glue:text}`r`; see [two](two.ipynb).")
    answer.metadata.tags = ["result"]
    aside = executed("<p>An aside.</p>", r="0.81")
    book.add("one", aside, executed(FIGURE, TABLE, tags=["result"]), answer, full={"seed": 7})
    book.add("bad", executed(tags=["result"]))
    book.add("two", executed(FIGURE, tags=["result"]))
    page = book.root / "docs" / "results.md"

    with pytest.raises(ChapterError):
        results.write_results(root=book.root)

    first, _, second = page.read_text().partition("<!-- chapter: two -->")
    assert "study = public, seed = 7" in first
    assert "### The answer\nr is 0.81; see [two](../notebooks/two.ipynb)." in first
    assert "![A line.](results/one-1.png)\n\n*A line. Real people.*" in first
    assert r"| a\|b | 0.80 |" in " ".join(first.split())
    assert "aside" not in first
    assert (page.parent / "results" / "two-1.png").read_bytes() == b"pixels"

    changed = executed("<p>Changed.</p>", tags=["result"])
    changed.source = "other_code()"
    book.add("two", changed)
    results.write_results(["two"], root=book.root)

    assert page.read_text().startswith(first)
    assert "Changed." in page.read_text() and "two-1.png" in second
    assert [file.name for file in (page.parent / "results").iterdir()] == ["one-1.png"]
