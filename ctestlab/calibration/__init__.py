"""Calibrate a study, keep its scale, and put new people and passages on it.

To read it, follow `design`, `likelihood`, `linking`, `estimation`, `fitting`, `analysis` and
`output`, in that order.
"""

from ctestlab.calibration.model import Calibration
from ctestlab.calibration.output import calibrate
from ctestlab.calibration.results import Results
from ctestlab.calibration.scoring import score
from ctestlab.calibration.storage import load_calibration
from ctestlab.calibration.text import jump_start

__all__ = ["Calibration", "Results", "calibrate", "jump_start", "load_calibration", "score"]
