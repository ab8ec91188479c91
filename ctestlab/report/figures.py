"""The figures of a study. Each comes with its caption, or is None if there is nothing to draw."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.special import expit

from ctestlab.calibration.checks.decisions import ENOUGH_PEOPLE, passages_by_need
from ctestlab.calibration.results import Results
from ctestlab.figures import PALETTE, new_figure
from ctestlab.study import Study

USUAL_INFIT = 0.7, 1.3
_NAMED_PASSAGES = 30  # on the Wright map
_ERROR_CURVES = 5
_PANELS_A_ROW = 4
_DOTS = {"keep": (PALETTE[0], "o"), "revise": (PALETTE[1], "s"), "drop": (PALETTE[3], "X")}
_Panel = tuple[str, pd.Series, pd.DataFrame]  # a title, the gaps' difficulties, the observed bands


class Picture(NamedTuple):
    """A figure and what to read in it."""

    figure: Figure
    caption: str


class Tables(Protocol):
    """What a Wright map is drawn from: `Results`, or a `ctestlab.Calibration`."""

    @property
    def people(self) -> pd.DataFrame: ...
    @property
    def passages(self) -> pd.DataFrame: ...
    @property
    def gaps(self) -> pd.DataFrame: ...


def wright_map(results: Tables) -> Picture:
    """Draw people and gaps on one scale."""
    figure, (left, right) = new_figure(1, 2, height=4.6, sharey=True, width_ratios=[1, 3])
    ability, gaps = results.people["ability"], results.gaps["difficulty"]
    item = "Passage" if gaps.empty else "Gap"  # a study of totals has no gaps
    gaps = results.passages["difficulty"] if gaps.empty else gaps
    low, high = pd.concat([ability, gaps]).agg(["min", "max"])
    bins = np.arange(np.floor(low) - 0.125, high + 0.5, 0.25)
    left.hist(ability, bins.tolist(), orientation="horizontal", color=PALETTE[0], rwidth=0.9)
    left.invert_xaxis()
    left.xaxis.set_major_locator(MaxNLocator(3, integer=True))
    left.set(xlabel="People", ylabel="Ability and difficulty (logits)")
    if len(results.passages) <= _NAMED_PASSAGES:
        _gaps_by_passage(results, right)
    else:
        right.hist(gaps, bins.tolist(), orientation="horizontal", color=PALETTE[1], rwidth=0.9)
        right.set(xlabel=f"{item}s")
    return Picture(figure, f"Wright map: abler people and harder {item.lower()}s stand higher.")


def bands_on_scale(ability: pd.Series, band: pd.Series, cuts: pd.DataFrame) -> Picture:
    """Draw each band's people as a row of dots, across the cuts and any intervals of theirs."""
    figure, axes = new_figure(height=1.2 + 0.5 * len(cuts))
    rows = band.map({name: row for row, name in enumerate(cuts["band"])})
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(rows))
    axes.scatter(ability, rows + jitter, s=12, color=PALETTE[0], alpha=0.6, linewidths=0)
    for cut in cuts[1:].itertuples():
        axes.axvline(cut.lower, color=PALETTE[1])
        if "low" in cuts:
            axes.axvspan(cut.low, cut.high, color=PALETTE[1], alpha=0.15, linewidth=0)
    axes.set_yticks(range(len(cuts)), map(_label, cuts["band"]))
    axes.set(xlabel="Ability (logits)")
    return Picture(figure, "Each band's people. The lines are the cuts.")


def form_errors(scores: pd.DataFrame, cuts: pd.DataFrame | None) -> Picture:
    """Draw each form's standard error along the scale, across any cuts."""
    figure, axes = new_figure(height=2.8)
    for number, own in scores.groupby("form"):
        axes.plot(own["ability"], own["se"], label=f"Form {number}")
    for point in () if cuts is None else cuts["lower"][1:]:
        axes.axvline(point, color="grey", linestyle=":")
    axes.set(xlabel="Ability (logits)", ylabel="Standard error (logits)", ylim=(0, None))
    axes.legend(frameon=False, ncols=2)
    return Picture(figure, "Each form measures best where its curve is lowest.")


def gap_rates(gaps: pd.DataFrame) -> Picture:
    """Draw each passage's gaps, and their mean, by their error rates."""
    means = 100 * gaps.groupby("passage_id", sort=False)["error_rate"].mean()
    figure, axes = new_figure(height=1.2 + 0.3 * len(means))
    rows = means.index.get_indexer(gaps["passage_id"])
    axes.scatter(100 * gaps["error_rate"], rows, s=14, color=PALETTE[0], alpha=0.5, label="A gap")
    axes.scatter(means, range(len(means)), s=160, marker="|", color="black", label="The passage")
    axes.set_yticks(range(len(means)), map(_label, means.index))
    axes.set(xlabel="Expected wrong answers (%)", xlim=(0, 100), ylim=(len(means) - 0.5, -0.5))
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return Picture(figure, "The error rates of each passage's gaps.")


def score_histogram(study: Study) -> Picture:
    """Draw the people's raw scores, as shares of the gaps that each was given."""
    figure, axes = new_figure(height=2.8)
    totals = study.scores().groupby("person_id")[["correct", "gaps"]].sum()
    right = 100 * totals["correct"] / totals["gaps"]
    axes.hist(right, 20, range=(0, 100), color=PALETTE[0], rwidth=0.9)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Gaps right (%)", ylabel="People")
    return Picture(figure, "The people's raw scores.")


def expected_scores(curves: pd.DataFrame) -> Picture:
    """Draw a line for each passage's column; the index is the ability."""
    figure, axes = new_figure(height=3.4)
    for number, (id_, curve) in enumerate(curves.items()):
        turn, colour = divmod(number, len(PALETTE))
        axes.plot(curve, color=PALETTE[colour], ls=["-", "--", ":"][turn], label=_label(id_))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.set(xlabel="Ability (logits)", ylabel="Expected gaps right")
    figure.legend(loc="outside right center", frameon=False, title="Passage")
    return Picture(figure, "Each passage's expected score.")


def difficulty_parts(gaps: pd.DataFrame) -> Picture:
    """Draw the ``from_`` columns of explained gaps as bars that stack on either side of zero."""
    figure, axes = new_figure(height=1.2 + 0.22 * len(gaps))
    parts, places = gaps.filter(regex="^from_"), np.arange(len(gaps))
    ends = parts.clip(lower=0).cumsum(axis=1).where(parts > 0, parts.clip(upper=0).cumsum(axis=1))
    for name, colour in zip(parts, PALETTE, strict=False):
        label = name.removeprefix("from_").capitalize()
        axes.barh(places, parts[name], left=ends[name] - parts[name], color=colour, label=label)
    axes.scatter(parts.sum(axis=1), places, s=18, color="black", zorder=3, label="Sum")
    axes.set_yticks(places, map(_label, gaps["word"]))
    axes.set(xlabel="Harder than a typical gap by (logits)", ylim=(len(gaps) - 0.4, -0.6))
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return Picture(figure, "What each part adds to a gap's difficulty.")


def standard_errors(results: Results) -> Picture:
    """Draw the standard error along the scale, for the commonest booklets."""
    figure, axes = _with_margins(1, 1, 2.9)
    shown = results.score_table[results.score_table["booklet"] <= _ERROR_CURVES]
    for (booklet, rows), colour in zip(shown.groupby("booklet"), PALETTE, strict=False):
        axes.plot(rows["ability"], rows["se"], color=colour, label=f"Booklet {booklet}")
    people = results.people["ability"].round(2).unique()
    axes.vlines(people, 0, 0.06, transform=axes.get_xaxis_transform(), color="grey", lw=1)
    axes.set(xlabel="Ability (logits)", ylabel="Standard error (logits)")
    axes.set_ylim(0, 1.15 * shown["se"].max())
    if results.summary.booklets > 1:
        axes.legend(frameon=False, ncols=3, loc="lower center", borderaxespad=1.5)
    caption = "The standard error of an ability. The ticks at the bottom are the people."
    if results.summary.booklets > _ERROR_CURVES:
        caption += f" The {_ERROR_CURVES} commonest booklets are shown."
    return Picture(figure, caption)


def passage_curves(results: Results, most: int) -> Picture | None:
    """Draw the curves of the passages whose fit can be judged, any that need work first."""
    gaps, curves = results.gaps, results.curves
    passages = passages_by_need(results.passages, gaps)
    judged = passages.loc[passages["compared"] >= ENOUGH_PEOPLE, "passage_id"]
    panels = [
        (
            _label(id_, 14),
            results.calibration.gap_table.loc[id_, "difficulty"],
            curves[curves["passage_id"] == id_],
        )
        for id_ in judged.head(most)
    ]
    if not panels:
        return None
    caption = (
        "Passage curves. The line is what the model expects, and each dot is a band of people, "
        "placed by their other passages. Dots that stay level mean that the passage measures "
        "something else."
    )
    if len(judged) > most:
        caption += f" The first {most:,} of {len(judged):,} passages."
    return Picture(_curves(results, panels), caption)


def gap_fit(results: Results) -> Picture | None:
    """Draw the gaps' infit against their difficulty."""
    gaps = gaps_with_fit(results)
    if gaps.empty:
        return None
    figure, axes = _with_margins(1, 1, 3.4)
    axes.axhspan(*USUAL_INFIT, color="grey", alpha=0.12, lw=0)
    size = 28 if len(gaps) < 500 else 10
    for decision, (colour, marker) in _DOTS.items():
        own = gaps.loc[gaps["decision"] == decision, ["difficulty", "infit"]].to_numpy(float).T
        axes.scatter(*own, s=size, color=colour, marker=marker, lw=0, label=decision)
    axes.set(xlabel="Difficulty of the gap (logits)", ylabel="Infit")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False, borderaxespad=0)
    caption = f"The fit of each gap with at least {ENOUGH_PEOPLE} answers, some right, some wrong."
    return Picture(figure, caption)


def gap_curves(results: Results) -> Picture | None:
    """Draw the curves of the gaps that fit worst."""
    if results.gap_curves.empty:
        return None
    gaps = results.gaps.set_index(["passage_id", "gap"])
    curves = results.gap_curves.join(gaps["infit_t"], on=["passage_id", "gap"]).round(
        {"infit_t": 6}
    )
    curves = curves.sort_values("infit_t", ascending=False, kind="stable")
    panels = [
        (
            f"{_label(id_, 9)}, {gap}",
            gaps.loc[[(id_, gap)], "difficulty"],
            observed,
        )
        for (id_, gap), observed in curves.groupby(["passage_id", "gap"], sort=False)
    ]
    caption = (
        "The gaps that fit worst, as some do in any test. Lines are expected and dots observed: "
        "the flatter the dots, the less the gap has to do with ability."
    )
    return Picture(_curves(results, panels), caption)


def gaps_with_fit(results: Results) -> pd.DataFrame:
    """Return the gaps whose infit can be judged."""
    gaps = results.gaps.astype({"infit": float})
    return gaps[(gaps["people"] >= ENOUGH_PEOPLE) & gaps["infit"].notna()]


def _gaps_by_passage(results: Tables, axes: Axes) -> None:
    passages, gaps = results.passages.sort_values("difficulty", kind="stable"), results.gaps
    place = pd.Index(passages["passage_id"]).get_indexer(gaps["passage_id"])
    sideways = (gaps["gap"] * 0.618 % 1 - 0.5) * 0.4  # spreads equal gaps, the same on every run
    if len(gaps):
        axes.scatter(
            place + sideways, gaps["difficulty"], s=12, color=PALETTE[1], lw=0, label="Gap"
        )
    columns = range(len(passages))
    axes.scatter(columns, passages["difficulty"], s=30, marker="D", color="black", label="Passage")
    slant: dict[str, Any] = {"rotation": 45, "ha": "right"} if len(passages) > 4 else {}
    axes.set_xticks(columns, [_label(id_, 16) for id_ in passages["passage_id"]], **slant)
    axes.set_xlim(-0.7, len(passages) - 0.3)
    axes.legend(frameon=False, ncols=2, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0)


def _with_margins(rows: int, columns: int, height: float, **options: Any) -> tuple[Figure, Any]:
    """Return a figure with fixed margins, since fitting them doubles the time to draw it."""
    figure, grid = new_figure(rows, columns, height, **options)
    figure.set_layout_engine(None)
    figure.subplots_adjust(0.12, 0.6 / height, 0.98, 1 - 0.35 / height, wspace=0.15, hspace=0.55)
    return figure, grid


def _curves(results: Results, panels: Sequence[_Panel]) -> Figure:
    rows, columns = math.ceil(len(panels) / _PANELS_A_ROW), min(len(panels), _PANELS_A_ROW)
    figure, grid = _with_margins(rows, columns, 0.5 + 1.7 * rows, squeeze=False, sharey=True)
    people = results.people["ability"]
    ability = np.linspace(people.min() - 1, people.max() + 1, 60)
    for axes, (title, difficulty, observed) in zip(grid.flat, panels, strict=False):
        expected = expit(ability[:, None] - difficulty.to_numpy()).mean(axis=1)
        axes.plot(ability, expected, color=PALETTE[0])
        axes.scatter(observed["ability"], observed["share"], s=18, color="black", zorder=3)
        axes.set(ylim=(-0.05, 1.05), yticks=[0, 0.5, 1])
        axes.set_title(title, size="small", y=1)
        axes.locator_params(axis="x", nbins=3)
    for axes in grid.flat[len(panels) :]:
        axes.remove()
    figure.supxlabel("Ability from the rest of the test (logits)", fontsize="medium")
    figure.supylabel("Share right", fontsize="medium")
    return figure


def _label(name: object, width: int = 18) -> str:
    """Shorten a user's text for a figure, and keep Matplotlib from reading it as mathematics."""
    text = " ".join(str(name).split())
    return (text if len(text) <= width else text[: width - 1] + "…").replace("$", r"\$")
