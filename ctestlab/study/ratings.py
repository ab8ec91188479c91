"""Teachers' guesses at each gap's difficulty."""

import numpy as np
import pandas as pd

from ctestlab.study.answers.long import repeated, require_ids, with_places
from ctestlab.study.answers.matching import Matcher
from ctestlab.study.files.table import Table, each
from ctestlab.study.findings import Findings, quoted, rows_named
from ctestlab.study.identity import ids_in
from ctestlab.study.values import is_unknown, whole_number


def read_ratings(table: Table, matcher: Matcher, found: Findings) -> pd.DataFrame:
    """Return ``rater_id, passage_id, gap, class``, where the class runs from 1 to 4."""
    columns = table.require("rater_id", "passage_id", "gap", "class")
    table.describe(columns, found)
    if (unrated := each(table.cells[columns["class"]], is_unknown)).any():
        found.note(table.name, f"skipped {rows_named(table.cells.index[unrated])}: no class.")
        table = table.without(unrated)
    raters = ids_in(table, columns["rater_id"], found)
    require_ids(raters, table, found)
    written = table.cells[columns["class"]]
    classes = each(written, whole_number, np.int64)
    remedy = "is not a class. Use 1 (easy), 2, 3 or 4 (hard)."
    odd = written[(classes < 1) | (classes > 4)]
    table.flag(odd, columns["class"], lambda cell: f"{quoted(cell)} {remedy}", found)
    rows = pd.DataFrame({"rater_id": raters.ids, "class": classes})
    rows, valid = with_places(rows, table, matcher, found)
    repeated(rows[valid], "rater_id", table, "Keep one row for each.", found)
    return rows.loc[valid, list(columns)]
