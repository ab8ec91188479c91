"""The gap model's features. Calibrations store weights by these names, so none may ever change."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ctestlab.calibration.pretrained.passages import passage_model
from ctestlab.errors import InputError
from features.gaps import FEATURES, gap_features
from features.gaps.measures import gap_measures, rival_odds
from features.gaps.rivals import cue_weights
from features.passages import Passage

_HARDEST_PASSAGE = 3.0  # logits; the passage model is not to be trusted beyond the levels


class Term(NamedTuple):
    """A feature is its measure less ``centre``, so that 0 is typical of the training gaps.

    ``step`` is a sizeable change in it. Its sign says which way makes a gap harder.
    """

    centre: float
    step: float
    words: str


OF_CONTEXT = {
    "rivalry": Term(-1.5, 2.0, "other words come to mind first"),
    "rivalry_of_any_length": Term(0.0, 2.0, "a shorter or longer word would fit too"),
    "surprise": Term(5.5, 3.5, "the context does not suggest the word"),
    "copied": Term(0.1, -0.35, "the word or a form of it stands whole in the passage"),
    "copied_name": Term(0.0, -0.15, "the word is a name that stands whole in the passage"),
    "unsolved_neighbours": Term(0.4, 0.3, "hard gaps stand close by"),
    "passage_difficulty": Term(2.0, 1.0, "the passage is hard to read"),
}
OF_WORD = {
    "rarity": Term(0.8, 1.0, "the word is rare"),
    "missing_letters": Term(1.3, 0.9, "many letters are missing"),
    "prefix_as_word": Term(1.2, -1.9, "the letters shown already spell a word"),
    "apostrophe": Term(0.0, 0.1, "the ending has an apostrophe"),
    "commoner_words": Term(-0.5, 3.3, "commoner words begin in the same way"),
    "other_forms": Term(0.3, 0.8, "another form of the word is commoner"),
    "cognate": Term(0.3, -0.45, "the first language has a similar word"),
    "loanword": Term(0.2, -0.45, "the word is used in the first language too"),
    "level": Term(1.8, 1.2, "the word is learnt late"),
    "bookishness": Term(0.1, 0.2, "the word is written more than it is spoken"),
    "odd_spelling": Term(1.3, 0.6, "the ending has an unusual spelling"),
}
TERMS = OF_CONTEXT | OF_WORD
ENGLISH_ONLY = ("level", "bookishness", "odd_spelling")
ANY_LANGUAGE = tuple(name for name in TERMS if name not in ENGLISH_ONLY)
PLAIN_WORDS = {name: term.words for name, term in TERMS.items()}


def gap_design(
    passages: Mapping[str, Passage],
    names: Sequence[str],
    first_language: str = "de",
    length: str = "shown",
    language: str = "en",
) -> pd.DataFrame:
    """Return a row a gap, indexed by ``passage_id`` and ``gap``, and a column for each name.

    A name is ``intercept``, which is all ones, or one of `PLAIN_WORDS`. In English it may also be
    one of `features.gaps.FEATURES`, which models of format 1 use.
    """
    known = [*TERMS, *FEATURES] if language == "en" else ANY_LANGUAGE
    if unknown := [name for name in names if name not in ("intercept", *known)]:
        raise InputError(
            f"This version has no gap feature {unknown[0]!r} for the language {language!r}. "
            "Update ctestlab, or calibrate again."
        )
    measures = text_measures(passages, first_language, length, language)
    design = centred(measures, cue_weights(language), length).assign(intercept=1.0)
    if older := [name for name in names if name not in design]:
        design = design.join(gap_features(passages, first_language, older))
    return design[list(names)]


def text_measures(
    passages: Mapping[str, Passage],
    first_language: str = "de",
    length: str = "shown",
    language: str = "en",
    model: str | None = None,
) -> pd.DataFrame:
    """Return `gap_measures`, with the passage model's ``passage_difficulty`` for each gap."""
    measures = gap_measures(passages, first_language, length, language, model)
    if measures.empty:
        return measures.reindex(columns=["rivals", *TERMS])
    texts = list(dict.fromkeys(passage.text for passage in passages.values()))
    predicted = dict(zip(texts, passage_model(language).predict(texts).difficulty, strict=True))
    each = [predicted[rivals.slot.passage.text] for rivals in measures["rivals"]]
    return measures.assign(passage_difficulty=np.clip(each, -_HARDEST_PASSAGE, _HARDEST_PASSAGE))


def centred(measures: pd.DataFrame, weights: np.ndarray, length: str = "shown") -> pd.DataFrame:
    """Turn measures into features, under these weights of the cues. One that is missing is 0."""
    odds = rival_odds(measures["rivals"], weights, length) if "rivals" in measures else {}
    table = measures.assign(**odds).reindex(columns=list(TERMS)).astype(float)
    return (table - [term.centre for term in TERMS.values()]).fillna(0.0)
