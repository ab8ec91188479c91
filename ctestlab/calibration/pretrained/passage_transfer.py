"""One set of weights for the difficulty of sentences, learnt from ratings in several languages."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GroupKFold

from ctestlab.calibration.pretrained.passage_features import (
    MULTILINGUAL_ENCODER,
    multilingual_features,
)
from features.surface import PORTABLE_FEATURES
from lltm.metrics import pearson

# How much each language's ratings count in all, however many sentences it has.
SHARES = {"de": 1.0, "en": 0.5}
_PENALTIES = np.logspace(0, 3, 7)


def rated_features(rated: pd.DataFrame, encoder: str = MULTILINGUAL_ENCODER) -> np.ndarray:
    """Return shape (rows, features) for a table with ``text`` and ``language``."""
    blocks = [
        pd.DataFrame(multilingual_features(list(own["text"]), str(code), encoder), own.index)
        for code, own in rated.groupby("language")
    ]
    return pd.concat(blocks).loc[rated.index].to_numpy()


def log_length(features: np.ndarray) -> np.ndarray:
    """Pick the logarithm of the sentence length out of `rated_features`."""
    return features[:, PORTABLE_FEATURES.index("log_sentence_length") - len(PORTABLE_FEATURES)]


def fit_weights(
    features: np.ndarray, rated: pd.DataFrame, shares: Mapping[str, float] = SHARES
) -> np.ndarray:
    """Return ridge weights, shape (features,), from the rows in the languages of ``shares``.

    Each language has its own linear link to the common scale: its ratings are standardised, and
    its features centred. So the weights order texts within a language, and fix no origin or unit.
    """
    used = rated["language"].isin(list(shares)).to_numpy()
    features, language = features[used], rated["language"][used]
    centred = features - pd.DataFrame(features).groupby(language.to_numpy()).transform("mean")
    ratings = rated["rating"][used].groupby(language)
    standard = (ratings.obj - ratings.transform("mean")) / ratings.transform("std")
    # The vector's hundreds of columns together get the variance of the few surface measures.
    scale, width = (
        centred.std().replace(0, np.inf).to_numpy(),
        features.shape[1] - len(PORTABLE_FEATURES),
    )
    scale = scale * np.where(
        np.arange(len(scale)) < width, np.sqrt(width / len(PORTABLE_FEATURES)), 1
    )
    weights = language.map(shares) / ratings.transform("size")
    ridge = RidgeCV(_PENALTIES).fit(
        centred / scale, standard, sample_weight=weights / weights.max()
    )
    return ridge.coef_ / scale


def held_out(
    features: np.ndarray,
    rated: pd.DataFrame,
    language: str,
    shares: Mapping[str, float] = SHARES,
    folds: int = 0,
) -> np.ndarray:
    """Predict a language's rows, each with weights that never saw its ``article``.

    With no number of ``folds``, each article is held out alone.
    """
    own = np.flatnonzero(rated["language"] == language)
    if language not in shares:
        return features[own] @ fit_weights(features, rated, shares)
    predicted, articles = np.empty(len(own)), rated["article"].iloc[own]
    for seen, unseen in GroupKFold(folds or articles.nunique()).split(own, groups=articles):
        training = np.setdiff1d(np.arange(len(rated)), own[unseen])
        weights = fit_weights(features[training], rated.iloc[training], shares)
        # Undo the language's link, as this fold estimated it.
        ratings, centre = rated["rating"].iloc[own[seen]], features[own[seen]].mean(axis=0)
        standard = (features[own[unseen]] - centre) @ weights
        predicted[unseen] = ratings.mean() + ratings.std() * standard
    return predicted


def partial_pearson(first: np.ndarray, second: np.ndarray, fixed: np.ndarray) -> float:
    """Correlate two measures after taking from each what a parabola in a third explains."""
    design = np.vander(fixed, 3)
    both = np.column_stack([first, second])
    return pearson(*(both - design @ np.linalg.lstsq(design, both)[0]).T)
