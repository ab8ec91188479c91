"""Hand a study to `lltm.fit_gaps`, and say how firmly its booklets are linked."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

import lltm
from ctestlab.calibration.design import Design, mean_by
from ctestlab.errors import InputError
from ctestlab.study.findings import listed

_SMALLEST_GROUP, _MOST_GROUPS = 10, 500
_EQUAL_GROUPS_SD = 0.001
_UNLINKED_SE = 0.3  # logits; assumed, since no answer compares booklets with nothing in common
_OUTSIDE_SHARE, _OUTSIDE_CORRELATION = 0.9, 0.75  # the least at which outside scores link booklets


@dataclass(frozen=True)
class Evidence:
    """What goes into a fit beside the design.

    Attributes:
        counted: for each answer, whether it is used.
        outside: each person's outside score in any unit; NaN if there is none.
        earlier: each gap's estimate from earlier sittings; its ``se`` is infinite if there is none.
        held: those estimates are anchors, and do not move.
        equal_groups: the takers of all booklets are equally able.
        features, prior: of the gap model, if the text is used.
        fixed: the prior's spreads that are not to be learnt.
    """

    counted: np.ndarray
    outside: np.ndarray
    earlier: lltm.Items
    held: bool = True
    equal_groups: bool = False
    features: np.ndarray | None = None
    prior: lltm.Prior | None = None
    fixed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Linked:
    """A fit, with standard errors in logits that allow for weak links between booklets.

    Attributes:
        se: for each gap.
        passage_se: for each passage.
        link_se: for each passage, the error shared by everyone who took a booklet with it.
        part: for each passage, the number of the set that people or anchors connect it with.
    """

    fit: lltm.GapFit
    se: np.ndarray
    passage_se: np.ndarray
    link_se: np.ndarray
    part: np.ndarray


def estimate(design: Design, evidence: Evidence) -> Linked:
    """Fit the gaps. The takers of each well-used booklet get a mean ability of their own, or a
    strong class would make its booklet look easy."""
    known, prior = np.isfinite(evidence.earlier.se), evidence.prior or lltm.Prior()
    part = design.parts(np.bincount(design.gap_passage, known) > 0)
    unlinked = bool(part.max()) and not evidence.equal_groups
    if unlinked:
        _check_outside_link(design, part, evidence.outside)
    if evidence.equal_groups:
        prior = replace(prior, spreads=prior.spreads._replace(group=_EQUAL_GROUPS_SD))
    responses = replace(design.responses, ability=_filled(evidence.outside))
    fit = lltm.fit_gaps(
        design.gap_passage,
        responses.select(evidence.counted),
        evidence.features,
        prior,
        group=_groups(design, part),
        unlinked=unlinked,
        earlier=evidence.earlier,
        anchors=known & evidence.held,
        fixed=[*evidence.fixed, *["group"] * evidence.equal_groups],
    )
    allowance = _UNLINKED_SE**2 * unlinked
    booklet_variance = _booklet_variances(design, fit.passage_covariance)[design.booklet]
    link_variance = mean_by(design.sitting_passage, booklet_variance[design.sitting_person])
    variances = fit.items.se**2, fit.passage_covariance.diagonal(), link_variance
    se, passage_se, link_se = (np.sqrt(variance + allowance) for variance in variances)
    return Linked(fit, se, passage_se, link_se, part)


def _check_outside_link(design: Design, part: np.ndarray, outside: np.ndarray) -> None:
    """Refuse to put booklets with nothing in common on one scale, unless another test links them.

    A link by a weaker test would hide much of the difference between the groups.
    """
    lead = design.correct - mean_by(design.gap, design.correct)[design.gap]
    people = pd.DataFrame({"score": mean_by(design.person, lead), "outside": outside})
    parts = people.groupby(_person_parts(design, part))
    correlation = (people - parts.transform("mean")).corr(min_periods=10).iloc[0, 1]
    share = (parts["outside"].count() / parts.size()).min()
    if share >= _OUTSIDE_SHARE and correlation >= _OUTSIDE_CORRELATION:
        return
    firsts = design.passage_ids[np.unique(part, return_index=True)[1]]
    too_weak = (
        f" The outside scores cannot link them: {_OUTSIDE_SHARE:.0%} of each group would need "
        f"one, correlating with this test at {_OUTSIDE_CORRELATION}."
    )
    raise InputError(
        f"The booklets fall into {len(firsts):,} sets that share no passage and no person (those "
        f"with {listed(firsts)}), so a harder booklet cannot be told from a weaker group."
        f"{too_weak * bool(share)} Are the groups alike, as when booklets are handed out at "
        "random? Then give --equal-groups. If not, calibrate each set apart, or have some people "
        "take a passage of the other set."
    )


def _person_parts(design: Design, part: np.ndarray) -> np.ndarray:
    of_person = np.zeros(len(design.person_ids), int)
    of_person[design.sitting_person] = part[design.sitting_passage]
    return of_person


def _groups(design: Design, part: np.ndarray) -> np.ndarray:
    """Each well-used booklet's takers are a group; the others form one for each part."""
    booklet, person_part = design.booklet, _person_parts(design, part)
    well_used = (np.bincount(booklet)[booklet] >= _SMALLEST_GROUP) & (booklet < _MOST_GROUPS)
    return pd.factorize(np.where(well_used, booklet, _MOST_GROUPS + person_part))[0]


def _filled(scores: np.ndarray) -> np.ndarray:
    """Give the mean to people without an outside score. Fewer than three scores say nothing."""
    known = np.isfinite(scores)
    return np.where(known, scores - scores[known].mean(), 0) if known.sum() > 2 else known * 0.0


def _booklet_variances(design: Design, covariance: np.ndarray, chunk: int = 2000) -> np.ndarray:
    """Return the variance of each booklet's mean difficulty."""
    taken = design.taken[np.unique(design.booklet, return_index=True)[1]]
    shares = sparse.diags_array(1 / taken.sum(axis=1)) @ taken
    pieces = (shares[start : start + chunk] for start in range(0, shares.shape[0], chunk))
    return np.concatenate([piece.multiply(piece @ covariance).sum(axis=1) for piece in pieces])
