"""The Jinja templates, which escape whatever they are given, and a result's card in a notebook."""

from collections.abc import Iterable

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from ctestlab.formatting import format_value

TEMPLATES = Environment(
    loader=PackageLoader("ctestlab.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.filters["percent"] = "{:.0%}".format


def render(template: str, **values: object) -> str:
    """Fill a template, named by its path under ``templates/``."""
    return TEMPLATES.get_template(template).render(values)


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
