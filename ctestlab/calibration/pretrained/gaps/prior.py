"""The shipped weights: what is known of gaps before a new population has answered anything."""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ctestlab.calibration.model import GapWeights
from ctestlab.calibration.pretrained.gaps.intervals import spread_of
from ctestlab.errors import InputError
from ctestlab.study import LEVELS
from features.gaps.model.rivals import check_length, masked_model
from features.languages import Language, get_language

FORMAT_VERSION = 2
WEIGHTS_FILE = Path(__file__).with_name("gaps.json")
# No German or French answers are open to measure these on, so they are judgements.
WIDENING = 1.5  # of the standard deviations, outside English
_PASSAGE_SHARE = 0.15  # of the variance about a prediction, where a model does not say
_USUAL_GAPS = 20  # in a passage


def shipped_weights(language: str = "en", length: str = "shown") -> GapWeights:
    """Return the gap model on the scale whose 0 is the mean of the 2019 study's people.

    ``length`` says whether takers see how many letters are missing: ``shown`` or ``hidden``.
    """
    check_length(length)
    encoder = language_model_of(language)
    if get_language(language).code == "en":
        return weights_from(stored_models()["en"], length, encoder)
    if "other" not in stored_models():
        raise InputError(
            "This gap model is of format 1, which knows only English. Make it again with "
            "scripts/train_gap_model.py."
        )
    return weights_from(stored_models()["other"], length, encoder, WIDENING)


def weights_from(
    stored: Mapping[str, Any], length: str = "shown", encoder: str = "", widening: float = 1.0
) -> GapWeights:
    """Return the model of a `GapRegressor.record`, with its doubts widened so much."""
    weights = np.array(stored["weights"]) + (length == "hidden") * np.array(stored["hidden"])
    of_mean = math.hypot(stored["passage_sd"], stored["residual_sd"] / math.sqrt(_USUAL_GAPS))
    return GapWeights(
        encoder=encoder,
        feature_names=list(stored["feature_names"][1:]),
        weights=weights.tolist(),
        covariance=(widening**2 * np.array(stored["covariance"])).tolist(),
        residual_sd=widening * stored["residual_sd"],
        passage_sd=widening * of_mean,
        by_ability=np.array(stored["by_ability"]).tolist(),
    )


def ability_of(ability: float | str) -> float:
    """Turn a CEFR level or a number, also as text, into logits above the 2019 study's people."""
    given = str(ability).strip().upper().replace("−", "-")
    if given in LEVELS:
        return stored_models()["levels"][given]
    try:
        logits = float(given)
    except ValueError:
        logits = math.nan
    if not math.isfinite(logits):
        raise InputError(
            f"The ability is {ability}. Give a level from A1 to C2, or a number of logits such "
            "as -1 or 0.5."
        )
    return logits


def language_model_of(language: str | Language) -> str:
    """Return the name of the masked language model that a language's gap features rest on."""
    try:
        return masked_model(language)
    except ValueError as error:
        raise InputError(str(error)) from error


@cache
def stored_models(path: Path = WEIGHTS_FILE) -> dict[str, Any]:
    """Read the weights for English (``en``) and the ``other`` languages, and the ``levels``."""
    stored = json.loads(path.read_text(encoding="utf-8"))
    if stored.get("format_version") == 1:
        return _from_format_1(stored)
    if stored.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"{path.name} is not a gap model of format {FORMAT_VERSION}. "
            "Make it again with scripts/train_gap_model.py."
        )
    return stored


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 is a regression on the logit of the error rate, and keeps its rates here."""
    regression, factor = stored["regression"], 1 / stored["ability_slope"]
    weights = factor * np.array([regression["intercept"], *regression["weights"].values()])
    english = {
        "feature_names": ["intercept", *regression["weights"]],
        "weights": weights,
        "hidden": 0 * weights,
        "by_ability": 0 * weights,
        "covariance": np.zeros((len(weights), len(weights))),
        "residual_sd": spread_of(factor) * math.sqrt(1 - _PASSAGE_SHARE),
        "passage_sd": spread_of(factor) * math.sqrt(_PASSAGE_SHARE),
    }
    # Its people were between B2 and C1.
    return {"en": english, "levels": {level: at - 3.5 for at, level in enumerate(LEVELS)}}
