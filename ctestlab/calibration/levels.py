"""CEFR levels on a calibration's scale, always with a range."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logit, ndtri

from ctestlab.calibration.model import Calibration, TextLink
from ctestlab.study import LEVELS

Z90 = ndtri(0.95)
MASTERY = 0.8  # half of a C-test's gaps are so easy that solving half proves little
_PERSON_DOUBT = 0.75  # levels
_LOGISTIC_SD = 1.7  # of the normal curve that is most like the logistic one

Boundaries = tuple[np.ndarray, np.ndarray]  # the five places in logits, and their standard errors


def passage_boundaries(link: TextLink) -> Boundaries:
    """Return where the levels of texts begin.

    No number of answers shows that levels learnt from other texts hold for these, so half a
    level of doubt is always added.
    """
    places, variances = link.on_scale(np.array(link.cutpoints))
    return places, np.sqrt(variances + (np.median(np.diff(places)) / 2) ** 2)


def person_boundaries(calibration: Calibration, link: TextLink) -> Boundaries:
    """Return where people's levels begin: mastering the average passage gives its level.

    A level is at least as wide as in the text model. The line's slope is shrunk by the
    predictions' errors, and would spread one class from A1 to C2.
    """
    intercept, slope = link.line
    average, stretch = calibration.passage_table["difficulty"].mean(), max(1.0, slope)
    lead = logit(MASTERY) * np.hypot(1, calibration.scale.gap_sd / _LOGISTIC_SD)
    places = average + lead + stretch * (np.array(link.cutpoints) - (average - intercept) / slope)
    return places, np.full(len(places), _PERSON_DOUBT * np.median(np.diff(places)))


def level_ranges(boundaries: Boundaries, logits: ArrayLike, se: ArrayLike) -> pd.DataFrame:
    """Return ``cefr`` and the ends of its 90% range, ``cefr_low`` and ``cefr_high``."""
    places, errors = boundaries
    lead = np.asarray(logits)[:, None] - places
    margin = Z90 * np.hypot(np.asarray(se)[:, None], errors)
    passed = {"cefr": lead > 0, "cefr_low": lead > margin, "cefr_high": lead > -margin}
    return pd.DataFrame({name: np.take(LEVELS, row.sum(axis=1)) for name, row in passed.items()})
