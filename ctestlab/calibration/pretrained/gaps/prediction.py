"""Each gap's error rate, from the text and the shipped weights."""

import warnings
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from ctestlab.calibration.pretrained.gaps.design import gap_design
from ctestlab.calibration.pretrained.gaps.intervals import rate_interval, stretch
from ctestlab.calibration.pretrained.gaps.prior import ability_of, gap_prior, language_model_of
from ctestlab.errors import InputError
from features.construction import standard_ctest
from features.errors import LanguageError
from features.gaps import gap_alternatives
from features.gaps.lexicon import native_frequencies
from features.gaps.model.rivals import check_length
from features.languages import ENGLISH, Language, common_language
from features.passages import Passage


def predict_gaps(
    passages: Mapping[str, Passage],
    ability: float | str = 0.0,
    first_language: str = "de",
    *,
    length: str = "shown",
    language: str | None = None,
) -> pd.DataFrame:
    """Predict how often each gap will be answered wrongly, and name other answers that fit.

    A passage without gaps is given the standard twenty. The rates hold for learners who are
    marked against the key exactly. German and French get wider intervals, and a warning that
    their weights were learnt on English.

    Args:
        passages: English, German or French passages by their ids, all in one language.
        ability: the learners' CEFR level, such as ``"B1"``, or their mean in logits above that of
            the 2019 study (mostly B2 to C1).
        first_language: the learners', as a code such as ``de`` or ``es``, for finding cognates.
        length: ``shown`` if takers see how many letters are missing, else ``hidden``.
        language: the passages', if it is not to be detected.

    Returns:
        ``passage_id``, ``gap`` (from 1), ``word``, ``error_rate``, its 90% interval ``low`` to
        ``high`` for a class of ten, and ``alternatives``: whole words outside the key, best
        first, joined by ``|``.
    """
    faults = _faults(
        partial(ability_of, ability),
        partial(native_frequencies, first_language),
        partial(check_length, length),
    )
    try:
        found = _language_of(passages, language)
        passages = gapped_passages(passages, found.code)
    except InputError as error:
        faults += error.faults
    if faults:
        raise InputError(*faults)
    if found != ENGLISH:
        warnings.warn(
            f"The gap model was learnt on English and has not been checked against {found.name} "
            "answers, so its intervals are widened. `ctestlab calibrate` learns from your first "
            "sitting.",
            stacklevel=1,  # from one place, so that it shows once
        )
    prior = gap_prior(found.code, length, ability)
    design = gap_design(passages, list(prior.weights.index), first_language, length, found.code)
    spread = float(np.hypot(prior.residual_sd, prior.passage_sd))
    rates = expit(design.to_numpy(float) @ prior.weights.to_numpy() / stretch(spread))
    low, high = rate_interval(rates, spread)
    others = gap_alternatives(passages, length=length, language=found.code)
    columns = {
        "word": [gap.word for passage in passages.values() for gap in passage.gaps],
        "error_rate": rates,
        "low": low,
        "high": high,
        "alternatives": ["|".join(words) for words in others],
    }
    return pd.DataFrame(columns, design.index).reset_index()


def gapped_passages(
    passages: Mapping[str, Passage], language: str | None = None
) -> dict[str, Passage]:
    """Give the standard twenty gaps to each passage that has none.

    Raises:
        InputError: if the language has no gap model, or with every passage that is too short.
    """
    found, gapped, faults = _language_of(passages, language), {}, []
    for passage_id, passage in passages.items():
        try:
            has_gaps = bool(passage.gaps)
            gapped[passage_id] = passage if has_gaps else standard_ctest(passage.text, 20, found)
        except ValueError as error:
            faults.append(f"Passage {passage_id!r}: {error}")
    if faults:
        raise InputError(*faults)
    return gapped


def _language_of(passages: Mapping[str, Passage], language: str | None) -> Language:
    texts = {passage_id: passage.text for passage_id, passage in passages.items()}
    try:
        found = common_language(texts, language) if texts or language else ENGLISH
    except LanguageError as error:
        raise InputError(str(error)) from error
    language_model_of(found)
    return found


def _faults(*checks: Callable[[], object]) -> list[str]:
    faults = []
    for check in checks:
        try:
            check()
        except ValueError as error:
            faults.append(str(error))
    return faults
