"""``ctestlab calibrate``"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ctestlab.cli._options import compute_options
from ctestlab.cli._reading import reading_options, study_argument

if TYPE_CHECKING:
    from ctestlab.study import ReadOptions


@click.command()
@study_argument
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="A new or empty folder, or that of an earlier calibration.",
)
@click.option(
    "--anchor",
    type=click.Path(exists=True, path_type=Path),
    metavar="CALIBRATION",
    help="Stay on this earlier calibration's scale, and report drift.",
)
@click.option(
    "--release",
    multiple=True,
    metavar="PASSAGE",
    help="Estimate this passage of the anchor afresh. May be repeated.",
)
@click.option("--equal-groups", is_flag=True, help="The booklets were handed out at random.")
@click.option("--no-text", is_flag=True, help="Do without the text model, and so without levels.")
@compute_options
@reading_options
def calibrate(
    study: Path,
    out: Path,
    anchor: Path | None,
    release: tuple[str, ...],
    equal_groups: bool,
    no_text: bool,
    reading: "ReadOptions",
) -> None:
    """Turn a study into a report, tables and a saved calibration."""
    from ctestlab import calibration
    from ctestlab.calibration.verdict import verdict

    results = calibration.calibrate(
        study,
        out,
        reading,
        anchor=anchor,
        release=release,
        equal_groups=equal_groups,
        text=not no_text,
    )
    click.echo(verdict(results), err=True)
    click.echo(f"Open {out / 'report.html'}", err=True)
