"""Find a test of the wanted difficulty: survey the words, draft a test, measure it and mend it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from ctestlab.authoring.choices import Choice, mean_rate, measure
from ctestlab.authoring.order import TOLERANCE, Order
from ctestlab.placement.programme import Programme, count
from features.construction import Word, gappable_words
from features.keys import weakness
from features.passages import Passage

_CANDIDATES_FOR_A_GAP = 4  # the language model reads each one, so a long text offers only these
_FEWEST_CANDIDATES = 80
_MOST_DRAFTS = 6
_NEAR_ENOUGH = 0.012
_SLIGHT = 0.005  # a draft that falls only so far short of its plan is not worth another

# Costs, in squared percentage points: a gap ten points from the target costs 100. With the mean
# fixed, the least such cost gives the most information, the sum of rate × (1 − rate).
_RESIZED = 150  # for a letter away from the half-word rule, and more for each further one
_NEIGHBOURS = 600  # for two gaps in a row
_CROWDED = 1200  # for each gap too many or too few in a part of the text
_UNTRIED = 1500  # for a word that the last draft did not gap
_NAME = 3000
_REPEATED = 3000  # for each further gap on the same word
# Points that the mean may miss by, and the cost for each point of the sum beyond that. The last
# cost is so high that everything else gives way.
_MISSES = ((0.2, 60), (1.0, 10_000))
# Except these: a gap that a teacher would reject, and a second answer, which may spoil the key.
_WEAK = 300_000
_SECOND_ANSWER = 1_000_000
_GAPS_IN_A_PART = 4


class Search:
    """The ways of gapping one passage, each with the error rate that was last measured for it."""

    def __init__(self, passage: Passage, order: Order) -> None:
        self.passage, self.order = passage, order
        self.words = gappable_words(passage.text, order.language)
        self._survey = [
            choice
            for group in _without_neighbours(_candidates(self.words, order), self.words)
            for choice in measure(passage, group, order)
        ]

    def nearest(self, target: float) -> list[Choice]:
        """Return the gaps of the best test found; 0 asks for the easiest and 1 for the hardest.

        Gaps affect each other, so a draft is measured as a whole. Resizing its gaps then mends
        most misses, and costs the language model nothing. Otherwise some words are exchanged.
        """
        known, tried = self._survey, list[Word]()
        drafts: list[list[Choice]] = []
        for _ in range(_MOST_DRAFTS):
            plan = self._select(known, target, tried)
            words = [choice.word for choice in plan]
            if words == tried:
                break
            measured = measure(self.passage, words, self.order)
            drafts.append(self._select(measured, target))
            (additions, miss), hoped = _faults(drafts[-1], target), _faults(plan, target)
            if additions <= hoped[0] and miss <= max(_NEAR_ENOUGH, hoped[1] + _SLIGHT):
                break
            known, tried = [c for c in known if c.word not in words] + measured, words
        return min(drafts, key=lambda draft: _shortcomings(draft, target))

    def _select(
        self, choices: Sequence[Choice], target: float, tried: Collection[Word] = ()
    ) -> list[Choice]:
        """Return the cheapest gaps whose rates average to the target, in reading order.

        Words that were ``tried`` are preferred, since they were measured in each other's company.
        """
        words, order = self.words, self.order
        programme, gaps = Programme(), order.gap_count
        points, of_word = {}, defaultdict[Word, list[int]](list)
        for choice in choices:
            untried = bool(tried) and choice.word not in tried
            variable = programme.variable(self._cost(choice, target) + _UNTRIED * untried)
            points[variable] = round(100 * choice.error_rate)
            of_word[choice.word].append(variable)

        def gaps_on(some: Sequence[Word]) -> dict[int, float]:
            return dict(count(variable for word in some for variable in of_word.get(word, ())))

        programme.require(count(points), gaps, gaps)
        for word in of_word:
            programme.require(gaps_on([word]), high=1)
        for places in order.forced_among(words).values():
            programme.require(gaps_on(places), low=1)
        for miss, cost in _MISSES:
            low, high = (round((100 * target + by) * gaps) for by in (-miss, miss))
            programme.prefer(points, cost, low, high)
        for pair in pairwise(words):
            if all(word in of_word for word in pair):
                programme.prefer(gaps_on(pair), _NEIGHBOURS, high=1)
        for same in _repeated(list(of_word)):
            programme.prefer(gaps_on(same), _REPEATED, high=1)
        parts = _parts_of(words, max(2, gaps // _GAPS_IN_A_PART))
        for part in parts:
            fair = gaps / len(parts)
            programme.prefer(gaps_on(part), _CROWDED, int(np.ceil(fair - 1)), int(fair + 1))
        taken = programme.solve()
        chosen = [
            choice for choice, variable in zip(choices, points, strict=True) if taken[variable]
        ]
        return sorted(chosen, key=lambda choice: choice.word.start)

    def _cost(self, choice: Choice, target: float) -> float:
        resized = abs(len(choice.gap.prefix) - len(choice.word.gap().prefix))
        return (
            (round(100 * choice.error_rate) - round(100 * target)) ** 2
            + _RESIZED * resized * (resized + 1) // 2
            + _NAME * choice.word.is_name
            + _WEAK * bool(weakness(choice.gap, self.passage.text, self.order.language))
            + _SECOND_ANSWER * bool(choice.added)
        )


def _faults(draft: Sequence[Choice], target: float) -> tuple[int, float]:
    """Return the number of gaps with a second answer, and the distance from the target."""
    return sum(bool(choice.added) for choice in draft), abs(mean_rate(draft) - target)


def _shortcomings(draft: Sequence[Choice], target: float) -> tuple[bool, int, float]:
    additions, miss = _faults(draft, target)
    return miss > TOLERANCE, additions, miss


def _candidates(words: Sequence[Word], order: Order) -> list[Word]:
    """Of a long text, take words of all lengths from every part, and the forced ones."""
    allowed = [word for word in words if not order.forbids(word)]
    most = max(_FEWEST_CANDIDATES, _CANDIDATES_FOR_A_GAP * order.gap_count)
    if len(allowed) <= most:
        return allowed
    taken = {places[0] for places in order.forced_among(words).values()}
    for part in _parts_of(allowed, most // _CANDIDATES_FOR_A_GAP):
        plain = [word for word in part if not word.is_name] or part
        by_length = sorted(plain, key=lambda word: len(word.body))
        ranks = np.linspace(0, len(by_length) - 1, _CANDIDATES_FOR_A_GAP).round().astype(int)
        taken.update(by_length[rank] for rank in ranks)
    return [word for word in allowed if word in taken]


def _without_neighbours(candidates: list[Word], words: Sequence[Word]) -> list[list[Word]]:
    """Share the candidates among as few trial tests as leave each gap most of its context."""
    gapped = set(candidates)
    in_a_row = sum(first in gapped and second in gapped for first, second in pairwise(words))
    trials = 1 if in_a_row <= len(candidates) / 4 else 2
    return [candidates[first::trials] for first in range(trials)]


def _parts_of(words: Sequence[Word], number: int) -> list[Sequence[Word]]:
    """Cut the words into so many runs of nearly equal length."""
    edges = [len(words) * part // number for part in range(number + 1)]
    return [words[start:end] for start, end in pairwise(edges)]


def _repeated(words: Sequence[Word]) -> list[list[Word]]:
    places = defaultdict(list)
    for word in words:
        places[word.body.lower()].append(word)
    return [same for same in places.values() if len(same) > 1]
