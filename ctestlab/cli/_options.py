"""Arguments and options that several subcommands share."""

from pathlib import Path

import click

passages_argument = click.argument("passages", type=click.Path(exists=True, path_type=Path))


def _table_file(_context: click.Context, _option: click.Parameter, out: Path | None) -> Path | None:
    if out and out.suffix.lower() not in (".csv", ".xlsx"):
        raise click.BadParameter(f"{out} must end in .csv or .xlsx.")
    return out


table_option = click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_table_file,
    help="Write the table to FILE.csv or FILE.xlsx instead of standard output.",
)
