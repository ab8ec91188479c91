"""The report of ``ctestlab calibrate``: one page that needs no other file and no network.

It comes in two copies. The author's holds everything; the one for handing on is made from
`without_solutions`, so no template can let a solution or an id slip into it.
"""

import warnings
from dataclasses import replace
from typing import NamedTuple

import matplotlib
import pandas as pd

from ctestlab import __version__
from ctestlab.calibration.checks.decisions import ENOUGH_PEOPLE, passages_by_need, without_words
from ctestlab.calibration.results import Results
from ctestlab.figures import THEME, data_uri
from ctestlab.report import (
    answers,
    bands,
    dependence,
    explanation,
    figures,
    readings,
    tables,
    verdict,
)
from ctestlab.report.methods import methods
from ctestlab.report.rendering import render
from ctestlab.report.tables import Listing
from ctestlab.study.findings import counted
from features.passages import Gap

MOST = {"passages": 60, "booklets": 12, "band_tables": 4, "curves": 12, "mistakes": 15, "rows": 300}


class Pages(NamedTuple):
    """The report's HTML."""

    for_anyone: str
    for_the_author: str


class _Drawn(NamedTuple):
    address: str
    caption: str


class _ShadedGap(NamedTuple):
    number: int
    gap: Gap
    error_rate: float
    marked: bool
    following: str  # the intact text up to the next gap


class _Text(NamedTuple):
    passage_id: str
    decision: str
    opening: str
    gaps: list[_ShadedGap]
    table: Listing | None


def report_pages(results: Results) -> Pages:
    """Return both copies of the report, which share their figures."""
    public = without_solutions(results)
    pictures = _pictures(public)
    return Pages(_page(public, pictures, False), _page(results, pictures, True))


def without_solutions(results: Results) -> Results:
    """Take out every word of the test, and the notes on reading, which may quote ids and keys."""
    cautions = counted(len(results.summary.warnings), "caution")
    warned = [f"Reading the files raised {cautions}, which the author's copy gives in full."]
    return replace(
        results,
        calibration=replace(results.calibration, passages={}),
        summary=replace(
            results.summary, reading=[], warnings=warned[: len(results.summary.warnings)]
        ),
        gaps=results.gaps.assign(word="", reason=without_words(results.gaps["reason"])),
        key_check=results.key_check.assign(word="", answer="", answer_word=""),
        wrong_answers=results.wrong_answers.iloc[:0],
        person_fit=results.person_fit.assign(person_id=""),
    )


def _pictures(results: Results) -> dict[str, _Drawn | None]:
    # The caller's own plots keep their style, and an id in any script is no cause for alarm.
    with matplotlib.rc_context(THEME), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        pictures = {
            "wright_map": figures.wright_map(results),
            "standard_errors": figures.standard_errors(results),
            "passage_curves": figures.passage_curves(results, MOST["curves"]),
            "gap_fit": figures.gap_fit(results),
            "gap_curves": figures.gap_curves(results),
            "effects": explanation.effects(results) if len(results.weights) else None,
        }
        return {
            name: _Drawn(data_uri(drawn.figure), drawn.caption) if drawn else None
            for name, drawn in pictures.items()
        }


def _page(results: Results, pictures: dict[str, _Drawn | None], authors_copy: bool) -> str:
    by_need = passages_by_need(results.passages, results.gaps).head(MOST["passages"])
    return render(
        "report.html",
        results=results,
        authors_copy=authors_copy,
        pictures=pictures,
        texts=_texts(results, by_need),
        answers=answers,
        dependence=dependence,
        explanation=explanation,
        methods=methods,
        bands=bands,
        readings=readings,
        tables=tables,
        verdict=verdict,
        enough_people=ENOUGH_PEOPLE,
        most=MOST,
        version=__version__,
    )


def _texts(results: Results, passages: pd.DataFrame) -> list[_Text]:
    texts = []
    for id_, decision in zip(passages["passage_id"], tables.decisions(passages), strict=True):
        if (passage := results.calibration.passages.get(id_)) is None:
            texts.append(_Text(id_, decision, "", [], tables.gaps_of(results, id_)))
            continue
        rows = results.gaps[results.gaps["passage_id"] == id_].set_index("gap")
        rows = rows.reindex(range(1, len(passage.gaps) + 1))
        opening, *following = passage.stretches()
        rates, marked = rows["error_rate"].fillna(0), rows["decision"].isin(["revise", "drop"])
        gaps = list(map(_ShadedGap, rows.index, passage.gaps, rates, marked, following))
        texts.append(_Text(id_, decision, opening, gaps, tables.gaps_of(results, id_)))
    return texts
