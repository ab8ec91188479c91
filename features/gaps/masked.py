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

from features.gaps import lexicon, solution
from features.gaps.candidates import expected_lengths
from features.gaps.catalogue import Dimension
from features.gaps.language_model import MODEL, Cloze, read, vocabulary
from features.gaps.site import Site
from features.passages import Passage

MASKED = Dimension("language model")
feature = MASKED.feature

NEAREST_WORDS = 6  # on each side
# In natural logs. Round numbers, picked with the 2019 study in view: see the model card.
_FLOOR = -16.0
_SURE = 6.0
_RIGHT_LENGTH, _HALF_WORD_LENGTH, _READ_ELSEWHERE = 4.0, 2.0, 1.5
# An alternative needs this probability, and this share of the solution's.
_LEAST_PROBABILITY, _LEAST_SHARE = 0.001, 0.05


@dataclass(frozen=True)
class Completions:
    """The words that start with a gap's prefix, solution first, with their log probabilities."""

    words: list[str]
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
    words = [site.word, *vocabulary(near.words[0])[1:]]
    kept = [
        at
        for at, word in enumerate(words)
        if at == 0 or (word.startswith(site.prefix) and word != site.prefix)
    ]
    return Completions(
        words=[words[at] for at in kept],
        hidden=hidden["score"][kept].astype(float),
        shown=shown["score"][kept].astype(float),
        whole=shown["whole"][kept],
    )


def _log_odds(site: Site, scores: np.ndarray) -> float:
    """The key's words against all the others."""
    right = np.array([word in site.accepted for word in completions(site).words])
    odds = np.logaddexp.reduce(scores[right]) - np.logaddexp.reduce(scores[~right])
    return float(np.clip(odds, -_SURE, _SURE))


@feature(MODEL)
def odds_others_hidden(site: Site) -> float:
    """Log odds of the solution among the words that fit the prefix, with all gaps hidden."""
    return _log_odds(site, completions(site).hidden)


@feature(MODEL)
def odds_others_shown(site: Site) -> float:
    """Log odds of the solution among the words that fit the prefix, with the other gaps shown."""
    return _log_odds(site, completions(site).shown)


@feature(MODEL)
def predictability(site: Site) -> float:
    """Log probability of the solution with no prefix to help, averaged over the two readings."""
    found = completions(site)
    return float(np.maximum([found.hidden[0], found.shown[0]], _FLOOR).mean())


@feature(f"{MODEL}, wordfreq")
def learner_odds(site: Site) -> float:
    """Log odds of the solution for a reader who goes by context, frequency and length together.

    The two readings and the word's frequency count a third each. A word is favoured if it is as
    long as the solution, less so if it merely obeys the half-word rule, and if it can be read
    elsewhere in the passage.
    """
    found = completions(site)
    zipfs = [solution.frequency(site), *map(lexicon.zipf, found.words[1:])]
    frequency = np.log(10) * np.array(zipfs)
    scores = (np.maximum(found.hidden, _FLOOR) + np.maximum(found.shown, _FLOOR) + frequency) / 3
    cues = [
        _length_cue(site, word) + _READ_ELSEWHERE * (word in site.intact_words)
        for word in found.words
    ]
    return _log_odds(site, scores + cues)


def _length_cue(site: Site, word: str) -> float:
    # Learners do not expect a possessive, so "world" is a full rival of "world's".
    is_owner = word == site.word.partition("'")[0] and site.token.pos_ in ("NOUN", "PROPN")
    if len(word) == len(site.word) or is_owner:
        return _RIGHT_LENGTH
    return _HALF_WORD_LENGTH * (len(word) // 2 == len(site.word) // 2 == len(site.prefix))


def alternatives(site: Site, most: int = 3) -> list[str]:
    """Return words outside the key that fit the prefix, the length and the context, best first."""
    found, lengths = completions(site), expected_lengths(site.prefix, site.word)
    # The nearest words judge the grammar best, and the whole passage the sense.
    scores = (3 * found.shown + found.hidden) / 4
    needed = max(np.log(_LEAST_PROBABILITY), scores[0] + np.log(_LEAST_SHARE))
    fits = found.whole & (scores >= needed)
    fitting = [found.words[at] for at in np.argsort(-scores, kind="stable") if fits[at]]
    return [word for word in fitting if len(word) in lengths and word not in site.accepted][:most]
