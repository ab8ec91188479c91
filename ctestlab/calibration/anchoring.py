"""Tie a study to an earlier calibration, and add what it shows to that bank."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from rapidfuzz import fuzz

import lltm
from ctestlab.calibration.checks import shifts
from ctestlab.calibration.design import Design
from ctestlab.calibration.model import Bank, Population
from ctestlab.calibration.plan import Plan
from ctestlab.calibration.revisions import revised
from ctestlab.calibration.scoring import check_filled
from ctestlab.errors import InputError
from ctestlab.study import Study
from ctestlab.study.findings import listed
from features.passages import Passage

_GAP_Q, _GAP_SHIFT = 0.001, 1.0  # to free one gap; a smaller drift hardly moves an ability
_SAME_TEXT = 60  # percent of the letters; unrelated texts share about 45


@dataclass(frozen=True)
class Ties:
    """What an earlier calibration knows of a study's gaps.

    Attributes:
        bank: that calibration with the study's versions of its passages, less what is released.
        earlier: for each gap of the study, with an infinite ``se`` where nothing is known.
        drift: how the anchors have moved, as `shifts.drift` gives it.
        freed: the anchors that have drifted, and so are estimated afresh.
        regapped: the bank's passages of which no gap is left, and which are replaced.
        fresh: the new or revised gaps of the passages that are held.
    """

    bank: Bank | None
    earlier: lltm.Items
    drift: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=shifts.COLUMNS))
    freed: list[str] = field(default_factory=list)
    regapped: list[str] = field(default_factory=list)
    fresh: list[str] = field(default_factory=list)

    @property
    def known(self) -> np.ndarray:
        return np.isfinite(self.earlier.se)


def tie(study: Study, design: Design, taken: Mapping[str, Passage], plan: Plan) -> Ties:
    """Find the design's gaps in the plan's anchor, and free the passages and gaps that drifted.

    ``study`` has only the answers that count, and ``taken`` the passages that have a text.
    """
    ones = np.ones(len(design.gaps))
    if plan.anchor is None:
        return Ties(None, lltm.Items(ones * np.nan, ones, ones * np.inf))
    _check_ids(design, taken, plan.anchor, plan.release)
    bank = _without(revised(plan.anchor, taken), plan.release)
    if not design.gaps.isin(bank.gap_table.index).any():
        raise InputError(
            f"With {listed(plan.release)} released, no passage ties the study to the anchor's "
            "scale. Release fewer. To let these answers sharpen them all, give --update and no "
            "--release."
            if plan.release
            else "The study has no passage in common with the anchor, so nothing ties it to that "
            f"scale. Include some of {listed(bank.passage_table.index)} with their ids, text and "
            "gaps unchanged, or calibrate without --anchor."
        )
    check_filled(bank, study)
    drift, freed = _purify(study, bank)
    plain = (drift["q"] < _GAP_Q) & (drift["shift"].abs() >= _GAP_SHIFT)
    moved = pd.MultiIndex.from_frame(drift.loc[plain, ["passage_id", "gap"]])
    bank = _without(
        replace(bank, gap_table=bank.gap_table[~bank.gap_table.index.isin(moved)]), freed
    )
    saved = bank.gap_table.reindex(design.gaps)
    known = saved["difficulty"].notna().to_numpy()
    if plan.update:
        difficulty, se = saved["unshrunk"].to_numpy(), saved["unshrunk_se"].to_numpy()
    else:  # an anchor's error is that of its passage, shared out among its gaps
        passage_se = bank.passage_table["se"].reindex(design.passage_ids).to_numpy()
        share = passage_se * np.sqrt(np.bincount(design.gap_passage, known))
        difficulty, se = saved["difficulty"].to_numpy(), share[design.gap_passage]
    earlier = lltm.Items(difficulty, ones, np.where(known, se, np.inf))
    tied = set(design.gaps[known].unique("passage_id"))
    common = design.passage_ids.intersection(bank.passage_table.index)
    regapped = [id_ for id_ in common if id_ not in {*tied, *freed, *plan.release}]
    new = design.gaps[~known & ~design.gaps.isin(moved)]
    fresh = [f"{id_} gap {number}" for id_, number in new if id_ in tied]
    return Ties(bank, earlier, drift, freed, regapped, fresh)


def _check_ids(
    design: Design, taken: Mapping[str, Passage], anchor: Bank, release: Collection[str]
) -> None:
    """Refuse what would put another passage in the place of one of the bank's."""
    if idle := [id_ for id_ in release if id_ not in design.passage_ids]:
        raise InputError(f"Cannot release {listed(idle)}, which nobody in this study answered.")
    saved = anchor.passages
    others = {
        id_
        for id_, passage in taken.items()
        if id_ in saved and fuzz.ratio(passage.text, saved[id_].text) < _SAME_TEXT
    }.difference(release)
    others |= {id_ for id_, gap in design.gaps if id_ in taken and gap > len(taken[id_].gaps)}
    if others:
        raise InputError(
            f"The anchor has another passage under the id of {listed(sorted(others))}, which "
            "would be lost. Give yours a new id, or replace the anchor's with --release PASSAGE."
        )


def _purify(study: Study, bank: Bank) -> tuple[pd.DataFrame, list[str]]:
    """Free the anchors that have moved furthest and test the rest again, until those agree.

    Only a majority of the anchors that were taken together can show which the odd ones are.
    """
    places = pd.MultiIndex.from_frame(study.answers[["passage_id", "gap"]])
    answers = study.answers[places.isin(bank.gap_table.index)]
    if answers.empty:
        raise InputError("Nobody reached a passage of the anchor, so nothing ties the study to it.")
    design = Design.of(replace(study, answers=answers))
    part = pd.Series(design.parts(np.zeros(len(design.passage_ids), bool)), design.passage_ids)
    freed, tables = list[str](), list[pd.DataFrame]()
    while True:
        table = shifts.drift(replace(study, answers=answers), bank)
        flagged = table[table["flagged"] & (table["gap"] == shifts.WHOLE_PASSAGE)]
        if flagged.empty:
            return pd.concat([*tables, table], ignore_index=True), freed
        size = flagged["shift"].abs()
        worst = list(flagged.loc[size >= 0.75 * size.max(), "passage_id"])
        freed += worst
        share = pd.Series(part.index.isin(freed), part.index).groupby(part).transform("mean")
        if len(split := share.index[share >= 0.5]):
            easiest = flagged.loc[flagged["shift"].idxmin(), "passage_id"]
            raise InputError(
                f"The anchors {listed(split)} have drifted up to "
                f"{flagged['shift'].max() - flagged['shift'].min() or size.max():.1f} logits "
                "apart, and too few of them agree to show which has moved. A text that has got "
                f"about becomes easier, as {easiest} has beside the others. Give --release "
                "PASSAGE for each that you no longer trust."
            )
        tables.append(table[table["passage_id"].isin(worst)])
        answers = answers[~answers["passage_id"].isin(worst)]


def _without(bank: Bank, passage_ids: Collection[str]) -> Bank:
    gaps = bank.gap_table
    return replace(bank, gap_table=gaps[~gaps.index.isin(passage_ids, level="passage_id")])


def added(ties: Ties, new: Bank, update: bool) -> Bank:
    """Add a study's own calibration to the bank. Unless ``update``, known gaps do not move."""
    bank, gaps, table = ties.bank, new.gap_table, new.passage_table
    if bank is None:
        return new
    passages = {**bank.passages, **new.passages}
    tied = gaps.index[ties.known].unique("passage_id")
    seen = bank.exposure.add(new.exposure, fill_value=0).astype(int)
    scale, population = bank.scale, new.population
    if update:
        gaps, table = _pooled(bank.gap_table, gaps), _pooled(bank.passage_table.loc[tied], table)
        population = _mixed(bank.population, new.population)
        counts = bank.population.people, new.population.people
        dispersion = np.average([scale.dispersion, new.scale.dispersion], weights=counts)
        scale = replace(scale, dispersion=round(float(dispersion), 6))
    else:
        gaps, table = gaps[~ties.known], table.drop(tied)
    gaps = pd.concat([bank.gap_table.drop(gaps.index, errors="ignore"), gaps]).sort_index()
    table = pd.concat([bank.passage_table.drop(table.index, errors="ignore"), table])
    order = bank.passage_table.index.union(new.passage_table.index, sort=False)
    gaps, table = gaps.loc[order], table.loc[order]
    passage = table.index.get_indexer(gaps.index.get_level_values("passage_id"))
    middle = scale.passage_difficulty(gaps["difficulty"].to_numpy(), passage).round(6)
    moved = (middle - table["difficulty"]).abs() > 1e-4  # and not by rounding alone
    return replace(
        new,
        passages=passages,
        passage_table=table.assign(difficulty=table["difficulty"].mask(moved, middle)),
        gap_table=gaps,
        scale=scale,
        population=population,
        sources={**bank.sources, **new.sources},
        seen=seen.to_dict(),
        sittings=(*bank.sittings, *new.sittings),
        by_totals=bank.by_totals.difference(new.passage_table.index) | new.by_totals,
    )


def _pooled(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Count both sittings' people and evidence. The new estimates hold the old ones already."""
    old = old.reindex(new.index)
    people = new["people"] + old["people"].fillna(0).astype(int)
    errors = new["people"] * new["error_rate"] + (old["people"] * old["error_rate"]).fillna(0)
    pooled = new.assign(people=people, error_rate=errors / people.clip(lower=1))
    if "unshrunk" in new:
        before, now = old["unshrunk_se"].pow(-2).fillna(0), new["unshrunk_se"] ** -2
        total = before * old["unshrunk"].fillna(0) + now * new["unshrunk"]
        pooled = pooled.assign(unshrunk=total / (before + now), unshrunk_se=(before + now) ** -0.5)
    return pooled.round(6)


def _mixed(first: Population, second: Population) -> Population:
    means, sds, counts = np.array([first, second]).T
    mean = np.average(means, weights=counts)
    sd = np.sqrt(np.average(sds**2 + (means - mean) ** 2, weights=counts))
    return Population(round(float(mean), 6), round(float(sd), 6), int(counts.sum()))
