"""Automated test assembly: give each place in each form a passage.

Parallel forms start from a mixed integer programme, whose cost is the mean error variance at the
abilities that matter, plus a charge for forms whose expected scores lie too far apart. Rising
booklets start from the texts nearest to each place's goal. Exchanges then improve on both.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ctestlab.placement.pool import Pool
from ctestlab.placement.programme import Programme, count

TOLERANCE = 1.0  # points in 100 between two forms' expected scores

_ABILITIES = np.arange(-6, 6.1, 0.75)  # at which the programme compares the forms
_FINELY = np.arange(-7, 7.1, 0.5)  # and the swaps that follow it
_SLACKS = 0.5, 1e-3  # a rough solution is nearly always a good enough start for swapping
_FEW_CHOICES = 60  # the solver is quick to find the best of so few
_MARGIN = 0.9  # of the tolerance, since the curves may part a little between those abilities
_SPARE = 3  # the solver sees so many sources for each that it needs
_TANGENTS = 1.1 ** np.arange(-8, 4)  # precisions, relative to the best that can be hoped for
# Costs, in units of which the least error variance has _WHOLE.
_WHOLE = 100_000
_A_POINT_APART = _WHOLE
_ALL_MOST_SEEN = _WHOLE // 50
# In a booklet, a text costs the square of its miss in thousandths of error rate. On that scale:
_NEAR = 2  # thousandths from the booklets' mean that count as nothing
_UNEQUAL = 20_000  # for each further one in a booklet's sum
_FALLING = 2000  # for each hundredth of a logit by which a text is easier than the one before
_CONSIDERED = 6  # texts for each one that is needed
_RESTARTS = 30

_ROUNDS, _MOST_MOVES = 300, 6000  # in a round, every place is filled afresh
_HEAT = 0.004, 0.001  # at first and at last, as shares of _WHOLE
_LENIENCE = 0.02  # of the penalty counts in a move, or no form could ever be left

Costs = tuple[np.ndarray, np.ndarray]


class Focus(NamedTuple):
    """The abilities at which a form should measure well, and weights that add up to 1."""

    abilities: np.ndarray
    weights: np.ndarray

    @classmethod
    def at_cuts(cls, points: np.ndarray) -> "Focus":
        """Weigh all cuts alike."""
        return cls(points, np.full(len(points), 1 / len(points)))

    @classmethod
    def on_population(cls, mean: float, sd: float) -> "Focus":
        """Average over a normal distribution, by Gauss–Hermite quadrature."""
        nodes, weights = np.polynomial.hermite_e.hermegauss(7)
        return cls(mean + sd * nodes, weights / weights.sum())


def anneal(
    forms: np.ndarray, source: np.ndarray, costs: Callable[[np.ndarray], Costs]
) -> np.ndarray:
    """Return the cheapest forms that simulated annealing meets, at worst those given.

    Each move gives one place to any passage of an unused source, or exchanges it with another.

    Args:
        forms: passages' numbers, shape (forms, length).
        source: a number for each passage; all the forms together hold at most one of each.
        costs: takes forms of shape (choices, forms, length) to each choice's cost and penalty.
    """
    passages, rng = np.arange(len(source)), np.random.default_rng(0)
    best, least = forms, np.sum(costs(forms[None])) / _WHOLE
    for heat in np.geomspace(*_HEAT, min(_ROUNDS, _MOST_MOVES // forms.size)):
        for place in range(forms.size):
            old, options = forms.flat[place], _exchanges(forms, place, passages)
            cost, penalty = np.round(np.divide(costs(options), _WHOLE), 6)
            taken = np.isin(source, source[forms]) & (source != source[old])
            taken[forms] = False
            cost[taken] = np.inf
            new = np.argmin(cost + _LENIENCE * penalty - heat * rng.gumbel(size=len(cost)))
            forms = options[new]
            if cost[new] + penalty[new] < least:
                best, least = forms, cost[new] + penalty[new]
    return best


def choose_booklets(
    rates: np.ndarray, difficulty: np.ndarray, goals: np.ndarray, booklets: int, tuned: bool
) -> np.ndarray:
    """Return places in ``rates`` for booklets that rise, shape (booklets, goals).

    Args:
        rates, difficulty: each text's standard error rate, and its own difficulty in logits.
        goals: the rate that is wanted at each place, rising.
        tuned: the tests will be tuned to their goals. Otherwise their rates must rise as they are,
            and should have the same sum in every booklet.
    """
    from scipy.optimize import linear_sum_assignment

    # Rounded, so that a prediction's last digits, which differ between machines, have no say.
    rates, goals = np.round(1000 * rates), np.round(1000 * goals)
    difficulty = np.round(100 * difficulty)

    def nearest(each: int) -> np.ndarray:
        return linear_sum_assignment(np.square(np.repeat(goals, each)[:, None] - rates))[1]

    def in_order(chosen: np.ndarray) -> np.ndarray:
        by = np.lexsort((rates[chosen], difficulty[chosen])[:: 1 if tuned else -1])
        return np.take_along_axis(chosen, by, axis=-1)

    def cheapest(options: np.ndarray) -> np.ndarray:
        chosen = in_order(options)
        falls = np.diff(-difficulty[chosen]).clip(min=0).sum(axis=2)
        sums = rates[chosen].sum(axis=2)
        apart = np.abs(sums - sums.mean(axis=1, keepdims=True)) - _NEAR * len(goals)
        cost = np.square(rates[chosen] - goals).sum(axis=2) + _FALLING * falls
        return options[(cost + _UNEQUAL * apart.clip(min=0) * (not tuned)).sum(axis=1).argmin()]

    def descend(chosen: np.ndarray) -> np.ndarray:
        before = None
        while before is None or (chosen != before).any():
            before = chosen
            for place in range(chosen.size):
                chosen = cheapest(np.concatenate([[chosen], _exchanges(chosen, place, pool)]))
        return chosen

    start = nearest(booklets).reshape(len(goals), booklets).T
    pool, rng = np.union1d(start, nearest(_CONSIDERED * booklets)), np.random.default_rng(0)
    best = descend(start)
    for _ in range(_RESTARTS):  # the penalties are too steep for `anneal`
        shaken = best
        for place in rng.integers(best.size, size=3):
            shaken = _exchanges(shaken, place, rng.choice(pool, 1))[0]
        best = cheapest(np.array([best, descend(shaken)]))
    return in_order(best)


def _exchanges(forms: np.ndarray, place: int, passages: np.ndarray) -> np.ndarray:
    """Put each passage in the place. One that is in use elsewhere changes with the one there."""
    options = np.where(forms.ravel() == passages[:, None], forms.flat[place], forms.ravel())
    options[:, place] = passages
    return options.reshape(-1, *forms.shape)


def choose_forms(
    pool: Pool, forms: int, length: int, focus: Focus, about: pd.DataFrame | None = None
) -> np.ndarray:
    """Return the passages of each form, as places in the pool, shape (forms, length).

    ``about`` has a row for each passage: its ``source``, of which all the forms together use at
    most one passage, and how many people have ``seen`` it.
    """
    if about is None:
        about = pd.DataFrame({"source": range(len(pool)), "seen": 0})
    about, prior = about.reset_index(drop=True), pool.prior_sd**-2
    information = pool.information(focus.abilities)
    precision = _best_precision(information, focus.weights, prior, forms, length)
    unit = _WHOLE / (focus.weights @ (1 / precision))
    wear = _ALL_MOST_SEEN / (forms * length) * about["seen"] / max(about["seen"].max(), 1)
    merit = unit / forms * information @ (focus.weights / precision**2) - wear
    about = _shortlist(about.assign(merit=merit.round(), wear=wear.round()), forms * length)

    programme = Programme()
    chosen = np.array([[programme.variable(w) for w in about["wear"]] for _ in range(forms)])
    for form in chosen:
        programme.require(count(form), length, length)
    for versions in about.groupby("source").indices.values():
        programme.require(count(chosen[:, versions].ravel()), high=1)
    for own, weight, best in zip(information[about.index].T, focus.weights, precision, strict=True):
        _charge_error(programme, chosen, own, prior, best, unit * weight)
    places = about.index.to_numpy()
    if forms == 1:
        return places[programme.solve()[chosen[0]] > 0][None]
    _charge_difference(programme, chosen, _curves(pool, _ABILITIES)[places], length)

    parts = np.c_[about["wear"], information[places], _curves(pool, _FINELY)[places]].round(4)

    def costs(options: np.ndarray) -> Costs:
        """The programme's, without its approximations."""
        sums = parts[options].sum(axis=2)
        worn, known, scores = np.split(sums, [1, 1 + len(focus.weights)], axis=2)
        variance = (unit / (prior + known) @ focus.weights).mean(axis=1)
        excess = (_apart(scores) - _MARGIN * TOLERANCE).clip(min=0)
        return variance + worn.sum(axis=(1, 2)), _A_POINT_APART * excess

    tries = []
    for slack in _SLACKS[-1:] if chosen.size <= _FEW_CHOICES else _SLACKS:
        found = np.nonzero(programme.solve(slack)[chosen])[1].reshape(forms, length)
        tries.append(places[anneal(found, about["source"].factorize()[0], costs)])
        if largest_difference(pool, tries[-1]) < TOLERANCE:
            break
    return min(tries, key=lambda tried: largest_difference(pool, tried))


def largest_difference(pool: Pool, forms: np.ndarray) -> float:
    """Return how far the forms' expected scores part at any ability, in points out of 100."""
    curves = _curves(pool.select(forms.ravel()), np.linspace(-10, 10, 201))
    return float(_apart(curves.reshape(*forms.shape, -1).sum(axis=1)))


def _curves(pool: Pool, abilities: np.ndarray) -> np.ndarray:
    return np.column_stack([pool.expected_scores(abilities), pool.gaps])


def _apart(scores: np.ndarray) -> np.ndarray:
    """Take shape (..., forms, abilities), with the number of gaps last, to points out of 100."""
    gaps = scores[..., -1:]
    # Where the forms differ in length, raw scores and percentages must both agree.
    shares = np.ptp(scores / gaps, axis=-2)
    raw = np.ptp(scores, axis=-2) / gaps.mean(axis=-2)
    return 100 * np.maximum(shares, raw).max(axis=-1)


def _best_precision(
    information: np.ndarray, weights: np.ndarray, prior: float, forms: int, length: int
) -> np.ndarray:
    """Return 1 / se² at each ability if no rule had to be kept, by Frank and Wolfe's method."""
    precision = np.full(len(weights), prior)
    for step in range(1, 21):
        best = np.argsort(-information @ (weights / precision**2))[: forms * length]
        precision += (prior + information[best].sum(axis=0) / forms - precision) / step
    return precision


def _shortlist(about: pd.DataFrame, needed: int) -> pd.DataFrame:
    """Keep the best versions of the best sources."""
    ranked = about.sort_values("merit", ascending=False, kind="stable")
    ranked = ranked.groupby("source").head(_SPARE)
    return ranked[ranked["source"].factorize()[0] < max(_SPARE * needed, 40)]


def _charge_error(
    programme: Programme,
    chosen: np.ndarray,
    information: np.ndarray,
    prior: float,
    best: float,
    cost: float,
) -> None:
    """Charge for 1 / precision at one ability. It is convex, so it lies above its tangents.

    Parallel forms have nearly the same information, so their mean stands for all of them.
    """
    added = programme.variable(0, np.inf, whole=False)  # in thousandths, over all forms
    programme.require(_sum(chosen, 1000 * information) | {added: -1}, 0, 0)
    variance = programme.variable(1, np.inf, whole=False)
    for touch in np.round(best * _TANGENTS, 3):
        slope = round(cost / touch**2, 1)
        terms = {variance: 1, added: slope / (1000 * len(chosen))}
        programme.require(terms, low=slope * (2 * touch - prior))


def _charge_difference(
    programme: Programme, chosen: np.ndarray, scores: np.ndarray, length: int
) -> None:
    """Keep the forms' expected scores, shape (passages, abilities), within a band."""
    points = 100_000 * scores / (length * scores[:, -1].mean())  # in thousandths of a point
    excess = programme.variable(_A_POINT_APART / 1000, np.inf, whole=False)
    for column in points.T:
        lowest = programme.variable(0, np.inf, whole=False)
        for form in chosen:
            lead = _sum(form, column) | {lowest: -1}
            programme.require(lead, low=0)
            programme.require(lead | {excess: -1}, high=1000 * _MARGIN * TOLERANCE)


def _sum(variables: np.ndarray, coefficients: np.ndarray) -> dict[int, float]:
    whole = np.broadcast_to(coefficients.round(), variables.shape)
    return dict(zip(variables.ravel().tolist(), whole.ravel().tolist(), strict=True))
