"""``ctestlab cuts``"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ctestlab.cli._options import table_option
from ctestlab.cli._reading import reading_options, study_argument

if TYPE_CHECKING:
    from ctestlab.placement.contrasting import Method
    from ctestlab.study import ReadOptions


@click.command()
@click.argument("calibration", type=click.Path(path_type=Path))
@study_argument
@click.option(
    "--by",
    metavar="COLUMN",
    required=True,
    help="The column of people.csv that holds each person's known level or course.",
)
@click.option(
    "--method",
    type=click.Choice(["logistic", "midpoint"]),
    default="logistic",
    show_default=True,
    help="Cut where above and below are equally likely, or halfway between the bands' means.",
)
@click.option(
    "--band",
    "bands",
    metavar="NAME",
    multiple=True,
    help="Use only these bands. Repeat it for each, from the weakest up.",
)
@table_option
@reading_options
def cuts(
    calibration: Path,
    study: Path,
    by: str,
    method: "Method",
    bands: tuple[str, ...],
    out: Path | None,
    reading: "ReadOptions",
) -> None:
    """Set cut scores from people whose level or course is known.

    It writes a row for each band, from the weakest up: the ability in logits at which the band
    begins (lower), with a 90% interval. Give that table to score, calibrate or assemble as --cuts.
    """
    from ctestlab import load
    from ctestlab.tables import write_table

    write_table(load(calibration).cuts(study, by, method=method, bands=bands, reading=reading), out)
