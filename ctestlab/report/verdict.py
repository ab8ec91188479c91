"""The results in plain words."""

from typing import NamedTuple

import numpy as np

from ctestlab.calibration.checks.decisions import (
    ENOUGH_PEOPLE,
    TOO_EASY,
    gaps_by_need,
    passages_by_need,
)
from ctestlab.calibration.checks.shifts import LEAST_PEOPLE, WHOLE_PASSAGE
from ctestlab.calibration.levels import Z90
from ctestlab.calibration.model import Bank
from ctestlab.calibration.results import Results
from ctestlab.formatting import format_value
from ctestlab.report import dependence
from ctestlab.study.findings import counted, listed

_MANY_STOPPED, _SEVERAL = 0.1, 3  # a share of the people, and a number of them
_WITHOUT_TEXT = {
    "asked": "As asked, the study was",
    "no texts": "Passages lack their text, so the study was",
    "language": "The study is not in English, German or French, so it was",
    "unavailable": "A language model is neither on disk nor to be downloaded, so the study was",
}
_QUALITY = [  # the least α for each grade and verdict
    (0.9, "good", "The test is good enough for placement, and even for weightier decisions."),
    (0.8, "good", "The test is good enough for placement."),
    (0.7, "rough", "The test can compare groups, but is too rough to place one person."),
    (-np.inf, "poor", "The test is not good enough: it does not tell these people apart."),
]
_NAMED = 5  # gaps, on the first screen


class Change(NamedTuple):
    """Something to do about the test; only a passage or a gap has a decision and a place."""

    reason: str
    decision: str = ""
    place: str = ""


def verdict(results: Results) -> str:
    """Return the findings as one paragraph."""
    findings = measurement_verdict(results), dependence.dispersion(results), item_verdict(results)
    return " ".join([*findings, *remarks(results)])


def bank_verdict(bank: Bank) -> str:
    """Say what a calibration rests on, when its study is not at hand."""
    if bank.is_pretrained:
        return (
            "It holds no answers of yours, and predicts for learners who are mostly at B2 to C1, "
            f"with the number of missing letters {bank.conditions.length}."
        )
    return f"It rests on {counted(bank.population.people, 'person', 'people')}."


def grade(results: Results) -> str:
    """Return ``good``, ``rough`` or ``poor``, or ``unknown`` if the study cannot say."""
    alpha = round(results.summary.alpha, 2)
    judged = len(results.people) >= ENOUGH_PEOPLE
    return next((name for least, name, _ in _QUALITY if judged and alpha >= least), "unknown")


def changes(results: Results) -> list[Change]:
    """List what to change, the gravest first, as briefly as the report's first screen needs."""
    passages, gaps = passages_by_need(results.passages, results.gaps), gaps_by_need(results.gaps)
    passages, easy = passages[passages["decision"] != "keep"], gaps["reason"] == TOO_EASY
    named = [
        *(
            Change(f"{row.reason}.", str(row.decision), f"The passage {row.passage_id}")
            for row in passages.head(_NAMED // 2).itertuples()
        ),
        *(
            Change(f"{why}.", decision, f"{id_}, gap {gap}" + f" ({word})" * bool(word))
            for id_, gap, word, decision, why in gaps.loc[
                ~easy, ["passage_id", "gap", "word", "decision", "reason"]
            ].values[:_NAMED]
        ),
    ]
    rest = {"passage": len(passages) - _NAMED // 2, "gap": int((~easy).sum()) - _NAMED}
    more = [counted(number, f"more {noun}") for noun, number in rest.items() if number > 0]
    unjudged = int((results.gaps["people"] < ENOUGH_PEOPLE).sum())
    said = [
        more and f"And {listed(more)}, listed under “What to improve”.",
        not named and unjudged < len(results.gaps) and "No gap was found to need a change.",
        not named and results.gaps.empty and "No passage was found to need a change.",
        unjudged
        and f"{counted(unjudged, 'gap')} cannot be judged yet: that takes {ENOUGH_PEOPLE} answers.",
        easy.any()
        and f"Nearly everybody solves {counted(int(easy.sum()), 'gap')}, which does no harm.",
        _speeded(results) and speed_verdict(results),
        results.summary.freed and drift_verdict(results),
    ]
    return named + [Change(str(sentence)) for sentence in said if sentence]


def remarks(results: Results) -> list[str]:
    """Return what the user must be told beside the findings on the test and its gaps."""
    summary, calibration, people = results.summary, results.calibration, results.people
    right = people["correct"].sum() / people["gaps"].sum()
    said = [
        len(results.cuts) and band_verdict(results),
        summary.parts > 1 and link_verdict(results),
        summary.without_text
        and f"{_WITHOUT_TEXT[summary.without_text]} calibrated without the text models.",
        calibration.text
        and calibration.conditions.language != "en"
        and f"The text models have never seen answers to {calibration.language.name} tests, so "
        "they start with wider intervals and learn from yours.",
        summary.summed
        and f"The anchor knows {listed(summary.summed)} only by totals, so this study's marks were "
        "summed too. To judge its gaps, calibrate it without --anchor.",
        summary.of_totals and "Totals cannot show which gaps need work, or check the key.",
        summary.regapped
        and f"The text or the gaps of {listed(summary.regapped)} differ from the anchor's, so the "
        "new version was estimated afresh and replaces the old.",
        summary.fresh
        and "Estimated afresh, because the gap is new or revised or the key has changed: "
        f"{listed(summary.fresh)}. The other gaps of those passages keep what was known of them.",
        summary.repeated
        and f"The anchor already holds answers of these same people to {listed(summary.repeated)}.",
        right in (0, 1)
        and f"Every answer is {'right' if right else 'wrong'}, which does not show how hard the "
        "gaps are.",
        calibration.conditions.marking == "lenient"
        and f"Marking is lenient, which accepted {counted(summary.forgiven, 'answer')} whose only "
        "fault was an accent or a spelling such as “ae” for “ä”. Scoring will do the same.",
        summary.unanswered and f"Nobody in this study answered {listed(summary.unanswered)}.",
        summary.absent
        and f"Listed people without any answer, who get no ability: {summary.absent:,}.",
    ]
    return [str(sentence) for sentence in said if sentence]


def link_verdict(results: Results) -> str:
    """Say what puts the booklets on one scale."""
    summary = results.summary
    if summary.booklets == 1:
        return "Everyone had the same booklet, so all scores compare directly."
    if summary.parts == 1:
        return "All booklets are linked through common passages, so their abilities compare."
    grounds = (
        "your word that their takers are equally able"
        if summary.equal_groups
        else "the people's outside scores. It is weak, and the standard errors are wider for it"
    )
    return (
        f"The booklets fall into {summary.parts:,} sets that share no passage. The link between "
        f"them rests on {grounds}."
    )


def band_verdict(results: Results) -> str:
    """Say how well the cuts sort these people."""
    overall, borderline = results.classification.iloc[0], int(results.people["borderline"].sum())
    return (
        f"About {overall['accuracy']:.0%} of the people are in the right band, and a second test "
        f"would give {overall['consistency']:.0%} the same one. Borderline, and worth a second "
        f"look: {counted(borderline, 'person', 'people')}."
    )


def speed_verdict(results: Results) -> str:
    """Say how many people stopped early, and what that did to the difficulties."""
    summary, people = results.summary, counted(len(results.people), "person", "people")
    found = f"{summary.stopped:,} of {people} stopped early"
    found = f"The test was speeded: {found}. Allow more time" if _speeded(results) else found
    if summary.not_reached == "wrong":
        return f"{found}. As asked, the gaps that they did not reach count as errors of the gaps."
    return f"{found}. The gaps that they did not reach count against them, not against the gaps."


def measurement_verdict(results: Results) -> str:
    """Say how well the test measures."""
    return " ".join(measurement_findings(results))


def item_verdict(results: Results, *, quote: bool = True) -> str:
    """Say which passages and gaps need work; ``quote`` lets it name words of the test."""
    return " ".join(item_findings(results, quote=quote))


def measurement_findings(results: Results) -> list[str]:
    """Return the parts of `measurement_verdict`. The first is its conclusion."""
    summary, people = results.summary, results.people
    study = (
        f"{counted(len(people), 'person', 'people')} answered "
        f"{counted(len(results.passages), 'passage')}"
    )
    if np.isnan(summary.alpha):
        return [
            "This study cannot say how reliable the test is.",
            f"{study}; it would need several people with different scores, who each took at "
            "least two passages.",
            _margin(results),
        ]
    alpha, low, high = map(format_value, (summary.alpha, summary.alpha_low, summary.alpha_high))
    if len(people) < ENOUGH_PEOPLE:
        return [
            "There are too few people to judge the test.",
            f"{study}; it takes at least {ENOUGH_PEOPLE} people, and better 100. A first guess at "
            f"the reliability is {alpha} (90% interval {low} to {high}).",
            _margin(results),
        ]
    quality = next(words for least, _, words in _QUALITY if round(summary.alpha, 2) >= least)
    figures = (
        f"{study}, and the reliability is {alpha} (90% interval {low} to {high}), where 1 is "
        "perfect and placement asks for 0.80."
    )
    return [quality, figures, *_lengthening(results), _margin(results)]


def item_findings(results: Results, *, quote: bool = True) -> list[str]:
    """Return the parts of `item_verdict`, one for each kind of check."""
    return [
        *_passage_findings(results),
        *_gap_findings(results),
        *([speed_verdict(results)] if _speeded(results) else []),
        *_key_findings(results, quote),
        *([dependence.pairs(results)] if results.pairs["revise"].any() else []),
        *([accent_verdict(results)] if results.summary.accent_answers else []),
        *([group_verdict(results)] if len(results.groups) else []),
        *([drift_verdict(results)] if results.summary.anchors else []),
    ]


def accent_verdict(results: Results) -> str:
    """Say how often an answer was wrong only by its accents."""
    summary = results.summary
    share = summary.accent_answers / sum(summary.wrong_kinds.values())
    return (
        f"In {counted(summary.accent_answers, 'wrong answer')} ({share:.1%} of them), by "
        f"{counted(summary.accent_people, 'person', 'people')}, the only fault was an accent or "
        "a spelling such as “ae” for “ä”."
    )


def group_verdict(results: Results) -> str:
    """Say whether any item treats groups differently."""
    if results.groups.empty:
        return (
            "Groups were not compared. That needs a column “group” in the study's people.csv, and "
            f"a passage taken by {LEAST_PEOPLE} people of one group and {LEAST_PEOPLE} of others."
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
    held = (
        f"{counted(summary.anchors, 'passage')} kept the earlier scale, on which these people "
        f"average {summary.mean:+z.2f} logits and its first people 0. "
    )
    if summary.updated:
        held += "The estimates now rest on the old and the new answers together. "
    if summary.freed:
        moves = drift[whole].set_index("passage_id").loc[summary.freed, "shift"]
        moved = (
            f"{id_} ({abs(x):.1f} logits {'harder' if x > 0 else 'easier'})"
            for id_, x in moves.items()
        )
        held += (
            f"Drift was found in {listed(moved)}, so the other anchors alone carry the scale and "
            "the bank has the new difficulty. A text that has become easier may have got about."
        )
    elif whole.sum() < 2:
        held += "Drift of a whole passage shows only if people take at least two anchors."
    elif drift.loc[whole, "people"].max() < ENOUGH_PEOPLE:
        held += "There are too few people to say that no passage has drifted."
    else:
        held += "No passage was found to have drifted."
    gaps = int((~whole & drift["flagged"]).sum())
    return held + (f" Drift was found in {counted(gaps, 'gap')}." if gaps else "")


def _speeded(results: Results) -> bool:
    return results.summary.stopped >= max(_MANY_STOPPED * len(results.people), _SEVERAL)


def _passage_findings(results: Results) -> list[str]:
    passages = passages_by_need(results.passages, results.gaps)
    findings = [
        f"{decision.capitalize()} {counted(len(ids), 'passage')}: {listed(ids)}."
        for decision in ("drop", "revise")
        if len(ids := passages.loc[passages["decision"] == decision, "passage_id"])
    ]
    unjudged = int((passages["people"] < ENOUGH_PEOPLE).sum())
    if unjudged == len(passages):
        needed = f"No passage has the {ENOUGH_PEOPLE} takers needed to judge it or its gaps."
        return [needed, *(f"Even so: {finding}" for finding in findings)]
    if unjudged:
        return [
            *(findings or ["No fault was found with a passage as a whole."]),
            f"{counted(unjudged, 'passage')} had too few takers to be judged.",
        ]
    return findings or ["Every passage can stay."]


def _gap_findings(results: Results) -> list[str]:
    gaps = results.gaps
    judged, marked = gaps["people"] >= ENOUGH_PEOPLE, gaps["decision"] != "keep"
    if not judged.any():
        return []  # the findings on the key and on drift name all that is known
    total = counted(len(gaps), "gap")
    if not marked.any():
        which = total if judged.all() else f"the {judged.sum():,} gaps that could be judged"
        return [f"Of {which}, none needs work."]
    revise, drop = (int((gaps["decision"] == name).sum()) for name in ("revise", "drop"))
    if not revise:
        return [f"Of {total}, {drop:,} should be dropped."]
    to_drop = f"{drop:,}" if drop else "none"
    finding = f"Of {total}, {revise:,} should be revised and {to_drop} dropped."
    if easy := int((gaps["reason"] == TOO_EASY).sum()):
        finding += f" Of those to revise, {easy:,} {'is' if easy == 1 else 'are'} merely too easy."
    return [finding]


def _key_findings(results: Results, quote: bool) -> list[str]:
    quote = quote and bool(results.calibration.passages)
    clear = results.key_check[results.key_check["evidence"] == "clear"]
    if clear.empty:
        return []
    pairs = [f"“{given}” for “{word}”" for given, word in clear[["answer_word", "word"]].values]
    finding = f"{counted(len(clear), 'answer')} marked wrong may belong in the key"
    return [f"{finding}: {listed(pairs, 3)}." if quote else f"{finding}."]


def _margin(results: Results) -> str:
    """The typical 90% margin of an ability, turned back into gaps of the commonest booklet."""
    table = results.score_table[results.score_table["booklet"] == 1]
    takers = results.people[results.people["booklet"] == 1]
    ends = takers["ability"].median() + Z90 * takers["se"].median() * np.array([-1, 1])
    low, high = np.interp(ends, table["ability"], table["correct"])
    gaps = counted(max(1, round((high - low) / 2)), "gap")
    return f"Chance can move a typical score by about {gaps} in {len(table) - 1} either way."


def _lengthening(results: Results) -> list[str]:
    """The Spearman–Brown formula, for a test that falls short."""
    alpha, booklets = results.summary.alpha, results.booklets
    if not 0.4 <= round(alpha, 2) < 0.8:
        return []
    length = np.average(booklets["gaps"], weights=booklets["people"])
    passages = length / results.passages["gaps"].mean() * 4 * (1 - alpha) / alpha
    return [f"About {np.ceil(passages):.0f} such passages a person would bring it there."]
