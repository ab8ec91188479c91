"""How numbers, intervals and Markdown are written, in the book and in the report."""

import numbers
import re

import pandas as pd


def format_value(value: object, digits: int = 2) -> str:
    """Write a number as the book does, never as ``-0.00``; a missing value is a dash."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, numbers.Integral):
        return f"{value:,}"
    if value is None or value is pd.NA or value != value:  # NaN differs from itself
        return "–"
    if isinstance(value, numbers.Real):
        return f"{float(value):z,.{digits}f}".replace("-", "−")
    return str(value)


def percent(share: float) -> str:
    """Write a share as a whole percentage; a missing one is a dash."""
    return format_value(None) if pd.isna(share) else f"{share:.0%}"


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


_MARKUP = re.compile(
    r"""[\\`*<&|$~{#]                 # emphasis, code, HTML, tables, mathematics, roles, headings
    | (?<![^\W_])_ | _(?![^\W_])      # an underscore, unless it is inside a word
    | (?<=\])\(                       # what would make a link of [text]
    | ^>                              # a quotation
    """,
    re.VERBOSE,
)


def escape(text: object) -> str:
    """Write text on one line, with a backslash before whatever MyST would take for markup."""
    return _MARKUP.sub(lambda mark: "\\" + mark[0], " ".join(str(text).split()))


def markdown_table(table: pd.DataFrame) -> str:
    """Write a frame without its index, with each cell as text."""
    cells = table.astype(object).map(escape).rename(columns=escape)
    return cells.to_markdown(index=False, tablefmt="github", disable_numparse=True)
