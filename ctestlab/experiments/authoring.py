"""One text made easy and hard, and the evidence that whole tests can be predicted."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from ctestlab.authoring import CTest, Order, make_ctests
from ctestlab.authoring.ctests import to_target
from ctestlab.authoring.search import Search
from ctestlab.chapter import by_sign, interval, new_figure, note, show_shaded
from ctestlab.datasets.sample_study import sample_passages
from ctestlab.experiments.gaps.data import GapData
from ctestlab.experiments.gaps.learners import mean_rate
from ctestlab.experiments.gaps.prediction import Comparison
from features.construction import gappable_words
from features.passages import Passage, parse_passage
from lltm.metrics import Estimate, bootstrap, pearson, rmse

NOBODY = "No people: these are predictions, and nobody has taken these tests."
_EXAMPLE = "s008"


def three_versions(text: str, easy: float, hard: float, ability: float) -> dict[str, CTest]:
    """Gap the text, or else a B2 passage of the sample, in the standard way and to two targets."""
    text = text or sample_passages().set_index("passage_id").loc[_EXAMPLE, "text"]
    passage, order = Passage(parse_passage(text).text), Order(ability=ability)
    standard, search = make_ctests({"text": passage}, order)["text"], Search(passage, order)
    return {"standard": standard, "easy": to_target(search, easy), "hard": to_target(search, hard)}


def show_version(test: CTest, title: str) -> None:
    """Show a test with each gap's predicted error rate, and what its author should know."""
    caption = f"{title}: we predict {test.error_rate:.0%} wrong answers."
    show_shaded(test.passage, test.gaps["error_rate"].tolist(), caption, NOBODY)
    for remark in test.notes:
        note(remark)


def compare_versions(versions: Mapping[str, CTest]) -> pd.DataFrame:
    """Return a row a version, saying how its gaps differ from the others'."""
    rows = []
    for name, test in versions.items():
        gaps, rates = test.passage.gaps, test.gaps["error_rate"]
        halves = {word.gap().end: word.gap().prefix for word in gappable_words(test.passage.text)}
        rows.append(
            {
                "version": name,
                "target": test.order.target,
                "predicted": test.error_rate,
                "easiest gap": rates.min(),
                "hardest gap": rates.max(),
                "letters to write": sum(len(gap.endings[0]) for gap in gaps),
                "gaps of half a word": sum(gap.prefix == halves[gap.end] for gap in gaps),
            }
        )
    return pd.DataFrame(rows)


def held_out_tests(data: GapData) -> pd.DataFrame:
    """Return a row a passage: its ``text``, ``gapping``, and three mean error rates.

    They are ``observed``, ``predicted`` by a model fitted to the other texts, and the
    ``baseline``, which is the mean of those other texts.
    """
    comparison = Comparison(data)
    gaps = data.gaps.assign(predicted=comparison.shipped, baseline=comparison.hold_out(mean_rate))
    tests = gaps.groupby("passage_id").agg(
        text=("text", "first"),
        observed=("error_rate", "mean"),
        predicted=("predicted", "mean"),
        baseline=("baseline", "mean"),
    )
    gapping = data.study.passage_info["gapping"].replace("", "as given")
    return tests.assign(gapping=gapping)


def by_gapping(tests: pd.DataFrame) -> pd.DataFrame:
    """Average the tests of each kind, easiest kind first."""
    table = tests.groupby("gapping").agg(
        tests=("text", "size"), predicted=("predicted", "mean"), observed=("observed", "mean")
    )
    return table.sort_values("observed").reset_index()


def evidence_figure(tests: pd.DataFrame) -> Figure:
    """Plot observed against predicted error rates, a point for each test."""
    figure, axes = new_figure(height=4)
    kinds = by_gapping(tests)["gapping"].tolist()
    axes.axline((0, 0), slope=1, color="0.6", linewidth=1, zorder=0)
    sns.scatterplot(
        tests,
        x="predicted",
        y="observed",
        hue="gapping",
        style="gapping",
        hue_order=kinds,
        style_order=kinds,
        s=70,
        ax=axes,
    )
    top = min(1.0, tests[["predicted", "observed"]].to_numpy().max() + 0.08)
    axes.set(xlim=(0, top), ylim=(0, top), aspect="equal")
    axes.set(xlabel="predicted error rate, text held out", ylabel="observed error rate")
    sns.move_legend(axes, "upper left", bbox_to_anchor=(1.02, 1), frameon=False, title=None)
    return figure


def accuracy(tests: pd.DataFrame) -> dict[str, Estimate]:
    """Measure the predictions of whole tests, with intervals that resample texts."""
    predicted, baseline, observed, texts = (
        tests[name].to_numpy() for name in ("predicted", "baseline", "observed", "text")
    )

    def gain(ours: np.ndarray, naive: np.ndarray, truth: np.ndarray) -> float:
        return rmse(naive, truth) - rmse(ours, truth)

    return {
        "correlation": bootstrap(pearson, predicted, observed, clusters=texts),
        "our typical miss (RMSE)": bootstrap(rmse, predicted, observed, clusters=texts),
        "the baseline's": bootstrap(rmse, baseline, observed, clusters=texts),
        "our gain": bootstrap(gain, predicted, baseline, observed, clusters=texts),
    }


def accuracy_table(estimates: Mapping[str, Estimate]) -> pd.DataFrame:
    """Write `accuracy` as a table."""
    values = [interval(*estimate) for estimate in estimates.values()]
    return pd.DataFrame({"measure": list(estimates), "value": values})


def ordered_pairs(tests: pd.DataFrame) -> tuple[int, int]:
    """Count the pairs of gappings of one text that we put in the observed order, and all pairs."""
    agreements = [
        (first.predicted - second.predicted) * (first.observed - second.observed) > 0
        for _, gappings in tests.groupby("text")
        for first, second in combinations(gappings.itertuples(), 2)
    ]
    return int(sum(agreements)), len(agreements)


def verdict(tests: pd.DataFrame, estimates: Mapping[str, Estimate]) -> str:
    """Say in words what the held-out tests show."""
    _, ours, naive, gain = estimates.values()
    compared = by_sign(*gain[1:], "better than", "worse than", "not clearly different from")
    overall = (
        f"Over {len(tests)} tests from {tests['text'].nunique()} texts, a prediction typically "
        f"missed the observed error rate by {ours[0]:.2f}, and at worst by "
        f"{(tests['predicted'] - tests['observed']).abs().max():.2f}. That is {compared} "
        f"guessing the other texts' mean, which missed by {naive[0]:.2f}."
    )
    right, pairs = ordered_pairs(tests)
    if not pairs:
        return (
            f"{overall} No text here was gapped in two ways, so these data cannot show "
            "whether changing the gaps moves a test as predicted."
        )
    return (
        f"{overall} Of {pairs} pairs of tests made from the same text, we put {right} in the right "
        f"order; chance would manage about {pairs // 2}."
    )
