"""Cut scores by the method of contrasting groups."""

import re
import unicodedata
import warnings
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import expit, fdtri, log_expit, logsumexp, softmax, stdtrit

from ctestlab.errors import InputError
from ctestlab.placement.bands import band_numbers, cut_points
from ctestlab.study.findings import counted, listed, quoted
from ctestlab.study.values import is_unknown, level

Method = Literal["logistic", "midpoint"]

MOST_BANDS = 20
SLOPE_SD = 5.0  # of the prior that keeps the slope finite where the groups do not overlap
_CUT_SD = 2.0  # of a cut's prior around the people's mean, in SDs of their abilities
_STEPS = np.sinh(np.linspace(-5, 5, 61)) / np.sinh(5)  # a grid from -1 to 1, finest at 0
ENOUGH_PEOPLE = 10  # in a band
_UNEQUAL, _NOTABLE = 3, 0.2  # a ratio of two bands' sizes, and the logits by which it moves a cut


def contrasting_groups(
    ability: pd.Series, shares: pd.DataFrame, method: Method = "logistic"
) -> pd.DataFrame:
    """Set cuts from abilities and `memberships`, as `ctestlab.Calibration.cuts` describes."""
    if method not in _METHODS:
        raise InputError(f"There is no method {method!r}. Choose {' or '.join(_METHODS)}.")
    ability = ability[shares.index]
    # People within a hundredth of a logit are pooled, so that 100,000 cost no more than 1,000.
    pooled = shares.groupby(ability.round(2)).sum()
    places, counts = pooled.index.to_numpy(), pooled.to_numpy()
    _check_separation(ability, shares, method, str(shares.columns.name))
    cuts, low, high = _METHODS[method](places, counts)
    return pd.DataFrame(
        {
            "band": list(shares),
            "lower": np.r_[np.nan, cuts],
            "low": np.r_[np.nan, np.minimum(low, cuts)],
            "high": np.r_[np.nan, np.maximum(high, cuts)],
            "people": shares.sum().to_numpy(),
            "mean_ability": band_means(ability, shares).to_numpy(),
        }
    ).round(4)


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


def doubts(cuts: pd.DataFrame, ability: pd.Series) -> dict[str, list[int]]:
    """Return what weakens the cuts, each with the rows of the bands that it concerns.

    A band is ``small`` or gets ``nobody``. With the band below, it is ``out of order``, or they
    ``overlap`` so much that their cut is not between their means, or are ``unequal`` in size.
    """
    below, mean = cuts.shift(), cuts["mean_ability"]
    rises = mean > below["mean_ability"]
    between = cuts["lower"].between(below["mean_ability"], mean, inclusive="neither")
    sizes = cuts["people"].rolling(2)
    lopsided = sizes.max() >= _UNEQUAL * sizes.min()
    moved = (cuts["lower"] - mean.rolling(2).mean()).abs() >= _NOTABLE
    found = {
        "small": cuts["people"] < ENOUGH_PEOPLE,
        "out of order": mean <= below["mean_ability"],
        "overlap": rises & ~between,
        "unequal": between & lopsided & moved,
        "nobody": ~cuts.index.isin(band_numbers(cut_points(cuts), ability)),
    }
    return {kind: np.flatnonzero(rows).tolist() for kind, rows in found.items() if rows.any()}


def memberships(ability: pd.Series, known: pd.Series, bands: Sequence[str] = ()) -> pd.DataFrame:
    """Return each person's share in each band, with the bands' columns from the weakest up.

    The share is 1 or 0, or a half each for a level such as B1/B2. People without a band have no
    row. CEFR levels keep their own order, and other bands are ordered by their mean ability,
    unless ``bands`` names them.
    """
    column = f"The column {quoted(str(known.name))}"
    labels = _spelt_alike(known.fillna("").astype(str), bands)
    names = [name for name in labels.unique() if name in bands or not is_unknown(name)]
    parts = {name: _parts(name, names, bands, known.name == "cefr") for name in names}
    there = list(dict.fromkeys(part for name in names for part in parts[name]))
    if absent := [name for name in bands if name not in there]:
        raise InputError(
            f"{column} has no band {listed(map(quoted, absent))}. "
            f"Choose from {listed(map(quoted, there), MOST_BANDS)}."
        )
    chosen = list(dict.fromkeys(bands)) or there
    if not 2 <= len(chosen) <= MOST_BANDS:
        found = f" ({listed(map(quoted, chosen), 4)})" if chosen else ""
        raise InputError(
            f"{column} gives {counted(len(chosen), 'band')}{found} for the people who were scored. "
            f"Cuts need a column that sorts them into 2 to {MOST_BANDS} levels or courses."
        )
    shares = pd.DataFrame(
        {
            band: labels.map({name: (band in own) / len(own) for name, own in parts.items()})
            for band in chosen
        }
    ).fillna(0.0)
    without = shares.sum(axis=1) == 0
    if without.any():
        values = listed(quoted(value) if value else "empty" for value in labels[without].unique())
        warnings.warn(
            f"{column} gives no band for {without.sum():,} of {len(labels):,} people ({values}). "
            "They were left out.",
            stacklevel=3,
        )
    if not bands:
        by_ability = band_means(ability, shares).sort_index().sort_values(kind="stable").index
        chosen = _in_cefr_order(list(by_ability))
    return shares.loc[~without, chosen].rename_axis(columns=known.name)


def band_means(ability: pd.Series, shares: pd.DataFrame) -> pd.Series:
    """Return the mean ability in each band."""
    return shares.T @ ability[shares.index] / shares.sum()


def _spelt_alike(labels: pd.Series, preferred: Sequence[str]) -> pd.Series:
    """Give each band its commonest spelling, so that case and spaces make no new one."""
    spellings: dict[str, str] = {}
    for label in [*preferred, *labels.value_counts().index]:
        spellings.setdefault(plainly(label), label.strip())
    return labels.map({label: spellings[plainly(label)] for label in labels.unique()})


def plainly(name: str) -> str:
    """Keep what tells a band's name from others. "B1+" is not "B1", but "b 1" is."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def _parts(name: str, names: list[str], chosen: Sequence[str], are_levels: bool) -> list[str]:
    """B1/B2 lies between two bands, unless it is the name of a course."""
    halves = (level(name) or "").split("/")
    if len(halves) < 2 or name in chosen:
        return [name]
    if are_levels:
        return list(dict.fromkeys(halves))
    others = {plainly(other): other for other in names}
    found = [others[half.lower()] for half in dict.fromkeys(halves) if half.lower() in others]
    return found if len(found) == 2 else [name]


def _in_cefr_order(names: list[str]) -> list[str]:
    """Sort names such as A2, B1.1, B1.2, B1+ and B1/B2. Any others stay as they are."""
    if not all(map(level, names)):
        return names
    # After the main level, "+" must sort behind the digits and before a second level.
    return sorted(names, key=lambda name: re.sub(r"[./–-]", "", plainly(name)).replace("+", ":"))
