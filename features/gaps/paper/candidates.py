"""Candidate ambiguity: does another word come to mind first? (Section 4.2)"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import Levenshtein

from features.gaps import lexicon
from features.gaps.paper.catalogue import Dimension
from features.gaps.paper.site import Site

CANDIDATES = Dimension("candidates")
feature = CANDIDATES.feature

LENGTH_TOLERANCE = 1
# A rival is strong above these scores: ten uses in a million words, one in ten million for the
# phrase, and a better syntactic fit than a word drawn at random.
_STRONG = {"unigram": 4.0, "trigram": -7.0, "syntax": 0.0}
_SOURCES = {
    "unigram": ("wordfreq", "Web1T"),
    "trigram": ("CMU Sphinx trigram model", "Web1T"),
    "syntax": ("tag counts from CEFR-SP", "a statistical parser's score"),
}


def expected_lengths(prefix: str, word: str) -> range:
    """Return the word lengths that the half-word rule allows, widened by the tolerance.

    Where the prefix is not half the word, the lengths centre on the word's own.
    """
    half = len(word) // 2 == len(prefix)
    shortest, longest = (2 * len(prefix), 2 * len(prefix) + 1) if half else (len(word), len(word))
    return range(max(shortest - LENGTH_TOLERANCE, len(prefix) + 1), longest + LENGTH_TOLERANCE + 1)


@lru_cache(maxsize=4)
def candidate_space(site: Site) -> list[str]:
    """Return the solution, then every listed word that fits the gap and is not in the key."""
    lengths = expected_lengths(site.prefix, site.word)
    fitting = (word for word in lexicon.starting_with(site.prefix) if len(word) in lengths)
    return [site.word, *(word for word in fitting if word not in site.accepted)]


@lru_cache(maxsize=12)
def _scores(site: Site, criterion: str) -> np.ndarray:
    """Return the log10 score of each word in the candidate space."""
    (before, after), (tag_before, tag_after) = site.neighbours, site.neighbouring_tags
    scorers: dict[str, Callable[[str], float]] = {
        "unigram": lexicon.zipf,
        "trigram": lambda word: lexicon.trigram(before, word, after),
        "syntax": lambda word: lexicon.syntactic_fit(tag_before, word, tag_after),
    }
    return np.array([scorers[criterion](word) for word in candidate_space(site)])


@feature("word table")
def candidates(site: Site) -> float:
    """Log2 of the number of words that fit the prefix and the length, give or take a letter."""
    return math.log2(len(candidate_space(site)))


def _add_ranking(criterion: str) -> None:
    def rank(site: Site) -> float:
        scores = _scores(site, criterion)
        return math.log2(1 + (scores > scores[0]).sum())

    def rivals(site: Site) -> float:
        return math.log2(1 + (_scores(site, criterion)[1:] > _STRONG[criterion]).sum())

    def share(site: Site) -> float:
        scores = _scores(site, criterion) * math.log(10)
        return float(scores[0] - np.logaddexp.reduce(scores))

    meanings = {
        rank: f"Log2 of the solution's rank among the candidates by {criterion} score.",
        rivals: f"Log2 of one more than the rivals that score over {_STRONG[criterion]:g}.",
        share: f"Log of the solution's share of all {criterion} scores. Not in the paper.",
    }
    for measure, meaning in meanings.items():
        CANDIDATES.add(f"{criterion}_{measure.__name__}", meaning, measure, *_SOURCES[criterion])


for _criterion in _STRONG:
    _add_ranking(_criterion)


@feature("the three rankings")
def top_candidates(site: Site) -> float:
    """The number of rivals that are strong in all three rankings."""
    strong = [_scores(site, criterion)[1:] > limit for criterion, limit in _STRONG.items()]
    return np.all(strong, axis=0).sum()


@feature("word table")
def greatest_similarity(site: Site) -> float:
    """Likeness in spelling, 0 to 1, of the rival nearest the solution, as *base* is to *basis*."""
    rivals = candidate_space(site)[1:]
    return max((Levenshtein.normalized_similarity(site.word, word) for word in rivals), default=0)
