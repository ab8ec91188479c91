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
@table_option
@compute_options
@reading_options
def score(
    calibration: Path,
    study: Path,
    unpiloted: bool,
    cuts: Path | None,
    out: Path | None,
    reading: "ReadOptions",
) -> None:
    """Put new people on a saved calibration's scale."""
    from ctestlab import load
    from ctestlab.tables import write_table

    scores = load(calibration).score(study, unpiloted=unpiloted, cuts=cuts, reading=reading)
    write_table(scores, out)
