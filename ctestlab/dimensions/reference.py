"""Dimensions that need no fitting: our own (docs/model-card-dimensions.md), and Biber's of 1988.

biber_1988.csv has each feature that loads at 0.35 or more, under the dimension where it loads
most. Its means and standard deviations are as Nini's Multidimensional Analysis Tagger reproduces
them, and its loadings as pybiber does.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ctestlab.dimensions.factoring import Dimensions
from ctestlab.dimensions.naming import name_factors
from ctestlab.errors import InputError

REFERENCE_FILE = Path(__file__).with_name("reference.json")
FORMAT_VERSION = 2  # version 1 lacks the summary

# Each dimension's name, and what its high and its low passages are.
BIBER_NAMES = pd.DataFrame.from_dict(
    {
        "biber_1": ("involved vs. informational", "more involved", "more informational"),
        "biber_2": ("narrative", "more narrative", "less narrative"),
        "biber_3": ("explicit vs. situated reference", "more explicit", "more situated"),
        "biber_4": ("overt persuasion", "more persuasive", "less persuasive"),
        "biber_5": ("abstract, passive style", "more impersonal", "less impersonal"),
        "biber_6": ("on-line elaboration", "more elaborated on-line", "less elaborated on-line"),
    },
    orient="index",
    columns=["name", "high", "low"],
)
# His type/token ratio is of 400 words, and the other two rules of his are far narrower than ours.
_COUNTED_OTHERWISE = ["tt_ratio", "coord_phrase", "sub_other"]
# Below this, one occurrence in 100 words would move a score by more than 10 points.
_SMALLEST_SD = 1.0
_ALL_ADVERBS = ["adv", "adv_place", "adv_time", "amplifier", "downtoner", "emphatic", "hedge"]


@cache
def reference_dimensions(path: str | Path = REFERENCE_FILE) -> Dimensions:
    """Load D1, D3, D4 and D5: the 2021 paper's dimensions that hold in MASC and OneStopEnglish.

    ``path`` may name the ``reference.json`` of an earlier release, to score texts as that did.
    """
    stored = _stored(path)
    features, factors = stored["features"], stored["factors"]
    pattern, structure, weights = (
        pd.DataFrame(stored[name], features, factors)
        for name in ("pattern", "structure", "weights")
    )
    mean, sd = (pd.Series(stored[name], features) for name in ("mean", "sd"))
    return Dimensions(pattern, structure, weights, mean, sd)


def reference_summary(path: str | Path = REFERENCE_FILE) -> pd.DataFrame:
    """Return the ``name``, ``high`` and ``low`` of each dimension, and whether it ``holds``.

    A dimension holds if it is a factor of the reference passages that recurs in both halves of
    them. All the shipped ones do; an earlier release's file has others.
    """
    stored = _stored(path)
    if stored["format_version"] == 1:  # those factors were never tested in halves
        return name_factors(reference_dimensions(path)).assign(holds=False)
    return pd.DataFrame.from_dict(stored["summary"], orient="index")


def _stored(path: str | Path) -> dict[str, Any]:
    stored = json.loads(Path(path).read_text(encoding="utf-8"))
    if stored["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path} is of a later version. Install a later ctestlab.")
    return stored


def biber_scores(rates: pd.DataFrame) -> pd.DataFrame:
    """Return ``biber_1`` to ``biber_6`` for each row of `features.grammar.as_rates`.

    A score is the sum of its features' z-scores, each with the sign of its loading. The z-scores
    use the means and standard deviations of Biber's corpus, so 0 is his average text.
    """
    table = _scored_features()
    rates = rates.assign(adv=rates[_ALL_ADVERBS].sum(axis=1, skipna=False))
    z = (rates[table.index] - table["mean"]) / table["sd"]
    signs = pd.get_dummies(table["dimension"], prefix="biber").mul(
        np.sign(table["loading"]), axis=0
    )
    return z @ signs


@cache
def _scored_features() -> pd.DataFrame:
    table = pd.read_csv(Path(__file__).with_name("biber_1988.csv"), index_col="feature")
    return table.drop(_COUNTED_OTHERWISE).query("sd >= @_SMALLEST_SD or feature == 'word_length'")
