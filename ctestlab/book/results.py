"""Write docs/results.md: the chapters' headline findings on the public data, at full size."""

import base64
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from nbformat import NotebookNode

from ctestlab.book import markdown
from ctestlab.book.build import choose_study
from ctestlab.book.chapters import as_executed
from ctestlab.book.parameters import share_out
from ctestlab.book.record import describe_run
from ctestlab.book.sources import ROOT, chapter_names, has_tag, read_chapter
from ctestlab.tables import replacing

_OPENING = """<!-- Written by `make results` from the notebooks' cells tagged `result`. -->

# Results on the public data

These are the chapters' main findings on the [public data](../book/credits.md), at full size. They
are the same in every build of the book. The chapters themselves run on smaller subsets, or on
other data, so their figures can differ.
"""
_SECTION = re.compile(r"^<!-- chapter: (\w+) -->\n.*?(?=^<!-- chapter: |\Z)", re.M | re.S)


def write_results(names: Sequence[str] = (), jobs: int | None = None, root: Path = ROOT) -> Path:
    """Run the named chapters, or all that have results, and rewrite their sections alone.

    Each section is saved as its chapter ends, so an interrupted run keeps what it has done.
    """
    notebooks = {name: read_chapter(name, root) for name in names or chapter_names(root)}
    notebooks = {name: notebook for name, notebook in notebooks.items() if _results(notebook)}
    values: dict[str, dict[str, Any]] = {}
    for name, notebook in notebooks.items():
        full = notebook.metadata.get("ctestlab", {}).get("full", {})
        values |= share_out({**full, "study": "public"}, {name: notebook})
    choose_study("public")
    page = root / "docs" / "results.md"
    for name, notebook in as_executed(notebooks, values, jobs):
        _save_section(page, name, notebook, root)
    return page


def _results(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if has_tag(cell, "result")]


def _save_section(page: Path, name: str, notebook: NotebookNode, root: Path) -> None:
    pictures: dict[str, bytes] = {}
    earlier = page.read_text(encoding="utf-8") if page.exists() else ""
    sections = {match[1]: match[0].strip() for match in _SECTION.finditer(earlier)}
    sections[name] = _section(name, notebook, pictures, root)
    kept = [sections[c] for c in dict.fromkeys([*chapter_names(root), name]) if c in sections]
    text = "\n\n".join([_OPENING.strip(), *kept]) + "\n"
    for address, picture in pictures.items():
        with replacing(page.parent / address) as scratch:
            scratch.write_bytes(picture)
    with replacing(page) as scratch:
        scratch.write_text(text, encoding="utf-8")
    for file in (page.parent / "results").glob("*.png"):
        if f"(results/{file.name})" not in text:
            file.unlink()


def _section(name: str, notebook: NotebookNode, pictures: dict[str, bytes], root: Path) -> str:
    def link(address: str) -> str:
        own = f"{name}.ipynb" if address.startswith("#") else ""
        return "../" + posixpath.normpath(f"notebooks/{own}{address}")

    prose, glue = markdown.Prose(root), markdown.glued(notebook)
    parameters = markdown.escape(describe_run(notebook.metadata["ctestlab"]["run"]["parameters"]))
    parts = [
        f"<!-- chapter: {name} -->",
        f"## {markdown.title(notebook)}",
        f"From [the chapter](../notebooks/{name}.ipynb), with {parameters}.",
    ]
    for cell in _results(notebook):
        if cell.cell_type == "markdown":
            untitled = re.sub(r"\A# .*\n*", "", cell.source)
            text = prose.resolve(untitled, glue, link)
            parts.append(re.sub(r"^#+ ", "### ", text, flags=re.M))
        for markup in markdown.shown_html(cell):
            for element in BeautifulSoup(markup, "html.parser").find_all(recursive=False):
                parts.append(_as_markdown(element, name, pictures))
    return "\n\n".join(filter(None, parts))


def _as_markdown(element: Tag, chapter: str, pictures: dict[str, bytes]) -> str:
    """Write what `ctestlab.chapter` showed so that GitHub shows it too; gather its pictures."""
    caption = markdown.escape(element.figcaption.get_text()) if element.figcaption else ""
    if element.img:
        address = f"results/{chapter}-{len(pictures) + 1}.png"
        pictures[address] = base64.b64decode(str(element.img["src"]).partition(",")[2])
        alternative = re.sub(r"[\[\]]", r"\\\g<0>", markdown.escape(element.img["alt"]))
        return f"![{alternative}]({address})\n\n*{caption}*"
    if element.table:
        rows = [[cell.get_text() for cell in row(["th", "td"])] for row in element.table("tr")]
        return f"*{caption}*\n\n{markdown.table(rows[1:], rows[0])}"
    return f"> {markdown.escape(element.get_text())}"
