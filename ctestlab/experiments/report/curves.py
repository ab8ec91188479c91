"""Item curves and fit: what the model expects, beside what people did."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from scipy.special import expit

from ctestlab.calibration.checks.decisions import ENOUGH_PEOPLE
from ctestlab.calibration.results import Results
from ctestlab.chapter import PALETTE, new_figure, note, say, show_figure
from ctestlab.experiments.report.opening import label
from ctestlab.study.findings import counted

_COLUMNS = 4
_COLOURS = {"keep": PALETTE[0], "revise": PALETTE[1], "drop": PALETTE[3]}
_Panel = tuple[str, pd.Series, pd.DataFrame]  # a title, the gaps' difficulties, the observed bands


def passage_curves(results: Results, passage_ids: list[str]) -> None:
    """Show the passages' curves. Glues ``curve_reading``."""
    gaps, observed = results.gaps, results.curves
    panels = [
        (
            label(id_),
            gaps.loc[gaps["passage_id"] == id_, "difficulty"],
            observed[observed["passage_id"] == id_],
        )
        for id_ in passage_ids
    ]
    if panels:
        caption = "Passage curves. Lines are expected; dots are observed in bands of ability."
        show_figure(_grid(results, panels), caption, results.summary.people_note)
    judged = results.passages[results.passages["compared"] >= ENOUGH_PEOPLE]
    infit = judged["infit"].astype(float).dropna()
    say(
        curve_reading="Among passages with enough takers to judge, infit runs from "
        f"{infit.min():.2f} to {infit.max():.2f}."
        if len(infit)
        else f"To judge a passage's fit, {ENOUGH_PEOPLE} people must take it and another one."
    )


def gap_fit(results: Results) -> None:
    """Show the gaps' infit against their difficulty. Glues ``fit_reading``."""
    gaps = results.gaps.astype({"infit": float})
    gaps = gaps[(gaps["people"] >= ENOUGH_PEOPLE) & gaps["infit"].notna()]
    if gaps.empty:
        need = f"To judge a gap's fit, {ENOUGH_PEOPLE} people must answer it, and not all alike."
        say(fit_reading=need)
        return
    figure, axes = new_figure()
    axes.axhspan(0.7, 1.3, color="grey", alpha=0.12, lw=0)
    sns.scatterplot(
        gaps.sort_values("decision", key=lambda words: words != "keep", kind="stable"),
        x="difficulty",
        y="infit",
        hue="decision",
        style="decision",
        palette=_COLOURS,
        markers={"keep": "o", "revise": "s", "drop": "X"},
        hue_order=list(_COLOURS),
        style_order=list(_COLOURS),
        s=28 if len(gaps) < 500 else 10,
        linewidth=0,
        ax=axes,
    )
    axes.set(xlabel="Difficulty of the gap (logits)", ylabel="Infit")
    sns.move_legend(axes, "lower left", bbox_to_anchor=(0, 1), ncols=3, title=None, frameon=False)
    caption = f"The fit of each gap with at least {ENOUGH_PEOPLE} answers, some right, some wrong."
    show_figure(figure, caption, results.summary.people_note)
    say(
        fit_reading=f"Of {counted(len(gaps), 'gap')}, {gaps['infit'].between(0.7, 1.3).mean():.0%} "
        f"lie in the grey band, and {(gaps['infit'] > 1.3).sum() or 'none'} above it."
    )


def gap_curves(results: Results) -> None:
    """Show the curves of the gaps that fit worst."""
    if results.gap_curves.empty:
        note(f"No gap has enough varied answers for a curve: it takes {ENOUGH_PEOPLE} people.")
        return
    gaps = results.gaps.set_index(["passage_id", "gap"])
    panels = [
        (
            f"{label(id_, 14)}, gap {gap}\n{label(gaps.loc[(id_, gap), 'word'])}",
            gaps.loc[[(id_, gap)], "difficulty"],
            observed,
        )
        for (id_, gap), observed in results.gap_curves.groupby(["passage_id", "gap"])
    ]
    caption = "The gaps that fit worst. Lines are expected; dots are observed."
    show_figure(_grid(results, panels), caption, results.summary.people_note)


def _grid(results: Results, panels: Sequence[_Panel]) -> Figure:
    rows, columns = math.ceil(len(panels) / _COLUMNS), min(len(panels), _COLUMNS)
    figure, grid = new_figure(rows, columns, height=0.7 + 1.7 * rows, squeeze=False)
    people = results.people["ability"]
    ability = np.linspace(people.min() - 1, people.max() + 1, 60)
    for axes, (title, difficulty, observed) in zip(grid.flat, panels, strict=False):
        expected = expit(ability[:, None] - difficulty.to_numpy()).mean(axis=1)
        axes.plot(ability, expected, color=PALETTE[0])
        axes.scatter(observed["ability"], observed["share"], s=18, color="black", zorder=3)
        axes.set(title=title, ylim=(-0.05, 1.05), yticks=[0, 0.5, 1])
    for axes in grid.flat[len(panels) :]:
        axes.remove()
    figure.supxlabel("Ability from the rest of the test (logits)", fontsize="medium")
    figure.supylabel("Share right", fontsize="medium")
    return figure
