"""The one theme of the book's and the report's figures, and their plot of estimates."""

import base64
import io
import math
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context, rcsetup
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

from ctestlab.formatting import format_value

# seaborn's "colorblind"
PALETTE = [
    *("#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc"),
    *("#ca9161", "#fbafe4", "#949494", "#ece133", "#56b4e9"),
]
THEME: dict[Any, Any] = {
    "font.size": 9.5,
    "axes.prop_cycle": rcsetup.cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
ESTIMATE = ["value", "low", "high"]

_WIDTH_INCHES = 5.4  # so narrow that its letters stay legible on a phone
_MOST_PANELS_A_ROW = 2
_MOST_VECTOR_DOTS = 1500
_MARKERS = "osD^vP"  # so that colour is never the only sign


class _ShownFigure(Figure):
    def _repr_png_(self) -> bytes:
        """Let a notebook show it, whether or not pyplot has been loaded."""
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=120)
        return picture.getvalue()


def new_figure(
    rows: int = 1, columns: int = 1, height: float = 3.4, **options: Any
) -> tuple[Figure, Any]:
    """Return a page-wide figure, ``height`` inches tall, and its axes. No global style changes."""
    with rc_context(THEME):
        figure = _ShownFigure(figsize=(_WIDTH_INCHES, height), layout="constrained")
        grid = figure.subplots(rows, columns, **options)
    for axes in figure.axes:
        axes.tick_params(labelsize=THEME["font.size"])
    return figure, grid


def data_uri(figure: Figure) -> str:
    """Return the figure as an SVG inside an address, for the ``src`` of an ``img``."""
    for dots in figure.findobj(PathCollection):
        dots.set_rasterized(len(np.asarray(dots.get_offsets())) > _MOST_VECTOR_DOTS)
    picture = io.BytesIO()
    with rc_context({"svg.hashsalt": "ctestlab"}):  # the same figure gives the same bytes
        figure.savefig(picture, format="svg", dpi=200, metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()


def estimates_frame(estimates: Mapping[Any, Any], *names: str) -> pd.DataFrame:
    """Turn nested dictionaries of ``(value, low, high)`` into a frame with a row for each.

    ``names`` has a column's name for each depth of keys. With ``"Model", "Measure"``,
    ``{"2PL": {"r": (0.8, 0.7, 0.9)}}`` gives the row ``2PL, r, 0.8, 0.7, 0.9``.
    """
    rows: list[tuple[Any, ...]] = [(estimates,)]
    for _ in names:
        rows = [(*keys, key, inner) for *keys, outer in rows for key, inner in outer.items()]
    return pd.DataFrame([(*keys, *ends) for *keys, ends in rows], columns=[*names, *ESTIMATE])


def plot_estimates(
    estimates: pd.DataFrame,
    y: str,
    *,
    panel: str | None = None,
    hue: str | None = None,
    xlabel: str = "",
    ylabel: str = "",
    reference: float | None = None,
    sharex: bool = False,
) -> Figure:
    """Draw each row's ``value`` as a dot, and its interval from ``low`` to ``high`` as a line.

    ``y``, ``panel`` and ``hue`` name the columns that give a dot its line, its panel and its
    colour, each in order of first appearance. ``reference`` draws a dotted line, as at zero.
    """
    labels = pd.Index(estimates[y].unique())
    kinds = estimates[hue].unique().tolist() if hue else [""]
    panels = list(estimates.groupby(panel, sort=False)) if panel else [("", estimates)]
    rows = math.ceil(len(panels) / _MOST_PANELS_A_ROW)
    columns = math.ceil(len(panels) / rows)
    names = [textwrap.fill(format_value(label), 26) for label in labels]
    lines = max(name.count("\n") + 1 for name in names)
    inches_a_label = max(0.1 + 0.15 * lines, 0.1 + 0.11 * len(kinds))
    across = max(1, min(len(kinds), 60 // (8 + max(len(str(kind)) for kind in kinds))))
    height = rows * (0.8 + inches_a_label * len(labels))
    height += 0.1 + 0.2 * math.ceil(len(kinds) / across) if hue else 0
    figure, grid = new_figure(rows, columns, height, sharex=sharex, sharey=True, squeeze=False)
    offsets = (np.arange(len(kinds)) - (len(kinds) - 1) / 2) * 0.7 / len(kinds)
    for axes, (title, part) in zip(grid.flat, panels, strict=False):
        for number, kind in enumerate(kinds):
            own = part[part[hue] == kind] if hue else part
            _draw_dots(axes, own, labels.get_indexer(own[y]) + offsets[number], number, str(kind))
        if reference is not None:
            axes.axvline(reference, color="grey", linestyle=":", linewidth=1)
        axes.set_title(textwrap.fill(str(title), 42 // columns), size="medium", parse_math=False)
        axes.set(
            xlabel=textwrap.fill(xlabel, 44) if columns == 1 else "", ylim=(len(labels) - 0.5, -0.5)
        )
        axes.locator_params(axis="x", nbins=6 // columns)
        axes.margins(x=0.1)
        for place in range(0, len(labels), 2):
            axes.axhspan(place - 0.5, place + 0.5, color="0.95", linewidth=0, zorder=0)
        axes.tick_params(axis="y", length=0)
        axes.set_yticks(range(len(labels)), names, parse_math=False)
    grid[0, 0].set_ylabel(ylabel)
    for axes in grid.flat[len(panels) :]:
        axes.remove()
    if pd.api.types.is_numeric_dtype(labels):  # names speak for themselves
        figure.supylabel(y, size="medium")
    if xlabel and columns > 1:
        figure.supxlabel(xlabel, size="medium")
    if hue:
        handles = grid[0, 0].get_legend_handles_labels()
        figure.legend(*handles, loc="outside upper right", ncols=across, frameon=False)
    return figure


def _draw_dots(axes: Axes, rows: pd.DataFrame, places: np.ndarray, style: int, label: str) -> None:
    colour, marker = PALETTE[style % len(PALETTE)], _MARKERS[style % len(_MARKERS)]
    axes.hlines(places, rows["low"], rows["high"], color=colour, linewidth=1.5)
    axes.plot(rows["value"], places, marker, color=colour, markersize=4.5, label=label)
