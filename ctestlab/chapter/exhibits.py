"""Figures, tables and passages, in forms that any notebook viewer shows, trusted or not.

An output's ``metadata.book`` holds what only the book needs: a picture as ``svg``, and a table as
``markdown`` for the page of results. A stored notebook goes without.
"""

import base64
import html
import io
import json
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image

from ctestlab.chapter.prose import note, saved_as
from ctestlab.figures import ESTIMATE, data_uri, plot_estimates
from ctestlab.formatting import escape, format_value, interval, markdown_table
from ctestlab.tables import write_table
from features.passages import Passage


def show_html(markup: str) -> None:
    """Show HTML. The caller escapes any text that came from a user or a data set."""
    display({"text/html": markup}, raw=True)


def show_table(table: pd.DataFrame, caption: str, people: str, digits: int = 2) -> None:
    """Show a table without its index. Cells are escaped, and floats rounded to ``digits``.

    ``people`` says whether the people behind it are real or simulated.
    """
    if table.empty:
        note(f"{caption} There is nothing to list. {people}")
        return
    _show_numbers(table, caption, people, digits, "{}")


def show_figure(
    figure: Figure, caption: str, people: str, *, numbers: pd.DataFrame | None = None
) -> None:
    """Show a figure. The caption is also its alternative text.

    ``people`` says whether the people behind it are real or simulated. A table of its
    ``numbers`` is folded under it; nbval compares those, but not the picture.
    """
    picture = _small_png(figure)
    figure.set_layout_engine("none")  # it is laid out now, and that is most of the work
    about = {"image/png": {"alt": caption}, "book": {"svg": data_uri(figure)}}
    display({"image/png": picture}, raw=True, metadata=about)
    if file := saved_as(caption, ".pdf"):
        figure.savefig(file, dpi=300, metadata={"Title": caption, "Subject": people})
    if numbers is None:
        show_html(f'<div class="ctestlab">{_caption(caption, people)}</div>')
    else:
        fold = '<details class="numbers"><summary>The numbers</summary>{}</details>'
        _show_numbers(numbers, caption, people, 2, fold)


def show_estimates(
    estimates: pd.DataFrame, caption: str, people: str, *, y: str, digits: int = 2, **options: Any
) -> None:
    """Plot a frame's ``value``, ``low`` and ``high``, with its numbers folded underneath.

    The column ``y`` labels the lines of the plot, and ``panel=`` and ``hue=`` may name two more.
    Other ``options`` are ``xlabel``, ``ylabel``, ``sharex``, and ``reference`` for a dotted line.
    The numbers have so many ``digits``, and keep the frame's other columns.
    """
    if estimates.empty:
        note(f"{caption} There is nothing to plot. {people}")
        return
    panel, hue = options.get("panel"), options.get("hue")
    others = estimates.columns.difference([y, *filter(None, [panel, hue]), *ESTIMATE])
    across = None if len(others) else panel or hue
    numbers = estimates_table(estimates, across, heading=options.get("xlabel", ""), digits=digits)
    show_figure(plot_estimates(estimates, y, **options), caption, people, numbers=numbers)
    _save_table(estimates, caption)  # as numbers, in place of the text that is shown


def estimates_table(
    estimates: pd.DataFrame, across: str | None = None, *, heading: str = "", digits: int = 2
) -> pd.DataFrame:
    """Write ``value, low, high`` as one column of text, such as ``0.82 [0.79, 0.85]``.

    The column is called ``heading``. With ``across``, there is one for each value of that column.
    """
    cells = [interval(*row, digits=digits) for row in estimates[ESTIMATE].to_numpy()]
    table, heading = estimates.drop(columns=ESTIMATE), heading or "Estimate"
    if across is None:
        return table.assign(**{heading: cells})
    keys = table.columns.drop(across).tolist()
    wide = table.assign(cell=cells).pivot(index=keys, columns=across, values="cell")
    wide = wide[table[across].unique()].fillna(format_value(None))  # pivot sorts rows and columns
    return table[keys].drop_duplicates().join(wide, on=keys)


def show_shaded(passage: Passage, error_rates: Sequence[float], caption: str, people: str) -> None:
    """Show the passage with one error rate, from 0 to 1 or NaN, for each of its gaps.

    The deleted ending is underlined and followed by the rate, so colour is never the only sign.
    """
    words = []
    for gap, rate in zip(passage.gaps, error_rates, strict=True):
        opacity, label = (0, "") if pd.isna(rate) else (0.6 * rate, f"{rate:.0%}")
        words.append(
            f'<span class="gap" style="background-color: rgba(213, 94, 0, {opacity:.2f})">'
            f"{html.escape(gap.prefix)}<u>{html.escape(gap.endings[0])}</u><sub>{label}</sub></span>"
        )
    text = f'<p class="passage">{_with_gaps(passage, words)}</p>'
    show_html(f'<div class="ctestlab">{text}{_caption(caption, people)}</div>')


def show_ctest(passage: Passage, readings: Sequence[str]) -> None:
    """Show a C-test with dashes for its endings, which the book's reader can fill in.

    ``readings`` has the sentence that the page then shows for each score, from 0 up.
    """
    words = [
        f'<span class="gap">{html.escape(gap.prefix)}<span class="blank" data-answers="'
        f'{html.escape(json.dumps(sorted(gap.answers)))}">{"-" * len(gap.endings[0])}</span></span>'
        for gap in passage.gaps
    ]
    show_html(
        f'<div class="ctestlab c-test" data-readings="{html.escape(json.dumps(list(readings)))}">'
        f'<p class="passage">{_with_gaps(passage, words)}</p></div>'
    )


def _with_gaps(passage: Passage, gaps: Sequence[str]) -> str:
    """Return the passage as HTML, with the given HTML in place of each gapped word."""
    stretches = (html.escape(text).replace("\n", "<br>") for text in passage.stretches())
    return "".join(a + b for a, b in zip(stretches, [*gaps, ""], strict=True))


def _show_numbers(table: pd.DataFrame, caption: str, people: str, digits: int, around: str) -> None:
    _save_table(table, caption)
    cells = table.astype(object).map(lambda value: format_value(value, digits))
    markup = re.sub(r"\n\s*", "", cells.to_html(index=False, border=0, justify="unset"))
    # A line for each row, so that a changed number is easy to find.
    markup = markup.replace(' class="dataframe"', "").replace("</tr>", "</tr>\n")
    markup = around.format(f'<div class="scroll" tabindex="0">{markup}</div>')
    display(
        {"text/html": f'<div class="ctestlab">{_caption(caption, people)}\n{markup}</div>'},
        raw=True,
        metadata={
            "book": {"markdown": f"*{escape(f'{caption} {people}')}*\n\n{markdown_table(cells)}"}
        },
    )


def _save_table(table: pd.DataFrame, caption: str) -> None:
    if file := saved_as(caption, ".csv"):
        write_table(table, file)


def _caption(caption: str, people: str) -> str:
    return f'<p class="caption">{html.escape(caption)} <em>{html.escape(people)}</em></p>'


def _small_png(figure: Figure) -> str:
    """A palette of 32 colours keeps a stored notebook at a third of the size."""
    whole, small = io.BytesIO(), io.BytesIO()
    figure.savefig(whole, format="tiff", dpi=110)
    picture = Image.open(whole).convert("RGB").quantize(32, Image.Quantize.MAXCOVERAGE)
    picture.save(small, "png", optimize=True)
    return base64.b64encode(small.getvalue()).decode()
