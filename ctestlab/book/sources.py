"""Where the book's sources are: inside an installed package, or else in the checkout."""

import ast
import threading
from pathlib import Path

import nbformat
import yaml
from nbformat import NotebookNode

from ctestlab.errors import InputError

PACKAGES = ("lltm", "features", "ctestlab")

_IN_WHEEL = Path(__file__).parent / "source"
ROOT = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2]
_PARSING = threading.Lock()


def page_parts(root: Path = ROOT) -> dict[str, str]:
    """Return the caption of each page's part, in the order of the table of contents."""
    contents = yaml.safe_load((root / "_toc.yml").read_text(encoding="utf-8"))
    return {
        page["file"]: part["caption"]
        for part in contents["parts"]
        for chapter in part["chapters"]
        for page in [chapter, *chapter.get("sections", [])]
    }


def chapter_names(root: Path = ROOT) -> list[str]:
    """Return the notebooks' names in the order of the table of contents."""
    return [Path(page).name for page in page_parts(root) if page.startswith("notebooks/")]


def read_chapter(name: str, root: Path = ROOT) -> NotebookNode:
    """Read a chapter's notebook, with the outputs that it is stored with."""
    path = root / "notebooks" / f"{name}.ipynb"
    if not path.is_file():
        known = ", ".join(chapter_names(root))
        raise InputError(f"There is no chapter {name!r}. The chapters are: {known}.")
    return nbformat.read(path, as_version=4)


def title(notebook: NotebookNode) -> str:
    """Return the chapter's first heading."""
    return notebook.cells[0].source.partition("# ")[2].partition("\n")[0].strip()


def question(notebook: NotebookNode) -> str:
    """Return the question that a chapter opens with: its first words in bold."""
    return notebook.cells[0].source.partition("**")[2].partition("**")[0].replace("\n", " ")


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Return the cells that run."""
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def has_tag(cell: NotebookNode, tag: str) -> bool:
    """Say whether the cell carries the tag."""
    return tag in cell.metadata.get("tags", [])


def syntax_tree(code: str) -> ast.Module:
    """Parse Python code. In some releases of Python, two threads that parse at once can fail."""
    with _PARSING:
        return ast.parse(code)
