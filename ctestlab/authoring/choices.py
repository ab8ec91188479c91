"""The ways of gapping a word, and what the gap model makes of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from statistics import fmean

import pandas as pd

from ctestlab.authoring.order import Order
from features.construction import Word
from features.keys import key_variants
from features.passages import Gap, Passage, normalise_answer

_MOST_ADDITIONS = 3  # rounds, since the model names only its best few at a time


@dataclass(frozen=True)
class Choice:
    """One way of gapping a word. ``added`` are the other fitting words that joined its key."""

    word: Word
    gap: Gap
    error_rate: float
    added: tuple[str, ...] = ()


def mean_rate(choices: Sequence[Choice]) -> float:
    """The mean error rate of a test with these gaps."""
    return fmean(choice.error_rate for choice in choices)


def measure(passage: Passage, words: Sequence[Word], order: Order) -> list[Choice]:
    """Predict each size of gap for each word, in the test that gaps just these words.

    A size that leaves a second answer is dropped. If every size does, the word keeps its
    half-word gap, with those answers in its key.
    """
    sizes = [[with_old_key(word.gap(n), passage) for n in _sizes(word, order)] for word in words]
    # A gap's rate depends on which other words are gapped, but not on how much of them shows.
    # So one trial test can hold each word's first size, another its second, and so on.
    trials = [
        [gaps[min(trial, len(gaps) - 1)] for gaps in sizes] for trial in range(max(map(len, sizes)))
    ]
    table = _predict(passage.text, trials, order)
    rows = zip(
        [*words] * len(trials),
        chain(*trials),
        table["error_rate"],
        table["alternatives"],
        strict=True,
    )
    clear = {gap: Choice(word, gap, rate) for word, gap, rate, others in rows if not others}
    unclear = set(words) - {choice.word for choice in clear.values()}
    keyed = _widen_keys(passage.text, words, trials[0], table[: len(words)], unclear, order)
    return sorted([*clear.values(), *keyed], key=lambda choice: choice.word.start)


def with_old_key(gap: Gap, passage: Passage) -> Gap:
    """Carry over the answers that the user's own key accepted for this word, where they fit."""
    words = [old.prefix + e for old in passage.gaps if old.end == gap.end for e in old.endings[1:]]
    return _accepting(gap, words)


def with_spellings(gap: Gap, order: Order) -> Gap:
    """Accept the word's other correct spellings that a taker could write."""
    return _accepting(gap, _spellings(gap, order))


def _spellings(gap: Gap, order: Order) -> list[str]:
    variants = key_variants(gap, order.language)
    return [v.word for v in variants if v.ending and (v.fits or not order.shows_length)]


def _sizes(word: Word, order: Order) -> list[int]:
    """The numbers of letters that may show: half, a letter more or less, and one."""
    half, length = len(word.gap().prefix) - len(word.head), len(word.body)
    others = () if order.half_words else (half - 1, half + 1, 1)
    # A cut next to an apostrophe would ask for the punctuation, or give it away.
    clean = [n for n in others if 0 < n < length and word.body[n - 1 : n + 1].isalpha()]
    return list(dict.fromkeys([half, *clean]))


def _predict(text: str, trials: list[list[Gap]], order: Order) -> pd.DataFrame:
    """Among the alternatives are the other spellings that a taker could write."""
    tests = {str(number): Passage(text, tuple(gaps)) for number, gaps in enumerate(trials)}
    table, alternatives = order.predict_gaps(tests), []
    for gap, others in zip(chain(*trials), table["alternatives"], strict=True):
        spellings = _spellings(gap, order)
        alternatives.append("|".join(filter(None, [*spellings, others])))
    return table.assign(alternatives=alternatives)


def _widen_keys(
    text: str,
    words: Sequence[Word],
    gaps: list[Gap],
    table: pd.DataFrame,
    unclear: set[Word],
    order: Order,
) -> list[Choice]:
    """Accept the other answers to the unclear words, and predict their gaps again."""
    keyed = gaps
    for _ in range(_MOST_ADDITIONS):
        wider = [
            _accepting(gap, others.split("|")) if word in unclear else gap
            for word, gap, others in zip(words, keyed, table["alternatives"], strict=True)
        ]
        if wider == keyed:
            break
        keyed, table = wider, _predict(text, [wider], order)
    return [
        Choice(word, new, rate, tuple(new.prefix + e for e in new.endings[len(old.endings) :]))
        for word, old, new, rate in zip(words, gaps, keyed, table["error_rate"], strict=True)
        if word in unclear
    ]


def _accepting(gap: Gap, words: Sequence[str]) -> Gap:
    shown, prefix = len(gap.prefix), normalise_answer(gap.prefix)
    fitting = [word[shown:] for word in words if normalise_answer(word[:shown]) == prefix]
    endings = [ending.upper() if gap.word.isupper() else ending for ending in fitting if ending]
    return replace(gap, endings=tuple(dict.fromkeys([*gap.endings, *endings])))
