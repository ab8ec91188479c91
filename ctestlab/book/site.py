"""Render executed chapters and the prose pages with Jupyter Book."""

import contextlib
import html
import io
import re
import shutil
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import Path

import nbformat
from docutils import nodes
from latex2mathml.converter import convert
from myst_parser.mdit_to_docutils.base import default_slugify
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator
from sphinxcontrib.bibtex.plugin import register_plugin
from sphinxcontrib.bibtex.style.referencing import BracketStyle
from sphinxcontrib.bibtex.style.referencing.author_year import AuthorYearReferenceStyle

from ctestlab.book.pages import as_file, as_page
from ctestlab.book.parameters import book_parameters
from ctestlab.book.record import credits_table
from ctestlab.book.results import read_sections
from ctestlab.book.sources import page_parts, question, title
from ctestlab.errors import InputError
from ctestlab.formatting import markdown_table

_PLACE = "<!-- filled in by the build -->"
_ENTRANCE = """<!DOCTYPE html>
<html lang="en-GB"><meta charset="utf-8"><title>ctestlab</title>
<meta http-equiv="refresh" content="0; url=book/index.html">
<p>{data} <a href="book/index.html">Open the book.</a></p></html>
"""


def render_site(
    notebooks: Mapping[str, NotebookNode],
    scratch: Path,
    root: Path,
    *,
    data: str,
    record: str = "",
    strict: bool = False,
) -> Path:
    """Render the book inside an empty scratch folder, and return the site's folder.

    ``data`` is the front page's sentence on the data, and ``record`` the build record's
    Markdown. With ``strict``, a warning such as a broken reference is an error.
    """
    source, site = scratch / "source", scratch / "site"
    _copy_pages(root, source)
    results = _result_addresses(source)
    for name, notebook in notebooks.items():
        page = as_page(name, notebook, results.get(name))
        nbformat.write(page, source / "notebooks" / f"{name}.ipynb")
    _label_front_page(source / "book" / "index.md", data)
    _fill_in(source / "book" / "index.md", _chapter_guide(notebooks, root))
    _fill_in(source / "book" / "build.md", record)
    _fill_in(source / "book" / "credits.md", credits_table())
    _fill_in(source / "docs" / "book.md", markdown_table(book_parameters(root)))
    _run_jupyter_book(source, site, strict)
    for name, notebook in notebooks.items():
        nbformat.write(as_file(notebook), site / "notebooks" / f"{name}.ipynb")
    (site / "index.html").write_text(_ENTRANCE.format(data=html.escape(data)), encoding="utf-8")
    return site


def _copy_pages(root: Path, source: Path) -> None:
    """Copy contents only: an installed package may be read-only, and its copy must not be."""
    (source / "notebooks").mkdir(parents=True)
    pages = [file for folder in ("book", "docs") for file in (root / folder).rglob("*")]
    for file in filter(Path.is_file, [root / "_config.yml", root / "_toc.yml", *pages]):
        target = source / file.relative_to(root)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)


def _result_addresses(source: Path) -> dict[str, str]:
    """Return the address of each chapter's section on the page of results."""
    sections = read_sections(source / "docs" / "results.md")
    headings = {name: text.splitlines()[0].removeprefix("## ") for name, text in sections.items()}
    return {name: f"../docs/results.md#{default_slugify(text)}" for name, text in headings.items()}


def _chapter_guide(notebooks: Mapping[str, NotebookNode], root: Path) -> str:
    """List the chapters under their parts, each with its question."""
    lines, parts = [], page_parts(root)
    for caption, names in groupby(notebooks, key=lambda name: parts[f"notebooks/{name}"]):
        lines.append(f"\n**{caption}**\n")
        for name in names:
            link = f"[{title(notebooks[name])}](../notebooks/{name}.ipynb)"
            lines.append(f"- {link} — {question(notebooks[name])}")
    return "\n".join(lines)


def _label_front_page(page: Path, data: str) -> None:
    label = (
        f'<p class="ctestlab data"><strong>Data.</strong> {html.escape(data)} '
        '<a href="build.html">How it was built.</a></p>'
    )
    heading, _, rest = page.read_text(encoding="utf-8").partition("\n")
    page.write_text(f"{heading}\n\n{label}\n{rest}", encoding="utf-8")


def _fill_in(page: Path, markdown: str) -> None:
    """Put the Markdown where the page has the mark for it, or else at its end."""
    before, _, after = page.read_text(encoding="utf-8").partition(_PLACE)
    page.write_text(f"{before}\n{markdown}\n{after}", encoding="utf-8")


def _run_jupyter_book(source: Path, site: Path, strict: bool) -> None:
    from jupyter_book.sphinx import build_sphinx

    log = io.StringIO()
    with contextlib.redirect_stderr(log), warnings.catch_warnings(action="ignore"):
        failure = build_sphinx(
            source,
            site,
            noconfig=True,
            path_config=source / "_config.yml",
            confoverrides={"latex_individualpages": False},
            quiet=True,
        )
    plain = re.sub(r"\x1b\[[\d;]*m", "", log.getvalue())
    complaints = plain.replace(f"{source.resolve()}/", "").strip()
    if failure or (strict and complaints):
        raise InputError(f"The book's pages could not be rendered cleanly:\n{complaints}")
    if complaints:
        warnings.warn(complaints, stacklevel=2)


# The Sphinx extension: mathematics as MathML, which needs no script, and citations.

_round = partial(BracketStyle, left="(", right=")", sep="; ")


@dataclass
class _RoundBrackets(AuthorYearReferenceStyle):
    """Square brackets are the book's mark of an interval."""

    bracket_parenthetical: BracketStyle = field(default_factory=_round)
    bracket_textual: BracketStyle = field(default_factory=_round)


def setup(app: Sphinx) -> dict[str, bool]:
    """Register what ``html_math_renderer`` and ``bibtex_reference_style`` select."""
    register_plugin("sphinxcontrib.bibtex.style.referencing", "author_year_round", _RoundBrackets)
    app.add_html_math_renderer("mathml", (_inline, None), (_block, None))
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _inline(writer: HTML5Translator, node: nodes.math) -> None:
    writer.body.append(_mathml(node, "inline"))
    raise nodes.SkipNode


def _block(writer: HTML5Translator, node: nodes.math_block) -> None:
    writer.body.append(writer.starttag(node, "div", CLASS="equation"))
    writer.body.append(_mathml(node, "block") + "</div>")
    raise nodes.SkipNode


def _mathml(node: nodes.Element, display: str) -> str:
    # TeX puts a thin space after a function's name, and the converter does not.
    return convert(node.astext().replace(r"\log ", r"\log\, "), display=display)
