"""A mixed model's table as a paper prints it: in plain text, LaTeX and Word."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from tabulate import tabulate

from ctestlab.errors import InputError
from ctestlab.formatting import format_value
from ctestlab.tables import replacing, write_table

_HEADINGS = ["Term", "Estimate", "SE", "95% CI", "z", "p"]
_ALIGNED = ["left", *["right"] * 5]
_LEVEL_OR_COLON = re.compile(r"\[(?:T\.)?(.+?)\]|:")
_IN_LATEX = {"×": r"$\times$", "−": "$-$", "∞": r"$\infty$", "|": r"$|$", "–": "--"}


class Text(str):
    """Text that shows as it is when it ends a notebook's cell."""

    __repr__ = str.__str__


def in_words(term: str) -> str:
    """Write ``kind[T.verb]:frequency`` as ``kind (verb) × frequency``."""
    return _LEVEL_OR_COLON.sub(lambda found: f" ({found[1]})" if found[1] else " × ", term)


def paper_table(
    coefficients: pd.DataFrame,
    sds: pd.DataFrame,
    correlations: pd.Series,
    totals: Mapping[str, float],
    digits: int,
) -> pd.DataFrame:
    """Return a row of text for each coefficient, standard deviation, correlation and total."""

    def cells(value: float, se: float, low: float, high: float) -> list[str]:
        # An effect for each second or each word is small, but must not read as 0.00.
        places = max(digits, int(np.ceil(-np.log10(se)))) if 0 < se < np.inf else digits
        shown = [format_value(n, places).replace("inf", "∞") for n in (value, se, low, high)]
        return [*shown[:2], "–" if np.isnan([low, high]).all() else f"[{shown[2]}, {shown[3]}]"]

    rows = []
    for term, (estimate, se, low, high, z, p) in coefficients.iterrows():
        chance = "< 0.001" if p < 0.001 else format_value(p, 3)
        rows.append([in_words(term), *cells(estimate, se, low, high), format_value(z), chance])
    for name, (sd, low, high) in sds.iterrows():
        value, _, interval = cells(sd, (high - low) / 4, low, high)
        rows.append([f"SD of {in_words(name)}", value, "", interval])
    rows += [
        [f"Correlation of {in_words(pair)}", format_value(r)] for pair, r in correlations.items()
    ]
    rows += [[name, format_value(value, 1)] for name, value in totals.items()]
    return pd.DataFrame([dict(zip(_HEADINGS, row, strict=False)) for row in rows]).fillna("")


def text(table: pd.DataFrame, style: str = "simple") -> str:
    """Align the table's columns, in one of tabulate's styles."""
    return tabulate(table, "keys", style, showindex=False, disable_numparse=True, colalign=_ALIGNED)


def latex(table: pd.DataFrame) -> str:
    """Return a ``tabular`` with booktabs' rules."""
    return text(table, "latex_booktabs").translate(str.maketrans(_IN_LATEX)) + "\n"


def write(table: pd.DataFrame, path: Path, notes: Sequence[str]) -> None:
    """Write the table in the format that the file's name asks for, with notes where they fit."""
    suffix = path.suffix.lower()
    if suffix in (".csv", ".xlsx"):
        write_table(table, path)
    elif suffix == ".tex":
        with replacing(path) as scratch:
            scratch.write_text("".join(f"% {note}\n" for note in notes) + latex(table), "utf-8")
    elif suffix == ".docx":
        with replacing(path) as scratch:
            _word(table, notes, scratch)
    else:
        raise InputError(f"{path}: end the table's name in .docx, .tex, .xlsx or .csv.")


def _word(table: pd.DataFrame, notes: Sequence[str], path: Path) -> None:
    import docx
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Inches

    document = docx.Document()
    grid = document.add_table(0, len(table.columns), "Light Shading")
    for values in [list(table), *table.to_numpy()]:
        for place, (cell, value) in enumerate(zip(grid.add_row().cells, values, strict=True)):
            cell.text, cell.width = value, Inches((2, 0.9, 0.5, 1.3, 0.6, 0.7)[place])
            if place:
                cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT
    for note in notes:
        document.add_paragraph(note)
    document.save(str(path))
