"""A passage on the page, with each gap shaded by its error rate."""

import html
from collections.abc import Sequence

import pandas as pd

from ctestlab.chapter.prose import show_html
from features.passages import Passage


def show_shaded(passage: Passage, error_rates: Sequence[float], caption: str, people: str) -> None:
    """Show the passage with one error rate, from 0 to 1 or NaN, for each of its gaps.

    The deleted ending is underlined and followed by the rate, so colour is never the only sign.
    """
    words = []
    for gap, rate in zip(passage.gaps, error_rates, strict=True):
        opacity, label = (0, "") if pd.isna(rate) else (round(60 * rate), f"{100 * rate:.0f}%")
        words.append(
            f'<span class="gap" style="background: rgb(213 94 0 / {opacity}%)">'
            f"{html.escape(gap.prefix)}<u>{html.escape(gap.endings[0])}</u>"
            f"<sub>{label}</sub></span>"
        )
    stretches = map(html.escape, passage.stretches())
    text = "".join(a + b for a, b in zip(stretches, [*words, ""], strict=True))
    show_html(
        f'<figure class="ctestlab"><p class="passage">{text}</p><figcaption>'
        f'{html.escape(caption)} <span class="people">{html.escape(people)}</span>'
        "</figcaption></figure>"
    )
