"""Numbers for a chapter's prose, its tables and its notes.

Everything is shown as text or HTML with rounded numbers, which is what nbval compares.
"""

import html
import numbers
import re

import pandas as pd
from IPython.display import display


def begin(data: str, kind: str) -> None:
    """Open a chapter by naming the data that it runs on; ``kind`` is `Study.kind`."""
    if kind == "sample":
        data += " The sample shows that the code runs and is evidence of nothing."
    show_html(f'<p class="ctestlab data"><strong>Data.</strong> {html.escape(data)}</p>')


def note(text: str) -> None:
    """Show a remark that depends on the data, such as what a section would need."""
    show_html(f'<p class="ctestlab note">{html.escape(text)}</p>')


def say(**values: object) -> None:
    """Glue values for the prose, which quotes them as ``{glue:text}`name```.

    Floats get two decimals and integers a thousands separator; pass text for anything else.
    """
    for name, value in values.items():
        # The record that myst_nb.glue writes, without the second that importing Sphinx takes.
        prefix = "application/papermill.record/"
        display(
            {f"{prefix}text/plain": repr(format_value(value))},
            raw=True,
            metadata={"scrapbook": {"name": name, "mime_prefix": prefix}},
        )


def interval(estimate: float, low: float, high: float, *, digits: int = 2) -> str:
    """Write an estimate with its interval: ``0.82 [0.79, 0.85]``."""
    if pd.isna(estimate):
        return format_value(estimate)
    if pd.isna(low):
        return format_value(float(estimate), digits)
    middle, lower, upper = (format_value(float(value), digits) for value in (estimate, low, high))
    return f"{middle} [{lower},\u00a0{upper}]"


def by_sign(low: float, high: float, above: str, below: str, unclear: str) -> str:
    """Choose the words that an interval supports: it lies above zero, below it, or neither."""
    return above if low > 0 else below if high < 0 else unclear


def show_table(table: pd.DataFrame, caption: str, people: str, digits: int = 2) -> None:
    """Show a table without its index. Cells are escaped, and floats rounded to ``digits``.

    ``people`` says whether the people behind it are real or simulated.
    """
    if table.empty:
        note(f"{caption} There is nothing to list. {people}")
        return
    cells = table.astype(object).map(lambda value: format_value(value, digits))
    markup = re.sub(r"\n\s*", "", cells.to_html(index=False, border=0, justify="unset"))
    markup = markup.replace(' class="dataframe"', "").replace("</tr>", "</tr>\n")
    show_html(
        f'<figure class="ctestlab"><figcaption>{html.escape(caption)} '
        f'<span class="people">{html.escape(people)}</span></figcaption>\n'
        f'<div class="scroll" tabindex="0">{markup}</div></figure>'
    )


def show_html(markup: str) -> None:
    """Show HTML. The caller escapes any text that came from a user or a data set."""
    display({"text/html": markup}, raw=True)


def format_value(value: object, digits: int = 2) -> str:
    """Write a number as the book does, never as ``-0.00``; a missing value is a dash."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, numbers.Integral):
        return f"{value:,}"
    if value is None or value is pd.NA or value != value:
        return "–"
    if isinstance(value, numbers.Real):
        return f"{float(value):z,.{digits}f}".replace("-", "−")
    return str(value)
