"""How a result shows in a notebook."""

from collections.abc import Iterable

import pandas as pd

from ctestlab.formatting import format_value
from ctestlab.report.rendering import render


def card(
    title: str, paragraphs: Iterable[str] = (), table: pd.DataFrame | None = None, most: int = 12
) -> str:
    """Return HTML with a title, some sentences and a table's first rows. All text is escaped."""
    table = pd.DataFrame() if table is None else table
    return render(
        "notebook/card.html",
        title=title,
        paragraphs=list(filter(None, paragraphs)),
        headings=list(table),
        rows=table.head(most).astype(object).map(format_value).to_numpy().tolist(),
        more=max(len(table) - most, 0),
    )
