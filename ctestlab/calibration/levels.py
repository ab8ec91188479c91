"""The passage model on a calibration's scale, which gives passages CEFR levels with a range.

People get none from the text: the share of gaps that they solve depends on the gapping.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri

import lltm
from ctestlab.calibration.model import Bank, TextLink
from ctestlab.study import LEVELS
from features.languages import Language
from features.passages import Passage

Z90 = ndtri(0.95)
# Before any answers, the line has any intercept and a slope near 1.
_LINE = lltm.Prior(np.array([0.0, 1.0]), np.diag([10.0, 0.4]) ** 2)
_LEAST_SLOPE = 0.25  # levels must keep their order, whatever a few odd passages suggest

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


def predicted_difficulty(passages: Mapping[str, Passage], language: Language) -> np.ndarray:
    """Return the shipped model's prediction for each passage, on its own scale."""
    from ctestlab.calibration.pretrained.passages import passage_model

    return passage_model(language).predict([own.text for own in passages.values()]).difficulty


def link_text(calibration: Bank) -> TextLink:
    """Fit a line from predicted to calibrated difficulties, with its slope shrunk toward 1."""
    from ctestlab.calibration.pretrained.passages import passage_model

    model, table = passage_model(calibration.language), calibration.passage_table
    passages = {id_: calibration.passages[id_] for id_ in table.index}
    predicted = predicted_difficulty(passages, calibration.language)
    difficulty, se = table[["difficulty", "se"]].to_numpy().T
    calibrated = lltm.Items(difficulty, np.ones(len(se)), se)
    learnt = lltm.fit_gaps(
        np.arange(len(se)), None, predicted[:, None], _LINE, earlier=calibrated
    ).learnt
    line, covariance, residual_sd = learnt.weights, learnt.covariance, learnt.spreads.passage
    line = line + max(_LEAST_SLOPE - line[1], 0) * covariance[1] / covariance[1, 1]
    return TextLink(
        encoder=model.encoder,
        feature_names=list(model.feature_names),
        cutpoints=np.asarray(model.cutpoints).tolist(),
        line=line.tolist(),
        covariance=covariance.tolist(),
        residual_sd=residual_sd,
        freedom=float(np.sum(residual_sd**2 / (residual_sd**2 + se**2))) + 1,
    )
