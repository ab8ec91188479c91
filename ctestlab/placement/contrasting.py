"""Cut scores by the method of contrasting groups."""

import warnings
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, fdtri, log_expit, logsumexp, softmax, stdtrit

from ctestlab.errors import InputError
from ctestlab.placement.bands import band_numbers
from ctestlab.placement.groups import band_means, memberships
from ctestlab.study import LEVELS
from ctestlab.study.findings import counted, listed, quoted

Method = Literal["logistic", "midpoint"]

SLOPE_SD = 5.0  # of the prior that keeps the slope finite where the groups do not overlap
_CUT_SD = 2.0  # of a cut's prior around the people's mean, in SDs of their abilities
_STEPS = np.sinh(np.linspace(-5, 5, 61)) / np.sinh(5)  # a grid from -1 to 1, finest at 0
_ENOUGH_PEOPLE = 10  # in a band
_UNEQUAL, _NOTABLE = 3, 0.2  # a ratio of two bands' sizes, and the logits by which it moves a cut


def contrasting_groups(
    ability: pd.Series, known: pd.Series, method: Method = "logistic", bands: Sequence[str] = ()
) -> pd.DataFrame:
    """Set cuts from people whose band is known. Whatever weakens them gives a warning.

    Args:
        ability: in logits.
        known: the same people's levels or courses, as text; empty if unknown.
        method: ``logistic`` cuts where a person is as likely to belong above as below, which
            misplaces the fewest in an intake like this one. ``midpoint`` cuts halfway between
            two bands' means, whatever their sizes.
        bands: the bands to use, from the weakest up. By default all, ordered by mean ability,
            or as the CEFR orders them if they are its levels.

    Returns:
        ``band``, its cut ``lower`` (NaN for the first), the cut's 90% interval ``low``
        and ``high``, and the band's ``people`` and ``mean_ability``.

    Raises:
        InputError: if there are no two bands, or ability does not tell them apart.
    """
    if method not in _METHODS:
        raise InputError(f"There is no method {method!r}. Choose {' or '.join(_METHODS)}.")
    ability = ability.dropna()
    shares = memberships(ability, known.reindex(ability.index), bands)
    ability = ability[shares.index]
    # People within a hundredth of a logit are pooled, so that 100,000 cost no more than 1,000.
    pooled = shares.groupby(ability.round(2)).sum()
    places, counts = pooled.index.to_numpy(), pooled.to_numpy()
    _check_separation(ability, shares, method, str(known.name))
    cuts, low, high = _METHODS[method](places, counts)
    table = pd.DataFrame(
        {
            "band": shares.columns,
            "lower": np.r_[np.nan, cuts],
            "low": np.r_[np.nan, np.minimum(low, cuts)],
            "high": np.r_[np.nan, np.maximum(high, cuts)],
            "people": shares.sum().to_numpy(),
            "mean_ability": band_means(ability, shares).to_numpy(),
        }
    ).round(4)
    for doubt in _doubts(table, ability):
        warnings.warn(doubt, stacklevel=2)
    return table


def _midpoint(places: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return the cuts and the ends of their t intervals, with one variance for all bands."""
    sizes = counts.sum(axis=0)
    means, freedom = places @ counts / sizes, sizes.sum() - len(sizes)
    variance = np.sum(counts * np.square(places[:, None] - means)) / max(freedom, 1)
    margin = stdtrit(freedom, 0.95) * np.sqrt(variance * (1 / sizes[1:] + 1 / sizes[:-1])) / 2
    return (means[1:] + means[:-1]) / 2 + np.outer([0, -1, 1], margin)


def _logistic(places: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Fit P(above cut k) = σ(β θ − α_k) by Newton's method; return α_k / β and its interval.

    ``counts`` has shape (places, bands). The common slope keeps the cuts in order.
    """
    total, cuts = counts.sum(axis=1, keepdims=True), counts.shape[1] - 1
    above = total - counts.cumsum(axis=1)[:, :-1]
    design = np.column_stack([places.repeat(cuts), -np.tile(np.eye(cuts), (len(places), 1))])
    # Each person enters once for each cut, and so does the prior.
    penalty = np.diag(np.r_[cuts / SLOPE_SD**2, np.full(cuts, 1e-9)])
    weights, people = np.zeros(1 + cuts), total.repeat(cuts)
    for _ in range(100):
        chance = expit(design @ weights)
        gradient = (above.ravel() - people * chance) @ design - weights @ penalty
        curvature = design.T * (people * chance * (1 - chance)) @ design + penalty
        step = np.linalg.solve(curvature, gradient)
        # A full step can overshoot where a band has next to no weight.
        weights += step / max(1, np.abs(step).max() / 4)
        if np.abs(step).max() < 1e-5:
            break
    slope = max(weights[0], 0.01)
    found = weights[1:] / slope
    return np.vstack([found, _credible(places, above, total - above, slope, found)])


def _credible(
    places: np.ndarray, above: np.ndarray, below: np.ndarray, slope: float, cuts: np.ndarray
) -> np.ndarray:
    """Return the 5% and 95% points of each cut's posterior, from a grid around the estimates.

    A bootstrap is too narrow for a class: it never sees an overlap that the sample lacks.
    """
    people = (above + below)[:, 0]
    mean = np.average(places, weights=people)
    sd = np.sqrt(np.average(np.square(places - mean), weights=people))
    slopes, grid = slope * np.exp(2.5 * _STEPS[::2]), cuts[:, None] + 4 * sd * _STEPS
    logits = (each * (places - grid[..., None]) for each in slopes)
    joint = np.array(  # slope, cut, grid
        [np.sum(above.T[:, None] * z + people * log_expit(-z), axis=2) for z in logits]
    )
    joint += np.log(np.gradient(_STEPS)) - np.square((grid - mean) / (_CUT_SD * sd)) / 2
    of_slope = np.log(np.gradient(slopes)) - np.square(slopes / SLOPE_SD) / 2
    of_slope += logsumexp(joint, axis=2).sum(axis=1)
    shares = np.tensordot(softmax(of_slope), softmax(joint, axis=2), 1)
    passed = shares.cumsum(axis=1) - shares / 2
    return np.array([np.interp([0.05, 0.95], *own) for own in zip(passed, grid, strict=True)]).T


_METHODS = {"logistic": _logistic, "midpoint": _midpoint}


def _check_separation(ability: pd.Series, shares: pd.DataFrame, method: str, column: str) -> None:
    """Refuse bands whose means do not rise, or differ by no more than chance."""
    means, sizes = band_means(ability, shares), shares.sum()
    described = listed((f"{quoted(band)} {mean:.2f}" for band, mean in means.items()), len(means))
    start = f"The mean abilities by {quoted(column)} are {described}."
    if method == "midpoint":
        if (means.diff() <= 0).any():
            raise InputError(
                f"{start} Midpoints need them to rise. Merge the bands that are out of order, "
                "name the others with --band, or use --method logistic."
            )
        return
    grand = means @ sizes / sizes.sum()
    between = np.square(means - grand) @ sizes
    within = (np.square(ability.to_numpy()[:, None] - means.to_numpy()) * shares.to_numpy()).sum()
    freedom = len(means) - 1, sizes.sum() - len(means)
    differ = between * freedom[1] > fdtri(*freedom, 0.95) * within * freedom[0]
    if not (differ and (means - grand) * sizes @ np.arange(len(means)) > 0):
        raise InputError(
            f"{start} They do not rise by more than chance would explain, so no cut tells these "
            "groups apart. Check the column, or add people. --method midpoint cuts between the "
            "means all the same."
        )


def _doubts(table: pd.DataFrame, ability: pd.Series) -> list[str]:
    doubts = []
    if len(small := table[table["people"] < _ENOUGH_PEOPLE]):
        sizes = (f"{quoted(row.band)} has {row.people:g}" for row in small.itertuples())
        doubts.append(
            f"Few people: {listed(sizes, len(small))}. The cuts beside a band of under "
            f"{_ENOUGH_PEOPLE} are rough, as low and high show. Add people, merge bands, or name "
            "those that count with --band."
        )
    for below, above in pairwise(table.itertuples()):
        pair = f"{quoted(below.band)} and {quoted(above.band)}"
        middle = (below.mean_ability + above.mean_ability) / 2
        fewer, more = sorted([below.people, above.people])
        if above.mean_ability <= below.mean_ability:
            doubts.append(
                f"{pair} are out of order: their mean abilities are {below.mean_ability:.2f} and "
                f"{above.mean_ability:.2f}. Their cut rests on the other bands; consider merging."
            )
        elif not below.mean_ability < above.lower < above.mean_ability:
            doubts.append(
                f"{pair} overlap so much that their cut, {above.lower:.2f}, is not between their "
                f"means. Consider merging them; --method midpoint would cut at {middle:.2f}."
            )
        elif more >= _UNEQUAL * fewer and abs(above.lower - middle) >= _NOTABLE:
            doubts.append(
                f"{pair} have {below.people:g} and {above.people:g} people, and their cut assumes "
                "an intake in these proportions. If they only reflect who was tested, use "
                f"--method midpoint, which cuts at {middle:.2f} instead of {above.lower:.2f}."
            )
    placed = band_numbers(table["lower"].to_numpy()[1:], ability)
    if len(empty := table["band"][~table.index.isin(placed)]):
        doubts.append(
            f"These cuts put none of the {counted(len(ability), 'person', 'people')} in "
            f"{listed(map(quoted, empty))}."
        )
    return doubts


class FittedLevels(NamedTuple):
    """CEFR boundaries fitted to people's own levels.

    Attributes:
        cuts: as `contrasting_groups` returns them; None if the levels do not allow any.
        remarks: why there are no cuts, or what weakens them.
        people: how many have a level of their own.
        fitted_error: the mean distance from their own levels, in levels; or NaN.
    """

    cuts: pd.DataFrame | None
    remarks: list[str]
    people: int
    fitted_error: float


def fit_levels(ability: pd.Series, own: pd.Series) -> FittedLevels:
    """Fit boundaries to people's ``own`` levels.

    Both have a row for each person. A level is ``B1``, ``B1/B2`` or, if unknown, empty.
    """
    own = own[own.fillna("") != ""].rename("cefr")
    ability, given = ability[own.index], _level_numbers(own)
    try:
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as doubts:
            cuts = contrasting_groups(ability, own)
    except InputError as error:
        return FittedLevels(None, [str(error)], len(own), np.nan)
    fitted = _level_numbers(cuts["band"]).to_numpy()[band_numbers(cuts["lower"][1:], ability)]
    remarks = [str(doubt.message) for doubt in doubts or ()]
    return FittedLevels(cuts, remarks, len(own), float((fitted - given).abs().mean()))


def _level_numbers(levels: pd.Series) -> pd.Series:
    numbers = {name: np.mean([*map(LEVELS.index, name.split("/"))]) for name in levels.unique()}
    return levels.map(numbers).astype(float)
