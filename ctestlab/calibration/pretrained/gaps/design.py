"""The gap model's features: each measure of a gap, less its centre."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ctestlab.calibration.pretrained.passages import passage_model
from ctestlab.errors import InputError
from features.gaps import FEATURES, MEASURES, feature_names, gap_features
from features.gaps.model.context import OF_CONTEXT, RETIRED
from features.gaps.model.measures import gap_measures
from features.gaps.model.terms import Terms
from features.gaps.model.word import OF_WORD
from features.passages import Passage

_OF_PASSAGE = Terms()


@_OF_PASSAGE.add("passage", 2.0, 1.0, "hard passage", "easy passage")
def passage_difficulty(logits: float) -> float:
    """The passage model's logits, within ±3."""
    return min(3.0, max(-3.0, logits))  # it is not to be trusted beyond the levels


SHIPPED = (*OF_CONTEXT, *_OF_PASSAGE, *OF_WORD)
TERMS = OF_CONTEXT | _OF_PASSAGE | OF_WORD | RETIRED
ANY_LANGUAGE = tuple(name for name in SHIPPED if not TERMS[name].english_only)
PLAIN_WORDS = {name: term.high for name, term in TERMS.items()}


def gap_design(
    passages: Mapping[str, Passage],
    names: Sequence[str],
    first_language: str | None = None,
    length: str = "shown",
    language: str = "en",
) -> pd.DataFrame:
    """Return a row a gap, indexed by ``passage_id`` and ``gap``, and a column for each name.

    A name is ``intercept``, which is all ones, or one of `TERMS`. It may also be one of
    `features.gaps.FEATURES`, which models of format 1 use, by default for speakers of German.
    """
    known = ["intercept", *_OF_PASSAGE, *feature_names(language)]
    if unknown := [name for name in names if name not in known]:
        raise InputError(
            f"This version has no gap feature {unknown[0]!r} for the language {language!r}. "
            "Update ctestlab, or calibrate again."
        )
    measures = text_measures(passages, first_language, length, language, names=names)
    design = centred(measures).assign(intercept=1.0)
    if older := [name for name in names if name in FEATURES]:
        design = design.join(
            gap_features(passages, first_language or "de", older, language=language)
        )
    return design[list(names)]


def text_measures(
    passages: Mapping[str, Passage],
    first_language: str | None = None,
    length: str = "shown",
    language: str = "en",
    model: str | None = None,
    names: Sequence[str] = SHIPPED,
) -> pd.DataFrame:
    """Return `gap_measures`, with the passage model's ``passage_difficulty`` if that is named."""
    own = [name for name in names if name in MEASURES]
    measures = gap_measures(passages, first_language, length, language, model, own)
    if "passage_difficulty" not in names or not len(measures):
        return measures
    texts = list(dict.fromkeys(passage.text for passage in passages.values()))
    predicted = dict(zip(texts, passage_model(language).predict(texts).difficulty, strict=True))
    each = [passage_difficulty(predicted[passages[id_].text]) for id_, _ in measures.index]
    return measures.assign(passage_difficulty=each)


def centred(measures: pd.DataFrame) -> pd.DataFrame:
    """Turn measures into features. One that is missing, as cognates may be, is 0."""
    table = measures.reindex(columns=list(TERMS)).astype(float)
    return (table - np.array([term.centre for term in TERMS.values()])).fillna(0.0)
