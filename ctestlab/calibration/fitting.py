"""From a study, and perhaps an earlier calibration, to a calibration."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ctestlab.calibration.design import Design, mean_by
from ctestlab.calibration.estimation import Estimate, Evidence, estimate
from ctestlab.calibration.model import Calibration, Scale
from ctestlab.calibration.scoring import keys, same_gaps
from ctestlab.calibration.text import in_english, link_text, predicted_difficulty
from ctestlab.errors import InputError
from ctestlab.study import Study
from ctestlab.study.findings import listed
from features.errors import ModelUnavailableError
from features.passages import Passage

_SAME_GROUPS_SD = 0.001


@dataclass(frozen=True)
class Choices:
    """What the user decides about a calibration.

    Attributes:
        anchor: an earlier calibration, whose passages keep their values and whose scale is kept.
        release: ids of its passages that are to be estimated afresh.
        equal_groups: booklets were handed out at random, so their takers are equally able.
        text: whether to use the text model, if the passages are in English.
    """

    anchor: Calibration | None = None
    release: Collection[str] = ()
    equal_groups: bool = False
    text: bool = True


@dataclass(frozen=True)
class Fitted:
    """A calibration with what led to it. ``remarks`` are sentences that the user must see."""

    calibration: Calibration
    design: Design
    evidence: Evidence
    estimate: Estimate
    remarks: list[str]


def fit_study(study: Study, choices: Choices) -> Fitted:
    """Calibrate the passages that were answered; an anchor's other passages are carried along."""
    design, earlier = Design.of(study), choices.anchor
    taken = {id_: study.passages[id_] for id_ in design.passage_ids}
    bank = {**(earlier.passages if earlier else {}), **taken}
    predicted, text_remarks = _predictions(bank, choices.text)
    anchor, anchor_se, anchor_remarks = _anchors(design, taken, choices)
    evidence = Evidence(
        text=np.zeros(len(taken)) if predicted is None else predicted[list(taken)].to_numpy(),
        outside=study.people["ability"][design.person_ids].to_numpy(float),
        anchor=anchor,
        anchor_se=anchor_se,
        fixed={"group": _SAME_GROUPS_SD} if choices.equal_groups else {},
    )
    found = estimate(design, evidence)
    calibration = _calibration(design, taken, found, earlier)
    if earlier:
        calibration = _added(earlier, calibration, np.isfinite(anchor), np.isfinite(anchor_se))
    if predicted is not None:
        table = calibration.passage_table
        link = link_text(predicted[table.index].to_numpy(), table)
        calibration = replace(calibration, text=link)
    remarks = [
        *_link_remarks(design, evidence, found, predicted is not None),
        *text_remarks,
        *anchor_remarks,
        *_unused_remarks(study, design),
    ]
    return Fitted(calibration, design, evidence, found, remarks)


def _predictions(
    passages: Mapping[str, Passage], wanted: bool
) -> tuple[pd.Series | None, list[str]]:
    without = "calibrated without the text models, and there are no CEFR levels"
    if not in_english(passages):
        return None, [f"The study is not in English, so it was {without}."]
    if not wanted:
        return None, [f"As asked, the study was {without}."]
    try:
        return pd.Series(predicted_difficulty(passages), index=list(passages)), []
    except ModelUnavailableError:
        return None, [
            f"The text encoder is neither on disk nor to be downloaded, so the study was {without}."
        ]


def _anchors(
    design: Design, taken: Mapping[str, Passage], choices: Choices
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Return `Evidence.anchor` and `Evidence.anchor_se`. A gap whose key has changed is free."""
    earlier = choices.anchor
    if unknown := [id_ for id_ in choices.release if not (earlier and id_ in earlier.passages)]:
        raise InputError(f"Cannot release {listed(unknown)}: name a passage of the --anchor.")
    if earlier is None:
        return np.full(len(design.gaps), np.nan), np.full(len(taken), np.inf), []
    common = [id_ for id_ in taken if id_ in earlier.passages and id_ not in choices.release]
    rewritten = [id_ for id_ in common if not same_gaps(taken[id_], earlier.passages[id_])]
    unchanged = {
        (id_, number): now == before
        for id_ in common
        if id_ not in rewritten
        for number, (now, before) in enumerate(
            zip(keys(taken[id_]), keys(earlier.passages[id_]), strict=True), start=1
        )
    }
    kept = [unchanged.get(gap, False) for gap in design.gaps]
    anchor = earlier.gap_table["difficulty"].reindex(design.gaps).where(kept).to_numpy()
    anchored = np.bincount(design.gap_passage, np.isfinite(anchor)) > 0
    if not anchored.any():
        raise InputError(
            "The study has no passage in common with the anchor, so nothing ties it to that scale. "
            f"Include some of {listed(earlier.passages)} with their ids, text and gaps unchanged, "
            "or calibrate without --anchor."
        )
    se = earlier.passage_table["se"].reindex(design.passage_ids).where(anchored, np.inf)
    remarks = []
    if rewritten:
        remarks.append(
            f"The text or the gaps of {listed(rewritten)} differ from the anchor's, so the new "
            "version was estimated afresh and replaces the old."
        )
    if rekeyed := [f"{id_} gap {number}" for (id_, number), same in unchanged.items() if not same]:
        remarks.append(f"Estimated afresh, because the key has changed: {listed(rekeyed)}.")
    return anchor, se.to_numpy(), remarks


def _calibration(
    design: Design, passages: Mapping[str, Passage], found: Estimate, earlier: Calibration | None
) -> Calibration:
    spreads = found.spreads
    own_scale = Scale(*np.round([found.sd, spreads.gap, spreads.dispersion], 6).tolist())
    scale = earlier.scale if earlier else own_scale
    middle = scale.passage_difficulty(found.difficulty, design.gap_passage)
    nudged = scale.passage_difficulty(found.difficulty + 0.1, design.gap_passage)
    passage_table = pd.DataFrame(
        {
            "difficulty": middle,
            "se": (found.passage_se * (nudged - middle) / 0.1).clip(min=1e-6),
            "people": np.bincount(design.sitting_passage),
            "error_rate": mean_by(design.gap_passage[design.gap], ~design.correct),
            "link_se": found.link_se,
        },
        index=design.passage_ids,
    )
    gap_table = pd.DataFrame(
        {
            "difficulty": found.difficulty,
            "se": found.se,
            "people": np.bincount(design.gap),
            "error_rate": mean_by(design.gap, ~design.correct),
        },
        index=design.gaps,
    )
    return Calibration(passages, passage_table.round(6), gap_table.round(6), scale)


def _added(
    earlier: Calibration, new: Calibration, fixed_gaps: np.ndarray, anchored: np.ndarray
) -> Calibration:
    """Keep the earlier values of whatever was anchored or not taken, and add the rest."""
    afresh = new.passage_table.index[~anchored]
    kept = earlier.gap_table[~earlier.gap_table.index.isin(afresh, level="passage_id")]
    passages = {**earlier.passages, **new.passages}
    free = new.gap_table[~fixed_gaps]
    gaps = pd.concat([kept.drop(free.index, errors="ignore"), free]).sort_index()
    gaps = gaps.loc[list(passages)]
    table = pd.concat(
        [earlier.passage_table.drop(afresh, errors="ignore"), new.passage_table[~anchored]]
    ).loc[list(passages)]
    passage = table.index.get_indexer(gaps.index.get_level_values("passage_id"))
    middle = earlier.scale.passage_difficulty(gaps["difficulty"].to_numpy(), passage).round(6)
    touched = table.index.isin(free.index.get_level_values("passage_id"))
    table["difficulty"] = np.where(touched, middle, table["difficulty"])
    return Calibration(passages, table, gaps, earlier.scale)


def _link_remarks(design: Design, evidence: Evidence, found: Estimate, text: bool) -> list[str]:
    if not found.part.max():
        return []
    firsts = design.passage_ids[np.unique(found.part, return_index=True)[1]]
    apart = (
        f"The booklets are not all linked: they fall into {len(firsts):,} sets that share no "
        f"passage (those with {listed(firsts)}). The link between the sets rests on "
    )
    if "group" in evidence.fixed:
        return [apart + "your word that their takers are equally able, as after random allocation."]
    grounds = [
        *(["the people's outside scores"] if np.isfinite(evidence.outside).sum() > 2 else []),
        "the difficulty predicted from the texts" if text else "the passages being about as hard",
    ]
    return [
        f"{apart}{', '.join(grounds)} and the assumption that the groups are roughly equally able. "
        "It is weak, and the standard errors are wider for it: put a common passage into every "
        "booklet before you compare people across them."
    ]


def _unused_remarks(study: Study, design: Design) -> list[str]:
    passages = [id_ for id_ in study.passages if id_ not in design.passage_ids]
    people = len(study.people) - len(design.person_ids)
    return [
        *([f"Nobody in this study answered {listed(passages)}."] if passages else []),
        *([f"Listed people without any answer, who get no ability: {people:,}."] if people else []),
    ]
