"""From a study, and perhaps an earlier calibration, to a calibration."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ctestlab.calibration import gap_model, sittings, totals
from ctestlab.calibration.anchoring import Ties, added, tie
from ctestlab.calibration.design import Design, mean_by
from ctestlab.calibration.estimation import Evidence, Linked, estimate
from ctestlab.calibration.levels import link_text
from ctestlab.calibration.model import Bank, Conditions, Population, Scale
from ctestlab.calibration.plan import Plan, check_conditions, check_language, shared_first_language
from ctestlab.calibration.revisions import revised, with_texts
from ctestlab.study import Study
from ctestlab.study.marking import with_policy
from ctestlab.study.stopping import is_blank
from features.errors import ModelUnavailableError
from features.languages import get_language
from features.passages import Passage


@dataclass(frozen=True)
class Fitted:
    """A calibration with what led to it.

    Attributes:
        study: as marked by the calibration's policy.
        not_reached: for each answer, whether the person had stopped before it.
        counted: the study with only the answers that calibrate the gaps.
        without_text: why the text models were not used; see `Summary`.
        repeated: the passages to which the anchor holds these same people's answers.
        forgiven: how many answers only lenient marking accepts.
        summed: the passages that the anchor knows only by totals, for whose sake marks were summed.
    """

    calibration: Bank
    study: Study
    not_reached: np.ndarray
    design: Design
    ties: Ties
    evidence: Evidence
    linked: Linked
    counted: Study
    without_text: str
    repeated: list[str]
    forgiven: int
    summed: list[str]


def fit_study(study: Study, plan: Plan) -> Fitted:
    """Calibrate the passages that were answered; an anchor's other passages are carried along."""
    takers = study.background.reindex(study.answers["person_id"].unique())
    conditions = plan.conditions(_language(study, plan), shared_first_language(takers))
    study = with_texts(study, plan.anchor)
    strictly_right = study.answers["correct"].sum()
    study = study if study.totals is not None else with_policy(study, conditions.marking)
    forgiven = int(study.answers["correct"].sum() - strictly_right)
    bank = plan.anchor and revised(plan.anchor, study.passages)
    summed = _known_by_totals(study, bank, plan)
    if of_totals := study.totals is not None or bool(summed):
        study = totals.as_marks(study, bank, plan.release)
    design, not_reached = Design.of(study), study.not_reached()
    taken = {id_: study.passages[id_] for id_ in design.passage_ids if id_ in study.passages}
    counts = _counts(study, design, not_reached) | (plan.not_reached == "wrong")
    counted = study if counts.all() else replace(study, answers=study.answers[counts])
    sitting = sittings.sitting_of(design, of_totals)
    repeated = sittings.check(study.name, sitting, plan)
    ties = tie(counted, design, taken, plan)
    evidence = Evidence(
        counted=counts,
        outside=study.people["ability"][design.person_ids].to_numpy(float),
        earlier=ties.earlier,
        held=not plan.update,
        equal_groups=plan.equal_groups,
    )
    no_text = _without_text(design, taken, conditions, plan)
    try:
        if of_totals:
            evidence = totals.with_shapes(evidence, design, bank)
        elif plan.gap_model and not no_text:
            evidence = _with_text(evidence, design, taken, conditions, plan)
    except ModelUnavailableError:
        no_text = "unavailable"
    linked = estimate(design, evidence)
    moved = design.gaps[~ties.known | plan.update].unique("passage_id")
    own = replace(
        _calibration(design, taken, evidence, linked, plan.anchor),
        conditions=conditions,
        sources=_sources(study, design),
        sittings=(sittings.recorded(sitting, list(moved)),),
    )
    calibration = added(ties, totals.by_passage(own) if of_totals else own, plan.update)
    if of_totals and bank:
        calibration = totals.with_measured_gaps(calibration, bank, design)
    try:
        calibration = calibration if no_text else _with_text_models(calibration, plan)
    except ModelUnavailableError:
        no_text = "unavailable"
    found = design, ties, evidence, linked, counted, no_text, repeated, forgiven, summed
    return Fitted(calibration, study, not_reached, *found)


def _known_by_totals(study: Study, bank: Bank | None, plan: Plan) -> list[str]:
    """A stand-in cannot anchor a real gap, so a study with such an anchor counts by its totals."""
    if bank is None or not bank.by_totals:
        return []
    anchors = bank.by_totals.intersection(bank.gap_table.index.unique("passage_id"))
    return sorted(
        anchors.difference(plan.release).intersection(study.answers["passage_id"].unique())
    )


def _with_text_models(calibration: Bank, plan: Plan) -> Bank:
    learns = plan.gap_model and len(calibration.measured_gaps)
    weights = gap_model.learn_weights(calibration) if learns else None
    return replace(calibration, text=link_text(calibration), gap_weights=weights)


def _counts(study: Study, design: Design, not_reached: np.ndarray) -> np.ndarray:
    """A gap that someone never got to says nothing of the gap, and nor does an empty sheet."""
    began = np.bincount(design.person, ~is_blank(study.answers)) > 0
    return ~not_reached & (began[design.person] | ~began.any())


def _language(study: Study, plan: Plan) -> str | None:
    """An anchor's language may have been given by hand, so it overrules the detector."""
    if plan.anchor and plan.anchor.conditions.language:
        check_conditions(plan.anchor, language=study.given_language)
        if not study.given_language:
            check_language(plan.anchor, study.passages)
        return plan.anchor.conditions.language
    return study.language.code if study.passages else study.given_language


def _without_text(
    design: Design, taken: Mapping[str, Passage], conditions: Conditions, plan: Plan
) -> str:
    ids = [*design.passage_ids, *(plan.anchor.passage_table.index if plan.anchor else ())]
    if set(ids).difference(taken, plan.anchor.passages if plan.anchor else ()):
        return "no texts"
    if not get_language(conditions.language or "und").has_models:
        return "language"
    return "" if plan.text else "asked"


def _with_text(
    evidence: Evidence,
    design: Design,
    taken: Mapping[str, Passage],
    conditions: Conditions,
    plan: Plan,
) -> Evidence:
    """Start from the weights that the anchor has learnt, or else from the shipped ones."""
    learnt = plan.anchor and plan.anchor.gap_weights
    names = learnt.feature_names if learnt else gap_model.shipped_names(conditions)
    features = gap_model.features_of(taken, names, conditions).loc[design.gaps]
    rate = mean_by(design.gap[evidence.counted], ~design.correct[evidence.counted]).mean()
    prior = learnt.prior if learnt else gap_model.shipped_prior(features, rate, conditions)
    return replace(evidence, features=features.to_numpy(), prior=prior)


def _calibration(
    design: Design,
    passages: Mapping[str, Passage],
    evidence: Evidence,
    linked: Linked,
    anchor: Bank | None,
) -> Bank:
    fit, passage = linked.fit, design.gap_passage
    difficulty, spreads = fit.items.difficulty, fit.learnt.spreads
    gap_sd = spreads.gap
    if evidence.features is not None:  # the features explain a part of the gaps' spread
        predicted = pd.Series(fit.learnt.predict(evidence.features).difficulty)
        gap_sd = np.sqrt(gap_sd**2 + np.nan_to_num(predicted.groupby(passage).var().mean()))
    own_scale = Scale(*np.round([fit.sd, gap_sd, spreads.dispersion], 6).tolist())
    scale = anchor.scale if anchor else own_scale
    middle = scale.passage_difficulty(difficulty, passage)
    nudged = scale.passage_difficulty(difficulty + 0.1, passage)
    gap, wrong = design.gap[evidence.counted], ~design.correct[evidence.counted]
    given, errors = (np.bincount(gap, counts, len(passage)) for counts in (None, wrong))
    passage_table = pd.DataFrame(
        {
            "difficulty": middle,
            "se": (linked.passage_se * (nudged - middle) / 0.1).clip(min=1e-6),
            "people": np.bincount(design.sitting_passage),
            "error_rate": np.bincount(passage, errors) / np.bincount(passage, given).clip(min=1),
            "link_se": linked.link_se,
        },
        index=design.passage_ids,
    )
    gap_table = pd.DataFrame(
        {
            "difficulty": difficulty,
            "se": linked.se,
            "people": given,
            "error_rate": errors / given.clip(min=1),
            "unshrunk": fit.unshrunk.difficulty,
            "unshrunk_se": fit.unshrunk.se,
        },
        index=design.gaps,
    )
    population = Population(round(fit.mean, 6), round(fit.sd, 6), len(design.person_ids))
    tables = passage_table.round(6), gap_table.round(6)
    return Bank(passages, *tables, own_scale, population=population)


def _sources(study: Study, design: Design) -> dict[str, str]:
    """A passage that names no source leaves standing the one that an anchor knows."""
    sources = study.passage_info["source_id"].reindex(design.passage_ids).dropna()
    return sources[sources != sources.index].to_dict()
