"""Gap features by name: the 2014 paper's `FEATURES`, and the shipped gap model's `MEASURES`."""

from collections.abc import Mapping, Sequence

import pandas as pd

from features.gaps.model.alternatives import gap_alternatives
from features.gaps.model.measures import MEASURES, gap_measures
from features.gaps.paper.table import DIMENSIONS, FEATURES, IN_ANY_LANGUAGE, paper_features
from features.gaps.slot import gap_index
from features.passages import Passage

__all__ = ["DIMENSIONS", "FEATURES", "MEASURES", "gap_alternatives", "gap_features"]

OF_FIRST_LANGUAGE = ("cognate_similarity", "is_cognate", "cognate", "loanword")


def gap_features(
    passages: Mapping[str, Passage],
    first_language: str | None = None,
    names: Sequence[str] | None = None,
    *,
    length: str = "shown",
    language: str = "en",
) -> pd.DataFrame:
    """Return a row a gap, indexed by ``passage_id`` and ``gap``, and a column a feature.

    A parser or language model is loaded only if one of the features needs it.

    Args:
        passages: by their ids.
        first_language: the learners', as a code such as ``de``. Without it nothing is a cognate.
        names: any of `FEATURES` and `MEASURES`. By default, all of `FEATURES`.
        length: ``shown`` if takers see how many letters are missing, else ``hidden``.
        language: the passages'. Most of `FEATURES` are for English alone.
    """
    for name in names or ():
        if name in OF_FIRST_LANGUAGE and not first_language:
            raise ValueError(f"The feature {name!r} needs a first language, such as 'es'.")
    known = feature_names(language)
    names = [name for name in known if name in FEATURES] if names is None else list(names)
    for name in names:
        if name not in known:
            only = " in this language, only in English" * (name in feature_names())
            raise ValueError(f"There is no gap feature {name!r}{only}. Use {', '.join(known)}.")
    of_model = [name for name in names if name in MEASURES]
    table = gap_measures(passages, first_language, length, language, names=of_model)
    if of_paper := [name for name in dict.fromkeys(names) if name in FEATURES]:
        rows = paper_features(passages, of_paper, first_language, language)
        table[of_paper] = pd.DataFrame(rows, gap_index(passages), of_paper)
    return table[names].astype(float)


def feature_names(language: str = "en") -> list[str]:
    """Return the names that `gap_features` takes for passages in a language."""
    if language == "en":
        return [*FEATURES, *MEASURES]
    return [*IN_ANY_LANGUAGE, *(name for name, it in MEASURES.items() if not it.english_only)]
