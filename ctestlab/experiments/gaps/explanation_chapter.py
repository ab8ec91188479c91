"""The sections of the chapter on the gap LLTM. Each shows a result and returns its reading."""

from collections.abc import Callable
from functools import wraps

import numpy as np
import pandas as pd

from ctestlab.chapter import PALETTE, interval, new_figure, show_figure, show_table
from ctestlab.experiments.gaps.explanation import ALL, EXPLAINERS, Explanation

FEWEST_WORDS = 60  # four for each weight
_LABELS = {name: label for group in EXPLAINERS.values() for name, label in group.items()}
_SOURCES = {
    "person": "people",
    "sitting": "a person on one passage",
    "sentence": "sentences",
    "place": "words, whatever the gapping",
    "item": "single gaps",
}
TOO_FEW = (
    f"This would need at least {FEWEST_WORDS} different gapped words in two or more English "
    "texts, with three or more answers to a gap, both right and wrong."
)


def is_enough(explanation: Explanation) -> bool:
    """Say whether the study can carry a weight for each feature and a residual for each gap."""
    if not explanation.data.is_enough:
        return False
    answers = explanation.answers
    return (
        answers["place"].nunique() >= FEWEST_WORDS
        and len(answers) >= 3 * answers["item"].nunique()
        and answers["correct"].nunique() == 2
    )


def _section(show: Callable[[Explanation], str]) -> Callable[[Explanation], str]:
    @wraps(show)
    def guarded(explanation: Explanation) -> str:
        return show(explanation) if is_enough(explanation) else TOO_FEW

    return guarded


@_section
def spreads(explanation: Explanation) -> str:
    """Show how much each source moves the chance of an error, before and after the features."""
    empty, full, answers = explanation.empty.sd, explanation.full.sd, explanation.answers
    rows = [
        {
            "source": _SOURCES[name],
            "how many": answers[name].nunique(),
            "without features": empty[name],
            "with features": full[name],
        }
        for name in empty
    ]
    caption = f"Standard deviations in logits, from {len(answers):,} answers."
    show_table(pd.DataFrame(rows), caption, explanation.data.study.people_note, digits=1)
    before, after = (
        np.hypot.reduce([sd[name] for name in explanation.residuals]) for sd in (empty, full)
    )
    return (
        f"Sentences, words and single gaps together give the gaps a spread of {before:.1f} logits, "
        f"against {empty['person']:.1f} for people. With the features, {after:.1f} is left."
    )


@_section
def weights(explanation: Explanation) -> str:
    """Draw the weights with their intervals, and those of a model without residuals."""
    table = explanation.weights()
    figure, axes = new_figure(height=4.8)
    axes.axvline(0, color="grey", linewidth=1)
    for colour, (dimension, names) in zip(PALETTE, EXPLAINERS.items(), strict=False):
        own = table[table.index.isin(list(names))]
        labels = [_LABELS[name] for name in own.index]
        style = {"fmt": "o", "color": colour, "label": dimension}
        axes.errorbar(own["weight"], labels, xerr=own["margin"], **style)
    axes.invert_yaxis()
    axes.set(xlabel="← easier          weight in logits          harder →")
    figure.legend(frameon=False, loc="outside upper center", ncols=5, columnspacing=0.8)
    caption = "Each feature's weight with the others held constant, and its 95% interval."
    show_figure(figure, caption, explanation.data.study.people_note)

    clear = table[table["weight"].abs() > table["margin"]]
    found = [
        f"“{_LABELS[str(name)]}”, {interval(weight, weight - margin, weight + margin, digits=1)}"
        for name, weight, margin in clear[["weight", "margin"]].itertuples()
    ]
    listed = (
        f"These intervals exclude zero: {'; '.join(found)}."
        if found
        else "No interval excludes zero."
    )
    return (
        f"{listed} Of {len(table)} intervals, about one would exclude it by chance. A model "
        "without the residuals and the person-by-passage effect would give intervals "
        f"{(table['naive_se'] / table['se']).median():.0%} as wide. The paragraph's weights rest "
        f"on only {explanation.answers['sentence'].nunique():,} sentences."
    )


@_section
def shares(explanation: Explanation) -> str:
    """Show the share of the gaps' variance that each dimension explains."""
    found = explanation.shares
    rows = [
        {"dimension": name, "share explained": interval(*share)} for name, share in found.items()
    ]
    caption = "The share of the variance in gap difficulty that each dimension explains alone."
    show_table(pd.DataFrame(rows), caption, explanation.data.study.people_note)
    clear = [name for name in found if name != ALL and found[name].low >= 0.005]
    if not clear:
        return "No dimension clearly explains any of it."
    best = max(clear, key=lambda name: found[name].value)
    return (
        f"The largest share goes to the dimension “{best}”, {interval(*found[best])}. The shares "
        "do not add up, because the dimensions overlap."
    )


@_section
def held_out(explanation: Explanation) -> str:
    """Compare the models on answers that they were not fitted to."""
    losses = explanation.held_out_losses
    passage, features, free, both = (losses[model] for model in losses)
    rows = [
        {
            "gaps' difficulty from": model,
            "cross-entropy": interval(*explanation.mean_loss(losses[model]), digits=3),
            "gain on the first": interval(
                *explanation.mean_loss(passage - losses[model]), digits=3
            ),
        }
        for model in losses
    ]
    rows[0]["gain on the first"] = "–"
    caption = f"How well each model predicts {len(losses):,} held-out answers; lower is better."
    show_table(pd.DataFrame(rows), caption, explanation.data.study.people_note)

    def verdict(first: pd.Series, second: pd.Series) -> str:
        _, low, high = explanation.mean_loss(second - first)
        return "better than" if low > 0 else "worse than" if high < 0 else "not clearly apart from"

    return (
        f"The features alone are {verdict(features, passage)} one difficulty a passage, and "
        f"{verdict(features, free)} a free difficulty a gap. Features and residuals together are "
        f"{verdict(both, free)} the free difficulties."
    )


@_section
def answer(explanation: Explanation) -> str:
    """Say how much of the gaps' difficulty the features explain."""
    share = explanation.shares[ALL]
    limits = f"95% interval {share.low:.0%} to {share.high:.0%}"
    size = f"{share.value:.0%} of the variance between gaps ({limits})"
    if explanation.data.study.kind == "sample":
        return (
            f"The features are credited with {size}. Within a passage the sample's gaps differ by "
            "pure noise, so the true share is close to nothing."
        )
    if share.low < 0.005:
        return f"These data do not show that the features explain anything: {size}."
    return f"In these texts the features explain {size}. The rest only people's answers can tell."
