"""Turn passages into finished tests, alone or in booklets of rising difficulty."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ctestlab.authoring.choices import mean_rate, with_old_key, with_spellings
from ctestlab.authoring.order import TOLERANCE, Order, refusals, standard_test, unmatched
from ctestlab.authoring.search import Search
from ctestlab.errors import InputError
from ctestlab.placement.assembly import choose_booklets
from features.keys import Note, key_variants, weak_gaps
from features.parallel import progress
from features.passages import Passage, normalise_answer, parse_passage

_RISE = 0.1  # around a target, from so far below it to so far above
_NOT_PARALLEL = 0.05  # between booklets' error rates


@dataclass(frozen=True, eq=False)
class CTest:
    """A passage with its gaps and key.

    Attributes:
        order: what was asked of this passage.
        notes: what its author should check.
        kept: the gaps were the user's own.
        reach: if the target was missed, the lowest and highest error rates found for the text.
        gaps: a row a gap, as `predict_gaps` gives them, and ``added``: the whole words that
            joined the key, joined by ``|``.
        difficulty: in logits. The shipped weights give it only in a booklet, for the intact text.
        booklet: its booklet's number, from 1, if it is in one.
    """

    passage: Passage
    order: Order
    notes: tuple[Note, ...] = ()
    kept: bool = False
    reach: tuple[float, float] | None = None
    gaps: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    difficulty: float = np.nan
    booklet: int | None = None

    @property
    def error_rate(self) -> float:
        """The predicted share of wrong answers; NaN in a language without a model."""
        return float(self.gaps["error_rate"].mean())

    @property
    def missed(self) -> bool:
        """Whether it has a target, and lies too far from it."""
        return abs(self.error_rate - (self.order.target or self.error_rate)) > TOLERANCE


def make_ctests(
    passages: Mapping[str, Passage], order: Order, any_language: bool = False
) -> dict[str, CTest]:
    """Gap each passage, or raise an `InputError` that names all that cannot be."""
    order = order.ready_for(passages, "--target" if order.target else None)
    if faults := [*refusals(passages, order, any_language).values(), *unmatched(passages, order)]:
        raise InputError(*faults)
    steps = progress(passages.items(), "Writing the tests")
    return _predicted({id_: _draft(passage, order) for id_, passage in steps}, order)


def make_booklets(
    passages: Mapping[str, Passage],
    order: Order,
    texts: int,
    booklets: int = 1,
    any_language: bool = False,
) -> dict[str, CTest]:
    """Choose booklets of so many texts each, easiest first, with equal mean error rates."""
    if texts < 1 or booklets < 1:
        raise InputError(f"{booklets} booklets of {texts} texts is nothing. Ask for one or more.")
    order = order.ready_for(passages, "--booklet")
    # A text is judged by a standard test even where it will be tuned.
    as_standard = replace(order, target=None, gaps=order.gap_count) if order.target else order
    usable = _usable(passages, as_standard, texts * booklets, any_language)
    steps = progress(usable.items(), "Gapping the candidates")
    standard = _predicted({id_: _draft(passage, as_standard) for id_, passage in steps}, order)
    rates = np.array([test.error_rate for test in standard.values()])
    difficulty = pd.Series(order.predict_difficulty(usable), list(usable))
    goals = _goals(rates, texts, booklets, order.target)
    chosen = choose_booklets(rates, difficulty.to_numpy(), goals, booklets, bool(order.target))
    tests: dict[str, CTest] = {}
    for number, booklet in enumerate(progress(chosen, "Writing the booklets"), start=1):
        made = {id_: standard[id_] for id_ in difficulty.index[booklet]}
        if order.target:
            orders = {i: replace(order, target=float(g)) for i, g in zip(made, goals, strict=True)}
            made = _predicted({id_: _draft(usable[id_], orders[id_]) for id_ in made}, order)
        for id_, test in sorted(made.items(), key=lambda item: item[1].error_rate):
            own = difficulty[id_] if order.bank.is_pretrained else test.difficulty
            tests[id_] = replace(test, booklet=number, difficulty=own)
    if np.ptp(means := list(booklet_means(tests).values())) > _NOT_PARALLEL:
        raise InputError(
            f"These texts make no parallel booklets: the nearest have error rates from "
            f"{min(means):.2f} to {max(means):.2f}. Give more candidates, or "
            f"{'another' if order.target else 'a'} --target to tune them to."
        )
    return tests


def by_booklet(tests: Mapping[str, CTest]) -> dict[int | None, dict[str, CTest]]:
    """Group tests by their booklet's number, keeping their order."""
    groups: dict[int | None, dict[str, CTest]] = {}
    for passage_id, test in tests.items():
        groups.setdefault(test.booklet, {})[passage_id] = test
    return groups


def booklet_means(tests: Mapping[str, CTest]) -> dict[int | None, float]:
    """Return the predicted error rate over all the gaps of each booklet."""
    return {
        number: float(pd.concat(test.gaps["error_rate"] for test in group.values()).mean())
        for number, group in by_booklet(tests).items()
    }


def _draft(passage: Passage, order: Order) -> CTest:
    if passage.gaps and order.keeps_gaps:
        return CTest(passage, order, kept=True)
    if order.target:
        return _to_target(Search(passage, order), order.target)
    bare = [with_old_key(gap, passage) for gap in standard_test(passage.text, order).gaps]
    gaps = tuple(with_spellings(gap, order) for gap in bare)
    notes = [
        Note("added", number, new.prefix + ending)
        for number, (old, new) in enumerate(zip(bare, gaps, strict=True), start=1)
        for ending in new.endings[len(old.endings) :]
    ]
    return CTest(Passage(passage.text, gaps), order, tuple(notes))


def _to_target(search: Search, target: float) -> CTest:
    chosen, reach = search.nearest(target), None
    if abs(mean_rate(chosen) - target) > TOLERANCE:
        found = [chosen, search.nearest(0), search.nearest(1)]
        chosen = min(found, key=lambda gaps: round(abs(mean_rate(gaps) - target), 3))
        reach = min(map(mean_rate, found)), max(map(mean_rate, found))
    numbered = list(enumerate(chosen, start=1))
    notes = [Note("name", number) for number, choice in numbered if choice.word.is_name]
    notes += [Note("added", number, word) for number, choice in numbered for word in choice.added]
    passage = Passage(search.passage.text, tuple(choice.gap for choice in chosen))
    return CTest(passage, search.order, tuple(notes), reach=reach)


def _predicted(drafts: Mapping[str, CTest], order: Order) -> dict[str, CTest]:
    """Predict the drafts just as they will be read back, and complete their notes."""
    passages = {id_: parse_passage(draft.passage.marked()) for id_, draft in drafts.items()}
    tables = dict(iter(order.predict_gaps(passages).groupby("passage_id")))
    on_scale = np.nan if order.bank.is_pretrained else order.predict_difficulty(passages)
    tests = {}
    for id_, difficulty in pd.Series(on_scale, list(passages)).items():
        draft, passage = drafts[id_], passages[id_]
        gaps = tables[id_].drop(columns="passage_id").reset_index(drop=True)
        added = [note for note in draft.notes if note.kind == "added"]
        gaps["added"] = [
            "|".join(note.word for note in added if note.gap == n) for n in gaps["gap"]
        ]
        notes = *draft.notes, *_may_fit(passage, gaps, order), *weak_gaps(passage, order.language)
        test = replace(draft, passage=passage, notes=notes, gaps=gaps, difficulty=difficulty)
        tests[id_] = test if test.missed else replace(test, reach=None)
    return tests


def _may_fit(passage: Passage, gaps: pd.DataFrame, order: Order) -> list[Note]:
    """Other spellings are left out, since they get notes of their own."""
    notes = []
    for number, (gap, words) in enumerate(zip(passage.gaps, gaps["alternatives"], strict=True), 1):
        named = {"", *(normalise_answer(v.word) for v in key_variants(gap, order.language))}
        others = [word for word in words.split("|") if normalise_answer(word) not in named]
        notes += [Note("may_fit", number, word) for word in others]
    return notes


def _usable(
    passages: Mapping[str, Passage], order: Order, needed: int, any_language: bool
) -> dict[str, Passage]:
    faults, first_with = refusals(passages, order, any_language), dict[str, str]()
    for id_, passage in passages.items():
        words = " ".join(passage.text.split())
        if id_ not in faults and first_with.setdefault(words, id_) != id_:
            faults[id_] = f"Passage {id_!r}: It has the same text as {first_with[words]!r}."
    usable = {id_: passage for id_, passage in passages.items() if id_ not in faults}
    if len(usable) < needed:
        raise InputError(
            *faults.values(),
            f"This needs {needed} texts, and {len(usable)} of the {len(passages)} given can be "
            "used. Add candidates, or ask for fewer texts or booklets.",
        )
    if missing := unmatched(usable, order):
        raise InputError(*missing)
    for fault in faults.values():
        warnings.warn(f"{fault} It is left out.", stacklevel=4)
    return usable


def _goals(rates: np.ndarray, texts: int, booklets: int, target: float | None) -> np.ndarray:
    """The error rate that is wanted at each place in a booklet, evenly spaced."""
    if target is None:
        ranked = np.sort(rates)
        low, high = ranked[:booklets].mean(), ranked[-booklets:].mean()
    else:
        rise = min(_RISE, target / 2, (1 - target) / 2)
        low, high = target - rise, target + rise
    return np.linspace(low, high, texts) if texts > 1 else np.array([(low + high) / 2])
