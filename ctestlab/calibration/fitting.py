"""From a study, and perhaps an earlier calibration, to a calibration."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ctestlab.calibration import gap_model, remarks, repeats
from ctestlab.calibration.anchoring import Ties, added, tie
from ctestlab.calibration.design import Design, mean_by
from ctestlab.calibration.estimation import Evidence, Linked, estimate
from ctestlab.calibration.model import Calibration, Conditions, Population, Scale
from ctestlab.calibration.plan import Plan
from ctestlab.calibration.text import check_language, link_text, without_text
from ctestlab.errors import InputError
from ctestlab.study import Study
from ctestlab.study.marking import with_policy
from features.errors import ModelUnavailableError
from features.languages import Language
from features.passages import Passage


@dataclass(frozen=True)
class Fitted:
    """A calibration with what led to it.

    Attributes:
        study: as marked by the calibration's policy.
        not_reached: for each answer, whether the person had stopped before it.
        remarks: sentences that the user must see.
    """

    calibration: Calibration
    study: Study
    not_reached: np.ndarray
    design: Design
    ties: Ties
    evidence: Evidence
    linked: Linked
    remarks: list[str]


def fit_study(study: Study, plan: Plan) -> Fitted:
    """Calibrate the passages that were answered; an anchor's other passages are carried along."""
    language = _language(study, plan)
    conditions, strictly_right = plan.conditions(language.code), study.answers["correct"].sum()
    study = with_policy(study, conditions.marking)
    design, not_reached = Design.of(study), study.not_reached()
    taken = {id_: study.passages[id_] for id_ in design.passage_ids}
    ties, sitting = tie(design, taken, plan), repeats.sitting_of(design)
    repeat_remarks = repeats.check(study.name, sitting, plan)
    evidence = Evidence(
        counted=~(not_reached & (plan.not_reached == "missing")),
        outside=study.people["ability"][design.person_ids].to_numpy(float),
        earlier=ties.earlier,
        held=not plan.update,
        equal_groups=plan.equal_groups,
    )
    no_text = without_text(language, plan.text)
    try:
        if plan.gap_model and not no_text:
            evidence = _with_text(evidence, design, taken, conditions, plan)
    except ModelUnavailableError:
        no_text = without_text(language, plan.text, available=False)
    linked = estimate(design, evidence)
    moved = design.gaps[~ties.known | plan.update].unique("passage_id")
    own = replace(
        _calibration(design, taken, evidence, linked, plan.anchor),
        conditions=conditions,
        sources=_sources(study, design),
        sittings=(repeats.recorded(sitting, list(moved)),),
    )
    calibration = added(ties, own, plan.update)
    if not no_text:
        weights = gap_model.learn_weights(calibration) if plan.gap_model else None
        calibration = replace(calibration, text=link_text(calibration), gap_weights=weights)
    said = [
        *remarks.on_links(design, evidence, linked),
        *([no_text] if no_text else remarks.on_language(language)),
        *ties.remarks,
        *repeat_remarks,
        *remarks.on_length(plan),
        *remarks.on_first_language(plan),
        *remarks.on_sameness(design),
        *remarks.on_marking(conditions, int(design.correct.sum() - strictly_right)),
        *remarks.on_unused(study, design),
    ]
    return Fitted(calibration, study, not_reached, design, ties, evidence, linked, said)


def _language(study: Study, plan: Plan) -> Language:
    """An anchor's language may have been given by hand, so it overrules the detector."""
    if plan.anchor is None or not plan.anchor.conditions.language:
        return study.language
    if study.given_language and study.language.code != plan.anchor.language.code:
        raise InputError(
            f"--language is {study.language.code}, but the anchor's is "
            f"{plan.anchor.language.code}. Leave it out, or calibrate without --anchor."
        )
    if not study.given_language:
        check_language(plan.anchor, study.passages)
    return plan.anchor.language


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
    rate = mean_by(design.gap, ~design.correct).mean()
    prior = learnt.prior if learnt else gap_model.shipped_prior(features, rate, conditions)
    return replace(evidence, features=features.to_numpy(), prior=prior)


def _calibration(
    design: Design,
    passages: Mapping[str, Passage],
    evidence: Evidence,
    linked: Linked,
    anchor: Calibration | None,
) -> Calibration:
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
    return Calibration(passages, *tables, own_scale, population=population)


def _sources(study: Study, design: Design) -> dict[str, str]:
    """A passage that names no source leaves standing the one that an anchor knows."""
    sources = study.passage_info["source_id"].reindex(design.passage_ids).dropna()
    return sources[sources != sources.index].to_dict()
