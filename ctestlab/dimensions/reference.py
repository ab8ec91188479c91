"""The six shipped dimensions, and passages' rates with their scores on them."""

import json
import warnings
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import pandas as pd

from ctestlab.dimensions.factoring import Dimensions
from ctestlab.errors import InputError
from features.grammar import FEATURES, as_rates, concordance, count_features
from features.passages import Passage, parse_passage
from features.surface import is_english

REFERENCE_FILE = Path(__file__).with_name("reference.json")
FORMAT_VERSION = 1


@cache
def reference_dimensions() -> Dimensions:
    """Load D1 to D6, which were fitted on OneStopEnglish and the sample passages."""
    stored = json.loads(REFERENCE_FILE.read_text(encoding="utf-8"))
    if stored["format_version"] != FORMAT_VERSION:
        raise ValueError(f"{REFERENCE_FILE} is of another version. Install ctestlab again.")
    features, factors = stored["features"], stored["factors"]
    pattern, structure, weights = (
        pd.DataFrame(stored[name], features, factors)
        for name in ("pattern", "structure", "weights")
    )
    mean, sd = (pd.Series(stored[name], features) for name in ("mean", "sd"))
    return Dimensions(pattern, structure, weights, mean, sd)


def passage_rates(passages: Mapping[str, Passage | str], counts: bool = False) -> pd.DataFrame:
    """Return ``passage_id``, each feature's rate per 1,000 words, and scores on ``D1``…``D6``.

    A passage may be given as text, with gap marks or without. With ``counts``, the features are
    raw counts; the scores always come from the rates.
    """
    texts = _intact_texts(passages)
    counted = count_features(list(texts.values())).set_axis(
        pd.Index(list(texts), name="passage_id")
    )
    _warn(counted.index[counted["word_count"] == 0], "have no words, and so no rates")
    # A few rare words prove nothing in a short sentence.
    foreign = [
        id_ for id_, text in texts.items() if len(text.split()) >= 15 and not is_english(text)
    ]
    _warn(pd.Index(foreign), "do not look like English, which the rules are written for")
    rates = as_rates(counted)
    return (counted if counts else rates).join(reference_dimensions().scores(rates)).reset_index()


def passage_concordance(passages: Mapping[str, Passage | str], feature: str) -> pd.DataFrame:
    """Return ``passage_id, left, match, right`` for each match of one feature."""
    counted = [name for name, known in FEATURES.items() if known.rule]
    if feature not in counted:
        raise InputError(
            f"{feature!r} is not a feature that matches words. Choose from {', '.join(counted)}."
        )
    texts = _intact_texts(passages)
    ids, lines = list(texts), concordance(list(texts.values()), feature)
    lines.insert(0, "passage_id", [ids[position] for position in lines.pop("text")])
    return lines


def _intact_texts(passages: Mapping[str, Passage | str]) -> dict[str, str]:
    return {
        id_: (parse_passage(passage) if isinstance(passage, str) else passage).text
        for id_, passage in passages.items()
    }


def _warn(ids: pd.Index, fault: str) -> None:
    if len(ids):
        more = f" and {len(ids) - 5} more" if len(ids) > 5 else ""
        warnings.warn(f"These passages {fault}: {', '.join(ids[:5])}{more}.", stacklevel=3)
