"""The book's upkeep, which the Makefile calls: ``python -m ctestlab.book --help``."""

import sys

import click
import nbformat

from ctestlab.book.chapters import as_executed
from ctestlab.book.parameters import book_parameters
from ctestlab.book.results import write_results
from ctestlab.book.sources import ROOT, chapter_names, read_chapter
from ctestlab.errors import InputError
from ctestlab.tables import replacing
from features.errors import ModelUnavailableError

_chapters = click.argument("chapters", nargs=-1)
_jobs = click.option("--jobs", type=click.IntRange(min=1), help="Chapters to run at once.")


@click.group()
def upkeep() -> None:
    """Keep the book's tracked files up to date."""


@upkeep.command()
def models() -> None:
    """Fetch spaCy's English model and the notebooks' default encoder."""
    from transformers import AutoModel, AutoTokenizer

    from features.parsing import english
    from features.pretrained import load_pretrained

    english()
    for encoder in book_parameters().query("parameter == 'encoder'")["default"]:
        load_pretrained(AutoTokenizer, encoder)
        load_pretrained(AutoModel, encoder)


@upkeep.command()
@_chapters
@_jobs
def notebooks(chapters: tuple[str, ...], jobs: int | None) -> None:
    """Refresh the outputs that the notebooks are stored with, on the sample."""
    stored = {name: read_chapter(name) for name in chapters or chapter_names()}
    for name, notebook in as_executed(stored, {name: {} for name in stored}, jobs):
        del notebook.metadata["ctestlab"]["run"]
        if not notebook.metadata["ctestlab"]:
            del notebook.metadata["ctestlab"]
        with replacing(ROOT / "notebooks" / f"{name}.ipynb") as scratch:
            nbformat.write(notebook, scratch)


@upkeep.command()
@_chapters
@_jobs
def results(chapters: tuple[str, ...], jobs: int | None) -> None:
    """Run the chapters at full size on the public data, and write docs/results.md."""
    click.echo(f"Wrote {write_results(chapters, jobs)}")


if __name__ == "__main__":
    try:
        upkeep()
    except (InputError, ModelUnavailableError) as error:
        sys.exit(f"Error: {error}")
