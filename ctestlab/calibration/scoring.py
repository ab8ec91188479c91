"""Put people on a calibration's scale."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import lltm
from ctestlab.calibration.design import Design, mean_by
from ctestlab.calibration.levels import level_ranges, person_boundaries
from ctestlab.calibration.model import Calibration
from ctestlab.calibration.storage import load_calibration
from ctestlab.errors import InputError
from ctestlab.study import ReadOptions, Study, read_study
from ctestlab.study.findings import listed
from ctestlab.study.model import mark_answers
from features.passages import Passage


def score(
    calibration: Calibration | str | Path,
    study: Study | str | Path,
    reading: ReadOptions | None = None,
) -> pd.DataFrame:
    """Return ``person_id, ability, se`` in logits, with ``correct``, ``gaps`` and any levels.

    A study without a passages file uses the calibration's passages. Typed answers are marked by
    the calibration's key. Answers to gaps that it lacks are left out, with a warning.
    """
    if not isinstance(calibration, Calibration):
        calibration = load_calibration(calibration)
    if not isinstance(study, Study):
        study = read_study(study, reading, passages=calibration.passages)
    return score_design(calibration, Design.of(_calibrated_part(calibration, study)))


def score_design(calibration: Calibration, design: Design) -> pd.DataFrame:
    """Score answers that are all to calibrated gaps."""
    table = score_marks(calibration, design.gaps, design.person, design.gap, design.correct)
    table.insert(0, "person_id", design.person_ids)
    return table


def score_marks(
    calibration: Calibration,
    gaps: pd.MultiIndex,
    person: np.ndarray,
    gap: np.ndarray,
    correct: np.ndarray,
) -> pd.DataFrame:
    """Return a row for each person; ``gap`` has each answer's place in ``gaps``."""
    known, scale = calibration.gap_table.loc[gaps], calibration.scale
    ability, se = lltm.estimate_abilities(
        lltm.Responses(person, gap, correct.astype(np.int8), np.ones(len(gap), np.int8)),
        lltm.Items(known["difficulty"].to_numpy(), np.ones(len(known)), known["se"].to_numpy()),
        scale.dispersion,
        sd=scale.prior_sd,
    )
    link_se = calibration.passage_table["link_se"][gaps.get_level_values("passage_id")].to_numpy()
    table = pd.DataFrame(
        {
            "ability": ability.round(6) + 0.0,  # equal scores tie exactly, and 0 has no sign
            "se": np.sqrt(se**2 + mean_by(person, link_se[gap] ** 2)).round(6),
            "correct": np.bincount(person, correct).astype(int),
            "gaps": np.bincount(person),
        }
    )
    if calibration.text:
        boundaries = person_boundaries(calibration, calibration.text)
        table = table.join(level_ranges(boundaries, table["ability"], table["se"]))
    return table


def same_gaps(first: Passage, second: Passage) -> bool:
    """Say whether two passages differ in nothing but spacing, case and further accepted endings."""

    def shown(passage: Passage) -> list[list[str]]:
        parts = [*passage.stretches(), *(f"{gap.prefix} {gap.word}" for gap in passage.gaps)]
        return [part.replace("’", "'").lower().split() for part in parts]

    return shown(first) == shown(second)


def _calibrated_part(calibration: Calibration, study: Study) -> Study:
    answers, saved = study.answers, calibration.passages
    taken = {id_: study.passages[id_] for id_ in answers["passage_id"].unique() if id_ in saved}
    if changed := [id_ for id_, passage in taken.items() if not same_gaps(passage, saved[id_])]:
        raise InputError(
            f"{study.name}: the text or the gaps of {listed(changed)} differ from the "
            "calibration's. Restore them, give the new version an id of its own, or add it to the "
            "scale with `ctestlab calibrate --anchor`."
        )
    known = pd.MultiIndex.from_frame(answers[["passage_id", "gap"]]).isin(
        calibration.gap_table.index
    )
    if not known.any():
        raise InputError(
            f"{study.name}: nobody answered a calibrated passage. The calibration has "
            f"{listed(saved)}; use the same passage ids."
        )
    if not known.all():
        answers, rest = answers[known], answers[~known]
        unscored = set(rest["person_id"].unique()) - set(answers["person_id"].unique())
        warnings.warn(
            f"{len(rest):,} answers in {listed(rest['passage_id'].unique())} were left out: "
            "the calibration lacks their gaps. `ctestlab calibrate --anchor` can add them."
            + (f" That leaves no ability for {listed(sorted(unscored))}." if unscored else ""),
            stacklevel=3,
        )
    if rekeyed := [id_ for id_, passage in taken.items() if keys(passage) != keys(saved[id_])]:
        typed = answers[answers["answer"].notna() & answers["passage_id"].isin(rekeyed)]
        answers = answers.copy()
        answers.loc[typed.index, "correct"] = mark_answers(typed, saved)
        warnings.warn(
            f"The key of {listed(rekeyed)} has changed. Typed answers were marked by the "
            "calibration's key, on which its scale rests; calibrate again to use the new one.",
            stacklevel=3,
        )
    return replace(study, answers=answers)


def keys(passage: Passage) -> list[set[str]]:
    """Return the endings that each gap accepts."""
    return [{ending.lower() for ending in gap.endings} for gap in passage.gaps]
