"""``ctestlab cuts``"""

from dataclasses import replace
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
    from ctestlab.calibration.scoring import score
    from ctestlab.calibration.storage import load_calibration
    from ctestlab.placement import contrasting_groups
    from ctestlab.study import read_study
    from ctestlab.tables import write_table

    saved = load_calibration(calibration)
    read = read_study(study, options=replace(reading, keep=(by,)), passages=saved.passages)
    ability = score(saved, read).set_index("person_id")["ability"]
    known = read.people.reset_index()[by].set_axis(read.people.index)
    write_table(contrasting_groups(ability, known, method, bands), out)
