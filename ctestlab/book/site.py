"""Render executed chapters and the prose pages with Jupyter Book."""

import contextlib
import copy
import html
import io
import re
import shutil
import warnings
from collections.abc import Mapping
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ctestlab.book import markdown
from ctestlab.book.parameters import book_parameters, read_parameters
from ctestlab.book.sources import code_cells, has_tag
from ctestlab.errors import InputError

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
    for name, notebook in notebooks.items():
        nbformat.write(_folded(notebook), source / "notebooks" / f"{name}.ipynb")
    _label_front_page(source / "book" / "index.md", data)
    _append(source / "book" / "build.md", record)
    parameters = book_parameters(root)
    _append(source / "docs" / "book.md", markdown.table(parameters.to_numpy(), parameters.columns))
    _run_jupyter_book(source, site, strict)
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


def _folded(notebook: NotebookNode) -> NotebookNode:
    """Return a copy with its code folded, and with the parameters that it really ran with."""
    notebook = copy.deepcopy(notebook)
    used = notebook.metadata.get("ctestlab", {}).pop("run", {}).get("parameters", {})
    declared = read_parameters(notebook)
    changes = [
        f"{key} = {value!r}" for key, value in used.items() if value != declared[key].default
    ]
    for cell in code_cells(notebook):
        cell.metadata["tags"] = sorted({*cell.metadata.get("tags", []), "hide-input"})
        if changes and has_tag(cell, "parameters"):
            cell.source = "\n".join([cell.source, "", "# In this build:", *changes])
    cells = notebook.cells[:1]
    for cell in notebook.cells[1:]:
        last = cells[-1]
        if cell.cell_type == last.cell_type == "code" and not markdown.shown_html(last):
            last.source += f"\n\n{cell.source}"  # one fold instead of a stack of them
            last.outputs += cell.outputs
        else:
            cells.append(cell)
    notebook.cells = cells
    return notebook


def _label_front_page(page: Path, data: str) -> None:
    label = (
        f'\n\n<p class="ctestlab data"><strong>Data.</strong> {html.escape(data)} '
        '<a href="build.html">How it was built.</a></p>\n'
    )
    text = page.read_text(encoding="utf-8")
    labelled = re.sub(r"^# .*", lambda heading: heading[0] + label, text, count=1, flags=re.M)
    page.write_text(labelled, encoding="utf-8")


def _append(page: Path, text: str) -> None:
    with page.open("a", encoding="utf-8") as file:
        file.write(f"\n{text}\n")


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
