"""A calibration: passages and gaps with their places on one scale."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from features.passages import Passage

_SHARE_NODES, _SHARE_WEIGHTS = np.polynomial.hermite_e.hermegauss(41)


@dataclass(frozen=True)
class Scale:
    """The people who defined the scale, whose mean ability is 0 logits.

    Attributes:
        sd: the spread of their true abilities.
        gap_sd: the usual spread of the gaps within a passage.
        dispersion: the variance of a passage score, relative to independent gaps.
    """

    sd: float
    gap_sd: float
    dispersion: float

    @property
    def prior_sd(self) -> float:
        """For scoring. One very even class must not pull later people to its middle."""
        return max(self.sd, 1.0)

    def passage_difficulty(self, gap_difficulty: np.ndarray, passage: np.ndarray) -> np.ndarray:
        """Return the middle of a passage with the usual spread of gaps that is failed as often.

        Unlike the mean of a passage's own gaps, this always rises with its error rate.
        """
        errors = np.bincount(passage, _error_rate(gap_difficulty, self.sd)) / np.bincount(passage)
        middles = np.linspace(-30, 30, 3001)
        return np.interp(errors, _error_rate(middles, np.hypot(self.sd, self.gap_sd)), middles)


@dataclass(frozen=True)
class TextLink:
    """How the shipped passage model's predictions map onto a calibration's scale.

    Attributes:
        encoder, feature_names, cutpoints: of the passage model; the cutpoints on its own scale.
        line: the intercept and the slope.
        covariance: of the line, 2 × 2.
        residual_sd: how far passages lie from the line, in logits.
        freedom: the degrees of freedom behind ``residual_sd``.
    """

    encoder: str
    feature_names: list[str]
    cutpoints: list[float]
    line: list[float]
    covariance: list[list[float]]
    residual_sd: float
    freedom: float

    def on_scale(self, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return points of the line and their variances."""
        design = np.column_stack([np.ones(len(predicted)), predicted])
        return design @ self.line, (design @ self.covariance * design).sum(axis=1)


@dataclass(frozen=True)
class Calibration:
    """All that is needed to score new people and to place new passages. It holds no person.

    Attributes:
        passages: each calibrated passage, with its key, by id.
        passage_table: by ``passage_id``: ``difficulty``, ``se`` and ``link_se`` in logits,
            ``people`` and ``error_rate``.
        gap_table: by ``passage_id`` and ``gap``: the same without ``link_se``.
        text: None if no text model was used, as for a study that is not in English.
    """

    passages: Mapping[str, Passage]
    passage_table: pd.DataFrame
    gap_table: pd.DataFrame
    scale: Scale
    text: TextLink | None = None


def _error_rate(difficulty: np.ndarray, sd: float) -> np.ndarray:
    """The share of a normal population around 0 that fails a gap of each difficulty."""
    return expit(difficulty[:, None] - sd * _SHARE_NODES) @ _SHARE_WEIGHTS / _SHARE_WEIGHTS.sum()
