"""The tables of a study, as a reader sees them. One with nothing to list is None.

``most`` is the most rows to show. A decision stands early in its row, where a phone shows it.
"""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from ctestlab.calibration.checks.decisions import NOT_JUDGED, RUSHED, gaps_by_need, passages_by_need
from ctestlab.calibration.checks.shifts import WHOLE_PASSAGE
from ctestlab.calibration.results import Results
from ctestlab.formatting import format_value, interval
from ctestlab.study.findings import counted

_UNJUDGED = {NOT_JUDGED: "not judged", RUSHED: f"not judged: {RUSHED}"}
_LEVEL = {"level": "Level (90% range)"}
_MEASURES = {
    "error_rate": "Error rate",
    "difficulty": "Difficulty ±\u00a0error",
    "discrimination": "Discrim\u00adination",
    "infit": "Infit",
}


class Listing(NamedTuple):
    """A table of text under its headings, and what it lists."""

    cells: pd.DataFrame
    caption: str


def booklets(results: Results, most: int) -> Listing | None:
    """List the booklets, each with its α."""
    table = results.booklets
    alphas = table[["alpha", "alpha_low", "alpha_high"]].astype(float).to_numpy()
    headings = {
        "booklet": "Booklet",
        "passages": "Passages",
        "people": "People",
        "gaps": "Gaps",
        "mean_correct": "Mean score",
        "mean_ability": "Mean ability",
        "alpha": "Reliability [90% interval]",
    }
    caption = "The booklets, commonest first. One with ten takers gets a reliability of its own."
    return listing(table.assign(alpha=[interval(*row) for row in alphas]), headings, caption, most)


def raw_scores(results: Results, booklet: int) -> Listing | None:
    """List the ability for every score in one booklet, numbered from 1."""
    table = results.score_table[results.score_table["booklet"] == booklet]
    passages = results.booklets.set_index("booklet").loc[booklet, "passages"]
    table = table.assign(ability=_with_error(table, "ability"))
    headings = {"correct": "Gaps right", "ability": "Ability ±\u00a0error"}
    return listing(table, headings, f"From raw score to ability in booklet {booklet} ({passages}).")


def passages(results: Results, most: int) -> Listing | None:
    """List each passage's decision and figures."""
    table = _with_level(passages_by_need(results.passages, results.gaps))
    headings = {"passage_id": "Passage", "decision": "Decision", "gaps_marked": "Gaps to mend"}
    headings |= {"people": "People", **_MEASURES, **_LEVEL}
    caption = "The passages, any that need work first. Gaps that are merely too easy weigh least."
    unjudged = (table["reason"] == NOT_JUDGED) & (table["gaps_marked"] == 0)
    table["gaps_marked"] = table["gaps_marked"].astype(object).mask(unjudged, None)
    if results.gaps.empty:
        table, caption = (
            table.drop(columns="gaps_marked"),
            "The passages, any that need work first.",
        )
    return listing(_written(table), headings, caption, most)


def not_reached(results: Results, most: int) -> Listing | None:
    """List the passages that some people did not finish."""
    last = results.gaps.groupby("passage_id")["not_reached"].max()
    table = results.passages.assign(unfinished=results.passages["passage_id"].map(last))
    table = table[table["unfinished"] > 0].sort_values("unfinished", ascending=False, kind="stable")
    shares = table[["unfinished", "not_reached"]].map("{:.0%}".format)
    headings = {
        "passage_id": "Passage",
        "people": "People",
        "unfinished": "Did not finish it",
        "not_reached": "Gaps not reached",
    }
    return listing(table.assign(**shares), headings, "Where people stopped.", most)


def marked_gaps(results: Results, most: int) -> Listing | None:
    """List the gaps to drop or revise, and why."""
    table = _written(gaps_by_need(results.gaps))
    headings = {"place": "Gap", "word": "Word", "decision": "Decision", "error_rate": "Error rate"}
    caption = "The gaps to drop or revise, the gravest first."
    return listing(table.assign(place=places(table)), headings, caption, most)


def gaps_of(results: Results, passage_id: str) -> Listing | None:
    """List the gaps of one passage."""
    table = _written(results.gaps[results.gaps["passage_id"] == passage_id])
    headings = {"gap": "Gap", "word": "Word", "decision": "Decision", **_MEASURES}
    return listing(table, headings, f"The gaps of {passage_id}.")


def groups(results: Results, most: int) -> Listing | None:
    """List the passages and the marked gaps, with their shift for each group."""
    caption = "Harder or easier for a group than for equally able others, in logits."
    return _shifts(results.groups, caption, most)


def drift(results: Results, most: int) -> Listing | None:
    """List how the anchors have moved."""
    return _shifts(results.drift, "Harder or easier than before, in logits.", most)


def listing(
    table: pd.DataFrame, headings: Mapping[str, str], caption: str, most: int | None = None
) -> Listing | None:
    """Write the columns named in ``headings`` that are filled, and say if rows were cut."""
    if table.empty:
        return None
    if most is not None and len(table) > most:
        caption += f" The first {most:,} of {len(table):,}; results.xlsx has more."
    shown = table.iloc[:most].filter(list(headings))
    shown = shown.loc[:, shown.ne("").any()].rename(columns=headings)
    return Listing(shown.astype(object).map(format_value), caption)


def places(gaps: pd.DataFrame) -> list[str]:
    """Name each row's gap, such as ``garden, 3``."""
    return [f"{id_},\u00a0{gap}" for id_, gap in gaps[["passage_id", "gap"]].values]


def decisions(table: pd.DataFrame) -> list[str]:
    """Write each row's decision, with the reason after a colon if there is a fault."""
    return [
        _UNJUDGED.get(reason) or (word if word == "keep" else f"{word}: {reason}")
        for word, reason in table[["decision", "reason"]].values
    ]


def _shifts(table: pd.DataFrame, caption: str, most: int) -> Listing | None:
    if table.empty:
        return None
    whole = table["gap"] == WHOLE_PASSAGE
    caption += (
        f" Of {counted(len(table), 'comparison')}, those of whole passages and the marked gaps are "
        "listed, clearest first."
    )
    headings = {
        "passage_id": "Passage",
        "item": "Gap",
        "flagged": "Marked",
        "group": "Group",
        "people": "People",
        "shift": "Harder by",
        "se": "Standard error",
        "q": "q",
    }
    table = table.assign(item=table["gap"].astype(str).mask(whole, "all"))
    shown = table[whole | table["flagged"]].round({"p": 9})
    shown = shown.sort_values(["flagged", "p"], ascending=[False, True])
    return listing(shown, headings, caption, most)


def _written(table: pd.DataFrame) -> pd.DataFrame:
    """Join columns that belong together, so that the table fits the page."""
    return table.assign(
        error_rate=table["error_rate"].map("{:.0%}".format, na_action="ignore"),
        difficulty=_with_error(table, "difficulty"),
        decision=decisions(table),
    )


def _with_error(table: pd.DataFrame, column: str) -> list[str]:
    return ["\u00a0±\u00a0".join(map(format_value, pair)) for pair in table[[column, "se"]].values]


def _with_level(table: pd.DataFrame) -> pd.DataFrame:
    """Add ``level``, such as ``B1 (A2–B2)``, if the table has levels."""
    if "cefr" not in table:
        return table
    low, high = table["cefr_low"], table["cefr_high"]
    ranges = (low + "–" + high).where(low != high, low + " only")
    return table.assign(level=table["cefr"] + " (" + ranges + ")")
