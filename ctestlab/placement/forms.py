"""Assemble parallel forms from a calibration."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ctestlab.calibration.model import Bank
from ctestlab.calibration.scoring import score_table
from ctestlab.errors import InputError
from ctestlab.placement.assembly import Focus, choose_forms, largest_difference
from ctestlab.placement.bands import cut_points, with_bands
from ctestlab.placement.candidates import Candidates, gather_candidates
from ctestlab.study import ReadOptions
from ctestlab.study.findings import counted, listed
from ctestlab.study.reading import Texts
from features.passages import Passage


@dataclass(frozen=True, eq=False, repr=False)
class Assembly:
    """Parallel forms, numbered from 1. Only calibrated gaps count in their scores.

    Attributes:
        table: ``form, position, passage_id``, with the passage's ``source_id``, its expected
            ``error_rate``, whether it is ``piloted``, and how many people have ``seen`` it.
        passages: those of all forms, by id.
        scores: ``form, correct, gaps, ability, se`` for every raw score, with any bands.
        difference: the most by which expected scores part at any ability, in points out of 100.
    """

    table: pd.DataFrame
    passages: Mapping[str, Passage]
    scores: pd.DataFrame
    difference: float
    bank: Bank
    cuts: pd.DataFrame | None


def assemble(
    calibration: Bank,
    forms: int,
    passages: int,
    cuts: pd.DataFrame | None,
    exclude: Collection[str],
    unpiloted: Texts | None,
    new: int | None,
    reading: ReadOptions | None,
) -> Assembly:
    """Choose the forms; `ctestlab.Calibration.assemble` explains the arguments."""
    new = int(unpiloted is not None) if new is None else new
    if forms < 1 or passages < 1 or not 0 <= new < passages:
        raise InputError(
            f"There cannot be {counted(forms, 'form')} of {counted(passages, 'passage')}, with "
            f"{new} unpiloted. Ask for one form or more, each with a calibrated passage at least."
        )
    candidates, (mean, sd, _) = (
        gather_candidates(calibration, unpiloted, reading),
        calibration.population,
    )
    people, about = Focus.on_population(mean, sd), candidates.about
    focus = people if cuts is None else Focus.at_cuts(cut_points(cuts))
    if unknown := [id_ for id_ in exclude if id_ not in about.index]:
        raise InputError(
            f"There is no {listed(unknown)} to exclude. Choose from {listed(about.index)}."
        )

    free = ~about["source"].isin(about["source"][list(exclude)])
    # The few unpiloted passages go first, or the forms could use up their sources.
    trial = _chosen(candidates, free & ~about["piloted"], forms, new, focus, "unpiloted")
    free &= ~about["source"].isin(about["source"].iloc[trial.ravel()])
    scored = _chosen(
        candidates, free & about["piloted"], forms, passages - new, focus, "calibrated"
    )
    difference = largest_difference(candidates.pool, scored)

    right = (
        candidates.pool.expected_scores(people.abilities) @ people.weights / candidates.pool.gaps
    )
    about = about.assign(error_rate=(1 - right).round(3)).reset_index()
    table = _in_order(about, np.hstack([scored, trial]))
    chosen = {id_: candidates.passages[id_] for id_ in table["passage_id"]}
    scores = _scores(calibration, table[table["piloted"]])
    scores = scores if cuts is None else with_bands(scores, cuts)
    return Assembly(table, chosen, scores, difference, calibration, cuts)


def _chosen(
    candidates: Candidates, among: pd.Series, forms: int, length: int, focus: Focus, kind: str
) -> np.ndarray:
    places, about = np.flatnonzero(among), candidates.about[among]
    if (sources := about["source"].nunique()) < forms * length:
        more = "Calibrate more" if kind == "calibrated" else "Give more with --unpiloted"
        raise InputError(
            f"{forms * length} {kind} passages from different source texts are needed, {length} "
            f"for each form, but {sources} can be used. {more}, or ask for fewer."
        )
    if not length:
        return np.zeros((forms, 0), int)
    return places[choose_forms(candidates.pool.select(places), forms, length, focus, about)]


def _in_order(about: pd.DataFrame, forms: np.ndarray) -> pd.DataFrame:
    table = about.iloc[forms.ravel()].assign(form=np.arange(forms.size) // forms.shape[1] + 1)
    table = table.sort_values(["form", "error_rate", "passage_id"], ignore_index=True)
    table["position"] = table.groupby("form").cumcount() + 1
    return table[["form", "position", "passage_id", "source_id", "error_rate", "piloted", "seen"]]


def _scores(calibration: Bank, table: pd.DataFrame) -> pd.DataFrame:
    tables = {
        form: score_table(calibration, calibration.gaps_of(ids))
        for form, ids in table.groupby("form")["passage_id"]
    }
    return pd.concat(tables, names=["form"]).reset_index("form").reset_index(drop=True)
