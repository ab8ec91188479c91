"""``ctestlab score``"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ctestlab.cli._options import compute_options, cuts_option, table_option
from ctestlab.cli._reading import reading_options, study_argument

if TYPE_CHECKING:
    from ctestlab.study import ReadOptions


@click.command()
@click.argument("calibration", type=click.Path(path_type=Path))
@study_argument
@click.option(
    "--unpiloted",
    is_flag=True,
    help="Also score passages that the calibration lacks, by predicting their gaps from the text.",
)
@cuts_option
@click.option(
    "--lists",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.xlsx",
    help="With --cuts: write a workbook with a sheet for each course, in plain words.",
)
@table_option
@compute_options
@reading_options
def score(
    calibration: Path,
    study: Path,
    unpiloted: bool,
    cuts: Path | None,
    lists: Path | None,
    out: Path | None,
    reading: "ReadOptions",
) -> None:
    """Put new people on a saved calibration's scale."""
    from ctestlab import load
    from ctestlab.tables import write_table

    if lists and not cuts:
        raise click.UsageError("--lists needs --cuts, which say where each course begins.")
    if lists and out and lists.resolve() == out.resolve():
        raise click.UsageError("--lists and --out are two files. Give them different names.")
    if not cuts:
        write_table(load(calibration).score(study, unpiloted=unpiloted, reading=reading), out)
        return
    placed = load(calibration).place(study, cuts, unpiloted=unpiloted, reading=reading)
    if lists:
        placed.save(lists)
    if out or not lists:
        write_table(placed.people, out)
    click.echo(placed.summary(), err=True)
