"""Passages and gaps on a calibration's scale, before anyone has taken them."""

import warnings
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ctestlab.calibration import gap_model
from ctestlab.calibration.design import incidence, mean_by
from ctestlab.calibration.forecasting import forecast
from ctestlab.calibration.levels import (
    Z90,
    level_ranges,
    link_text,
    passage_boundaries,
    predicted_difficulty,
)
from ctestlab.calibration.model import Bank, TextLink
from ctestlab.errors import InputError
from features.construction import standard_ctest
from features.languages import ENGLISH, Language
from features.passages import Passage

DIMENSIONS = ("word", "rivals", "neighbours", "passage")  # of Beinborn et al. (2014)
_FAMILIARITY = ("rarity", "level", "beyond_a1")
_ENOUGH_TO_LEARN = 50  # calibrated texts
_GROUP_SIZES = 5, 200  # the intervals allow for chance in a group of a size between these


class Cause(NamedTuple):
    """What one feature does to one gap: its dimension, its plain words and the logits added."""

    dimension: str
    words: str
    logits: float


def predict_gaps(
    calibration: Bank, passages: Mapping[str, Passage], ability: float | str = 0.0
) -> pd.DataFrame:
    """Return a row a gap; `ctestlab.Calibration.predict_gaps` explains the columns."""
    from features.gaps import gap_alternatives

    calibration = gap_model.for_ability(gap_model.with_gap_weights(calibration), ability)
    language, length = calibration.language, calibration.conditions.length or "shown"
    passages = with_gaps(passages, language)
    found, (mean, sd, people) = forecast(calibration, passages), calibration.population
    if not calibration.is_pretrained:
        people = int(np.clip(calibration.passage_table["people"].median(), *_GROUP_SIZES))
    elif language != ENGLISH:
        warnings.warn(
            f"The gap model was learnt on English and has not been checked against {language.name} "
            "answers, so its intervals are widened. `ctestlab calibrate` learns from your first "
            "sitting.",
            stacklevel=1,  # from one place, so that it shows once
        )
    table = found.error_rates(mean, sd, people)
    table.insert(0, "word", [gap.word for passage in passages.values() for gap in passage.gaps])
    table = table.join(found.gaps[["difficulty", "se", "piloted"]])
    others = gap_alternatives(passages, length=length, language=language.code)
    return table.assign(alternatives=others.map("|".join)).reset_index()


def explain_gaps(
    calibration: Bank, passages: Mapping[str, Passage], ability: float | str = 0.0
) -> pd.DataFrame:
    """Return `predict_gaps`' table with each difficulty as a ``baseline`` plus its parts.

    ``causes`` has a `Cause` for each feature, and ``rivals`` the words that come to mind.
    """
    from ctestlab.calibration.pretrained.gaps.design import TERMS
    from features.gaps.model.rivals import gap_rivals

    calibration = gap_model.with_gap_weights(calibration)
    passages, conditions = with_gaps(passages, calibration.language), calibration.conditions
    table = predict_gaps(calibration, passages, ability)
    model = gap_model.for_ability(calibration, ability).gap_weights
    if not (model and set(model.feature_names) <= set(TERMS)):
        raise InputError("This gap model is too old to give reasons. Calibrate the study again.")
    features = gap_model.features_of(passages, model.feature_names, conditions)
    logits, terms = features.to_numpy() * model.weights[1:], [TERMS[name] for name in features]
    table["baseline"] = model.weights[0]
    for dimension in DIMENSIONS:
        table[f"from_{dimension}"] = logits @ [term.dimension == dimension for term in terms]
    if table["piloted"].any():
        table["from_answers"] = table["difficulty"] - table["baseline"] - logits.sum(axis=1)
    table["causes"] = [
        _causes(
            {
                name: Cause(term.dimension, term.high if value > 0 else term.low, added)
                for name, term, value, added in zip(features, terms, values, own, strict=True)
            }
        )
        for values, own in zip(features.to_numpy(), logits, strict=True)
    ]
    found = gap_rivals(passages, calibration.language.code, length=conditions.length or "shown")
    return table.assign(rivals=[rivals.strongest() for rivals in found.values()])


def _causes(by_feature: Mapping[str, Cause]) -> list[Cause]:
    """Join the features of how well a word is known, under the first that points their way."""
    alike = [by_feature[name] for name in _FAMILIARITY if name in by_feature]
    total = sum(cause.logits for cause in alike)
    joined = [cause._replace(logits=total) for cause in alike if cause.logits * total > 0][:1]
    return joined + [cause for name, cause in by_feature.items() if name not in _FAMILIARITY]


def with_gaps(passages: Mapping[str, Passage], language: Language) -> dict[str, Passage]:
    """Give the standard twenty gaps to each passage that has none, or name all that are short."""
    gapped, faults = {}, []
    for id_, passage in passages.items():
        try:
            gapped[id_] = passage if passage.gaps else standard_ctest(passage.text, 20, language)
        except ValueError as error:
            faults.append(f"Passage {id_!r}: {error}")
    if faults:
        raise InputError(*faults)
    return gapped


def predict_passages(calibration: Bank, passages: Mapping[str, Passage]) -> pd.DataFrame:
    """Return a row a passage; `ctestlab.Calibration.predict_passages` explains the columns."""
    from ctestlab.calibration.pretrained.passages import passage_model, warn_of_doubtful

    calibration = gap_model.with_gap_weights(calibration)
    warn_of_doubtful(passages, calibration.language)
    if calibration.is_pretrained:
        model = passage_model(calibration.language)
        items = model.predict([passage.text for passage in passages.values()])
        difficulty, margin = items.difficulty, Z90 * items.se
        boundaries = np.array(model.cutpoints), np.zeros(len(model.cutpoints))
    else:
        link = link_text(calibration)  # the saved line may be missing, or made for other weights
        gapped = {id_: passage for id_, passage in passages.items() if passage.gaps}
        intact = {id_: passage for id_, passage in passages.items() if not passage.gaps}
        parts = [
            predict(calibration, link, some)
            for predict, some in ((_from_gaps, gapped), (_from_text, intact))
            if some
        ]
        difficulty, margin = pd.concat(parts).loc[list(passages)].to_numpy().T
        boundaries = passage_boundaries(link)
    return pd.DataFrame(
        {
            "passage_id": list(passages),
            "difficulty": difficulty,
            "low": difficulty - margin,
            "high": difficulty + margin,
            "cefr": level_ranges(boundaries, difficulty, margin / Z90)["cefr"],
        }
    )


def _from_text(calibration: Bank, link: TextLink, passages: Mapping[str, Passage]) -> pd.DataFrame:
    language = calibration.language
    difficulty, variance = link.on_scale(predicted_difficulty(passages, language))
    correction, left = _correction(
        calibration,
        lambda: link.on_scale(predicted_difficulty(calibration.passages, language))[0],
        passages,
    )
    margin = stdtrit(link.freedom, 0.95) * np.sqrt(variance + left * link.residual_sd**2)
    return pd.DataFrame({"difficulty": difficulty + correction, "margin": margin}, list(passages))


def _from_gaps(calibration: Bank, link: TextLink, passages: Mapping[str, Passage]) -> pd.DataFrame:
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
    margin = stdtrit(link.freedom, 0.95) * np.sqrt(variance) * (nudged - difficulty) / 0.1
    table = pd.DataFrame(
        {"difficulty": difficulty + new * correction, "margin": margin}, list(passages)
    )
    saved_ids = {saved: id_ for id_, saved in calibration.passages.items()}
    for id_, given in passages.items():
        if given in saved_ids:
            saved = calibration.passage_table.loc[saved_ids[given]]
            table.loc[id_] = saved["difficulty"], Z90 * saved["se"]
    return table


def _as_if_new(calibration: Bank) -> np.ndarray:
    """Return what the gap model predicts for the calibration's own passages."""
    model = calibration.gap_weights or gap_model.learn_weights(calibration)
    features = gap_model.features_of(
        calibration.passages, model.feature_names, calibration.conditions
    )
    gaps, passage = model.prior.predict(features.to_numpy()), features.index.get_level_values(0)
    return calibration.scale.passage_difficulty(gaps.difficulty, passage.factorize()[0], gaps.se)


def _correction(
    calibration: Bank,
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
