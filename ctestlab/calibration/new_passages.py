"""Whole passages on a calibration's scale, before anyone has taken them."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from ctestlab.calibration import gap_model
from ctestlab.calibration.design import incidence, mean_by
from ctestlab.calibration.levels import Z90, level_ranges, passage_boundaries
from ctestlab.calibration.model import Calibration, TextLink
from ctestlab.calibration.text import link_text, predicted_difficulty
from ctestlab.calibration.unpiloted import forecast, with_gap_weights
from features.passages import Passage

_ENOUGH_TO_LEARN = 50  # calibrated texts


def jump_start(folder: Calibration | str | Path, passages: Mapping[str, Passage]) -> pd.DataFrame:
    """Return ``passage_id, difficulty, low, high, cefr`` on a calibration's scale.

    The interval covers 90%. A passage with gaps is predicted from those gaps, and one without
    from its text. A passage that the calibration holds, under any id, gets its calibrated
    difficulty. With enough calibrated texts, their features correct the predictions.
    """
    from ctestlab.calibration.pretrained.passages import warn_of_doubtful

    calibration = with_gap_weights(folder)
    warn_of_doubtful(passages, calibration.language)
    link = link_text(calibration)  # the saved line may be missing, or made for earlier weights
    gapped = {id_: passage for id_, passage in passages.items() if passage.gaps}
    intact = {id_: passage for id_, passage in passages.items() if not passage.gaps}
    parts = [
        predict(calibration, link, some)
        for predict, some in ((_from_gaps, gapped), (_from_text, intact))
        if some
    ]
    difficulty, margin = pd.concat(parts).loc[list(passages)].to_numpy().T
    return pd.DataFrame(
        {
            "passage_id": list(passages),
            "difficulty": difficulty,
            "low": difficulty - margin,
            "high": difficulty + margin,
            "cefr": level_ranges(passage_boundaries(link), difficulty, margin / Z90)["cefr"],
        }
    )


def _from_text(
    calibration: Calibration, link: TextLink, passages: Mapping[str, Passage]
) -> pd.DataFrame:
    language = calibration.language
    difficulty, variance = link.on_scale(predicted_difficulty(passages, language))
    correction, left = _correction(
        calibration,
        lambda: link.on_scale(predicted_difficulty(calibration.passages, language))[0],
        passages,
    )
    margin = stats.t.ppf(0.95, link.freedom) * np.sqrt(variance + left * link.residual_sd**2)
    return pd.DataFrame({"difficulty": difficulty + correction, "margin": margin}, list(passages))


def _from_gaps(
    calibration: Calibration, link: TextLink, passages: Mapping[str, Passage]
) -> pd.DataFrame:
    found, scale = forecast(calibration, passages), calibration.scale
    gaps, passage = found.gaps, found.gaps.index.get_level_values(0).factorize()[0]
    piloted, sizes = gaps["piloted"].to_numpy(), np.bincount(passage)
    doubt = gaps["se"].to_numpy() * ~piloted
    difficulty = scale.passage_difficulty(gaps["difficulty"].to_numpy(), passage, doubt)
    nudged = scale.passage_difficulty(gaps["difficulty"].to_numpy() + 0.1, passage, doubt)
    loadings = incidence(passage, np.arange(len(passage))) @ found.loadings / sizes[:, None]
    own = mean_by(passage, np.where(piloted, gaps["se"], found.residual_sd) ** 2) / sizes
    own += mean_by(passage, found.passage_sd) ** 2
    new = np.bincount(passage, piloted) == 0
    correction, left = _correction(calibration, lambda: _as_if_new(calibration), passages)
    variance = np.where(new, left, 1) * own + np.square(loadings).sum(axis=1)
    margin = stats.t.ppf(0.95, link.freedom) * np.sqrt(variance) * (nudged - difficulty) / 0.1
    table = pd.DataFrame(
        {"difficulty": difficulty + new * correction, "margin": margin}, list(passages)
    )
    saved_ids = {saved: id_ for id_, saved in calibration.passages.items()}
    for id_, given in passages.items():
        if given in saved_ids:
            saved = calibration.passage_table.loc[saved_ids[given]]
            table.loc[id_] = saved["difficulty"], Z90 * saved["se"]
    return table


def _as_if_new(calibration: Calibration) -> np.ndarray:
    """Return what the gap model predicts for the calibration's own passages."""
    model = calibration.gap_weights or gap_model.learn_weights(calibration)
    features = gap_model.features_of(
        calibration.passages, model.feature_names, calibration.conditions
    )
    gaps, passage = model.prior.predict(features.to_numpy()), features.index.get_level_values(0)
    return calibration.scale.passage_difficulty(gaps.difficulty, passage.factorize()[0], gaps.se)


def _correction(
    calibration: Calibration,
    predict_bank: Callable[[], np.ndarray],
    passages: Mapping[str, Passage],
) -> tuple[np.ndarray | float, float]:
    """Learn the errors of the bank's predictions from its vectors, if that helps on texts that
    are held out. Also return the share of the errors' variance that is left."""
    texts = [passage.text for passage in calibration.passages.values()]
    if len(set(texts)) < _ENOUGH_TO_LEARN:
        return 0.0, 1.0
    from sklearn.linear_model import RidgeCV
    from sklearn.model_selection import GroupKFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from ctestlab.calibration.pretrained.passages import passage_model

    featurise, table = passage_model(calibration.language).features, calibration.passage_table
    features, errors = featurise(texts), table["difficulty"].to_numpy() - predict_bank()
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(1, 5, 9)))
    held_out = cross_val_predict(ridge, features, errors, groups=texts, cv=GroupKFold(5))
    gain = np.mean(errors**2 - (errors - held_out) ** 2)
    if gain <= 0:
        return 0.0, 1.0
    new_features = featurise([passage.text for passage in passages.values()])
    true_variance = max(np.mean(errors**2 - table["se"] ** 2), gain)
    return ridge.fit(features, errors).predict(new_features), max(1 - gain / true_variance, 0.1)
