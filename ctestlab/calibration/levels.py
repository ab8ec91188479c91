"""Passages' CEFR levels on a calibration's scale, always with a range.

People get none from the text: the share of gaps that they solve depends on the gapping.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri

from ctestlab.calibration.model import TextLink
from ctestlab.study import LEVELS

Z90 = ndtri(0.95)

Boundaries = tuple[np.ndarray, np.ndarray]  # the five places in logits, and their standard errors


def passage_boundaries(link: TextLink) -> Boundaries:
    """Return where the levels of texts begin.

    No number of answers shows that levels learnt from other texts hold for these, so half a
    level of doubt is always added.
    """
    places, variances = link.on_scale(np.array(link.cutpoints))
    return places, np.sqrt(variances + (np.median(np.diff(places)) / 2) ** 2)


def level_ranges(boundaries: Boundaries, logits: ArrayLike, se: ArrayLike) -> pd.DataFrame:
    """Return ``cefr`` and the ends of its 90% range, ``cefr_low`` and ``cefr_high``."""
    places, errors = boundaries
    lead = np.asarray(logits)[:, None] - places
    margin = Z90 * np.hypot(np.asarray(se)[:, None], errors)
    passed = {"cefr": lead > 0, "cefr_low": lead > margin, "cefr_high": lead > -margin}
    return pd.DataFrame({name: np.take(LEVELS, row.sum(axis=1)) for name, row in passed.items()})
