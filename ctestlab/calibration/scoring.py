"""Put people on a calibration's scale."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import log_expit

import lltm
from ctestlab.calibration import totals
from ctestlab.calibration.design import Design, mean_by
from ctestlab.calibration.forecasting import forecast
from ctestlab.calibration.gap_model import ready_to_predict
from ctestlab.calibration.model import Bank
from ctestlab.calibration.plan import check_conditions, check_informative
from ctestlab.calibration.revisions import keys, revised, same_gaps, with_texts
from ctestlab.errors import InputError
from ctestlab.study import Study
from ctestlab.study.findings import counted, listed
from ctestlab.study.marking import with_policy
from ctestlab.study.model import mark_answers
from ctestlab.study.stopping import MANY, is_blank

_BY_CHANCE = 0.001  # that all fail one gap


def score(calibration: Bank, study: Study, *, unpiloted: bool = False) -> pd.DataFrame:
    """Return a row a person; `ctestlab.Calibration.score` explains the columns."""
    check_conditions(calibration, language=study.given_language)
    check_informative(calibration)
    study = _marked_as_calibrated(calibration, with_texts(study, calibration))
    study = _without_dropped(calibration, _by_its_policy(calibration, study))
    known = revised(calibration, study.passages)
    if study.totals is not None:
        study = totals.as_marks(study, known)
    else:
        totals.check_whole(study, known, known.by_totals)
        check_filled(known, study)
    design = Design.of(study)
    if unpiloted or calibration.is_pretrained:
        return _score_any(calibration, study, design)
    _check_calibrated(calibration, study, design)
    return score_design(calibration, design)


def _score_any(calibration: Bank, study: Study, design: Design) -> pd.DataFrame:
    """Load the text models only if some gap needs them."""
    known = revised(calibration, study.passages)
    if design.gaps.isin(known.gap_table.index).all():
        table = score_design(known, design)
        table.insert(3, "predicted_share", 0.0)
        return table
    if textless := [id_ for id_ in design.passage_ids if id_ not in study.passages]:
        raise InputError(f"{study.name}: predicting takes the text of {listed(textless)}. Add it.")
    taken = {id_: study.passages[id_] for id_ in design.passage_ids}
    calibration = ready_to_predict(calibration, taken, study.given_language and study.language.code)
    scale = calibration.scale
    found = forecast(calibration, taken, to_score=True).abilities(
        design, scale.prior_sd, scale.dispersion
    )
    ability, se, share = found.to_numpy().T
    table = _table(ability, se, design.person, design.correct)
    table.insert(0, "person_id", design.person_ids)
    table.insert(3, "predicted_share", share.round(6))
    return table


def score_design(calibration: Bank, design: Design) -> pd.DataFrame:
    """Score answers that are all to calibrated gaps."""
    table = score_marks(calibration, design.gaps, design.person, design.gap, design.correct)
    table.insert(0, "person_id", design.person_ids)
    return table


def score_marks(
    calibration: Bank,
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
    se = np.sqrt(se**2 + mean_by(person, link_se[gap] ** 2))
    return _table(ability, se, person, correct)


def score_table(calibration: Bank, gaps: pd.MultiIndex) -> pd.DataFrame:
    """Return ``correct, gaps, ability, se`` for each raw score on these gaps, from 0 up."""
    # Under the Rasch model it does not matter which gaps a score is made of.
    score, gap = np.indices((len(gaps) + 1, len(gaps))).reshape(2, -1)
    table = score_marks(calibration, gaps, score, gap, gap < score)
    return table[["correct", "gaps", "ability", "se"]]


def _table(
    ability: np.ndarray,
    se: np.ndarray,
    person: np.ndarray,
    correct: np.ndarray,
) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "ability": ability.round(6) + 0.0,  # equal scores tie exactly, and 0 has no sign
            "se": se.round(6),
            "correct": np.bincount(person, correct).astype(int),
            "gaps": np.bincount(person),
        }
    )


def check_filled(calibration: Bank, study: Study) -> None:
    """Stop at a calibrated gap that everybody passed over, though it is not that hard."""
    answers, place = study.answers, ["passage_id", "gap"]
    if not (blank := is_blank(answers)).any():
        return
    filled = pd.Series(~blank, answers.index)
    if filled.groupby([answers[key] for key in place], observed=True).any().all():
        return
    began = filled.groupby(answers["person_id"], observed=True).transform("any")
    known = pd.MultiIndex.from_frame(answers[place]).isin(calibration.gap_table.index)
    if not (used := known & began.to_numpy() & ~study.not_reached()).any():
        return
    design = Design.of(replace(study, answers=answers[used]))
    ability = score_design(calibration, design)["ability"].to_numpy()
    difficulty = calibration.gap_table["difficulty"].loc[design.gaps].to_numpy()
    all_fail = np.bincount(design.gap, log_expit(difficulty[design.gap] - ability[design.person]))
    empty = (np.bincount(design.gap, ~blank[used]) == 0) & (np.bincount(design.gap) >= MANY)
    if len(unseen := design.gaps[empty & (all_fail < np.log(_BY_CHANCE))]):
        raise InputError(
            f"{study.name}: nobody filled in {listed(f'{id_}:{gap}' for id_, gap in unseen)}, "
            "though by the calibration several would have solved it. Perhaps it could not be seen "
            "or answered. Give --drop-gap PASSAGE:GAP to leave it out."
        )


def _check_calibrated(calibration: Bank, study: Study, design: Design) -> None:
    saved = calibration.passages
    common = [id_ for id_ in design.passage_ids if id_ in saved and id_ in study.passages]
    if changed := [id_ for id_ in common if not same_gaps(study.passages[id_], saved[id_])]:
        raise InputError(
            f"{study.name}: the text or the gaps of {listed(changed)} differ from the "
            "calibration's. Restore them, give --unpiloted to predict the revised gaps from the "
            "text, or add the new version to the scale with `ctestlab calibrate --anchor`."
        )
    if len(lacking := design.passage_ids.difference(calibration.passage_table.index)):
        raise InputError(
            f"{study.name}: the calibration lacks {listed(lacking)}; it has "
            f"{listed(calibration.passage_table.index)}. Give --unpiloted to predict new passages "
            "from their text, or --ignore PASSAGE to score without one, or add them to the scale "
            "with `ctestlab calibrate --anchor`."
        )


def _without_dropped(calibration: Bank, study: Study) -> Study:
    """A gap that was left out of its passage's calibration stays out, and is not predicted."""
    answers, saved = study.answers, calibration.passages
    same = [
        id_
        for id_ in calibration.passage_table.index.intersection(study.passage_info.index)
        if id_ not in saved
        or id_ not in study.passages
        or same_gaps(study.passages[id_], saved[id_])
    ]
    places = pd.MultiIndex.from_frame(answers[["passage_id", "gap"]])
    dropped = answers["passage_id"].isin(same) & ~places.isin(calibration.gap_table.index)
    beyond = [
        (id_, n) for id_, n in places[dropped].unique() if id_ in saved and n > len(saved[id_].gaps)
    ]
    if beyond:
        raise InputError(
            f"{study.name}: the calibration's {beyond[0][0]} has no gap {beyond[0][1]}."
        )
    if dropped.any():
        gaps = [f"{id_} gap {gap}" for id_, gap in places[dropped].unique()]
        warnings.warn(f"Left out, as in the calibration: {listed(gaps)}.", stacklevel=3)
    return replace(study, answers=answers[~dropped])


def _by_its_policy(calibration: Bank, study: Study) -> Study:
    marked = with_policy(study, calibration.conditions.marking)
    if forgiven := int(marked.answers["correct"].sum() - study.answers["correct"].sum()):
        warnings.warn(
            f"This calibration's marking is lenient, which accepted {counted(forgiven, 'answer')}.",
            stacklevel=3,
        )
    return marked


def _marked_as_calibrated(calibration: Bank, study: Study) -> Study:
    """Where only a passage's key has changed, go back to the key on which the scale rests."""
    answers, saved = study.answers, calibration.passages
    rekeyed = [
        id_
        for id_ in answers["passage_id"].unique()
        if id_ in saved
        and id_ in study.passages
        and keys(study.passages[id_]) != keys(saved[id_])
        and same_gaps(study.passages[id_], saved[id_])
    ]
    if not rekeyed:
        return study
    typed = answers[answers["answer"].notna() & answers["passage_id"].isin(rekeyed)]
    answers = answers.copy()
    answers.loc[typed.index, "correct"] = mark_answers(typed, saved)
    warnings.warn(
        f"The key of {listed(rekeyed)} has changed. Typed answers were marked by the "
        "calibration's key, on which its scale rests; calibrate again to use the new one.",
        stacklevel=3,
    )
    passages = {**study.passages, **{id_: saved[id_] for id_ in rekeyed}}
    return replace(study, answers=answers, passages=passages)
