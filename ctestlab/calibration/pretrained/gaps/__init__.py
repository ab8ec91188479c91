"""The shipped gap model. docs/model-card-gaps.md gives the method."""

from ctestlab.calibration.pretrained.gaps.design import PLAIN_WORDS, gap_design
from ctestlab.calibration.pretrained.gaps.prior import (
    ability_of,
    language_model_of,
    shipped_weights,
)

__all__ = ["PLAIN_WORDS", "ability_of", "gap_design", "language_model_of", "shipped_weights"]
