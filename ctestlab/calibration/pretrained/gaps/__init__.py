"""Each gap's difficulty, predicted from the text. docs/model-card-gaps.md gives the method."""

from ctestlab.calibration.pretrained.gaps.design import PLAIN_WORDS, gap_design
from ctestlab.calibration.pretrained.gaps.prediction import gapped_passages, predict_gaps
from ctestlab.calibration.pretrained.gaps.prior import (
    GapPrior,
    ability_of,
    gap_prior,
    language_model_of,
)

__all__ = [
    "PLAIN_WORDS",
    "GapPrior",
    "ability_of",
    "gap_design",
    "gap_prior",
    "gapped_passages",
    "language_model_of",
    "predict_gaps",
]
