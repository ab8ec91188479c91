"""What the shipped passage model adds to a calibration, and new passages on its scale."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from ctestlab.calibration.levels import Z90, level_ranges, passage_boundaries
from ctestlab.calibration.linking import SLOPE_SD, Spreads
from ctestlab.calibration.model import Calibration, TextLink
from ctestlab.calibration.scoring import keys, same_gaps
from ctestlab.calibration.storage import load_calibration
from ctestlab.errors import InputError
from features.passages import Passage
from features.surface import is_english

_GUESS_WEIGHT = 4  # passages' worth of belief in the first guess at the residual SD
_LEAST_SLOPE = 0.25  # levels must keep their order, whatever a few odd passages suggest
_ENOUGH_TO_LEARN = 50  # calibrated texts


def in_english(passages: Mapping[str, Passage]) -> bool:
    """Say whether the text models apply to these passages."""
    return is_english(" ".join(passage.text for passage in passages.values()))


def predicted_difficulty(passages: Mapping[str, Passage]) -> np.ndarray:
    """Return the shipped model's prediction for each passage, on its own scale."""
    from ctestlab.models.passages import load_passage_model

    return load_passage_model().predict([passage.text for passage in passages.values()]).difficulty


def link_text(predicted: np.ndarray, calibrated: pd.DataFrame) -> TextLink:
    """Fit a line from predictions to calibrated difficulties, with its slope shrunk toward 1."""
    from ctestlab.models.passages import load_passage_model

    model = load_passage_model()
    line, covariance, residual_sd, freedom = _regress(
        predicted, calibrated["difficulty"].to_numpy(), calibrated["se"].to_numpy()
    )
    return TextLink(
        encoder=model.encoder,
        feature_names=list(model.feature_names),
        cutpoints=np.asarray(model.cutpoints).tolist(),
        line=line.tolist(),
        covariance=covariance.tolist(),
        residual_sd=residual_sd,
        freedom=freedom,
    )


def jump_start(folder: str | Path, passages: Mapping[str, Passage]) -> pd.DataFrame:
    """Return ``passage_id, difficulty, low, high, cefr`` on a calibration's scale.

    The interval covers 90%. A passage that the calibration holds, under any id, gets its
    calibrated difficulty. With enough calibrated texts, their features correct the predictions.
    """
    from ctestlab.models.passages import predict_passages

    calibration = load_calibration(folder)
    if not in_english(calibration.passages):
        raise InputError(
            f"{folder}: this calibration is not in English, and the text models know only English. "
            "Give new passages beside calibrated ones, then use `ctestlab calibrate --anchor`."
        )
    # The saved line may be missing or made for earlier weights, so it is always drawn anew.
    predicted, table = predicted_difficulty(calibration.passages), calibration.passage_table
    link = link_text(predicted, table)
    difficulty, variance = link.on_scale(predict_passages(passages)["difficulty"].to_numpy())
    errors = table["difficulty"].to_numpy() - link.on_scale(predicted)[0]
    correction, residual_sd = _correction(calibration, link, errors, passages)
    difficulty = difficulty + correction
    margin = stats.t.ppf(0.95, link.freedom) * np.sqrt(variance + residual_sd**2)
    for place, saved_id in _already_calibrated(calibration, passages).items():
        saved = calibration.passage_table.loc[saved_id]
        difficulty[place], margin[place] = saved["difficulty"], Z90 * saved["se"]
    return pd.DataFrame(
        {
            "passage_id": list(passages),
            "difficulty": difficulty,
            "low": difficulty - margin,
            "high": difficulty + margin,
            "cefr": level_ranges(passage_boundaries(link), difficulty, margin / Z90)["cefr"],
        }
    )


def _regress(
    predicted: np.ndarray, difficulty: np.ndarray, se: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float, float]:
    """Return the line, its covariance, the residual SD and that SD's degrees of freedom."""
    design = np.column_stack([np.ones(len(predicted)), predicted])
    prior_precision, prior_line = np.diag([0, SLOPE_SD**-2]), np.array([0, 1.0])
    variance = Spreads.passage**2
    for _ in range(50):
        weighted = design.T / (variance + se**2)
        covariance = np.linalg.inv(weighted @ design + prior_precision)
        line = covariance @ (weighted @ difficulty + prior_precision @ prior_line)
        if line[1] < _LEAST_SLOPE:
            line = line + (_LEAST_SLOPE - line[1]) * covariance[1] / covariance[1, 1]
        kept = variance / (variance + se**2)
        leverage = (design @ covariance * weighted.T).sum(axis=1)
        freedom = float(kept @ (1 - leverage)) + _GUESS_WEIGHT
        squares = np.sum((kept * (difficulty - design @ line)) ** 2)
        variance = (squares + _GUESS_WEIGHT * Spreads.passage**2) / freedom
    return line, covariance, float(np.sqrt(variance)), freedom


def _correction(
    calibration: Calibration, link: TextLink, errors: np.ndarray, passages: Mapping[str, Passage]
) -> tuple[np.ndarray | float, float]:
    """Learn the line's errors from the features, if that helps on texts that are held out."""
    texts = [passage.text for passage in calibration.passages.values()]
    if len(set(texts)) < _ENOUGH_TO_LEARN:
        return 0.0, link.residual_sd
    from sklearn.linear_model import RidgeCV
    from sklearn.model_selection import GroupKFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from ctestlab.models.passage_features import Featuriser

    featurise = Featuriser(link.encoder)
    features = featurise(texts)
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(1, 5, 9)))
    held_out = cross_val_predict(ridge, features, errors, groups=texts, cv=GroupKFold(5))
    gain = np.mean(errors**2 - (errors - held_out) ** 2)
    if gain <= 0:
        return 0.0, link.residual_sd
    new_features = featurise([passage.text for passage in passages.values()])
    variance = max(link.residual_sd**2 - gain, link.residual_sd**2 / 10)
    return ridge.fit(features, errors).predict(new_features), float(np.sqrt(variance))


def _already_calibrated(
    calibration: Calibration, passages: Mapping[str, Passage]
) -> dict[int, str]:
    by_text: dict[str, list[str]] = {}
    for saved_id, saved in calibration.passages.items():
        by_text.setdefault(saved.text, []).append(saved_id)
    return {
        place: saved_id
        for place, passage in enumerate(passages.values())
        for saved_id in by_text.get(passage.text, [])
        if same_gaps(passage, saved := calibration.passages[saved_id])
        and keys(passage) == keys(saved)
    }
