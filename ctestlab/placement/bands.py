"""Put people into bands, and say how often that is right.

A table of *cuts* has a row for each band, from the weakest up: its name, ``band``, and ``lower``,
the ability in logits at which it begins. The first band has none.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from ctestlab.errors import InputError

SURE = 0.8  # someone whose band is less likely than this to be right is borderline
_Z90 = ndtri(0.95)


def cut_points(cuts: pd.DataFrame) -> np.ndarray:
    """Return the abilities at which the second and later bands begin, shape (bands - 1,)."""
    points = cuts["lower"].to_numpy(float)[1:]
    if not (len(points) and np.isfinite(points).all() and (np.diff(points) > 0).all()):
        raise InputError(
            "Cuts need two bands or more, from the weakest up, and a rising `lower` for each "
            "but the first."
        )
    return points


def band_numbers(points: np.ndarray, ability: ArrayLike) -> np.ndarray:
    """Number each ability's band from 0. An ability exactly at a cut is in the band above."""
    return np.searchsorted(points, ability, side="right")


def band_chances(points: np.ndarray, ability: ArrayLike, se: ArrayLike) -> np.ndarray:
    """Return the probability that the true ability lies in each band, shape (people, bands)."""
    below = ndtr((points - np.asarray(ability)[:, None]) / np.asarray(se)[:, None])
    return np.diff(below, prepend=0, append=1, axis=1)


def band_probability(points: np.ndarray, ability: ArrayLike, se: ArrayLike) -> np.ndarray:
    """Return the probability that each person's band is the right one, shape (people,)."""
    chances = band_chances(points, ability, se)
    return chances[np.arange(len(chances)), band_numbers(points, ability)]


def with_bands(table: pd.DataFrame, cuts: pd.DataFrame) -> pd.DataFrame:
    """Add ``band``, ``band_probability`` and ``borderline`` to a table of ``ability`` and ``se``.

    The table's rows may be people, or the raw scores of a booklet.
    """
    points = cut_points(cuts)
    probability = band_probability(points, table["ability"], table["se"]).round(6)
    return table.assign(
        band=cuts["band"].to_numpy()[band_numbers(points, table["ability"])],
        band_probability=probability,
        borderline=probability < SURE,
    )


def classification(people: pd.DataFrame, cuts: pd.DataFrame) -> pd.DataFrame:
    """Return Rudner's classification accuracy and consistency, from ``ability`` and ``se``.

    Accuracy is the expected share of people whose true ability lies in their band. Consistency
    is the expected share whom two parallel tests would put in the same band.

    Returns:
        A row for the ``decision`` ``all bands``, then one for each cut alone, such as ``A | B``.
        ``accuracy`` and ``consistency`` have the ends of 90% intervals in ``_low`` and ``_high``;
        ``kappa`` is the consistency beyond chance, and ``borderline`` a share of the people.
    """
    points, names = cut_points(cuts), cuts["band"].tolist()
    decisions = [("all bands", points)]
    decisions += [(f"{names[n]} | {names[n + 1]}", points[[n]]) for n in range(len(points))]
    rows = []
    for decision, own in decisions:
        chances = band_chances(own, people["ability"], people["se"])
        right = band_probability(own, people["ability"], people["se"])
        same, by_chance = np.square(chances).sum(axis=1), np.square(chances.mean(axis=0)).sum()
        rows.append(
            {
                "decision": decision,
                **_mean_with_interval("accuracy", right),
                **_mean_with_interval("consistency", same),
                "kappa": (same.mean() - by_chance) / (1 - by_chance) if by_chance < 1 else np.nan,
                "borderline": np.mean(right.round(6) < SURE),
            }
        )
    return pd.DataFrame(rows)


def halving_length(
    people: pd.DataFrame, cuts: pd.DataFrame, prior_sd: float, link_se: float
) -> float:
    """Return how many times as long a test must be to leave half as many people borderline.

    Each person's information grows with the length, and their estimate moves by what is learnt.
    ``link_se`` is the part of their ``se`` that no length removes. If twenty times the length
    would not do, the result is infinite.
    """
    points, typical = cut_points(cuts), people.sample(min(len(people), 500), random_state=0)
    ability, variance = typical["ability"].to_numpy(), typical["se"].to_numpy() ** 2 - link_se**2
    variance, draws = variance.clip(1e-4, prior_sd**2), ndtri(np.linspace(0.01, 0.99, 50))
    wanted = np.mean(typical["band_probability"] < SURE) / 2
    for times in np.geomspace(1.05, 20, 100):
        left = 1 / (times / variance - (times - 1) / prior_sd**2)
        later = ability + np.outer(draws, np.sqrt((variance - left).clip(min=0)))
        se = np.tile(np.sqrt(left + link_se**2), len(draws))
        if np.mean(band_probability(points, later.ravel(), se) < SURE) <= wanted:
            return float(times)
    return np.inf


def band_table(scores: pd.DataFrame, cuts: pd.DataFrame) -> pd.DataFrame:
    """Return the raw scores that belong to each band, for marking on paper.

    Args:
        scores: ``correct``, ``ability`` and ``se`` for every raw score. A column ``booklet`` or
            ``form`` may tell several tests apart, and is kept.

    Returns:
        ``band``, its ``lowest`` and ``highest`` score, and its ``borderline`` scores as text, such
        as ``41–43, 58``. A band that no score reaches has no row.
    """
    banded = with_bands(scores, cuts).sort_values("correct", kind="stable")
    tests = [name for name in ("booklet", "form") if name in scores]
    rows = [
        (*key, own["correct"].min(), own["correct"].max(), _runs(own["correct"][own["borderline"]]))
        for key, own in banded.groupby([*tests, "band"])
    ]
    table = pd.DataFrame(rows, columns=[*tests, "band", "lowest", "highest", "borderline"])
    return table.sort_values([*tests, "lowest"], ignore_index=True)


def _mean_with_interval(name: str, shares: np.ndarray) -> dict[str, float]:
    mean, margin = shares.mean(), _Z90 * pd.Series(shares).sem()
    low, high = np.clip([mean - margin, mean + margin], 0, 1)
    return {name: mean, f"{name}_low": low, f"{name}_high": high}


def _runs(scores: pd.Series) -> str:
    runs = scores.groupby((scores.diff() != 1).cumsum()).agg(["min", "max"])
    return ", ".join(f"{low}–{high}" if high > low else f"{low}" for low, high in runs.to_numpy())
