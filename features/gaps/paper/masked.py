"""A masked language model as a stand-in for the reader. Not in the 2014 paper.

The model reads each gap twice: in the whole passage with every gap hidden, and among its
nearest words with the other gaps shown. A learner is somewhere between the two.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from features.gaps import lexicon
from features.gaps.language_model import (
    FLOOR,
    MODEL,
    Cloze,
    language_model,
    log_odds,
    sharing_prefix,
    vocabulary,
)
from features.gaps.paper import solution
from features.gaps.paper.catalogue import Dimension
from features.gaps.paper.site import Site
from features.gaps.slot import Slot, cloze
from features.passages import Passage

MASKED = Dimension("language model")
feature = MASKED.feature

NEAREST_WORDS = 6  # on each side
# Fitted to the 2019 study's typed answers. They stay, so that `learner_odds` keeps its meaning.
_CUE_WEIGHTS = (0.183, 0.114, 0.571, 3.106, 0.874, 0.456)
_OBSCURE_BELOW = 3.0  # once in a million words


@dataclass(frozen=True)
class Completions:
    """The words that start with a gap's prefix, solution first, with their log probabilities."""

    words: list[str]
    accepted: np.ndarray  # the word is in the key
    hidden: np.ndarray
    shown: np.ndarray


def _mask_end(slot: Slot) -> int:
    """What follows an apostrophe or hyphen in the ending stays visible: one mask is one piece."""
    joint = re.search("['-]", slot.word[len(slot.prefix) :])
    return slot.start + len(slot.prefix) + joint.start() if joint else slot.gap.end


@lru_cache(maxsize=8)
def _readings(passage: Passage) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Score each gap's `vocabulary` with the other gaps hidden, and with them shown."""

    def masking(slots: list[Slot], start: int, end: int) -> Cloze:
        return cloze(slots, start, end, [_mask_end(slot) for slot in slots])

    slots = [Slot(passage, index) for index in range(len(passage.gaps))]
    near = [masking([slot], *slot.window(NEAREST_WORDS, NEAREST_WORDS)) for slot in slots]
    hidden, *shown = language_model(MODEL, "en").read([masking(slots, 0, len(passage.text)), *near])
    return hidden, [masks[0] for masks in shown]


@lru_cache(maxsize=256)
def completions(site: Site) -> Completions:
    """Return what the language model makes of a gap."""
    kept, scored = sharing_prefix(site.written, site.prefix), vocabulary(site.written)
    hidden, shown = (scores[site.index][kept].astype(float) for scores in _readings(site.passage))
    words = [site.word, *(scored[at] for at in kept[1:])]
    return Completions(words, np.array([word in site.accepted for word in words]), hidden, shown)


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


@feature(f"{MODEL}, wordfreq, the 2019 study's typed answers")
def learner_odds(site: Site) -> float:
    """Log odds of the solution for a reader who goes by context, frequency and length together.

    A word is chosen with a chance that grows exponentially with a weighted sum of its cues.
    """
    found = completions(site)
    zipfs = np.fromiter(map(lexicon.zipf, found.words), float)
    zipfs[0] = solution.frequency(site)
    lengths = np.fromiter(map(len, found.words), int)
    right_length = lengths == len(site.word)
    # Learners do not expect a possessive, so "world" is a full rival of "world's".
    owner = site.word.partition("'")[0]
    if site.token.pos_ in ("NOUN", "PROPN") and owner in found.words:
        right_length[found.words.index(owner)] = True
    is_half = len(site.word) // 2 == len(site.prefix)
    cues = [
        np.maximum(found.hidden, FLOOR),
        np.maximum(found.shown, FLOOR),
        np.log(10) * zipfs,
        right_length,
        is_half & (lengths // 2 == len(site.prefix)) & ~right_length,
        np.fromiter(map(site.intact_words.__contains__, found.words), bool),
    ]
    # An obscure name has no rival in the word list, and yet nobody can know how it ends.
    is_unseen_name = solution.is_name(site) and not solution.intact_elsewhere(site)
    odds = log_odds(np.column_stack(cues) @ _CUE_WEIGHTS, found.accepted)
    return min(odds, 0.0) if is_unseen_name and zipfs[0] < _OBSCURE_BELOW else odds
