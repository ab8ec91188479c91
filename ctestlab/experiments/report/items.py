"""The sections of the chapter on passages and gaps."""

import html

import numpy as np
import pandas as pd

from ctestlab.calibration.checks.decisions import ENOUGH_PEOPLE
from ctestlab.calibration.checks.shifts import WHOLE_PASSAGE
from ctestlab.calibration.results import Results
from ctestlab.calibration.verdict import drift_verdict, group_verdict, item_verdict
from ctestlab.chapter import note, say, show_html
from ctestlab.chapter.passages import shade, shaded_text
from ctestlab.chapter.prose import format_value
from ctestlab.experiments.report.opening import percent, show_rows, with_level
from ctestlab.study.findings import counted

_URGENCY = {"drop": 0, "revise": 1, "keep": 2}
_MEASURES = {
    "error_rate": "Error rate",
    "difficulty": "Difficulty ±\u00a0error",
    "discrimination": "Discrim\u00adination",
    "infit": "Infit",
}
_DECISION = {"decision": "Decision"}
_GIVEN = ["answer_word", "answer"]
_SHIFTS = {
    "group": "Group",
    "passage_id": "Passage",
    "item": "Gap",
    "people": "People",
    "shift": "Harder by",
    "se": "Standard error",
    "q": "q",
    "flagged": "Marked",
}


def chosen_passages(results: Results, most: int) -> list[str]:
    """Return every passage if there is room, and otherwise those that most need work."""
    passages = results.passages
    return list(
        (passages if len(passages) <= most else _urgent_first(passages))["passage_id"][:most]
    )


def passage_table(results: Results, rows_shown: int) -> None:
    """Show each passage's figures and decision."""
    table = _written(with_level(_urgent_first(results.passages)))
    headings = {"passage_id": "Passage", "people": "People", **_MEASURES}
    headings |= {"level": "Level (90% range)", **_DECISION}
    show_rows(results, table, headings, "The passages, those that need work first.", rows_shown)


def gap_table(results: Results, rows_shown: int) -> None:
    """Show the gaps to revise or drop, and why."""
    gaps = _urgent_first(results.gaps[results.gaps["decision"] != "keep"])
    headings = {"passage_id": "Passage", "gap": "Gap", "word": "Word", "error_rate": "Error rate"}
    caption = "The gaps to drop or revise."
    if gaps.empty:
        note(f"No gap was found to need work. It takes {ENOUGH_PEOPLE} answers to judge one.")
    else:
        show_rows(results, _written(gaps), headings | _DECISION, caption, rows_shown)


def shaded_passages(results: Results, passage_ids: list[str]) -> None:
    """Show each passage with its gaps shaded by error rate, and then its gaps' decisions."""
    if len(passage_ids) < len(results.passages):
        note(
            f"Shown in detail: {len(passage_ids):,} of {len(results.passages):,} passages, those "
            "that most need work. The file gaps.csv of ctestlab calibrate has every gap."
        )
    legend = " ".join(shade(f"{rate:.0%}", rate) for rate in np.linspace(0, 1, 5))
    show_html(f'<p class="ctestlab">Error rate: {legend}</p>')
    passages = results.passages.set_index("passage_id")
    for passage_id in passage_ids:
        gaps = results.gaps[results.gaps["passage_id"] == passage_id]
        decision, reason = passages.loc[passage_id, ["decision", "reason"]]
        show_html(
            f"<h4>{html.escape(f'{passage_id}: {decision} ({reason})')}</h4>\n"
            f'<p class="passage" dir="auto">{_shaded_text(results, passage_id, gaps)}</p>'
        )
        headings = {"gap": "Gap", "word": "Word", **_MEASURES, **_DECISION}
        show_rows(results, _written(gaps), headings, f"The gaps of {passage_id}.")


def key_check(results: Results, rows_shown: int) -> None:
    """Show the candidates for the key, and what accepting each would change."""
    table = results.key_check
    if not results.summary.typed:
        note("The key cannot be checked: that needs the typed answers, and this study has marks.")
        return
    if table.empty:
        note("No wrong answer stands out as one that strong people give.")
        return

    def change(column: str, pattern: str) -> list[str]:
        pairs = table[[column, f"{column}_if_accepted"]].astype(float).to_numpy()
        written = [["–" if np.isnan(x) else pattern.format(x) for x in pair] for pair in pairs]
        return ["\u00a0→\u00a0".join(pair) for pair in written]

    table = table.assign(alpha=results.summary.alpha)
    shown = table.assign(
        place=table["passage_id"] + ", " + table["gap"].astype(str),
        answer=[f"{word.removesuffix(end)}[{end}]" for word, end in table[_GIVEN].values],
        error_rate=change("error_rate", "{:.0%}"),
        alpha=change("alpha", "{:z.3f}"),
    )
    headings = {
        "place": "Gap",
        "word": "Key",
        "answer": "Given",
        "evidence": "Evidence",
        "people": "People",
        "ability": "Their ability",
        "error_rate": "Error rate",
        "alpha": "Reliability",
    }
    caption = "Candidates for the key. Arrows show what accepting one would change."
    show_rows(results, shown, headings, caption, rows_shown)


def groups(results: Results, rows_shown: int) -> None:
    """Show the items that differ between groups."""
    note(group_verdict(results))
    caption = "Harder or easier for a group than for equally able others, in logits."
    _show_shifts(results, results.groups, caption, rows_shown)


def drift(results: Results, rows_shown: int) -> None:
    """Show how the anchors have moved."""
    note(drift_verdict(results))
    _show_shifts(results, results.drift, "Harder or easier than before, in logits.", rows_shown)


def answer(results: Results) -> None:
    """Glue ``verdict`` and ``people``."""
    say(verdict=item_verdict(results), people=results.summary.people_note)


def _show_shifts(results: Results, table: pd.DataFrame, caption: str, most: int) -> None:
    if table.empty:
        return
    whole = table["gap"] == WHOLE_PASSAGE
    caption += (
        f" Of {counted(len(table), 'comparison')}, those of whole passages and the marked gaps are "
        "listed, clearest first."
    )
    table = table.assign(item=table["gap"].astype(str).mask(whole, "all"))
    shown = table[whole | table["flagged"]].round({"p": 9})
    shown = shown.sort_values(["flagged", "p"], ascending=[False, True])
    if len(shown):
        show_rows(results, shown, _SHIFTS, caption, most)


def _written(table: pd.DataFrame) -> pd.DataFrame:
    """Join columns that belong together, so that the table fits the page."""
    estimates = (
        table["difficulty"].map(format_value) + "\u00a0±\u00a0" + table["se"].map(format_value)
    )
    decisions = table["decision"] + ": " + table["reason"]
    return table.assign(
        error_rate=percent(table["error_rate"]), difficulty=estimates, decision=decisions
    )


def _urgent_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("decision", key=lambda words: words.map(_URGENCY), kind="stable")


def _shaded_text(results: Results, passage_id: str, gaps: pd.DataFrame) -> str:
    passage = results.calibration.passages[passage_id]
    rows = gaps.set_index("gap").reindex(range(1, len(passage.gaps) + 1))
    needs_work = rows["decision"].isin(["revise", "drop"])
    labels = [f"{number}{'!' * marked}" for number, marked in needs_work.items()]
    return shaded_text(passage, rows["error_rate"].tolist(), labels)
