"""The paper's features of every gap."""

from collections.abc import Mapping
from functools import partial
from importlib import metadata
from itertools import chain

from features.gaps.cache import for_each_passage
from features.gaps.paper.between import BETWEEN
from features.gaps.paper.candidates import CANDIDATES
from features.gaps.paper.masked import MASKED
from features.gaps.paper.paragraph import PARAGRAPH
from features.gaps.paper.site import Site
from features.gaps.paper.solution import SOLUTION
from features.languages import get_language
from features.passages import Passage

_GROUPS = (SOLUTION, CANDIDATES, BETWEEN, PARAGRAPH, MASKED)
DIMENSIONS = {group.name: [feature.name for feature in group.features] for group in _GROUPS}
FEATURES = {feature.name: feature for group in _GROUPS for feature in group.features}
IN_ANY_LANGUAGE = (
    *("frequency", "content_word", "length", "ending_length", "intact_elsewhere"),
    *("position", "earlier_gaps", "repeated_solution"),
)


def gap_sites(
    passages: Mapping[str, Passage], first_language: str | None = None, language: str = "en"
) -> dict[tuple[str, int], Site]:
    """Return each gap in its surroundings, by passage id and gap number (from 1)."""
    return {
        (passage_id, index + 1): Site(passage, index, first_language, language=language)
        for passage_id, passage in passages.items()
        for index in range(len(passage.gaps))
    }


def paper_features(
    passages: Mapping[str, Passage], names: list[str], first_language: str | None, language: str
) -> list[list[float]]:
    """Return the named `FEATURES`, a row for each gap."""
    measure = partial(_measure, names=names, first_language=first_language, language=language)
    parser = f"{get_language(language).parser} {metadata.version('spacy')}"
    recipe = f"{names} {first_language} {language} {parser}"
    stored = for_each_passage(measure, passages.values(), recipe, ("*", "paper/*"))
    return list(chain.from_iterable(stored))


def _measure(
    passage: Passage, names: list[str], first_language: str | None, language: str
) -> list[list[float]]:
    sites = gap_sites({"": passage}, first_language, language).values()
    return [[float(FEATURES[name].measure(site)) for name in names] for site in sites]
