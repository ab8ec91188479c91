"""Say in words what a dimension is, and show it in real passages."""

import html
from collections.abc import Sequence
from itertools import groupby

import pandas as pd

from ctestlab.dimensions import Dimensions
from features.grammar import FEATURES, find_features, tidy

# Colour and the style of the line both tell the two poles apart.
_STYLES = {
    1: "background:rgb(222 143 5 / 35%);color:inherit;padding:0;border-bottom:2px solid #de8f05",
    -1: "background:rgb(1 115 178 / 25%);color:inherit;padding:0;border-bottom:2px dotted #0173b2",
}


def listed(items: Sequence[str], nothing: str = "none") -> str:
    """Join as prose does: ``a, b and c``."""
    if len(items) < 2:
        return items[0] if len(items) else nothing
    return f"{', '.join(items[:-1])} and {items[-1]}"


def pole(dimensions: Dimensions, factor: str, sign: int, cutoff: float, most: int = 4) -> list[str]:
    """Return the features that most mark one end of a dimension."""
    loadings = dimensions.salient(factor, cutoff) * sign
    return list(loadings.index[loadings > 0][:most])


def describe_poles(dimensions: Dimensions, cutoff: float = 0.2) -> pd.DataFrame:
    """Return a row for each dimension, with the features at its two ends in words."""
    ends = {
        column: [
            ", ".join(FEATURES[name].label for name in pole(dimensions, factor, sign, cutoff))
            or "–"
            for factor in dimensions.structure
        ]
        for column, sign in (("high scores have more", 1), ("low scores have more", -1))
    }
    return pd.DataFrame(ends, index=dimensions.structure.columns.rename("dimension"))


def extreme_passages(
    dimensions: Dimensions, scores: pd.DataFrame, texts: pd.Series, titles: pd.Series, cutoff: float
) -> str:
    """Return HTML with each dimension's highest and lowest passage, their features marked."""
    parts = []
    for factor in scores:
        poles = {sign: pole(dimensions, factor, sign, cutoff) for sign in _STYLES}
        key = [
            f"{end} end: "
            + ", ".join(_mark(FEATURES[name].label, sign, name) for name in poles[sign])
            for end, sign in (("High", 1), ("Low", -1))
            if poles[sign]
        ]
        parts.append(f"<p><strong>{html.escape(titles[factor])}.</strong> {'. '.join(key)}</p>")
        signs = {name: sign for sign, names in poles.items() for name in names}
        for end, id_ in (("Highest", scores[factor].idxmax()), ("Lowest", scores[factor].idxmin())):
            label = f"{end} ({id_}, score {scores.loc[id_, factor]:+z.1f}):"
            marked = highlight(texts[id_], signs)
            parts.append(f'<p class="passage"><em>{html.escape(label)}</em> {marked}</p>')
    return "\n".join(parts)


def highlight(text: str, signs: dict[str, int]) -> str:
    """Return the text as HTML, marking the features that ``signs`` puts at pole 1 or -1."""
    text, found = tidy(text), find_features(text)
    owners = [""] * len(text)
    for name in reversed(signs):  # the first feature wins a word that two of them match
        for start, end in found.get(name, []):
            owners[start:end] = [name] * (end - start)
    parts = []
    for name, run in groupby(zip(owners, text, strict=True), key=lambda pair: pair[0]):
        words = "".join(character for _, character in run)
        parts.append(_mark(words, signs[name], name) if name else html.escape(words))
    return "".join(parts)


def _mark(words: str, sign: int, name: str) -> str:
    title = html.escape(FEATURES[name].label)
    return f'<mark style="{_STYLES[sign]}" title="{title}">{html.escape(words)}</mark>'
