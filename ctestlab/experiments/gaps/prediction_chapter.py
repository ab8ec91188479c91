"""The gap chapter's sections on held-out predictions. Each shows a result and returns a reading."""

from collections.abc import Callable
from functools import wraps

import numpy as np
import pandas as pd
import seaborn as sns

from ctestlab.chapter import PALETTE, interval, new_figure, show_figure, show_table
from ctestlab.chapter.prose import format_value
from ctestlab.experiments.gaps import measures, people
from ctestlab.experiments.gaps.data import TOO_FEW
from ctestlab.experiments.gaps.learners import difficulty_class
from ctestlab.experiments.gaps.prediction import (
    LASSO,
    MEAN,
    PAPER,
    SELECTED,
    SHIPPED,
    Comparison,
    rmse_change,
)
from features.gaps import FEATURES
from lltm.metrics import bootstrap, pearson, rmse


def _section(show: Callable[..., str]) -> Callable[..., str]:
    """Where no text can be held out, a section's reading is what it would need."""

    @wraps(show)
    def guarded(comparison: Comparison, *arguments: int) -> str:
        return show(comparison, *arguments) if comparison.data.is_enough else TOO_FEW

    return guarded


def _show(comparison: Comparison, rows: list[dict] | pd.DataFrame, caption: str) -> None:
    show_table(pd.DataFrame(rows), caption, comparison.data.study.people_note)


def _beats_the_mean(comparison: Comparison, name: str) -> bool:
    return comparison.estimate(rmse_change, comparison.rates[name], comparison.rates[MEAN]).high < 0


@_section
def regression(comparison: Comparison) -> str:
    """Compare the regressions with their baselines."""
    rows = [
        {
            "predicted from": name,
            "r": None if name == MEAN else interval(*comparison.estimate(pearson, predicted)),
            "RMSE": interval(*comparison.estimate(rmse, predicted), digits=3),
            "kappa": interval(*comparison.estimate(measures.rate_kappa, predicted)),
        }
        for name, predicted in comparison.rates.items()
    ]
    _show(comparison, rows, "Gaps' error rates predicted with their text held out; 95% intervals.")
    better = [name for name in comparison.rates if _beats_the_mean(comparison, name)]
    if not better:
        return "No model is clearly better than giving every gap the mean error rate."
    r = {row["predicted from"]: row["r"] for row in rows}
    return (
        f"Of the {len(rows) - 1} models, {len(better)} are clearly better than the mean. The "
        f"paper's features reach r = {r[PAPER]}. The lasso, which picks from all features "
        f"inside each fold, reaches {r[LASSO]}, and the short list {r[SHIPPED]}."
    )


@_section
def scatter(comparison: Comparison) -> str:
    """Draw the short list's predictions for gaps and for whole passages."""
    data, tests = comparison.data, comparison.whole_tests()
    gaps = data.gaps.assign(predicted=comparison.shipped)
    figure, panels = new_figure(1, 2, height=3.6, sharex=True, sharey=True)
    for axes, table, title in zip(panels, (gaps, tests), ("gaps", "whole passages"), strict=True):
        axes.axline((0, 0), slope=1, color="grey", linewidth=1)
        sns.scatterplot(table, x="predicted", y="error_rate", color=PALETTE[0], alpha=0.5, ax=axes)
        axes.set(title=title, xlabel="predicted error rate", ylabel="observed error rate")
        axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    caption = "Observed error rates against the short list's predictions for held-out texts."
    show_figure(figure, caption, data.study.people_note)

    by_text = [
        pearson(*text[["predicted", "error_rate"]].values.T) for _, text in gaps.groupby("text")
    ]
    covered = bootstrap(np.mean, comparison.covered(), clusters=data.places)
    reading = f"The 90% intervals hold a share of {interval(*covered)} of the observed rates."
    if not np.isnan(by_text).any():
        low, high = (format_value(limit) for limit in (min(by_text), max(by_text)))
        reading += f" Within single texts, r runs from {low} to {high}."
    means = gaps.groupby(difficulty_class(data.rates))[["error_rate", "predicted"]].mean()
    (easy, for_easy), (hard, for_hard) = means.map(format_value).to_numpy()[[0, -1]]
    reading += (
        f" The easiest class of gaps averages {easy} and is predicted at {for_easy}; the hardest "
        f"averages {hard} and is predicted at {for_hard}."
    )
    if len(tests) >= 6:
        whole = bootstrap(pearson, *tests.to_numpy().T)
        reading += f" Over the means of the {len(tests)} passages, r is {interval(*whole)}."
    return reading


def class_row(predicted: np.ndarray, observed: np.ndarray, places: np.ndarray) -> dict:
    """Return the measures of predicted classes as a table's row; ``places`` are resampled."""

    def estimate(measure: Callable[..., float]) -> str:
        return interval(*bootstrap(measure, predicted, observed, clusters=places))

    return {
        "accuracy (recall)": estimate(measures.accuracy),
        "precision": measures.precision(predicted, observed),
        "F1": measures.f1(predicted, observed),
        "kappa": estimate(measures.quadratic_kappa),
    }


@_section
def classification(comparison: Comparison) -> str:
    """Compare the four-class classifiers with their baselines."""
    observed, places = difficulty_class(comparison.data.rates), comparison.data.places
    rows = [
        {"predicted from": name, **class_row(predicted, observed, places)}
        for name, predicted in comparison.classes().items()
    ]
    _show(comparison, rows, "Gaps sorted into four classes with their text held out.")
    majority, *_, shipped = (row["accuracy (recall)"] for row in rows)
    return (
        f"The short list's accuracy is {shipped}, where always naming the commonest class "
        f"gives {majority}."
    )


@_section
def leave_one_out(comparison: Comparison) -> str:
    """Show how the paper's way of testing compares with holding out a text."""
    predictions = comparison.by_what_is_held_out()
    rows = [
        {
            "held out": name,
            "r": interval(*comparison.estimate(pearson, predicted)),
            "RMSE": interval(*comparison.estimate(rmse, predicted), digits=3),
        }
        for name, predicted in predictions.items()
    ]
    _show(comparison, rows, "The paper's features and learner under three ways of testing.")
    by_gap, _, by_text = predictions.values()
    change = comparison.estimate(rmse_change, by_text, by_gap)
    verdict = "flatters the model" if change.low > 0 else "does not clearly flatter the model here"
    shared = comparison.data.gaps["place"].duplicated(keep=False).mean()
    return (
        f"Leaving out one gap {verdict}: holding out the whole text changes the RMSE by "
        f"{interval(*change, digits=3)}. Of the gaps, {shared:.0%} damage a word that another "
        "gapping damages too."
    )


@_section
def ablations(comparison: Comparison) -> str:
    """Leave out each level and dimension of the paper's features."""
    table = comparison.ablations()
    rows = [
        {
            "feature set": name,
            "features": row["features"],
            "r": interval(*row["r"]),
            "change in RMSE": interval(*row["change"], digits=3),
            "p": f"{row['p']:.3f}",
        }
        for name, row in table.iterrows()
    ]
    _show(comparison, rows, "Other feature sets against the paper's full set, text held out.")
    clear = table[table["p"] < 0.05]
    verdicts = [
        f"“{name}” is {'worse' if change.value > 0 else 'better'}"
        for name, change in clear["change"].items()
    ]
    if not verdicts:
        return "No feature set differs clearly from the paper's full set."
    return f"Beyond what chance would explain, {', '.join(verdicts)}."


@_section
def selection(comparison: Comparison) -> str:
    """List the features that the wrapper chose in more than one fold."""
    counts, folds = comparison.selection_counts(), len(comparison.selections)
    rows = [
        {"feature": name.replace("_", " "), "dimension": FEATURES[name].dimension, "folds": count}
        for name, count in counts.most_common(10)
        if count > 1
    ]
    if rows:
        _show(comparison, rows, f"The features chosen most often, out of {folds} folds.")
    dimensions = {FEATURES[name].dimension for name in counts}
    once = sum(count == 1 for count in counts.values())
    error = interval(*comparison.estimate(rmse, comparison.rates[SELECTED]), digits=3)
    return (
        f"The folds chose {len(counts)} different features, {once} of them only once, from "
        f"{len(dimensions)} of the 5 dimensions. The selected sets predict the held-out texts "
        f"with an RMSE of {error}."
    )


@_section
def learning_curve(comparison: Comparison, runs: int, seed: int) -> str:
    """Draw the correlation against the amount of training data."""
    curve = comparison.learning_curve(max(1, runs), seed)
    figure, axes = new_figure(height=3)
    sns.lineplot(curve, x="share", y="r", hue="model", errorbar="sd", marker="o", ax=axes)
    axes.set(
        xlabel="share of the other texts' gaps used for training (%)", ylabel="r, text held out"
    )
    axes.legend(frameon=False)
    caption = "Learning curves. The bands are one standard deviation over random draws."
    show_figure(figure, caption, comparison.data.study.people_note)
    means = curve.groupby(["model", "share"])["r"].mean().map(format_value)
    return (
        f"From a fifth of the training gaps to all of them, r goes from {means[PAPER, 20]} to "
        f"{means[PAPER, 100]} with the paper's features, and from {means[SHIPPED, 20]} to "
        f"{means[SHIPPED, 100]} with the short list."
    )


@_section
def outliers(comparison: Comparison) -> str:
    """Show the worst predictions in their sentences."""
    predicted, observed = comparison.shipped, comparison.data.rates
    caption = "The words that the short list predicts worst. Other gaps are shown filled in."
    _show(comparison, people.worst_misses(comparison.data, predicted), caption)
    harder, easier = (int(np.sum(sign * (observed - predicted) >= 0.5)) for sign in (1, -1))
    return (
        f"By the paper's rule, a miss of 0.5 or more, {harder + easier} of the {len(observed):,} "
        f"gaps are outliers: {harder} harder than predicted and {easier} easier."
    )


@_section
def answer(comparison: Comparison) -> str:
    """Say whether the gaps of a new text can be predicted."""
    error, strict, naive = (
        100 * rmse(comparison.rates[name], comparison.data.rates) for name in (SHIPPED, LASSO, MEAN)
    )
    verdict = (
        "Yes, the text tells which gaps will be hard."
        if _beats_the_mean(comparison, SHIPPED)
        else "These data do not show that the text tells which gaps will be hard."
    )
    if comparison.data.study.kind == "sample":
        verdict += " The sample's gaps differ by pure noise, so there is nothing to find."
    return (
        f"{verdict} On a text that it has not seen, the short list typically misses a gap's error "
        f"rate by {error:.0f} percentage points, the lasso by {strict:.0f}, and a guess of the "
        f"mean by {naive:.0f}."
    )
