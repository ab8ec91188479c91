"""The gap model of a calibration: the shipped weights, moved by the user's answers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

import lltm
from ctestlab.calibration.model import (
    Bank,
    Conditions,
    GapWeights,
    Population,
    Scale,
    error_rate,
)
from ctestlab.calibration.plan import check_conditions, check_first_language, check_language
from ctestlab.calibration.storage import GAP_COLUMNS, PASSAGE_COLUMNS
from ctestlab.errors import InputError
from features.languages import get_language
from features.passages import Passage, parse_passage

PASSAGE_FEATURE = "passage_difficulty"
_CLASS = Population(mean=0.0, sd=1.0, people=10)  # for whom the shipped weights predict
_ABILITIES = np.linspace(-4, 2, 25)  # logits above the people whom the shipped weights describe
_INTERCEPT_SD = 3.35
_WEIGHT_DOUBT = {"en": 1 / 3, "other": 1 / 2}  # the share by which a population's may differ
_STRETCH_SD = 0.35  # of a factor on all the weights, by which answers can switch a wrong prior off
_PASSAGE_WEIGHT_SD = 0.3
# These were learnt from speakers of German, and say little of any other first language.
_FIRST_LANGUAGE_SDS = {"cognate": 0.5, "loanword": 0.25}


def shipped_calibration(
    language: str = "en", length: str | None = None, first_language: str | None = None
) -> Bank:
    """Return the shipped weights as a calibration that holds no answers."""
    code = get_language(language).code
    conditions = Conditions(code, length or "shown", check_first_language(first_language))
    spreads, places = lltm.Spreads(), {"passage_id": str, "gap": int}
    empty = pd.DataFrame(columns=list(places | GAP_COLUMNS | PASSAGE_COLUMNS))
    empty = empty.astype(places | GAP_COLUMNS | PASSAGE_COLUMNS)
    return Bank(
        passages={},
        passage_table=empty.set_index("passage_id")[list(PASSAGE_COLUMNS)],
        gap_table=empty.set_index(list(places))[list(GAP_COLUMNS)],
        scale=Scale(_CLASS.sd, spreads.gap, spreads.dispersion),
        gap_weights=_shipped(conditions) if get_language(language).has_models else None,
        conditions=conditions,
        population=_CLASS,
    )


def for_ability(calibration: Bank, ability: float | str) -> Bank:
    """Move a calibration's people up by so many logits, or the shipped weights' to a level."""
    if calibration.is_pretrained:
        from ctestlab.calibration.pretrained.gaps import ability_of

        ability = ability_of(ability)
    if isinstance(ability, str) or not np.isfinite(ability):
        raise InputError(
            f"The ability is {ability}, but a calibration already knows its people. Leave "
            "--ability out, or give the logits by which others lie above them, such as -0.5."
        )
    model, people = calibration.gap_weights, calibration.population
    return replace(
        calibration,
        gap_weights=model and model.for_ability(ability),
        population=people._replace(mean=people.mean + ability),
    )


def with_gap_weights(calibration: Bank) -> Bank:
    """Learn a calibration's gap model now if it was saved without one."""
    if calibration.gap_weights:
        return calibration
    if calibration.is_pretrained:  # of a language without a model, which this refuses
        return replace(calibration, gap_weights=_shipped(calibration.conditions))
    if calibration.measured_gaps.empty:
        raise InputError(
            "This calibration rests on totals, which do not show what makes a gap hard. Predict "
            "with the shipped weights, or calibrate answers to single gaps."
        )
    if len(calibration.passages) < len(calibration.passage_table):
        raise InputError(
            "This calibration lacks its passages' texts, so it cannot learn to predict others. "
            "Calibrate the study with its passages."
        )
    if not calibration.language.has_models:
        raise InputError(
            "This calibration is not in English, German or French, the languages that the text "
            "models know. Give new passages beside calibrated ones, then use "
            "`ctestlab calibrate --anchor`."
        )
    conditions = replace(calibration.conditions, language=calibration.language.code)
    calibration = replace(calibration, conditions=conditions)
    return replace(calibration, gap_weights=learn_weights(calibration))


def ready_to_predict(
    calibration: Bank, passages: Mapping[str, Passage], language: str | None = None
) -> Bank:
    """Do as `with_gap_weights` for passages in its language, which is detected unless given."""
    calibration = with_gap_weights(under_conditions(calibration, language))
    if not language:
        check_language(calibration, passages)
    return calibration


def under_conditions(
    calibration: Bank,
    language: str | None = None,
    length: str | None = None,
    first_language: str | None = None,
) -> Bank:
    """Refuse conditions other than those for which a calibration holds.

    What it does not record is taken as given. The first language binds only its gap weights.
    """
    saved = calibration.conditions
    check_conditions(calibration, language, length, first_language)
    conditions = replace(
        saved,
        language=saved.language or language,
        length=saved.length or length,
        first_language=check_first_language(first_language) or saved.first_language,
    )
    return replace(calibration, conditions=conditions)


def features_of(
    passages: Mapping[str, Passage], names: Sequence[str], conditions: Conditions
) -> pd.DataFrame:
    """Return the named features, a row for each gap, without a column for the intercept."""
    from ctestlab.calibration.pretrained.gaps import gap_design  # loads the language models

    language, length = conditions.language or "en", conditions.length or "shown"
    return gap_design(passages, list(names), conditions.first_language, length, language)


def load_models(calibration: Bank, passage: Passage) -> None:
    """Read a passage even if it is cached, so that its first change waits for no model."""
    from ctestlab.calibration.pretrained.gaps import language_model_of
    from ctestlab.calibration.pretrained.passages import passage_model
    from features.embeddings import load_encoder
    from features.gaps.model.reading import read_gaps

    code = calibration.language.code
    read_gaps(passage if passage.gaps else parse_passage("a[b]"), code, language_model_of(code))
    load_encoder(passage_model(code).encoder)


def shipped_names(conditions: Conditions) -> list[str]:
    """Return the features that the shipped weights use."""
    return _shipped(conditions).feature_names


def shipped_prior(features: pd.DataFrame, rate: float, conditions: Conditions) -> lltm.Prior:
    """Return `prior_for` these people, from the shipped weights."""
    doubt = _WEIGHT_DOUBT.get(conditions.language or "en", _WEIGHT_DOUBT["other"])
    return prior_for(features, rate, _shipped(conditions), doubt)


def prior_for(
    features: pd.DataFrame, rate: float, model: GapWeights, doubt: float = _WEIGHT_DOUBT["en"]
) -> lltm.Prior:
    """Return the weights for people who get this share of these gaps wrong, loosened for learning.

    Ability changes which gaps are hard, so the rate picks the weights as well as the intercept.
    """
    design, sd = np.column_stack([np.ones(len(features)), features]), np.hypot(1, model.residual_sd)
    ability = min(
        _ABILITIES,
        key=lambda a: abs(error_rate(design @ model.for_ability(a).weights - a, sd).mean() - rate),
    )
    prior = model.for_ability(ability).prior
    weights, of_passage = prior.weights, np.r_[False, features.columns == PASSAGE_FEATURE]
    weights[0] -= ability
    directions = np.array([_STRETCH_SD * weights * ~of_passage, _PASSAGE_WEIGHT_SD * of_passage])
    directions[:, 0] = -directions[:, 1:] @ features.mean()  # so that the mean gap stays put
    further = [_FIRST_LANGUAGE_SDS.get(name, 0.0) for name in features]
    own = np.diag(np.r_[_INTERCEPT_SD, np.hypot(doubt * weights[1:], further)] ** 2)
    return replace(prior, covariance=prior.covariance + own + directions.T @ directions)


def learn_weights(calibration: Bank) -> GapWeights:
    """Move the shipped weights by all that the calibration's answers say of its gaps."""
    from ctestlab.calibration.pretrained.gaps import language_model_of

    gaps, conditions, scale = calibration.measured_gaps, calibration.conditions, calibration.scale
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


def _shipped(conditions: Conditions) -> GapWeights:
    from ctestlab.calibration.pretrained.gaps import shipped_weights

    return shipped_weights(conditions.language or "en", conditions.length or "shown")
