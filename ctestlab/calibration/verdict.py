"""The results in plain words."""

import numpy as np

from ctestlab.calibration.checks.decisions import ENOUGH_PEOPLE
from ctestlab.calibration.checks.shifts import LEAST_PEOPLE, WHOLE_PASSAGE
from ctestlab.calibration.levels import Z90
from ctestlab.calibration.results import Results
from ctestlab.study.findings import counted, listed

_QUALITY = [  # the least α for each verdict
    (0.9, "The test tells these people apart very reliably."),
    (0.8, "The test tells these people apart well enough for placement."),
    (0.7, "The test can compare groups, but is rough for decisions about one person."),
    (-np.inf, "The test does not tell these people apart reliably."),
]


def verdict(results: Results) -> str:
    """Return the paragraph with which the report opens."""
    return " ".join([measurement_verdict(results), item_verdict(results), *results.summary.remarks])


def measurement_verdict(results: Results) -> str:
    """Say how well the test measures."""
    summary, people = results.summary, results.people
    study = (
        f"{counted(len(people), 'person', 'people')} answered "
        f"{counted(len(results.passages), 'passage')}"
    )
    margin = _margin(results)
    if np.isnan(summary.alpha):
        return (
            f"This study cannot say how reliable the test is. {study}; it would need several "
            f"people with different scores, who each took at least two passages. {margin}"
        )
    figures = (
        f"{study}, and the reliability is {summary.alpha:z.2f} "
        f"(90% interval {summary.alpha_low:z.2f} to {summary.alpha_high:z.2f})."
    )
    if len(people) < ENOUGH_PEOPLE:
        return (
            f"There are too few people to judge the test: it needs at least {ENOUGH_PEOPLE}, and "
            f"better 100. {figures} {margin}"
        )
    quality = next(words for least, words in _QUALITY if round(summary.alpha, 2) >= least)
    return " ".join(filter(None, [quality, figures, _lengthening(results), margin]))


def item_verdict(results: Results) -> str:
    """Say which passages and gaps need work."""
    passages, gaps = results.passages, results.gaps
    sentences = [
        f"{decision.capitalize()} {counted(len(ids), 'passage')}: {listed(ids)}."
        for decision in ("drop", "revise")
        if len(ids := passages.loc[passages["decision"] == decision, "passage_id"])
    ]
    unjudged = int((passages["people"] < ENOUGH_PEOPLE).sum())
    if unjudged == len(passages):
        sentences.append(f"No passage has the {ENOUGH_PEOPLE} takers needed to judge it.")
    elif unjudged:
        sentences += [] if sentences else ["No fault was found with a passage as a whole."]
        sentences.append(f"{counted(unjudged, 'passage')} had too few takers to be judged.")
    elif not sentences:
        sentences.append("Every passage can stay.")
    revise, drop = (int((gaps["decision"] == name).sum()) for name in ("revise", "drop"))
    if revise or drop or unjudged < len(passages):
        to_revise, to_drop = (f"{count:,}" if count else "none" for count in (revise, drop))
        sentences.append(
            f"Of {counted(len(gaps), 'gap')}, {to_revise} should be revised and {to_drop} dropped."
        )
    if clear := int((results.key_check["evidence"] == "clear").sum()):
        sentences.append(f"{counted(clear, 'answer')} marked wrong may belong in the key.")
    sentences += [group_verdict(results)] if len(results.groups) else []
    sentences += [drift_verdict(results)] if results.summary.anchors else []
    return " ".join(sentences)


def group_verdict(results: Results) -> str:
    """Say whether any item treats groups differently."""
    if results.groups.empty:
        return (
            "Groups were not compared. That needs a column “group” in people.csv, and a passage "
            f"taken by at least {LEAST_PEOPLE} people of one group and {LEAST_PEOPLE} of others."
        )
    flagged = results.groups[results.groups["flagged"]].drop_duplicates(["passage_id", "gap"])
    if flagged.empty:
        return "No passage or gap was found to favour a group."
    items = [
        id_ if gap == WHOLE_PASSAGE else f"gap {gap} of {id_}"
        for id_, gap in flagged[["passage_id", "gap"]].values
    ]
    return f"Equally able people of different groups fare differently on {listed(items, 4)}."


def drift_verdict(results: Results) -> str:
    """Say whether the anchors have held."""
    summary, drift = results.summary, results.drift
    if not summary.anchors:
        return (
            "This study has no anchor, so there is no drift to report. Next term, run "
            "ctestlab calibrate with --anchor and the folder of this term's results."
        )
    whole = drift["gap"] == WHOLE_PASSAGE
    drifted = drift.loc[whole & drift["flagged"], "passage_id"]
    held = (
        f"With {counted(summary.anchors, 'passage')} anchored, these people average "
        f"{summary.mean:+z.2f} logits on the earlier scale. "
    )
    if whole.sum() < 2:
        held += "Drift of a whole passage shows only if people take at least two anchors."
    elif drifted.empty:
        held += "No passage was found to have drifted."
    elif whole.sum() == 2:
        held += (
            f"The two anchors, {listed(drift.loc[whole, 'passage_id'])}, have drifted apart; it "
            "would take a third to tell which has moved."
        )
    else:
        held += (
            f"Drift was found in {listed(drifted)}, which distorts the abilities: calibrate again "
            "with --release for each such passage."
        )
    gaps = int((~whole & drift["flagged"]).sum())
    return held + (f" Drift was found in {counted(gaps, 'gap')}." if gaps else "")


def _margin(results: Results) -> str:
    """The typical 90% margin of an ability, turned back into gaps of the commonest booklet."""
    table = results.score_table[results.score_table["booklet"] == 1]
    takers = results.people[results.people["booklet"] == 1]
    ends = takers["ability"].median() + Z90 * takers["se"].median() * np.array([-1, 1])
    low, high = np.interp(ends, table["ability"], table["correct"])
    gaps = counted(max(1, round((high - low) / 2)), "gap")
    return f"Chance can move a typical score by about {gaps} in {len(table) - 1} either way."


def _lengthening(results: Results) -> str:
    """The Spearman–Brown formula, for a test that falls short."""
    alpha, booklets = results.summary.alpha, results.booklets
    if not 0.4 <= round(alpha, 2) < 0.8:
        return ""
    length = np.average(booklets["gaps"], weights=booklets["people"])
    passages = length / results.passages["gaps"].mean() * 4 * (1 - alpha) / alpha
    return f"About {np.ceil(passages):.0f} such passages a person would bring it to 0.80."
