"""Figures in the book's one theme."""

import base64
import html
import io
from typing import Any

import seaborn as sns
from matplotlib.figure import Figure

from ctestlab.chapter.prose import show_html

PALETTE = sns.color_palette("colorblind")
_WIDTH_INCHES = 7.2


def new_figure(
    rows: int = 1, columns: int = 1, height: float = 3.4, **options: Any
) -> tuple[Figure, Any]:
    """Return a page-wide figure, ``height`` inches tall, and its axes."""
    sns.set_theme(context="notebook", style="ticks", palette=PALETTE, font_scale=0.9)
    figure = Figure(figsize=(_WIDTH_INCHES, height), layout="constrained")
    axes = figure.subplots(rows, columns, **options)
    sns.despine(fig=figure)
    return figure, axes


def show_figure(figure: Figure, caption: str, people: str) -> None:
    """Show a figure. The caption is also its alternative text.

    ``people`` says whether the people behind it are real or simulated.
    """
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=120, metadata={"Software": None})
    source = "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
    caption, people = html.escape(caption), html.escape(people)
    show_html(
        f'<figure class="ctestlab"><img src="{source}" alt="{caption}">'
        f'<figcaption>{caption} <span class="people">{people}</span></figcaption></figure>'
    )
