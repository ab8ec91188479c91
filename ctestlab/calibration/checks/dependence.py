"""What the residuals still share once ability is taken out: pairs of gaps, passages, and more."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

import lltm
from ctestlab.calibration.checks.fit import Residuals, without_skew
from ctestlab.calibration.design import mean_by
from lltm.likelihood import AbilityGrid, integrate

LEAST_PEOPLE = 20  # who answered both gaps of a pair
EXCESS_MATTERS = 0.2  # Christensen, Makransky and Horton (2017)
SIMULATIONS = 19  # a sound test exceeds them all once in twenty times
_FALSE_ALARMS = 0.01  # the share of sound tests in which some pair is found
_MOST_GAPS, _MOST_CELLS, _MOST_PEOPLE = 400, 5e6, 2000  # of a table of people by gaps
_STRONG = 0.4  # a Q3; many neighbouring gaps have less, and the dispersion allows for them
_COMPONENTS = 3
PAIR = ["passage_id", "gap", "other_passage_id", "other_gap"]


class Testlet(NamedTuple):
    """The SD of a person's luck with a passage, in logits, and its 90% interval."""

    sd: float = np.nan
    low: float = np.nan
    high: float = np.nan


def testlet_sd(residuals: Residuals) -> Testlet:
    """Find the SD at which a person's passages would disagree as much as they do.

    Luck u adds I u to a passage's score, where I is its information. So each contrast's variance
    grows in a straight line with the variance of u, which the method of moments solves for.
    """
    design, posterior = residuals.design, residuals.posterior
    person, passage = design.sitting_person, design.sitting_passage
    compared = np.bincount(person)[person] > 1
    if len(np.unique(person[compared])) < LEAST_PEOPLE:
        return Testlet()
    information = posterior.sitting_information
    share = information / np.bincount(person, information)[person]
    chance = expit(posterior.ability[design.person] - residuals.difficulty[design.gap])
    # Luck adds to the covariances of a passage's gaps, but not to their own variances.
    shared = information**2 - np.bincount(design.sitting, (chance * (1 - chance)) ** 2)
    slope = shared * (1 - 2 * share) + share**2 * np.bincount(person, shared)[person]
    takers = np.bincount(passage, compared).clip(min=1)
    contrast = posterior.contrast - (np.bincount(passage, posterior.contrast) / takers)[passage]
    kept = compared * (1 - 1 / takers[passage])  # a passage's mean is spent on its difficulty
    extra = np.bincount(person, compared * contrast**2 - kept * posterior.contrast_variance)
    slopes = np.bincount(person, kept * slope)
    if slopes.sum() < 1e-6:
        return Testlet()
    variance = extra.sum() / slopes.sum()
    margin = ndtri(0.95) * np.linalg.norm(extra - variance * slopes) / slopes.sum()
    return Testlet(*np.sqrt(np.clip(variance + margin * np.array([0, -1, 1]), 0, None)).tolist())


def gap_pairs(residuals: Residuals) -> pd.DataFrame:
    """Return Yen's ``q3`` for each pair of gaps that enough ``people`` answered.

    Its ``excess`` is over the mean of all pairs from the same one or two passages. A pair is
    ``dependent`` if that matters and is beyond chance, allowing for the number of pairs. In a
    large study, only pairs within a passage are formed. The dependent come first, then by excess.
    """
    design = residuals.design
    left = _left_over(design.responses, residuals.difficulty, residuals.mean, residuals.sd)
    gaps = len(design.gaps)
    small = gaps <= _MOST_GAPS and gaps * len(design.person_ids) <= _MOST_CELLS
    block = np.zeros_like(design.gap) if small else design.gap_passage[design.gap]
    found = [
        _pairs(design.person[rows], design.gap[rows], design.correct[rows], left[rows])
        for rows in pd.Series(block).groupby(block).indices.values()
    ]
    first, second, people, q3, se, skew = map(np.concatenate, zip(*found, strict=True))
    kind = design.gap_passage[first] * len(design.passage_ids) + design.gap_passage[second]
    kind = pd.factorize(kind)[0]
    excess = q3 - mean_by(kind, q3)[kind]
    sure = without_skew(excess / se, skew) > -ndtri(_FALSE_ALARMS / max(len(q3), 1))
    places = (design.gaps[own].get_level_values(n) for own in (first, second) for n in (0, 1))
    table = pd.DataFrame(dict(zip(PAIR, places, strict=True))).assign(
        people=people, q3=q3, excess=excess, dependent=sure & (excess >= EXCESS_MATTERS)
    )
    return table.sort_values(["dependent", "excess"], ascending=False, ignore_index=True)


def faulty_pairs(pairs: pd.DataFrame, groups: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return ``pairs`` with ``revise`` for the strongly dependent, and the comparisons of groups.

    Two dependent gaps that both seem to favour a group have one cause, such as a column that was
    copied or split wrongly. They count as a pair to revise, and are no longer flagged.
    """
    flagged = groups[groups["flagged"].astype(bool)]
    sides = [pd.MultiIndex.from_frame(pairs[side]) for side in (PAIR[:2], PAIR[2:])]
    revise, cleared = pairs["dependent"] & (pairs["q3"] >= _STRONG), []
    for _, own in flagged.groupby("group"):
        places = pd.MultiIndex.from_frame(own[PAIR[:2]])
        both = pairs["dependent"] & sides[0].isin(places) & sides[1].isin(places)
        cleared += list(own.index[places.isin([*sides[0][both], *sides[1][both]])])
        revise |= both
    still = groups["flagged"].astype(bool) & ~groups.index.isin(cleared)
    return pairs.assign(revise=revise), groups.assign(flagged=still)


def components(residuals: Residuals, luck_sd: float, by_passages: bool = False) -> pd.DataFrame:
    """Return the largest principal components of the residuals, as a check on dimensionality.

    An ``eigenvalue`` counts in gaps, or in passages if ``by_passages``. ``by_chance`` is the
    largest in studies simulated with one ability, and with this SD of luck with a passage.
    ``one_side`` and ``other_side`` name what loads most on the component.
    """
    design, rng = residuals.design, np.random.default_rng(0)
    takers = np.bincount(design.sitting_passage)
    order = np.argsort(-takers, kind="stable")
    chosen = order[np.bincount(design.gap_passage)[order].cumsum() <= _MOST_GAPS]
    rows = np.isin(design.gap_passage, chosen[takers[chosen] >= LEAST_PEOPLE])[design.gap]
    people = rng.permutation(np.unique(design.person[rows]))[:_MOST_PEOPLE]
    rows &= np.isin(design.person, people)
    person, (gaps, gap) = (
        pd.factorize(design.person[rows])[0],
        np.unique(design.gap[rows], return_inverse=True),
    )
    passages, passage = np.unique(design.gap_passage[gaps][gap], return_inverse=True)
    names = (
        design.passage_ids[passages]
        if by_passages
        else [f"{id_}:{n}" for id_, n in design.gaps[gaps]]
    )
    if len(names) <= _COMPONENTS:
        return pd.DataFrame(
            columns=["component", "eigenvalue", "by_chance", "one_side", "other_side"]
        )
    b, mean, sd = residuals.difficulty[gaps], residuals.mean, residuals.sd

    def matrix(correct: np.ndarray) -> np.ndarray:
        answers = lltm.Responses(person, gap, correct * 1, np.ones(len(gap)))
        left = _left_over(answers, b, mean, sd)
        q3, people = _correlations(*_tables(person, passage if by_passages else gap, left))
        return np.where(people >= LEAST_PEOPLE, np.nan_to_num(q3), 0)

    def simulated() -> np.ndarray:
        ability = rng.normal(mean, sd, len(people))[:, None]
        ability = ability + rng.normal(0, luck_sd, (len(people), len(passages)))
        return rng.random(len(gap)) < expit(ability[person, passage] - b[gap])

    values, axes = np.linalg.eigh(matrix(design.correct[rows]))
    by_chance = np.max(
        [np.linalg.eigvalsh(matrix(simulated())) for _ in range(SIMULATIONS)], axis=0
    )
    table = []
    for number in range(1, _COMPONENTS + 1):
        loading = pd.Series(axes[:, -number], names).round(6)
        loading *= np.sign(loading[loading.abs().idxmax()])
        sides = (", ".join(side[side > 0].nlargest(5).index) for side in (loading, -loading))
        table.append([number, values[-number], by_chance[-number], *sides])
    return pd.DataFrame(
        table, columns=["component", "eigenvalue", "by_chance", "one_side", "other_side"]
    )


def _left_over(answers: lltm.Responses, b: np.ndarray, mean: float, sd: float) -> np.ndarray:
    """Return each mark less its posterior chance among independent gaps, as in R's TAM."""
    grid = AbilityGrid(answers, len(b), mean, sd)
    _, weights = integrate(grid.log_joint(b, np.ones(len(b)), 1))
    curves = expit(grid.nodes - b[:, None])
    if len(weights) * len(b) <= _MOST_CELLS:
        return answers.correct - (weights @ curves.T)[answers.person, answers.item]
    nodes = zip(weights.T, curves.T, strict=True)
    return answers.correct - sum(own[answers.person] * curve[answers.item] for own, curve in nodes)


def _tables(
    person: np.ndarray, item: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the sums of the values, and 1 where there are any; both of shape (people, items)."""
    shape = person.max() + 1, item.max() + 1
    cell = person * shape[1] + item
    sums, counts = (
        np.bincount(cell, own, shape[0] * shape[1]).reshape(shape) for own in (values, None)
    )
    return sums, np.sign(counts) * 1.0


def _correlations(values: np.ndarray, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Correlate each two columns over the people who have both. Also return their number."""
    people, sums = given.T @ given, values.T @ given
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = (values**2).T @ given - sums**2 / people
        spread = np.where(spread > 1e-9, spread, np.nan)
        return (values.T @ values - sums * sums.T / people) / np.sqrt(spread * spread.T), people


def _pairs(
    person: np.ndarray, gap: np.ndarray, correct: np.ndarray, left: np.ndarray
) -> list[np.ndarray]:
    """Return both gaps of each pair, its people, its Q3, and the error and skew that Q3 has if
    they are independent. A gap that all of these people solved, or none, forms no pair."""
    person, (gaps, gap) = pd.factorize(person)[0], np.unique(gap, return_inverse=True)
    (left, given), (right, _) = _tables(person, gap, left), _tables(person, gap, correct)
    q3, people = _correlations(left, given)
    varies = np.isfinite(_correlations(right, given)[0])
    first, second = at = np.triu(varies & np.isfinite(q3) & (people >= LEAST_PEOPLE), 1).nonzero()
    chance = right - left
    second_moment, squares = chance * (1 - chance), (left**2).T @ given
    third_moment = second_moment * (1 - 2 * chance)
    variance = (second_moment.T @ second_moment)[at]
    se = np.sqrt(variance / (squares * squares.T)[at])
    skew = (third_moment.T @ third_moment)[at] / variance**1.5
    return [gaps[first], gaps[second], people[at].astype(int), q3[at], se, skew]
