"""Gaps and passages that are harder for some people than their abilities explain.

Differential functioning compares groups with one another; drift compares a study with its anchor.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from ctestlab.calibration.design import Design
from ctestlab.calibration.model import Bank
from ctestlab.study import Study

LEAST_PEOPLE, MOST_GROUPS = 10, 20
FALSE_DISCOVERIES = 0.05
PASSAGE_MATTERS, GAP_MATTERS = 0.3, 0.5  # logits
WHOLE_PASSAGE = 0  # stands in the gap column
_SHIFT_PRECISION = 1 / 9  # a weak prior, which keeps the shift of an all-right gap finite
COLUMNS = ["passage_id", "gap", "people", "shift", "se", "p", "q", "flagged"]


def group_differences(study: Study, difficulty: pd.Series, dispersion: float) -> pd.DataFrame:
    """Return how much harder each item is for a ``group`` than for equally able other people.

    Of two groups only the smaller is listed, since the other's rows would mirror it.
    """
    group = study.people["group"][study.answers["person_id"].unique()]
    sizes = group[group != ""].value_counts().sort_index().sort_values(kind="stable")
    large = sizes[sizes >= LEAST_PEOPLE].index[-MOST_GROUPS:]
    pooled = group[group != ""].where(group.isin(large), "")  # the small groups, as one
    if large.empty or pooled.nunique() < 2:
        return pd.DataFrame(columns=["group", *COLUMNS])
    codes, names = pd.factorize(pooled)
    of_answer = study.answers["person_id"].map(pd.Series(codes, index=pooled.index)).to_numpy()
    shifts = {
        name: _shifts(
            replace(study, answers=study.answers[of_answer == code]), difficulty, dispersion
        )
        for code, name in enumerate(names)
    }
    tables = []
    for name in large[: 1 if len(names) == 2 else None]:
        others = pd.concat([table for other, table in shifts.items() if other != name])
        weight = others["se"] ** -2
        weighted = others.assign(weight=weight, shift=others["shift"] * weight)
        rest = weighted.groupby(level=others.index.names).sum().reindex(shifts[name].index)
        table = shifts[name].assign(
            group=name,
            shift=shifts[name]["shift"] - rest["shift"] / rest["weight"],
            se=np.sqrt(shifts[name]["se"] ** 2 + 1 / rest["weight"]),
        )
        tables.append(table[np.minimum(table["people"], rest["people"]) >= LEAST_PEOPLE])
    return _tested(pd.concat(tables))[["group", *COLUMNS]]


def drift(study: Study, earlier: Bank) -> pd.DataFrame:
    """Return how much harder each item of ``earlier`` has become, beside its other items.

    All the study's answers are to those items.
    """
    table = _shifts(study, earlier.gap_table["difficulty"], earlier.scale.dispersion)
    passage_se = earlier.passage_table["se"][table.index.get_level_values("passage_id")].to_numpy()
    gap_se = earlier.gap_table["se"].reindex(table.index).to_numpy()
    table["se"] = np.hypot(table["se"], np.where(np.isnan(gap_se), passage_se, gap_se))
    return _tested(table)[COLUMNS]


def q_values(p: pd.Series) -> np.ndarray:
    """Return Benjamini and Hochberg's q. SciPy's would add half a second to each command."""
    falling = np.argsort(p.to_numpy())[::-1]
    scaled = p.to_numpy()[falling] * len(p) / np.arange(len(p), 0, -1)
    return np.minimum.accumulate(scaled)[np.argsort(falling)]


def _shifts(study: Study, difficulty: pd.Series, dispersion: float) -> pd.DataFrame:
    """Move the passages, and then the gaps within them, until they fit these answers.

    The people get a mean and a spread of their own, so being abler is never mistaken for a shift.
    Passages move relative to the median passage; that takes people who sat at least two.
    """
    design = Design.of(study)
    passage = design.sitting_passage
    start = difficulty.reindex(design.gaps).to_numpy()
    sat = np.bincount(design.sitting_person)[design.sitting_person]
    compared = np.bincount(passage, sat > 1).astype(int)
    own_share = 1 - 1 / max(2, sat.mean())
    mean, sd, passages, gaps = start.mean(), 2.0, np.zeros(len(compared)), np.zeros(len(start))
    for round_ in range(12):
        moved = start + passages[design.gap_passage] + gaps
        posterior = design.sittings.posterior(moved, np.array(mean), sd, dispersion)
        mean = posterior.ability.mean()
        sd = max(0.3, np.sqrt(posterior.ability.var() + posterior.variance.mean()))
        gap_information = posterior.information + _SHIFT_PRECISION
        if round_ >= 8:
            gaps -= ((posterior.surplus + _SHIFT_PRECISION * gaps) / gap_information).clip(
                -1.5, 1.5
            )
            continue
        contrast, variance = posterior.contrast, posterior.contrast_variance
        information = np.bincount(passage, variance) / own_share + _SHIFT_PRECISION
        pull = np.bincount(passage, contrast) + _SHIFT_PRECISION * passages
        passages -= (pull / information).clip(-1, 1)
        passages -= np.median(passages[compared > 0]) if compared.any() else 0
    whole = pd.DataFrame(
        {"people": compared, "shift": passages, "se": np.sqrt(dispersion / information)},
        index=pd.MultiIndex.from_product(
            [design.passage_ids, [WHOLE_PASSAGE]], names=design.gaps.names
        ),
    )
    if study.totals is not None:
        return whole[compared > 0]
    single = {"people": np.bincount(design.gap), "shift": gaps, "se": gap_information**-0.5}
    return pd.concat([whole[compared > 0], pd.DataFrame(single, index=design.gaps)])


def _tested(table: pd.DataFrame) -> pd.DataFrame:
    """Add p, and Benjamini and Hochberg's q with passages and gaps as two families of tests."""
    table = table.reset_index()
    whole = table["gap"] == WHOLE_PASSAGE
    table["p"] = 2 * ndtr(-(table["shift"] / table["se"]).abs())
    table["q"] = table["p"].groupby(whole).transform(q_values)
    matters = table["shift"].abs() >= np.where(whole, PASSAGE_MATTERS, GAP_MATTERS)
    return table.assign(flagged=matters & (table["q"] < FALSE_DISCOVERIES))
