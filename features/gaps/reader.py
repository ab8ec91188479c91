"""A model of how a learner chooses among the words that fit a prefix. Not in the 2014 paper.

The language model alone is too good a reader: learners lean on context less than it does, and on
frequency and length more. Each word gets a weighted sum of `CUES`, and is chosen with a chance
that grows exponentially with it. scripts/train_gap_model.py fits the weights to typed answers.
"""

import json
from dataclasses import dataclass
from functools import cache

import numpy as np

from features.gaps import lexicon, solution
from features.gaps.language_model import MODEL
from features.gaps.masked import FLOOR, MASKED, completions, log_odds
from features.gaps.site import Site

FORMAT_VERSION = 1
WEIGHTS_FILE = lexicon.DATA / "reader.json"
CUES = (
    "others_hidden",  # natural log probabilities, like the next two
    "others_shown",
    "frequency",
    "right_length",  # yes or no, like the next two
    "half_word_length",
    "intact_elsewhere",
)
_OBSCURE_BELOW = 3.0  # once in a million words


@dataclass(frozen=True)
class Choice:
    """The words that a learner chooses from at one gap, solution first."""

    words: list[str]
    accepted: np.ndarray  # (words,)
    cues: np.ndarray  # (words, cues)
    is_guess: bool

    def odds(self, weights: np.ndarray) -> float:
        """Return the log odds that a word of the key is chosen."""
        odds = log_odds(self.cues @ weights, self.accepted)
        return min(odds, 0.0) if self.is_guess else odds


def choice(site: Site) -> Choice:
    """Return the words that start with the gap's prefix, with what speaks for each."""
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
    is_guess = bool(is_unseen_name and zipfs[0] < _OBSCURE_BELOW)
    return Choice(found.words, found.accepted, np.column_stack(cues), is_guess)


@cache
def shipped_weights() -> np.ndarray:
    """Return the weight of each of the `CUES`."""
    stored = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return np.array([stored["weights"][cue] for cue in CUES])


def save_weights(weights: np.ndarray) -> None:
    """Replace the shipped weights."""
    named = dict(zip(CUES, weights.round(3).tolist(), strict=True))
    stored = {"format_version": FORMAT_VERSION, "encoder": MODEL, "weights": named}
    WEIGHTS_FILE.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")
    shipped_weights.cache_clear()


@MASKED.feature(f"{MODEL}, wordfreq, the 2019 study's typed answers")
def learner_odds(site: Site) -> float:
    """Log odds of the solution for a reader who goes by context, frequency and length together."""
    return choice(site).odds(shipped_weights())
