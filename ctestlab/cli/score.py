"""``ctestlab score``"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ctestlab.cli._options import table_option
from ctestlab.cli._reading import reading_options, study_argument

if TYPE_CHECKING:
    from ctestlab.study import ReadOptions


@click.command()
@click.argument("calibration", type=click.Path(exists=True, path_type=Path))
@study_argument
@table_option
@reading_options
def score(calibration: Path, study: Path, out: Path | None, reading: "ReadOptions") -> None:
    """Put new people on a saved calibration's scale."""
    from ctestlab.calibration import score as score_study
    from ctestlab.tables import write_table

    write_table(score_study(calibration, study, reading), out)
