"""Read cuts, as `ctestlab cuts` writes them or as people type them."""

import re
import warnings
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from ctestlab.calibration.model import Bank
from ctestlab.calibration.scoring import score_table
from ctestlab.errors import InputError
from ctestlab.placement.contrasting import plainly
from ctestlab.protection import protect
from ctestlab.study import ReadOptions, StudyWarning, values
from ctestlab.study.findings import Findings, listed, quoted
from ctestlab.study.folder import Source
from ctestlab.study.loading import load_table
from ctestlab.study.table import Table

GivenCuts: TypeAlias = pd.DataFrame | str | Path

_HEADINGS = {
    "band": ["band", "course", "level", "cefr", "kurs", "niveau"],
    "lower": ["lower", "cut"],
    "score": ["score", "raw_score", "raw", "correct", "lowest"],
    "passages": ["passages"],
}
_MOST_LOGITS = 10
_NO_BOTTOM = re.compile(r"[-−]\s*(inf(inity)?|∞)", re.IGNORECASE)


def read_cuts(given: GivenCuts, calibration: Bank, encoding: str | None = None) -> pd.DataFrame:
    """Return ``band`` and ``lower`` in logits, from the weakest band up.

    The table or file has the column ``band``, and either ``lower`` in logits or ``score``: the
    band's lowest raw score on the form that ``passages`` names. Its rows may run up or down.

    Raises:
        InputError: with the row, the value and the remedy of every fault.
    """
    source, found = given if isinstance(given, pd.DataFrame) else Source(Path(given)), Findings()
    if isinstance(source, Source):
        if not source.path.is_file():
            raise InputError(f"{given}: there is no such file of cuts. Check the name.")
        protect([source.path])
    known = tuple((ours, heading) for ours in _HEADINGS for heading in _HEADINGS[ours])
    table = load_table(source, "people", ReadOptions(columns=known, encoding=encoding), found)
    columns = {ours: at[0] for ours, names in _HEADINGS.items() if (at := table.under(names))}
    unit = "lower" if "lower" in columns else "score"
    if not {"band", unit} <= set(columns):
        raise InputError(
            f"{table.name}: it has the columns {listed(map(quoted, filter(None, table.headings)))}"
            ". Cuts need band, and either lower (in logits) or score (the lowest raw score)."
        )
    names, starts = _names(table, columns["band"], found), _starts(table, columns[unit], found)
    found.raise_faults()
    starts = _rising(table, columns[unit], starts)
    if starts.iloc[0] > (0 if unit == "score" else -np.inf):
        raise InputError(
            f"{table.place(starts.index[:1], columns[unit])}: people below {starts.iloc[0]:g} "
            f"would have no band. Add one below {quoted(names[starts.index[0]])} with an empty "
            "cut, or empty this cut to take them in."
        )
    if unit == "score":
        ids = _form(table, columns.get("passages"), calibration, found)
        lower = _in_logits(table, columns[unit], starts.iloc[1:], calibration, ids)
    else:
        lower = _logits(table, columns[unit], starts.iloc[1:])
    for warning in found.warnings:
        warnings.warn(warning, StudyWarning, stacklevel=2)
    return pd.DataFrame({"band": names[starts.index].tolist(), "lower": np.r_[np.nan, lower]})


def _names(table: Table, column: int, found: Findings) -> pd.Series:
    names = table.cells[column].astype(str).map(values.tidy_id)
    twice = names[names.map(plainly).duplicated() & (names != "")]
    table.flag(names[names == ""], column, lambda _: "the band has no name. Fill it in.", found)
    table.flag(twice, column, lambda name: f"{quoted(name)} comes twice. Keep one row.", found)
    if len(names) < 2:
        found.fault(table.name, "there is only one band. Add the weakest too, with an empty cut.")
    return names


def _starts(table: Table, column: int, found: Findings) -> pd.Series:
    """Read the numbers; a band without one starts at minus infinity."""

    def start(cell: str) -> float | None:
        if values.is_unknown(cell) or _NO_BOTTOM.fullmatch(cell.strip()):
            return -np.inf
        # No cut runs into thousands, so a comma is a decimal one. A percentage is no raw score.
        return None if "%" in cell else values.number(cell.replace(",", "."), "point")

    cells = table.cells[column].astype(str)
    starts, remedy = cells.map(start).astype(float), "Write only where the band begins."
    table.flag(cells[starts.isna()], column, lambda c: f"{quoted(c)} is no number. {remedy}", found)
    if len(empty := starts.index[starts == -np.inf]) > 1:
        found.fault(table.place(empty, column), "only the weakest band may lack a cut. Fill it in.")
    return starts


def _rising(table: Table, column: int, starts: pd.Series) -> pd.Series:
    if starts.iloc[0] > starts.iloc[-1]:
        starts = starts[::-1]
    if len(wrong := np.flatnonzero(np.diff(starts) <= 0)):
        pair = starts.index[wrong[0] : wrong[0] + 2]
        cells = (quoted(cell) if cell.strip() else "nothing" for cell in table.cells[column][pair])
        raise InputError(
            f"{table.place(sorted(pair), column)}: the cuts do not rise from {' to '.join(cells)}. "
            "List the bands from the weakest up, each with a higher cut than the one before."
        )
    return starts


def _logits(table: Table, column: int, starts: pd.Series) -> np.ndarray:
    if starts.min() >= 0 and starts.max() > _MOST_LOGITS and (starts % 1 == 0).all():
        raise InputError(
            f"{table.place([starts.idxmax()], column)}: {starts.max():g} is no ability in logits, "
            "which mostly lie between -4 and 4. If these are raw scores, head the column score."
        )
    return starts.to_numpy()


def _form(table: Table, column: int | None, calibration: Bank, found: Findings) -> list[str]:
    """Find the passages that the raw scores count: in one cell, or one in each row."""
    ids, saved = list[str](), calibration.passage_table.index
    for row, cell in table.cells[column].items() if column is not None else ():
        whole = values.tidy_id(cell)
        for part in [whole] if whole in saved else re.split(r"\s*[,;|\n]\s*", whole):
            named = [part] if part in saved else part.split()
            ids += named
            if unknown := [id_ for id_ in named if id_ not in saved]:
                found.fault(
                    table.place([row], column),
                    f"the calibration has no passage {listed(map(quoted, unknown))}. "
                    f"Choose from {listed(saved)}.",
                )
    found.raise_faults()
    if not ids and (calibration.passage_table["people"] == calibration.population.people).all():
        ids = list(saved)  # all took all, so there is no other form
    if not ids:
        raise InputError(
            f"{table.name}: raw scores belong to one form of calibrated passages. Add a column "
            "passages, and write that form's passage ids in its first cell, with commas between."
        )
    return list(dict.fromkeys(ids))


def _in_logits(
    table: Table, column: int, starts: pd.Series, calibration: Bank, ids: list[str]
) -> np.ndarray:
    """Cut halfway between the abilities of a band's lowest score and of the score below it."""
    ability = score_table(calibration, calibration.gaps_of(ids))["ability"]
    gaps, found = len(ability) - 1, Findings()
    remedy = f"Give a whole number from 1 to {gaps}, the gaps that count in {listed(ids)}."
    impossible = starts[~starts.isin(range(1, gaps + 1))]
    table.flag(impossible, column, lambda n: f"no band can begin at {n:g}. {remedy}", found)
    found.raise_faults()
    return ability.rolling(2).mean().to_numpy()[starts.to_numpy(int)]
