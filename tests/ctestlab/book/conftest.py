import shutil

import nbformat
import pytest
import yaml
from nbformat import v4

from ctestlab.book.execution import Kernel
from ctestlab.book.sources import ROOT

PARAMETERS = """study = "sample"  # the data
seed = 0  # for chance
# of the bank
share = 0.5
encoder = "maker/model"  # for vectors"""

# What ctestlab.chapter shows, without the seconds that importing seaborn takes.
SHOW = """from IPython.display import display
def say(text):
    display({"text/markdown": str(text)}, raw=True)"""


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CTESTLAB_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def kernel():
    with Kernel() as kernel:
        yield kernel


class TinyBook:
    """The real configuration and style sheet, around chapters that a test writes."""

    def __init__(self, root):
        self.root, self.names = root, []
        for folder in ("book/_static", "book/_templates"):
            shutil.copytree(ROOT / folder, root / folder)
        for file in ("_config.yml", "book/references.bib", "book/bibliography.md"):
            shutil.copy(ROOT / file, root / file)
        (root / "notebooks").mkdir()
        (root / "docs").mkdir()
        for page in ("book/index", "book/build", "book/credits", "docs/book"):
            (root / f"{page}.md").write_text(f"# The page {page}\n")

    def add(self, name, *cells, full=None):
        """Write a chapter. A cell is code as text, or a finished cell."""
        notebook = v4.new_notebook(metadata={"ctestlab": {"full": full or {}}})
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        notebook.metadata.language_info = {"name": "python"}
        notebook.cells = [
            v4.new_markdown_cell(f"# Chapter {name}"),
            v4.new_code_cell(PARAMETERS, metadata={"tags": ["parameters"]}),
            v4.new_code_cell(SHOW),
            *(v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells),
        ]
        nbformat.write(notebook, self.root / "notebooks" / f"{name}.ipynb")
        self.names = list(dict.fromkeys([*self.names, name]))
        files = [f"notebooks/{name}" for name in self.names]
        files += ["book/bibliography", "book/build", "book/credits", "docs/book"]
        parts = [{"caption": "All", "chapters": [{"file": file} for file in files]}]
        contents = {"format": "jb-book", "root": "book/index", "parts": parts}
        (self.root / "_toc.yml").write_text(yaml.safe_dump(contents))
        return notebook


@pytest.fixture
def book(tmp_path, own_cache):
    return TinyBook(tmp_path / "sources")
