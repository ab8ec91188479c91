"""Compare factors by Tucker's congruence: with each other, and with the 2021 paper's."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

SAME_FACTOR = 0.85
PAPER_NAMES = {
    "D1": "Oral/involved vs. literate/informational",
    "D2": "Lexical variability",
    "D3": "Expository vs. narrative style",
    "D4": "Personal feelings, expectations and desires",
    "D5": "Epistemic stance expression",
    "D6": "Subjective vs. objective description",
}


@cache
def paper_structure() -> pd.DataFrame:
    """Return the structure matrix of McCarthy et al. (2021), Table E.2, with its blanks as 0."""
    return pd.read_csv(Path(__file__).with_name("table_e2.csv"), index_col="feature").fillna(0)


def congruence(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the cosine between each column of one loading matrix and each of another."""
    lengths = np.outer(np.linalg.norm(first, axis=0), np.linalg.norm(second, axis=0))
    return first.T @ second / np.maximum(lengths, 1e-12)


def match_factors(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Pair the columns of two structure matrices, closest first, on the features that they share.

    Returns a row for each of ours: its ``partner`` (missing if they have too few), the size of
    their ``congruence``, and the ``sign`` that points ours the same way.
    """
    shared = ours.index.intersection(theirs.index)
    cosines = congruence(ours.loc[shared].to_numpy(), theirs.loc[shared].to_numpy())
    free, rows, columns = abs(cosines), [], []
    for _ in range(min(free.shape)):
        row, column = divmod(int(free.argmax()), free.shape[1])
        rows.append(row)
        columns.append(column)
        free[row, :] = free[:, column] = -1
    paired = cosines[rows, columns]
    table = pd.DataFrame(
        {
            "partner": theirs.columns[columns],
            "congruence": abs(paired),
            "sign": np.where(paired < 0, -1, 1),
        },
        index=ours.columns[rows],
    )
    return table.reindex(ours.columns).fillna({"sign": 1})


def match_paper(structure: pd.DataFrame) -> pd.DataFrame:
    """Return `match_factors` against Table E.2, with the paper's ``name`` at 0.85 or more."""
    table = match_factors(structure, paper_structure())
    names = table["partner"].map(PAPER_NAMES)
    return table.assign(name=names.where(table["congruence"] >= SAME_FACTOR, ""))
