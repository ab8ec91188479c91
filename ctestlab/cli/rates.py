"""``ctestlab rates``."""

from pathlib import Path

import click

from ctestlab.cli._options import passages_argument, scheduler_option, table_option


@click.command()
@passages_argument
@click.option("--counts", is_flag=True, help="Give raw counts instead of rates per 1,000 words.")
@click.option(
    "--show",
    metavar="FEATURE",
    help="List every match of one feature, such as passive_short, in its context.",
)
@table_option
@scheduler_option
def rates(passages: Path, counts: bool, show: str | None, out: Path | None) -> None:
    """Count grammatical features in each passage, and score it on six dimensions of style.

    PASSAGES is a passages file, a .txt file or a folder of them. Gaps are read as filled.
    """
    from ctestlab.dimensions import passage_concordance, passage_rates
    from ctestlab.study import read_passages
    from ctestlab.tables import write_table

    if counts and show:
        raise click.UsageError("--show lists matches and --counts counts them. Choose one.")
    read = read_passages(passages)
    write_table(passage_concordance(read, show) if show else passage_rates(read, counts), out)
