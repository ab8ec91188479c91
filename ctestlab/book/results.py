"""Write docs/results.md: the chapters' headline findings on the public data, at full size."""

import posixpath
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock
from nbformat import NotebookNode

from ctestlab.book.chapters import as_executed
from ctestlab.book.parameters import full_size, share_out
from ctestlab.book.record import describe_run
from ctestlab.book.sources import ROOT, chapter_names, has_tag, read_chapter, title
from ctestlab.formatting import escape
from ctestlab.tables import replacing
from features.cache import cache_dir

_OPENING = """<!-- Written by `make results` from the notebooks' cells tagged `result`. -->

# Results on the public data

Each chapter's answer on the [public data](../book/credits.md), at full size, whatever this book ran
on. A section names its parameters and its data; the chapter has the method and the pictures. Square
brackets hold 95% intervals.
"""
_MARK = "<!-- chapter: "
_LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)]+")  # an escaped text has no "]("


def write_results(names: Sequence[str] = (), jobs: int | None = None, root: Path = ROOT) -> Path:
    """Run the named chapters, or all that have results, and rewrite their sections alone.

    Each section is saved as its chapter ends, and one chapter's failure stops no other.
    """
    notebooks = {name: read_chapter(name, root) for name in names or chapter_names(root)}
    # Those with sizes of their own take longest, and so start first.
    waiting = [name for name, notebook in notebooks.items() if _results(notebook)]
    waiting.sort(key=lambda name: -len(full_size(notebooks[name])))
    notebooks = {name: notebooks[name] for name in waiting}
    values: dict[str, dict[str, Any]] = {}
    for name, notebook in notebooks.items():
        values |= share_out(full_size(notebook), {name: notebook})
    page = root / "docs" / "results.md"
    try:
        for name, notebook in as_executed(notebooks, values, jobs):
            _save_section(page, name, notebook, root)
            waiting.remove(name)
    finally:
        if waiting:
            print(
                f"To finish: python -m ctestlab.book results {' '.join(waiting)}", file=sys.stderr
            )
    return page


def read_sections(page: Path) -> dict[str, str]:
    """Return the page's Markdown for each chapter, from its heading on."""
    parts = page.read_text(encoding="utf-8").split(f"\n{_MARK}")[1:] if page.exists() else []
    return {name: text.strip() for name, _, text in (part.partition(" -->") for part in parts)}


def _results(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if has_tag(cell, "result")]


def _save_section(page: Path, name: str, notebook: NotebookNode, root: Path) -> None:
    with FileLock(cache_dir() / "results.lock"):  # another run may be saving another chapter
        sections = read_sections(page) | {name: _section(name, notebook)}
        order = dict.fromkeys([*chapter_names(root), name])
        kept = [f"{_MARK}{own} -->\n\n{sections[own]}" for own in order if own in sections]
        with replacing(page) as scratch:
            scratch.write_bytes(("\n\n".join([_OPENING.strip(), *kept]) + "\n").encode())


def _section(name: str, notebook: NotebookNode) -> str:
    """Gather the sentences and the tables of the result cells, but no picture."""

    def link(found: re.Match[str]) -> str:
        own = f"{name}.ipynb" if found[0].startswith("#") else ""
        return "../" + posixpath.normpath(f"notebooks/{own}{found[0]}")

    sizes = escape(describe_run(full_size(notebook)))
    parts = [f"## {title(notebook)}", f"From [the chapter]({name}.ipynb), with {sizes}."]
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            said = output.get("data", {}).get("text/markdown", "")
            if output.get("name") == "stderr":
                print(f"{name} warned: {output.text.strip()}", file=sys.stderr)
            elif has_tag(cell, "result") or said.startswith("> **Data.**"):
                parts.append(said or output.get("metadata", {}).get("book", {}).get("markdown"))
    return _LINK.sub(link, "\n\n".join(filter(None, parts)))
