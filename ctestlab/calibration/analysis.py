"""Calibrate a study and run every check on it, without touching a file."""

import hashlib

import numpy as np
import pandas as pd

from ctestlab.calibration.checks import (
    decisions,
    dependence,
    fit,
    key,
    reliability,
    shifts,
    surprises,
)
from ctestlab.calibration.checks.people import person_fit
from ctestlab.calibration.checks.reliability import ScoreVariance
from ctestlab.calibration.checks.wrong_answers import WrongAnswers
from ctestlab.calibration.design import Design, mean_by
from ctestlab.calibration.fitting import Fitted, fit_study
from ctestlab.calibration.levels import level_ranges, passage_boundaries
from ctestlab.calibration.plan import Plan
from ctestlab.calibration.results import Results, Summary
from ctestlab.calibration.scoring import score_design
from ctestlab.study import Study

_GAP_CURVES = 8


def analyse(study: Study, plan: Plan | None = None) -> Results:
    """Return the calibration, the people's abilities and all the report's tables."""
    plan = plan or Plan()
    fitted = fit_study(study, plan)
    study, calibration, design = fitted.study, fitted.calibration, fitted.design
    # People are scored on all their answers; gaps are judged on those that calibrated them.
    scored = judged = _residuals(fitted, design)
    counted, drift = fitted.counted, fitted.ties.drift
    if counted is not study:
        judged = _residuals(fitted, Design.of(counted))
    scores = np.bincount(design.sitting, design.correct)
    variance = ScoreVariance.of(design.sitting_person, design.sitting_passage, scores)

    wrong = WrongAnswers(study, design, calibration.language)
    key_check = key.key_candidates(wrong, scored, variance, read=not fitted.without_text)
    difficulty = calibration.gap_table["difficulty"]
    groups = shifts.group_differences(counted, difficulty, judged.dispersion)
    of_totals = study.totals is not None
    shown = slice(0 if of_totals else None)  # nothing is said of gaps whose marks stand for totals
    pairs, groups = dependence.faulty_pairs(dependence.gap_pairs(judged)[shown], groups)
    testlet = dependence.testlet_sd(judged)
    gaps = _gap_table(fitted, judged)
    gaps = gaps.join(decisions.decide_gaps(gaps, key_check, groups, drift, pairs))[shown]
    passages = _passage_table(fitted, judged)
    passages = passages.join(decisions.decide_passages(passages, gaps, groups, drift))
    if plan.not_reached == "wrong":
        gaps, passages = map(decisions.with_speededness, (gaps, passages))
    people = score_design(calibration, design).assign(booklet=design.booklet + 1)
    people[["group", "given_cefr"]] = study.people.loc[design.person_ids, ["group", "cefr"]].values
    enough = gaps[gaps["people"] >= decisions.ENOUGH_PEOPLE]
    worst = enough["infit_t"].round(6).nlargest(_GAP_CURVES).index
    weights, predicted = surprises.explain(calibration, gaps)
    return Results(
        calibration=calibration,
        summary=_summary(fitted, plan, variance, testlet, people["ability"], wrong),
        people=people,
        passages=passages.reset_index(),
        gaps=gaps.join(predicted).reset_index(),
        key_check=key_check,
        groups=groups,
        drift=drift,
        booklets=reliability.booklet_table(design, people),
        score_table=reliability.score_tables(design, calibration),
        curves=fit.observed_curves(judged),
        gap_curves=fit.observed_gap_curves(judged, worst),
        pairs=pairs,
        components=dependence.components(judged, np.nan_to_num(testlet.sd), of_totals),
        person_fit=person_fit(judged, by_gaps=not of_totals),
        wrong_answers=wrong.commonest(people["ability"].to_numpy()),
        left_out=study.left_out,
        weights=weights,
    )


def _residuals(fitted: Fitted, design: Design) -> fit.Residuals:
    found, difficulty = fitted.linked.fit, fitted.calibration.gap_table["difficulty"]
    return fit.Residuals.of(
        design,
        difficulty.loc[design.gaps].to_numpy(),
        found.mean,
        found.sd,
        found.learnt.spreads.dispersion,
    )


def _of_those_who_began(
    design: Design, began: np.ndarray, variance: ScoreVariance
) -> ScoreVariance:
    """Empty sheets would spread the scores, and flatter the reliability."""
    began = began[design.sitting_person]
    if began.all():
        return variance
    sittings = (
        design.sitting_person,
        design.sitting_passage,
        np.bincount(design.sitting, design.correct),
    )
    return ScoreVariance.of(*(column[began] for column in sittings))


def _gap_table(fitted: Fitted, residuals: fit.Residuals) -> pd.DataFrame:
    design, calibration, judged = fitted.design, fitted.calibration, residuals.design
    table, texts = (
        calibration.gap_table.loc[design.gaps, ["difficulty", "se"]],
        calibration.passages,
    )
    table.insert(0, "error_rate", pd.Series(mean_by(judged.gap, ~judged.correct), judged.gaps))
    table["word"] = [
        texts[id_].gaps[gap - 1].word if id_ in texts else "" for id_, gap in design.gaps
    ]
    table["people"] = np.bincount(design.gap, fitted.evidence.counted).astype(int)
    table = table.join(fit.gap_fit(residuals))
    return table.assign(not_reached=mean_by(design.gap, fitted.not_reached))


def _passage_table(fitted: Fitted, residuals: fit.Residuals) -> pd.DataFrame:
    design, calibration, judged = fitted.design, fitted.calibration, residuals.design
    errors = mean_by(judged.gap_passage[judged.gap], ~judged.correct)
    table = calibration.passage_table.loc[design.passage_ids, ["difficulty", "se"]].assign(
        people=np.bincount(design.sitting_passage),
        gaps=np.bincount(design.gap_passage),
        error_rate=pd.Series(errors, judged.passage_ids),
        anchored=np.bincount(design.gap_passage, fitted.ties.known) > 0,
    )
    if calibration.text:
        levels = level_ranges(
            passage_boundaries(calibration.text), table["difficulty"], table["se"]
        )
        table = table.join(levels.set_axis(table.index))
    table = table.join(fit.passage_fit(residuals).reindex(table.index).fillna({"compared": 0}))
    not_reached = mean_by(design.gap_passage[design.gap], fitted.not_reached)
    return table.astype({"compared": int}).assign(not_reached=not_reached)


def _summary(
    fitted: Fitted,
    plan: Plan,
    variance: ScoreVariance,
    testlet: dependence.Testlet,
    ability: pd.Series,
    wrong: WrongAnswers,
) -> Summary:
    study, design = fitted.study, fitted.design
    pairs = pd.DataFrame({"ability": ability, "outside": fitted.evidence.outside})
    began = np.bincount(design.person, fitted.evidence.counted) > 0
    variance = _of_those_who_began(design, began, variance)
    alpha_low, alpha_high = variance.interval()
    of_totals = study.totals is not None
    accent_answers, accent_people = wrong.accents()
    return Summary(
        name=study.name,
        kind=study.kind,
        people_note=study.people_note,
        reading=list(study.notes),
        alpha=variance.alpha(),
        alpha_low=alpha_low,
        alpha_high=alpha_high,
        alpha_by_gaps=np.nan if of_totals else reliability.alpha_by_gaps(design, began),
        testlet=testlet,
        mean=fitted.linked.fit.mean,
        sd=fitted.linked.fit.sd,
        outside=float(pairs.corr(min_periods=10).iloc[0, 1]),
        anchors=len(np.unique(design.gap_passage[fitted.ties.known])),
        booklets=int(design.booklet.max()) + 1,
        parts=int(fitted.linked.part.max()) + 1,
        typed=bool(study.answers["answer"].notna().any()),
        warnings=list(study.warnings),
        wrong_kinds=wrong.kinds(),
        accent_answers=accent_answers,
        accent_people=accent_people,
        updated=plan.update,
        stopped=len(np.unique(design.person[fitted.not_reached])),
        not_reached=plan.not_reached,
        equal_groups=plan.equal_groups,
        without_text=fitted.without_text,
        freed=fitted.ties.freed,
        regapped=fitted.ties.regapped,
        fresh=fitted.ties.fresh,
        repeated=fitted.repeated,
        of_totals=of_totals,
        summed=fitted.summed,
        forgiven=fitted.forgiven,
        unanswered=list(study.passage_info.index.difference(design.passage_ids, sort=False)),
        absent=len(study.people) - len(design.person_ids),
        checksums=_checksums(study, design),
    )


def _checksums(study: Study, design: Design) -> dict[str, str]:
    """Sum up what was read, not the files, so that a DataFrame has checksums too."""
    marks = np.stack([design.person, design.gap, design.correct]).astype("<i4").tobytes()
    texts = "\n".join(
        study.passages[id_].marked() for id_ in design.passage_ids if id_ in study.passages
    )
    contents = {"marked answers": marks, "passages": texts.encode()}
    return {name: hashlib.sha256(data).hexdigest() for name, data in contents.items() if data}
