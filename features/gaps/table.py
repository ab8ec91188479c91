"""Every feature of every gap, as one table."""

from collections.abc import Mapping, Sequence

import pandas as pd

from features.gaps import masked, reader
from features.gaps.between import BETWEEN
from features.gaps.candidates import CANDIDATES
from features.gaps.paragraph import PARAGRAPH
from features.gaps.site import Site
from features.gaps.solution import SOLUTION
from features.parsing import parse
from features.passages import Passage
from features.progress import progress

# The reader adds the last feature to the language model's group.
_GROUPS = (SOLUTION, CANDIDATES, BETWEEN, PARAGRAPH, reader.MASKED)
DIMENSIONS = {group.name: [feature.name for feature in group.features] for group in _GROUPS}
FEATURES = {feature.name: feature for group in _GROUPS for feature in group.features}


def gap_sites(
    passages: Mapping[str, Passage], first_language: str = "de"
) -> dict[tuple[str, int], Site]:
    """Return each gap in its surroundings, by passage id and gap number (from 1)."""
    docs = parse([passage.text for passage in passages.values()])
    return {
        (passage_id, index + 1): Site(passage, index, doc, first_language)
        for (passage_id, passage), doc in zip(passages.items(), docs, strict=True)
        for index in range(len(passage.gaps))
    }


def gap_features(
    passages: Mapping[str, Passage], first_language: str = "de", names: Sequence[str] | None = None
) -> pd.DataFrame:
    """Return a row a gap, indexed by ``passage_id`` and ``gap``, and a column a feature.

    ``first_language`` is the learners', as a code such as ``de``, for finding cognates.
    ``names`` picks from `FEATURES`; the language model is loaded only if one of them needs it.
    """
    names = list(FEATURES if names is None else names)
    if unknown := [name for name in names if name not in FEATURES]:
        raise ValueError(f"There is no gap feature {unknown[0]!r}. Use names from FEATURES.")
    sites = gap_sites(passages, first_language)
    if set(names) & set(DIMENSIONS[masked.MASKED.name]):
        masked.read_ahead(list(sites.values()))
    rows = [
        [FEATURES[name].measure(site) for name in names]
        for site in progress(sites.values(), "Measuring the gaps")
    ]
    return pd.DataFrame(rows, index=_index(sites), columns=names, dtype=float)


def gap_alternatives(passages: Mapping[str, Passage]) -> pd.Series:
    """Return, for each gap, a list of up to three whole words outside its key that also fit."""
    sites = gap_sites(passages)
    masked.read_ahead(list(sites.values()))
    words = [
        [site.gap.prefix + word[len(site.prefix) :] for word in masked.alternatives(site)]
        for site in sites.values()
    ]
    return pd.Series(words, index=_index(sites), name="alternatives", dtype=object)


def _index(sites: Mapping[tuple[str, int], Site]) -> pd.MultiIndex:
    return pd.MultiIndex.from_tuples(list(sites), names=["passage_id", "gap"])
