"""A study's gaps with their features and observed error rates."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ctestlab.study import Study
from features.gaps import FEATURES, gap_features
from features.gaps.table import gap_sites
from features.surface import is_english

FEWEST_GAPS = 10
_SAMPLE_TEXTS, _REAL_TEXTS = 6, 24  # the language model takes a few seconds a passage
TOO_FEW = f"This would need answers to at least {FEWEST_GAPS} gaps in two or more English texts."


@dataclass(frozen=True)
class GapData:
    """The answered gaps of some English texts; ``gaps`` and ``features`` have the same rows.

    ``gaps`` has ``passage_id``, ``gap``, ``word``, ``people``, ``error_rate``, and three labels:
    the ``text``, the ``sentence`` and the ``place``, which is one word of a text in all the
    gappings that damage it. ``study`` is cut down to those passages.
    """

    study: Study
    gaps: pd.DataFrame
    features: pd.DataFrame
    description: str
    first_language: str = "de"

    @property
    def is_enough(self) -> bool:
        """Can one text be predicted from another?"""
        return len(self.gaps) >= FEWEST_GAPS and len(set(self.texts)) > 1

    @property
    def rates(self) -> np.ndarray:
        return self.gaps["error_rate"].to_numpy()

    @property
    def texts(self) -> np.ndarray:
        return self.gaps["text"].to_numpy()

    @property
    def places(self) -> np.ndarray:
        return self.gaps["place"].to_numpy()


def gap_data(study: Study, texts: int = 0, first_language: str = "de", seed: int = 0) -> GapData:
    """Measure the gaps of at most so many of the study's English texts, drawn at random.

    0 takes six of the sample, or 24 of a real study.
    """
    if texts <= 0:
        texts = _SAMPLE_TEXTS if study.kind == "sample" else _REAL_TEXTS
    answered = set(study.answers["passage_id"])
    usable = [id_ for id_, p in study.passages.items() if id_ in answered and is_english(p.text)]
    sources = study.passage_info["source_id"][usable]
    drawn = np.random.default_rng(seed).permutation(sources.unique().tolist())[:texts]
    passages = {id_: study.passages[id_] for id_ in sources.index[sources.isin(drawn)]}
    answers = study.answers[study.answers["passage_id"].isin(passages)]
    part = replace(study, passages=passages, answers=answers)
    if not passages:
        description = f"{study.name[0].upper()}{study.name[1:]} has no answered English passage."
        columns = ["passage_id", "gap", "word", "people", "error_rate", "text", "sentence", "place"]
        return GapData(
            part, pd.DataFrame(columns=columns), pd.DataFrame(columns=[*FEATURES]), description
        )

    gaps, sites = part.gap_errors(), gap_sites(passages)
    keys = list(zip(gaps["passage_id"], gaps["gap"], strict=True))
    gaps["text"] = sources[gaps["passage_id"]].to_numpy()
    gaps["sentence"] = gaps["text"] + [f" {sites[key].sentence.start}" for key in keys]
    gaps["place"] = gaps["text"] + [f" {sites[key].start}" for key in keys]
    features = gap_features(passages, first_language).loc[keys].reset_index(drop=True)
    description = (
        f"{study.people_note} This chapter takes {len(drawn):,} of its {sources.nunique():,} "
        f"English texts: {len(passages):,} passages, {len(gaps):,} gaps and {len(answers):,} "
        f"answers from {answers['person_id'].nunique():,} people."
    )
    return GapData(part, gaps, features, description, first_language)
