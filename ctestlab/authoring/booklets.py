"""Choose booklets of rising difficulty from candidate texts, parallel if there are several."""

import warnings
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from ctestlab.authoring.ctests import CTest, make_ctest, unfit, unmatched
from ctestlab.authoring.order import TOLERANCE, Order
from ctestlab.authoring.programme import Programme, count
from ctestlab.errors import InputError
from features.passages import Passage
from features.progress import progress

_RISE = 0.1  # around a target, from so far below it to so far above
_SPARE = 2  # the solver sees so many texts for each that it needs
_NEAR = 5  # thousandths between two booklets that count as nothing
_UNEQUAL = 2000  # for each further one between their sums; a text costs the square of its miss


def make_booklets(
    passages: Mapping[str, Passage], texts: int, booklets: int = 1, order: Order | None = None
) -> dict[str, CTest]:
    """Choose booklets of so many texts each, easiest first, with equal mean error rates.

    Without a target, a booklet's standard tests span the candidates' range. With one, they are
    tuned to rise from 0.1 below it to 0.1 above. No text is used twice. A candidate that cannot
    be gapped gives a warning, and so do booklets that are more than 0.02 apart.

    Returns:
        The chosen tests by id, booklet after booklet, each with its ``booklet`` number.

    Raises:
        InputError: if too few candidates can be used.
    """
    order = order or Order()
    if texts < 1 or booklets < 1:
        raise InputError(f"{booklets} booklets of {texts} texts is nothing. Ask for one or more.")
    # A text is judged by a standard test even where it will be tuned.
    as_standard = replace(order, target=None, gaps=order.gap_count) if order.target else order
    usable = _usable(passages, as_standard, texts * booklets)
    steps = progress(usable.items(), "Measuring the candidates")
    standard = {passage_id: make_ctest(passage, as_standard) for passage_id, passage in steps}
    rates = np.array([test.error_rate for test in standard.values()])
    goals = _goals(rates, texts, booklets, order.target)
    chosen = arrange(rates, goals, booklets, balanced=order.target is None)
    tests: dict[str, CTest] = {}
    for number, booklet in enumerate(progress(chosen, "Writing the booklets"), start=1):
        ids = [list(usable)[index] for index in booklet]
        made = {
            id_: make_ctest(usable[id_], replace(order, target=float(goal)))
            if order.target
            else standard[id_]
            for id_, goal in zip(ids, goals, strict=True)
        }
        rising = sorted(made.items(), key=lambda pair: pair[1].error_rate)
        tests |= {id_: replace(test, booklet=number) for id_, test in rising}
    means = list(booklet_means(tests).values())
    if np.ptp(means) > TOLERANCE:
        remedy = "Give more candidates" + (
            "." if order.target else ", or a target to tune them to."
        )
        warnings.warn(
            f"The booklets are not parallel: their error rates run from {min(means):.2f} to "
            f"{max(means):.2f}. {remedy}",
            stacklevel=2,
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
        number: float(np.concatenate([test.gaps["error_rate"] for test in group.values()]).mean())
        for number, group in by_booklet(tests).items()
    }


def _usable(passages: Mapping[str, Passage], order: Order, needed: int) -> dict[str, Passage]:
    faults, first_with = unfit(passages, order), dict[str, str]()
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


def arrange(rates: np.ndarray, goals: np.ndarray, booklets: int, balanced: bool) -> np.ndarray:
    """Give each place of each booklet a text near its goal; ``balanced`` evens out the sums.

    Returns:
        Indices into ``rates``, of shape (booklets, places).
    """
    thousandths, wanted = np.round(1000 * rates), np.round(1000 * goals)
    misses = np.square(thousandths[:, None] - wanted)
    places, nearest = linear_sum_assignment(np.repeat(misses.T, booklets, axis=0))
    if booklets == 1 or not balanced:
        return nearest[places].reshape(len(goals), booklets).T
    _, spare = linear_sum_assignment(np.repeat(misses.T, _SPARE * booklets, axis=0))
    shortlist = np.union1d(nearest, spare)
    programme = Programme()
    slots = np.array(
        [
            [
                [programme.variable(miss) for miss in misses[shortlist, place]]
                for place in range(len(goals))
            ]
            for _ in range(booklets)
        ]
    )  # booklet, place, text
    for slot in slots.reshape(-1, len(shortlist)):
        programme.require(count(slot), 1, 1)
    for uses in slots.reshape(-1, len(shortlist)).T:
        programme.require(count(uses), high=1)
    lowest = programme.variable(0, most=np.inf)
    excess = programme.variable(_UNEQUAL, most=np.inf)
    points = np.tile(thousandths[shortlist].astype(int), len(goals))
    for booklet in slots:
        total = dict(zip(booklet.ravel().tolist(), points.tolist(), strict=True)) | {lowest: -1}
        programme.require(total, low=0)
        programme.require(total | {excess: -1}, high=_NEAR * len(goals))
    return shortlist[programme.solve()[slots].argmax(axis=2)]
