"""What both study chapters begin with, and their way of showing part of a long table."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from ctestlab.calibration.analysis import analyse
from ctestlab.calibration.results import Results, read_results
from ctestlab.chapter import begin, show_table
from ctestlab.datasets import load_study
from ctestlab.study.findings import counted


def open_study(study: str, seed: int, results_file: str) -> Results:
    """Calibrate the study, unless a file has its results already, and say what the data is."""
    results = read_results(Path(results_file)) if results_file else analyse(load_study(study, seed))
    summary = results.summary
    begin(
        f"{summary.people_note} {counted(len(results.people), 'person', 'people')}, "
        f"{counted(len(results.passages), 'passage')} and {counted(len(results.gaps), 'gap')}, "
        f"in {counted(summary.booklets, 'booklet')}.",
        summary.kind,
    )
    return results


def show_rows(
    results: Results,
    table: pd.DataFrame,
    headings: Mapping[str, str],
    caption: str,
    most: int | None = None,
) -> None:
    """Show the columns named in ``headings`` that the table has, and say if rows were cut."""
    if most is not None and len(table) > most:
        caption += f" The first {most:,} of {len(table):,}; results.xlsx has more."
    shown = table.iloc[:most].filter(list(headings)).rename(columns=headings)
    show_table(shown, caption, results.summary.people_note)


def with_level(table: pd.DataFrame) -> pd.DataFrame:
    """Add ``level``, such as ``B1 (A2 to B2)``, if the table has levels."""
    if "cefr" not in table:
        return table
    low, high = table["cefr_low"], table["cefr_high"]
    ranges = (low + " to " + high).where(low != high, low + " only")
    return table.assign(level=table["cefr"] + " (" + ranges + ")")


def percent(shares: pd.Series) -> pd.Series:
    """Write shares as whole percentages."""
    return shares.map("{:.0%}".format)


def label(name: object, width: int = 18) -> str:
    """Shorten a user's id for a figure, and keep Matplotlib from reading it as mathematics."""
    text = " ".join(str(name).split())
    return (text if len(text) <= width else text[: width - 1] + "…").replace("$", r"\$")
