"""Passages' rates with their scores on the dimensions."""

import warnings
from collections.abc import Sequence

import pandas as pd

from ctestlab.dimensions.matching import PAPER_NAMES
from ctestlab.dimensions.reference import biber_scores, reference_dimensions
from ctestlab.errors import InputError
from ctestlab.study import ReadOptions, read_passages
from ctestlab.study.reading import Texts
from features.grammar import as_rates, count_features
from features.languages import ENGLISH, Language, detect_language, get_language

_TELLING_WORDS = 12  # fewer may pass for any language, and are trusted only for our other ones
_FEWEST_WORDS = 6


def passage_rates(
    texts: Texts,
    counts: bool = False,
    parser: str = "sm",
    language: str | None = None,
    reading: ReadOptions | None = None,
) -> pd.DataFrame:
    """Return ``passage_id``, each grammatical feature's rate per 1,000 words, and scores on
    ``D1``…``D6`` and ``biber_1``…``biber_6``. ``D2`` and ``D6`` do not hold, and are empty.

    Args:
        texts: English passages: a file, a folder of ``.txt`` files, a DataFrame with ``text``, a
            list of texts, texts by id, or a study. Gaps are read as filled.
        counts: give the features as raw counts. The scores always come from the rates.
        parser: the size of spaCy's model, one of `features.grammar.PARSERS`.
        language: ``"en"`` counts passages that do not look like English all the same.
        reading: how to read a file.
    """
    english = english_texts(texts, language, reading)
    counted = count_features(list(english.values()), parser).set_axis(
        pd.Index(list(english), name="passage_id")
    )
    if empty := list(counted.index[counted["word_count"] == 0]):
        warnings.warn(
            f"These passages have no words, and so no rates: {_some(empty)}.", stacklevel=2
        )
    rates = as_rates(counted)
    ours = reference_dimensions().scores(rates).reindex(columns=list(PAPER_NAMES))
    return (counted if counts else rates).join(ours).join(biber_scores(rates)).reset_index()


def english_texts(
    texts: Texts, language: str | None = None, reading: ReadOptions | None = None
) -> dict[str, str]:
    """Read the intact texts by id, and refuse other languages, where counts mean nothing."""
    intact = {id_: passage.text for id_, passage in read_passages(texts, reading).items()}
    language = language or (reading.language if reading else None)
    ids: dict[Language, list[str]] = {}
    for id_, text in intact.items():
        ids.setdefault(get_language(language) if language else _language(text), []).append(id_)
    if others := [f"{_some(own)} ({found.name})" for found, own in ids.items() if found != ENGLISH]:
        raise InputError(
            "The grammatical features are for English only, and these passages do not look like "
            f"English: {'; '.join(others)}. Leave them out or, if they are English, give "
            '--language en (in Python, language="en").'
        )
    return intact


def _language(text: str) -> Language:
    words = len(text.split())
    found = detect_language(text) if words >= _FEWEST_WORDS else ENGLISH
    return found if words >= _TELLING_WORDS or found.has_models else ENGLISH


def _some(ids: Sequence[str]) -> str:
    return ", ".join(ids[:5]) + (f" and {len(ids) - 5} more" if len(ids) > 5 else "")
