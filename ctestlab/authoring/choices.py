"""The ways of gapping a word, and what the gap model makes of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from ctestlab.authoring.order import Order
from ctestlab.models.gaps import predict_gaps
from features.construction import Word
from features.passages import Gap, Passage, normalise_answer

_MOST_ADDITIONS = 3  # rounds; a word that joins the key can uncover another


@dataclass(frozen=True)
class Choice:
    """One way of gapping a word. ``added`` are the other right answers that joined its key."""

    word: Word
    gap: Gap
    error_rate: float
    added: tuple[str, ...] = ()


def mean_rate(choices: Sequence[Choice]) -> float:
    """The mean error rate of a test with these gaps."""
    return fmean(choice.error_rate for choice in choices)


def measure(passage: Passage, words: Sequence[Word], order: Order) -> list[Choice]:
    """Predict every size of gap for each word, in the test that gaps just these words.

    A gap's rate depends on which other words are gapped, and hardly on how much of them shows.
    So one trial test can hold each word's first size, another its second, and so on.
    """
    sizes = [[with_old_key(word.gap(n), passage) for n in _sizes(word, order)] for word in words]
    plain = {
        str(trial): tuple(gaps[min(trial, len(gaps) - 1)] for gaps in sizes)
        for trial in range(max(map(len, sizes)))
    }
    keyed, rates = _complete_keys(passage.text, plain, order)
    choices = {}
    for trial in plain:
        for word, own, gap, rate in zip(
            words, plain[trial], keyed[trial], rates[trial], strict=True
        ):
            added = tuple(gap.prefix + ending for ending in gap.endings[len(own.endings) :])
            choices.setdefault(own, Choice(word, gap, rate, added))
    return list(choices.values())


def _sizes(word: Word, order: Order) -> list[int]:
    """The numbers of letters that may show: half, a letter more or less, one, and all but one."""
    half, length = len(word.gap().prefix) - len(word.head), len(word.body)
    others = () if order.half_words else (half - 1, half + 1, 1, length - 1)
    # A cut next to an apostrophe would ask for the punctuation, or give it away.
    clean = [n for n in others if 0 < n < length and word.body[n - 1 : n + 1].isalpha()]
    return list(dict.fromkeys([half, *clean]))


def with_old_key(gap: Gap, passage: Passage) -> Gap:
    """Carry over the answers that the user's own key accepted for this word, where they fit."""
    words = [old.prefix + e for old in passage.gaps if old.end == gap.end for e in old.endings[1:]]
    return _accepting(gap, words)


def _accepting(gap: Gap, words: Sequence[str]) -> Gap:
    shown = len(gap.prefix)
    endings = [
        word[shown:]
        for word in words
        if normalise_answer(word[:shown]) == normalise_answer(gap.prefix) and word[shown:]
    ]
    if gap.word.isupper():
        endings = [ending.upper() for ending in endings]
    return replace(gap, endings=tuple(dict.fromkeys([*gap.endings, *endings])))


def _complete_keys(
    text: str, trials: Mapping[str, tuple[Gap, ...]], order: Order
) -> tuple[dict[str, tuple[Gap, ...]], dict[str, list[float]]]:
    """Add the other answers that fit to each key, and return the gaps with their error rates."""
    keyed, rates, unsettled = dict(trials), {}, list(trials)
    for additions in range(_MOST_ADDITIONS + 1):
        if not unsettled:
            break
        tests = {trial: Passage(text, keyed[trial]) for trial in unsettled}
        table = predict_gaps(tests, order.ability, order.first_language)
        unsettled = []
        for trial, rows in table.groupby("passage_id", sort=False):
            rates[trial] = rows["error_rate"].tolist()
            if rows["alternatives"].ne("").any() and additions < _MOST_ADDITIONS:
                others = rows["alternatives"].str.split("|")
                keyed[trial] = tuple(map(_accepting, keyed[trial], others))
                unsettled.append(trial)
    return keyed, rates
