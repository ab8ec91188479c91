"""The book's upkeep, which the Makefile calls: ``python -m ctestlab.book --help``."""

import sys

import click
import nbformat

from ctestlab.book.chapters import as_executed
from ctestlab.book.pages import as_file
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
    """Fetch the pretrained models that the chapters use by default."""
    from transformers import AutoModel, AutoTokenizer

    from features import embeddings, parsing
    from features.gaps import language_model
    from features.pretrained import load_pretrained

    parsing.english()
    for name in (embeddings.DEFAULT_ENCODER, language_model.MODEL):
        load_pretrained(AutoTokenizer, name)
        load_pretrained(AutoModel, name)


@upkeep.command()
@_chapters
@_jobs
def notebooks(chapters: tuple[str, ...], jobs: int | None) -> None:
    """Refresh the outputs that the notebooks are stored with, on the sample."""
    stored = {name: read_chapter(name) for name in chapters or chapter_names()}
    for name, notebook in as_executed(stored, {name: {} for name in stored}, jobs):
        with replacing(ROOT / "notebooks" / f"{name}.ipynb") as scratch:
            nbformat.write(as_file(notebook, warnings=True), scratch)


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
