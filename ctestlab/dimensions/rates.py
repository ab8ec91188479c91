"""Passages' rates with their scores on the dimensions, and the matches behind a rate."""

import warnings
from collections.abc import Mapping, Sequence

import pandas as pd

from ctestlab.dimensions.reference import biber_scores, reference_dimensions
from ctestlab.errors import InputError
from features.grammar import FEATURES, as_rates, concordance, count_features
from features.languages import ENGLISH, Language, detect_language, get_language
from features.passages import Passage, parse_passage

_TELLING_WORDS = 12  # fewer may pass for any language, and are trusted only for our other ones
_FEWEST_WORDS = 6


def passage_rates(
    passages: Mapping[str, Passage | str],
    counts: bool = False,
    parser: str = "sm",
    language: str | None = None,
) -> pd.DataFrame:
    """Return ``passage_id``, each feature's rate per 1,000 words, and scores on ``D1``…``D6``
    and ``biber_1``…``biber_6``. `reference_summary` says which of ``D1``…``D6`` hold.

    A passage may be given as text, with gap marks or without. With ``counts``, the features are
    raw counts; the scores always come from the rates. ``parser`` is one of
    `features.grammar.PARSERS`. A warning names the passages that are not English, as detected or
    as ``language`` says.
    """
    texts = _english_texts(passages, language)
    counted = count_features(list(texts.values()), parser).set_axis(
        pd.Index(list(texts), name="passage_id")
    )
    if empty := list(counted.index[counted["word_count"] == 0]):
        warnings.warn(
            f"These passages have no words, and so no rates: {_some(empty)}.", stacklevel=2
        )
    rates = as_rates(counted)
    scores = reference_dimensions().scores(rates).join(biber_scores(rates))
    return (counted if counts else rates).join(scores).reset_index()


def passage_concordance(
    passages: Mapping[str, Passage | str],
    feature: str,
    parser: str = "sm",
    language: str | None = None,
) -> pd.DataFrame:
    """Return ``passage_id, left, match, right`` for each match of one feature."""
    counted = [name for name, known in FEATURES.items() if known.rule]
    if feature not in counted:
        raise InputError(
            f"{feature!r} is not a feature that matches words. Choose from {', '.join(counted)}."
        )
    texts = _english_texts(passages, language)
    ids, lines = list(texts), concordance(list(texts.values()), feature, parser=parser)
    lines.insert(0, "passage_id", [ids[position] for position in lines.pop("text")])
    return lines


def _english_texts(passages: Mapping[str, Passage | str], language: str | None) -> dict[str, str]:
    """Return the intact texts, with a warning for each other language among them."""
    texts = {
        id_: (parse_passage(passage) if isinstance(passage, str) else passage).text
        for id_, passage in passages.items()
    }
    ids: dict[Language, list[str]] = {}
    for id_, text in texts.items():
        ids.setdefault(get_language(language) if language else _language(text), []).append(id_)
    for other in [found for found in ids if found != ENGLISH]:
        seems = f" but like {other.name}" if other.code != "und" else ""
        warnings.warn(
            "The counts and dimensions are for English only, and mean nothing in these passages, "
            f"which do not look like English{seems}: {_some(ids[other])}.",
            stacklevel=3,
        )
    return texts


def _language(text: str) -> Language:
    words = len(text.split())
    found = detect_language(text) if words >= _FEWEST_WORDS else ENGLISH
    return found if words >= _TELLING_WORDS or found.has_models else ENGLISH


def _some(ids: Sequence[str]) -> str:
    return ", ".join(ids[:5]) + (f" and {len(ids) - 5} more" if len(ids) > 5 else "")
