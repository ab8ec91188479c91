"""``ctestlab book``"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ctestlab.cli._options import compute_options
from ctestlab.cli._reading import reading_options

if TYPE_CHECKING:
    from ctestlab.study import ReadOptions


@click.command()
@click.option(
    "--study",
    metavar="sample|public|PATH",
    help="The data. By default the public data if it can be had, and otherwise the sample.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="_build/html",
    show_default=True,
    help="A new or empty folder, or that of an earlier build.",
)
@click.option(
    "-p",
    "--parameter",
    "parameters",
    type=(str, str),
    multiple=True,
    metavar="NAME VALUE",
    help="Set a parameter in every notebook that has it. May be repeated.",
)
@click.option("--list-parameters", is_flag=True, help="List the notebooks' parameters and stop.")
@click.option(
    "--jobs", type=click.IntRange(min=1), help="Chapters at once [default: a core each, up to 4]."
)
@compute_options
@click.option("--strict", is_flag=True, help="Fail on a warning, such as a broken reference.")
@reading_options
def book(
    study: str | None,
    out: Path,
    parameters: tuple[tuple[str, str], ...],
    list_parameters: bool,
    jobs: int | None,
    strict: bool,
    reading: "ReadOptions",
) -> None:
    """Execute the chapters and render the book.

    The options after --strict say how to read a study of your own, as for `ctestlab check`.
    """
    from ctestlab.book import book_parameters, build_book
    from ctestlab.tables import write_table

    if list_parameters:
        write_table(book_parameters())
    else:
        page = build_book(study, out, dict(parameters), reading=reading, jobs=jobs, strict=strict)
        click.echo(f"Open {page}")
