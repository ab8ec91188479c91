"""Gaps that nobody has answered, on a calibration's scale."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process

from ctestlab.calibration import gap_model
from ctestlab.calibration.forecasting import GapForecast
from ctestlab.calibration.model import Calibration
from ctestlab.calibration.plan import check_first_language
from ctestlab.calibration.revisions import kept_gaps
from ctestlab.calibration.storage import load_calibration
from ctestlab.calibration.text import check_language
from ctestlab.errors import InputError
from features.passages import Passage

_LIKE_TEXT = 85  # percent; a text this like a calibrated one may be a revision of it
_GROUP_SIZES = 5, 200  # the intervals allow for chance in a group of a size between these


def with_gap_weights(calibration: Calibration | str | Path) -> Calibration:
    """Open a calibration, and learn its gap model now if it was saved without one."""
    if not isinstance(calibration, Calibration):
        calibration = load_calibration(calibration)
    if calibration.gap_weights:
        return calibration
    if not calibration.language.has_models:
        raise InputError(
            "This calibration is not in English, German or French, the languages that the text "
            "models know. Give new passages beside calibrated ones, then use "
            "`ctestlab calibrate --anchor`."
        )
    conditions = replace(calibration.conditions, language=calibration.language.code)
    calibration = replace(calibration, conditions=conditions)
    return replace(calibration, gap_weights=gap_model.learn_weights(calibration))


def ready_to_predict(
    calibration: Calibration | str | Path,
    passages: Mapping[str, Passage],
    language: str | None = None,
    length: str | None = None,
    first_language: str | None = None,
) -> Calibration:
    """Do as `with_gap_weights`, for new passages and for what the user says about them."""
    calibration = with_gap_weights(under_conditions(calibration, language, length, first_language))
    if not language:
        check_language(calibration, passages)
    return calibration


def under_conditions(
    calibration: Calibration | str | Path,
    language: str | None = None,
    length: str | None = None,
    first_language: str | None = None,
) -> Calibration:
    """Open a calibration, and refuse conditions other than those for which it holds.

    What it does not record is taken as given. The first language binds only its gap weights.
    """
    if not isinstance(calibration, Calibration):
        calibration = load_calibration(calibration)
    saved = calibration.conditions
    for option, ours, theirs in (
        ("language", saved.language, language),
        ("length", saved.length, length),
        ("first-language", calibration.gap_weights and saved.first_language, first_language),
    ):
        if ours and theirs and ours != theirs:
            raise InputError(
                f"--{option} is {theirs}, but the calibration was made with --{option} {ours} and "
                f"holds only for that. Leave --{option} out, or calibrate a test given in this way."
            )
    conditions = replace(
        saved,
        language=saved.language or language,
        length=saved.length or length,
        first_language=check_first_language(first_language) or saved.first_language,
    )
    return replace(calibration, conditions=conditions)


def forecast(calibration: Calibration, passages: Mapping[str, Passage]) -> GapForecast:
    """Give each gap its calibrated value, under whatever id, or else its prediction."""
    model = calibration.gap_weights or gap_model.learn_weights(calibration)
    features = gap_model.features_of(passages, model.feature_names, calibration.conditions)
    return GapForecast.of(model.prior, features, _saved_gaps(calibration, passages))


def predict_calibrated_gaps(
    calibration: Calibration | str | Path,
    passages: Mapping[str, Passage],
    ability: float | str = 0.0,
) -> pd.DataFrame:
    """Predict each gap for a calibration's people, or for people ``ability`` logits above them.

    A passage without gaps is given the standard twenty.

    Returns:
        The columns of `predict_gaps`, with ``difficulty`` and its ``se`` in
        logits, and ``piloted`` for a gap that the calibration holds. ``low`` and ``high`` are a
        90% interval for the error rate in a group as large as that which took a typical passage.
    """
    from ctestlab.calibration.pretrained.gaps import gapped_passages
    from features.gaps import gap_alternatives

    if isinstance(ability, str) or not np.isfinite(ability):
        raise InputError(
            f"The ability is {ability}, but a calibration already knows its people. Leave "
            "--ability out, or give the logits by which others lie above them, such as -0.5."
        )
    calibration = with_gap_weights(calibration)
    language, length = calibration.language.code, calibration.conditions.length or "shown"
    passages = gapped_passages(passages, language)
    found, (mean, sd, _) = forecast(calibration, passages), calibration.population
    group = int(np.clip(calibration.passage_table["people"].median(), *_GROUP_SIZES))
    table = found.error_rates(mean + ability, sd, group)
    table.insert(0, "word", [gap.word for passage in passages.values() for gap in passage.gaps])
    table = table.join(found.gaps[["difficulty", "se", "piloted"]])
    others = gap_alternatives(passages, length=length, language=language)
    return table.assign(alternatives=others.map("|".join)).reset_index()


def _saved_gaps(calibration: Calibration, passages: Mapping[str, Passage]) -> pd.DataFrame:
    """Look each passage up by its id and by its text, and take the version with most in common."""
    saved, places = calibration.passages, dict[tuple[str, int], tuple[str, int]]()
    texts = {id_: passage.text for id_, passage in saved.items()}
    for id_, passage in passages.items():
        alike = process.extract_iter(
            passage.text, texts, scorer=fuzz.ratio, score_cutoff=_LIKE_TEXT
        )
        candidates = [*([id_] if id_ in saved else []), *(other for _, _, other in alike)]
        versions = [
            {
                (id_, number): (other, was)
                for number, was in kept_gaps(passage, saved[other]).items()
            }
            for other in candidates
        ]
        places |= max([{}, *versions], key=lambda version: len(version))
    table = calibration.gap_table[["difficulty", "se"]].join(calibration.passage_table["link_se"])
    now, before = (
        pd.MultiIndex.from_tuples(list(side), names=table.index.names)
        for side in (places, places.values())
    )
    return table.reindex(before).set_axis(now)
