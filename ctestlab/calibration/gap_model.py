"""The gap model of a calibration: the shipped weights, moved by the user's answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

import lltm
from ctestlab.calibration.model import Calibration, Conditions, GapWeights, error_rate
from features.passages import Passage

if TYPE_CHECKING:
    from ctestlab.calibration.pretrained.gaps import GapPrior

PASSAGE_FEATURE = "passage_difficulty"
_ABILITIES = np.linspace(-4, 2, 25)  # logits above the people whom the shipped weights describe
_INTERCEPT_SD = 3.0
_STRETCH_SD = 0.35  # of a factor on all the weights, by which answers can switch a wrong prior off
_PASSAGE_WEIGHT_SD = 0.3


def features_of(
    passages: Mapping[str, Passage], names: Sequence[str], conditions: Conditions
) -> pd.DataFrame:
    """Return the named features, a row for each gap, without a column for the intercept."""
    from ctestlab.calibration.pretrained.gaps import gap_design  # loads the language models

    language, length = conditions.language or "en", conditions.length or "shown"
    return gap_design(passages, list(names), conditions.first_language, length, language)


def shipped_names(conditions: Conditions) -> list[str]:
    """Return the features that the shipped weights use."""
    from ctestlab.calibration.pretrained.gaps import gap_prior

    weights = gap_prior(conditions.language or "en", conditions.length or "shown").weights
    return list(weights.index[1:])


def shipped_prior(features: pd.DataFrame, rate: float, conditions: Conditions) -> lltm.Prior:
    """Return `prior_for` these people, from the shipped weights."""
    from ctestlab.calibration.pretrained.gaps import gap_prior

    language, length = conditions.language or "en", conditions.length or "shown"
    return prior_for(features, rate, partial(gap_prior, language, length))


def prior_for(
    features: pd.DataFrame, rate: float, by_ability: Callable[[float], "GapPrior"]
) -> lltm.Prior:
    """Return the weights for people who get this share of these gaps wrong, loosened for learning.

    Ability changes which gaps are hard, so the rate picks the weights as well as the intercept.
    """
    design = np.column_stack([np.ones(len(features)), features])
    prior = min(
        (by_ability(float(ability)) for ability in _ABILITIES),
        key=lambda p: abs(error_rate(design @ p.weights, np.hypot(1, p.residual_sd)).mean() - rate),
    )
    weights, of_passage = prior.weights.to_numpy(), prior.weights.index == PASSAGE_FEATURE
    directions = np.array([_STRETCH_SD * weights * ~of_passage, _PASSAGE_WEIGHT_SD * of_passage])
    directions[:, 0] = -directions[:, 1:] @ features.mean()  # so that the mean gap stays put
    covariance = prior.covariance + directions.T @ directions
    covariance[0, 0] += _INTERCEPT_SD**2
    gaps = len(features) / features.index.get_level_values("passage_id").nunique()
    passage_sd = np.hypot(prior.passage_sd, prior.residual_sd / np.sqrt(gaps))
    return lltm.Prior(weights, covariance, lltm.Spreads(prior.residual_sd, float(passage_sd)))


def learn_weights(calibration: Calibration) -> GapWeights:
    """Move the shipped weights by all that the calibration's answers say of its gaps."""
    from ctestlab.calibration.pretrained.gaps import language_model_of

    gaps, conditions, scale = calibration.gap_table, calibration.conditions, calibration.scale
    names = shipped_names(conditions)
    features = features_of(calibration.passages, names, conditions).loc[gaps.index]
    prior = shipped_prior(features, error_rate(gaps["difficulty"], 1.0).mean(), conditions)
    prior = replace(prior, spreads=prior.spreads._replace(dispersion=scale.dispersion))
    difficulty, se = gaps[["unshrunk", "unshrunk_se"]].to_numpy().T
    learnt = lltm.fit_gaps(
        pd.factorize(gaps.index.get_level_values("passage_id"))[0],
        features=features.to_numpy(),
        prior=prior,
        earlier=lltm.Items(difficulty, np.ones(len(se)), se),
        fixed=["dispersion"],
    ).learnt
    return GapWeights(
        encoder=language_model_of(conditions.language or "en"),
        feature_names=names,
        weights=learnt.weights.round(6).tolist(),
        covariance=learnt.covariance.round(10).tolist(),
        residual_sd=round(learnt.spreads.gap, 6),
        passage_sd=round(learnt.spreads.passage, 6),
    )
