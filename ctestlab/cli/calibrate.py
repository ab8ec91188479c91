"""``ctestlab calibrate``"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ctestlab.cli._options import compute_options, cuts_option, first_language_option, length_option
from ctestlab.cli._reading import reading_options, study_argument

if TYPE_CHECKING:
    from ctestlab.study import ReadOptions


@click.command()
@study_argument
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="A new or empty folder, the anchor's, or that of an earlier run of this study.",
)
@click.option(
    "--anchor",
    type=click.Path(path_type=Path),
    metavar="CALIBRATION",
    help="Stay on this earlier calibration's scale, and report drift.",
)
@click.option(
    "--update", is_flag=True, help="With --anchor: let these answers sharpen its estimates too."
)
@click.option(
    "--release",
    multiple=True,
    metavar="PASSAGE",
    help="Estimate this passage of the anchor afresh. May be repeated.",
)
@click.option("--equal-groups", is_flag=True, help="The takers of all booklets are equally able.")
@click.option("--no-text", is_flag=True, help="Do without the text models.")
@click.option(
    "--not-reached",
    type=click.Choice(["missing", "wrong"]),
    default="missing",
    show_default=True,
    help="How gaps after someone has stopped count in difficulties. In scores they are wrong.",
)
@click.option(
    "--marking",
    type=click.Choice(["strict", "lenient"]),
    help="Lenient accepts a missing accent, and ae for ä [default: strict, or as calibrated].",
)
@length_option
@first_language_option
@cuts_option
@compute_options
@reading_options
def calibrate(
    study: Path,
    out: Path,
    anchor: Path | None,
    update: bool,
    release: tuple[str, ...],
    equal_groups: bool,
    no_text: bool,
    not_reached: str,
    marking: str | None,
    length: str | None,
    first_language: str | None,
    cuts: Path | None,
    reading: "ReadOptions",
) -> None:
    """Turn a study into a report, tables and a saved calibration."""
    import ctestlab
    from ctestlab.calibration.folder import reserved

    with reserved(out):
        calibration = ctestlab.calibrate(
            study,
            reading=reading,
            anchor=anchor,
            release=release,
            equal_groups=equal_groups,
            text=not no_text,
            update=update,
            not_reached=not_reached,
            length=length,
            first_language=first_language,
            marking=marking,
            cuts=cuts,
        )
        calibration.save(out)
    click.echo(calibration.summary(), err=True)
    click.echo(
        f"Open {out / 'report-with-solutions.html'}. To hand on, take report.html.", err=True
    )
