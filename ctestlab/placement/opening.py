"""Take a calibration and its cuts either as objects or as files."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ctestlab.calibration.storage import as_calibration
from ctestlab.placement.cuts_file import read_cuts

if TYPE_CHECKING:
    from ctestlab.calibration.model import Calibration


def opened(
    calibration: "Calibration | str | Path", cuts: pd.DataFrame | str | Path | None
) -> tuple["Calibration", pd.DataFrame | None]:
    """Read whichever of the two is a path."""
    calibration = as_calibration(calibration)
    return calibration, read_cuts(cuts, calibration) if isinstance(cuts, str | Path) else cuts
