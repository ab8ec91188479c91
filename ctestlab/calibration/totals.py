"""Passage totals, by way of the model of gaps.

Under the Rasch model, all patterns with one total have the same likelihood, up to a factor that
depends only on how the passage's gaps differ. So with those differences held fixed, any pattern
can stand for a total, exactly. They are the bank's, if it knows the gaps. Otherwise the passage
gets *stand-in* gaps with the usual spread, which give it its curve and are never shown.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

import lltm
from ctestlab.calibration.design import Design, mean_by
from ctestlab.calibration.estimation import Evidence
from ctestlab.calibration.model import Bank
from ctestlab.errors import InputError
from ctestlab.study import Study

_HELD = 1e-4  # logits by which a gap may leave its place within the passage


def as_marks(study: Study, bank: Bank | None, release: Collection[str] = ()) -> Study:
    """Write each total as so many right answers to the passage's first gaps."""
    totals = study.scores()
    check_whole(study, bank, set(totals["passage_id"]).difference(release))
    gaps = totals["gaps"].to_numpy()
    row = np.repeat(np.arange(len(totals)), gaps)
    place = np.arange(len(row)) - (gaps.cumsum() - gaps)[row]
    passage, ids = pd.factorize(totals["passage_id"])
    numbers = np.tile(np.arange(gaps.max(initial=0)) + 1, (len(ids), 1))
    saved = _saved_numbers(bank)
    for own, id_, size in zip(numbers, ids, mean_by(passage, gaps).astype(int), strict=True):
        if len(saved.get(id_, ())) == size:
            own[:size] = saved[id_]
        elif id_ in study.passages and size < len(study.passages[id_].gaps):
            raise InputError(
                f"{study.name}: the totals of {id_} count {size} of its gaps, but not which. Give "
                "as --anchor the calibration that left the others out, or take away their brackets."
            )
    answers = totals.iloc[row, :2].reset_index(drop=True)
    answers = answers.assign(
        gap=numbers[passage[row], place],
        answer=pd.Series(index=answers.index, dtype=str),
        correct=place < totals["correct"].to_numpy()[row],
    )
    return replace(study, answers=answers, totals=totals.rename(columns={"correct": "score"}))


def check_whole(study: Study, bank: Bank | None, passage_ids: Collection[str]) -> None:
    """Refuse a total of these passages that is out of other gaps than the bank holds."""
    if not (passage_ids and bank):
        return
    saved = _saved_numbers(bank)
    if faults := [
        f"{study.name}: a total of {id_} is out of {size} gaps, but the calibration holds "
        f"{len(saved[id_])}, and a total cannot be split. Give the same gaps, or --ignore {id_}, "
        f"or calibrate it afresh with --release {id_}."
        for id_, size in study.scores()[["passage_id", "gaps"]].drop_duplicates().values
        if id_ in passage_ids and id_ in saved and size != len(saved[id_])
    ]:
        raise InputError(*faults)


def _saved_numbers(bank: Bank | None) -> dict[str, np.ndarray]:
    if bank is None:
        return {}
    places = bank.gap_table.index.to_frame(index=False)
    return {str(id_): own.to_numpy() for id_, own in places.groupby("passage_id")["gap"]}


def with_shapes(evidence: Evidence, design: Design, bank: Bank | None) -> Evidence:
    """Hold each gap at its distance from its passage's mean, as a feature with the weight 1."""
    passage, spreads = design.gap_passage, lltm.Spreads()
    sizes = np.bincount(passage)[passage]
    shape = ndtri((np.arange(len(passage)) - passage.searchsorted(passage) + 0.5) / sizes)
    variance = np.bincount(passage, shape**2)[passage] / (sizes - 1).clip(min=1)
    shape *= (bank.scale.gap_sd if bank else spreads.gap) / np.sqrt(variance.clip(min=1e-9))
    earlier = evidence.earlier
    if bank:
        saved = _of_whole_passages(bank.gap_table, design)
        shape = np.where(saved["difficulty"].notna(), saved["difficulty"], shape)
        if not evidence.held:  # earlier totals count in a passage's people, but not in its gaps'
            takers = bank.passage_table["people"].reindex(design.passage_ids).to_numpy()
            share = mean_by(passage, saved["people"].to_numpy()).clip(min=1) / takers
            earlier = replace(earlier, se=earlier.se * np.nan_to_num(share, nan=1)[passage] ** 0.5)
    prior = lltm.Prior(np.array([0.0, 1.0]), np.diag([25.0, 0.0]), spreads._replace(gap=_HELD))
    features = (shape - mean_by(passage, shape)[passage])[:, None]
    return replace(evidence, features=features, prior=prior, earlier=earlier, fixed=("gap",))


def _of_whole_passages(gaps: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Return a row for each gap of the design; NaN unless ``gaps`` has all of its passage's."""
    saved = gaps.reindex(design.gaps)
    lacking = np.bincount(design.gap_passage, saved["difficulty"].isna()) > 0
    return saved.mask(pd.Series(lacking[design.gap_passage], design.gaps), axis=0)


def by_passage(own: Bank) -> Bank:
    """Give each gap its passage's evidence, since the marks of single gaps were made up."""
    gaps = own.gap_table
    passages = own.passage_table.loc[gaps.index.get_level_values("passage_id")]
    passage, weight = passages.index.factorize()[0], gaps["unshrunk_se"] ** -2
    step = np.bincount(passage, weight * (gaps["unshrunk"] - gaps["difficulty"]))
    gaps = gaps.assign(
        se=passages["se"].to_numpy(),
        error_rate=passages["error_rate"].to_numpy(),
        unshrunk=(gaps["difficulty"] + (step / np.bincount(passage, weight))[passage]).round(6),
    )
    return replace(own, gap_table=gaps, by_totals=frozenset(own.passage_table.index))


def with_measured_gaps(new: Bank, old: Bank, design: Design) -> Bank:
    """Keep all that the old bank knew of single gaps. Totals can only move a passage's together."""
    saved, gaps = _of_whole_passages(old.measured_gaps, design).dropna(), new.gap_table.copy()
    moved = gaps.loc[saved.index, "difficulty"]
    unshrunk = (saved["unshrunk"] + moved - saved["difficulty"]).round(6)
    gaps.loc[saved.index] = saved.assign(difficulty=moved, unshrunk=unshrunk).astype(gaps.dtypes)
    by_totals = new.by_totals.difference(saved.index.unique("passage_id"))
    return replace(new, gap_table=gaps, by_totals=by_totals)
