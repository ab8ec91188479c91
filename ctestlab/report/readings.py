"""What a study's figures and tables say, in sentences that claim no more than the data allows.

None points at a figure that `figures` would not draw.
"""

import numpy as np

from ctestlab.calibration.checks.decisions import ENOUGH_PEOPLE, passages_by_need
from ctestlab.calibration.levels import Z90
from ctestlab.calibration.results import Results
from ctestlab.formatting import interval
from ctestlab.report.figures import USUAL_INFIT, gaps_with_fit
from ctestlab.study.findings import counted, listed


def size(results: Results) -> str:
    """Say who the people are, and how large the study is."""
    return (
        f"{results.summary.people_note} {counted(len(results.people), 'person', 'people')}, "
        f"{counted(len(results.passages), 'passage')} and "
        f"{counted(results.passages['gaps'].sum(), 'gap')}, "
        f"in {counted(results.summary.booklets, 'booklet')}."
    )


def reliability(results: Results) -> str:
    """Give α over all booklets."""
    summary = results.summary
    if np.isnan(summary.alpha):
        return (
            "This study cannot give the reliability: several people with different scores must "
            "each take at least two passages."
        )
    alpha = interval(summary.alpha, summary.alpha_low, summary.alpha_high)
    few = len(results.people) < ENOUGH_PEOPLE
    doubt = " With so few people it is only a first guess." if few else ""
    return f"Here the reliability is {alpha}, with its 90% interval in brackets.{doubt}"


def outside(results: Results) -> str:
    """Say how well the abilities agree with another test."""
    if np.isnan(results.summary.outside):
        return (
            "With ten people's scores from another test (“ability” in the study's people.csv), "
            "this section would also say how well the two tests agree."
        )
    return f"The abilities correlate with the outside scores at {results.summary.outside:z.2f}."


def targeting(results: Results) -> str:
    """Say whether the gaps lie opposite the people."""
    ability, gaps = results.people["ability"], results.gaps["difficulty"]
    if len(ability) < ENOUGH_PEOPLE:
        right = results.people["correct"].sum() / results.people["gaps"].sum()
        return (
            f"{right:.0%} of the answers were right. It takes {ENOUGH_PEOPLE} people to say "
            "whether the test is too easy or too hard for others like them."
        )
    item = "passage" if gaps.empty else "gap"
    gaps = results.passages["difficulty"] if gaps.empty else gaps
    lead = results.summary.mean - gaps.mean()
    within = gaps.between(ability.quantile(0.05) - 1, ability.quantile(0.95) + 1).mean()
    fit = "about right" if abs(lead) < 1 else "easy" if lead > 0 else "hard"
    return (
        f"The average person stands {abs(lead):.1f} logits {'above' if lead > 0 else 'below'} the "
        f"average {item}, so the test is {fit} for these people. {within:.0%} of the {item}s lie "
        "within a logit of the range that holds nine people in ten."
    )


def precision(results: Results) -> str:
    """Give the standard errors, and the least difference between two people that counts."""
    errors = results.people["se"]
    return (
        f"The typical standard error is {errors.median():.2f} logits and the largest "
        f"{errors.max():.2f}. Two people whose abilities differ by less than "
        f"{Z90 * np.sqrt(2) * errors.median():.1f} logits may well be equally able."
    )


def booklets_shown(results: Results, most: int) -> str:
    """Say where the other score tables are, if only ``most`` are shown."""
    if results.summary.booklets <= most:
        return ""
    return (
        f"That is {most:,} of {counted(results.summary.booklets, 'booklet')}. results.xlsx has the "
        f"tables of {len(results.booklets):,}, and people.csv has everybody's ability."
    )


def passage_fit(results: Results) -> str:
    """Give the range of the passages' infit."""
    judged = results.passages[results.passages["compared"] >= ENOUGH_PEOPLE]
    infit = judged["infit"].astype(float).dropna()
    if infit.empty:
        return f"To judge a passage's fit, {ENOUGH_PEOPLE} people must take it and another one."
    return (
        "Among passages with enough takers to judge, infit runs from "
        f"{infit.min():.2f} to {infit.max():.2f}."
    )


def gap_fit(results: Results) -> str:
    """Say how many gaps have the usual infit."""
    infit = gaps_with_fit(results)["infit"]
    if infit.empty:
        return f"To judge a gap's fit, {ENOUGH_PEOPLE} people must answer it, and not all alike."
    return (
        f"Of {counted(len(infit), 'gap')}, {infit.between(*USUAL_INFIT).mean():.0%} lie in the "
        f"grey band, and {(infit > USUAL_INFIT[1]).sum() or 'none'} above it."
    )


def marked_gaps(results: Results) -> str:
    """Say where the gaps that need work are, and how many could not be judged."""
    gaps = results.gaps
    marked = gaps[gaps["decision"] != "keep"]
    unjudged = int((gaps["people"] < ENOUGH_PEOPLE).sum())
    if unjudged == len(gaps):
        return (
            f"No gap has the {ENOUGH_PEOPLE} answers needed to judge it. With fewer, a gap is "
            "marked only if its key seems incomplete or it has changed since an earlier term."
        )
    counts = marked["passage_id"].value_counts()
    where = listed(f"{count} in passage {id_}" for id_, count in counts.head(3).items())
    found = f"Work is needed on {counted(len(marked), 'gap')}"
    if marked.empty:
        found = "No gap was found to need work."
    elif len(counts) == 1:
        found += f" of passage {counts.index[0]}."
    else:
        found += f": {where}." if len(counts) <= 3 else f", among them {where}."
    if unjudged:
        found += f" {counted(unjudged, 'gap')} had too few answers to be judged."
    return found


def passages_shown(results: Results, most: int) -> str:
    """Say which passages are shown in detail, if only the first ``most`` by need are."""
    passages = passages_by_need(results.passages, results.gaps)
    if len(passages) <= most:
        return ""
    in_need = int(((passages["decision"] != "keep") | (passages["gaps_marked"] > 0)).sum())
    which = ""
    if in_need >= most:
        which = ", those that most need work"
    elif in_need:
        which = f", beginning with the {in_need:,} in which a fault was found"
    return (
        f"Shown in detail: {most:,} of {len(passages):,} passages{which}. "
        "The file gaps.csv of ctestlab calibrate has every gap."
    )
