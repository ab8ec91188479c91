"""Choose booklets of rising difficulty from candidate texts, parallel if there are several."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np

from ctestlab.authoring.arranging import arrange
from ctestlab.authoring.ctests import CTest, draft, finish
from ctestlab.authoring.fitness import require_rates, settle, unfit, unmatched
from ctestlab.authoring.order import TOLERANCE, Order
from ctestlab.authoring.prediction import predict_difficulty
from ctestlab.errors import InputError
from ctestlab.study.findings import listed
from features.parallel import progress
from features.passages import Passage

_RISE = 0.1  # around a target, from so far below it to so far above
_CLEARLY_HARDER = 0.5  # logits, about half a level


def make_booklets(
    passages: Mapping[str, Passage], texts: int, booklets: int = 1, order: Order | None = None
) -> dict[str, CTest]:
    """Choose booklets of so many texts each, easiest first, with equal mean error rates.

    Without a target, a booklet's standard tests span the candidates' range. With one, they are
    tuned to rise from 0.1 below it to 0.1 above. No text is used twice, and the texts' own
    difficulties rise too, where the candidates allow it. A candidate that cannot be gapped gives a
    warning, and so do booklets that are more than 0.02 apart.

    Returns:
        The chosen tests by id, booklet after booklet, each with its ``booklet`` number.

    Raises:
        InputError: if too few candidates can be used.
    """
    if texts < 1 or booklets < 1:
        raise InputError(f"{booklets} booklets of {texts} texts is nothing. Ask for one or more.")
    order, foreign = settle(order or Order(), passages)
    require_rates(order, "--booklet")
    # A text is judged by a standard test even where it will be tuned.
    as_standard = replace(order, target=None, gaps=order.gap_count) if order.target else order
    usable = _usable(passages, as_standard, texts * booklets, foreign)
    steps = progress(usable.items(), "Gapping the candidates")
    standard = finish({id_: draft(passage, as_standard) for id_, passage in steps}, as_standard)
    rates = np.array([test.error_rate for test in standard.values()])
    difficulty = dict(zip(usable, predict_difficulty(usable, order), strict=True))
    goals = _goals(rates, texts, booklets, order.target)
    chosen = arrange(rates, np.array([*difficulty.values()]), goals, booklets, bool(order.target))
    tests: dict[str, CTest] = {}
    for number, booklet in enumerate(progress(chosen, "Writing the booklets"), start=1):
        ids = [list(usable)[index] for index in booklet]
        made = {id_: standard[id_] for id_ in ids}
        if order.target:
            orders = {i: replace(order, target=float(g)) for i, g in zip(ids, goals, strict=True)}
            made = finish({id_: draft(usable[id_], orders[id_]) for id_ in ids}, order)
        rising = sorted(made, key=lambda id_: made[id_].error_rate)
        tests |= {id_: replace(made[id_], booklet=number) for id_ in rising}
        _warn_if_falling(number, {id_: difficulty[id_] for id_ in rising}, order)
    _warn_if_unequal(tests, order)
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
        number: float(np.concatenate([test.gaps["error_rate"] for test in group.values()]).mean())
        for number, group in by_booklet(tests).items()
    }


def _usable(
    passages: Mapping[str, Passage], order: Order, needed: int, foreign: dict[str, str]
) -> dict[str, Passage]:
    faults, first_with = unfit(passages, order) | foreign, dict[str, str]()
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
        warnings.warn(f"{fault} It is left out.", stacklevel=3)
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


def _warn_if_falling(number: int, difficulty: Mapping[str, float], order: Order) -> None:
    falls = [
        f"{first!r} comes before {second!r}"
        for first, second in combinations(difficulty, 2)
        if difficulty[first] - difficulty[second] > _CLEARLY_HARDER
    ]
    if falls:
        remedy = "Give more candidates" + ("" if order.target else ", or a --target")
        warnings.warn(
            f"In booklet {number}, {listed(falls)}: the earlier text is harder to read, as "
            f"`ctestlab predict` says, but its gaps are easier. {remedy}, to make both rise.",
            stacklevel=3,
        )


def _warn_if_unequal(tests: Mapping[str, CTest], order: Order) -> None:
    means = list(booklet_means(tests).values())
    if np.ptp(means) > TOLERANCE:
        remedy = "Give more candidates" + (
            "" if order.target else ", or a --target to tune them to"
        )
        warnings.warn(
            f"The booklets are not parallel: their error rates run from {min(means):.2f} to "
            f"{max(means):.2f}. {remedy}.",
            stacklevel=3,
        )
