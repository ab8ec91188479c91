"""``ctestlab rates``."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ctestlab.cli._options import passages_argument, scheduler_option, table_option
from ctestlab.cli._reading import passage_options

if TYPE_CHECKING:
    from ctestlab.study import ReadOptions


@click.command()
@passages_argument
@click.option("--counts", is_flag=True, help="Give raw counts instead of rates per 1,000 words.")
@click.option(
    "--show",
    metavar="FEATURE",
    multiple=True,
    help="List every match of a feature, such as passive_short, in its context. May be repeated.",
)
@click.option(
    "--parser",
    type=click.Choice(["sm", "md", "lg", "trf"]),
    default="sm",
    show_default=True,
    help="The size of spaCy's model. A larger one errs less, and is fetched on first use.",
)
@table_option
@scheduler_option
@passage_options
def rates(
    passages: Path,
    counts: bool,
    show: tuple[str, ...],
    parser: str,
    out: Path | None,
    reading: "ReadOptions",
) -> None:
    """Count grammatical features in English passages, and score them on dimensions of style.

    PASSAGES is a passages file, a .txt file or a folder of them. Gaps are read as filled.
    D1 to D6 are numbered as in McCarthy and others (2021). D2 and D6 do not hold, and are empty.
    biber_1 to biber_6 are the dimensions of Biber (1988).
    """
    import ctestlab
    from ctestlab.tables import write_table

    if counts and show:
        raise click.UsageError("--show lists matches and --counts counts them. Choose one.")
    if show:
        matches = ctestlab.concordance(passages, show, parser, reading=reading).matches
        write_table(matches[["passage_id", "left", "match", "right", "feature"]], out)
    else:
        write_table(ctestlab.passage_rates(passages, counts, parser, reading=reading), out)
        click.echo("D2 and D6 are empty: the reference passages have no such factors.", err=True)
