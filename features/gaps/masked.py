"""A masked language model as a stand-in for the reader. Not in the 2014 paper.

The model reads each gap twice: in the whole passage with every gap hidden, and among its
nearest words with the other gaps shown. A learner is somewhere between the two.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from spacy.tokens import Doc

from features.gaps.candidates import expected_lengths
from features.gaps.catalogue import Dimension
from features.gaps.language_model import MODEL, Cloze, read, vocabulary
from features.gaps.site import Site
from features.passages import Passage

MASKED = Dimension("language model")
feature = MASKED.feature

NEAREST_WORDS = 6  # on each side
FLOOR = -16.0  # the lowest natural log probability that is taken at its word
_SURE = 6.0  # the highest log odds
# An alternative needs this probability, and this share of the solution's.
_LEAST_PROBABILITY, _LEAST_SHARE = 0.001, 0.05


@dataclass(frozen=True)
class Completions:
    """The words that start with a gap's prefix, solution first, with their log probabilities."""

    words: list[str]
    accepted: np.ndarray  # the word is in the key
    hidden: np.ndarray
    shown: np.ndarray
    whole: np.ndarray  # the model scored all of the word, and not just its first piece


def read_ahead(sites: Sequence[Site]) -> None:
    """Fill the cache in batches, which is quicker than gap by gap."""
    read(list(dict.fromkeys(map(_others_shown, sites))))
    read(list(dict.fromkeys(_all_hidden(site.passage, site.doc) for site in sites)))


def _mask(site: Site) -> tuple[int, int]:
    """What follows an apostrophe or hyphen in the ending stays visible: one mask is one piece."""
    joint = re.search("['-]", site.word[len(site.prefix) :])
    return site.start, site.start + len(site.prefix) + joint.start() if joint else site.gap.end


def _cloze(sites: list[Site], start: int, end: int) -> Cloze:
    text = sites[0].text
    edges = [start, *(edge for site in sites for edge in _mask(site)), end]
    stretches = [re.sub(" +", " ", text[a:b]) for a, b in zip(edges[::2], edges[1::2], strict=True)]
    return Cloze(tuple(stretches), tuple(text[site.start : site.gap.end] for site in sites))


def _others_shown(site: Site) -> Cloze:
    words = [match.span() for match in re.finditer(r"\S+", site.text)]
    own = sum(start <= site.start for start, _ in words) - 1
    nearest = words[max(0, own - NEAREST_WORDS) : own + NEAREST_WORDS + 1]
    return _cloze([site], nearest[0][0], max(nearest[-1][1], site.gap.end))


@lru_cache(maxsize=8)
def _all_hidden(passage: Passage, doc: Doc) -> Cloze:
    sites = [Site(passage, index, doc) for index in range(len(passage.gaps))]
    return _cloze(sites, 0, len(passage.text))


@lru_cache(maxsize=256)
def _read_once(cloze: Cloze) -> list[np.ndarray]:
    return read([cloze])[0]


@lru_cache(maxsize=256)
def completions(site: Site) -> Completions:
    """Return what the language model makes of a gap."""
    near = _others_shown(site)
    hidden = _read_once(_all_hidden(site.passage, site.doc))[site.index]
    shown = _read_once(near)[0]
    kept, rivals = _rivals(near.words[0], site.prefix)
    words, key = [site.word, *rivals], site.accepted
    return Completions(
        words=words,
        accepted=np.array([word in key for word in words]),
        hidden=hidden["score"][kept].astype(float),
        shown=shown["score"][kept].astype(float),
        whole=shown["whole"][kept],
    )


@lru_cache(maxsize=4096)
def _rivals(word: str, prefix: str) -> tuple[np.ndarray, list[str]]:
    """Where the word and its rivals stand in its `vocabulary`, and those rivals."""
    scored = vocabulary(word)
    kept = [
        at for at, other in enumerate(scored) if other.startswith(prefix) and at and other != prefix
    ]
    return np.array([0, *kept]), [scored[at] for at in kept]


def log_odds(scores: np.ndarray, accepted: np.ndarray) -> float:
    """Return the log odds, within ±6, of the accepted words against all the others."""
    odds = np.logaddexp.reduce(scores[accepted]) - np.logaddexp.reduce(scores[~accepted])
    return float(np.clip(odds, -_SURE, _SURE))


@feature(MODEL)
def odds_others_hidden(site: Site) -> float:
    """Log odds of the solution among the words that fit the prefix, with all gaps hidden."""
    found = completions(site)
    return log_odds(found.hidden, found.accepted)


@feature(MODEL)
def odds_others_shown(site: Site) -> float:
    """Log odds of the solution among the words that fit the prefix, with the other gaps shown."""
    found = completions(site)
    return log_odds(found.shown, found.accepted)


@feature(MODEL)
def predictability(site: Site) -> float:
    """Log probability of the solution with no prefix to help, averaged over the two readings."""
    found = completions(site)
    return float(np.maximum([found.hidden[0], found.shown[0]], FLOOR).mean())


def alternatives(site: Site, most: int = 3) -> list[str]:
    """Return words outside the key that fit the prefix, the length and the context, best first."""
    if _mask(site)[1] < site.gap.end:
        return []  # the model saw the rest of the word, so it scored no whole answers
    found, lengths = completions(site), expected_lengths(site.prefix, site.word)
    # The nearest words judge the grammar best, and the whole passage the sense.
    scores = (3 * found.shown + found.hidden) / 4
    needed = max(np.log(_LEAST_PROBABILITY), scores[0] + np.log(_LEAST_SHARE))
    fits = found.whole & ~found.accepted & (scores >= needed)
    fitting = [found.words[at] for at in np.argsort(-scores, kind="stable") if fits[at]]
    return [word for word in fitting if len(word) in lengths][:most]
