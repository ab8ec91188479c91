"""Error rates of tests, passages and gaps, as in section 3 of Beinborn et al. (2014)."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from ctestlab.chapter import PALETTE, interval, new_figure
from ctestlab.study import Study
from lltm.metrics import Estimate, bootstrap

ACCEPTABLE_ERROR = 0.05  # the paper's standard for a gap's error rate


def describe(study: Study) -> str:
    """Name the study and its size."""
    return (
        f"{study.people_note} {len(study.people):,} people gave {len(study.answers):,} answers on "
        f"{len(study.passages):,} passages, made from "
        f"{study.passage_info['source_id'].nunique():,} texts."
    )


def mean_error(scores: pd.DataFrame) -> Estimate:
    """Return the share of wrong answers in rows of `Study.scores`, resampling people."""
    correct, gaps = scores.groupby("person_id")[["correct", "gaps"]].sum().to_numpy().T
    return bootstrap(lambda right, given: 1 - right.sum() / given.sum(), correct, gaps)


def by_gapping(study: Study) -> pd.DataFrame:
    """Tabulate the error rate for each way of making gaps."""
    scores = study.scores()
    return _tabulate(scores, scores["passage_id"].map(study.passage_info["gapping"]), "Gapping")


def by_test(study: Study, most: int) -> pd.DataFrame:
    """Tabulate the commonest tests, a test being the set of passages that a person took."""
    scores = study.scores()
    tests = scores.groupby("person_id")["passage_id"].agg(lambda ids: ", ".join(sorted(ids)))
    common = tests[tests.isin(tests.sort_values().value_counts().head(most).index)]
    return _tabulate(scores, scores["person_id"].map(common), "Passages of the test")


def passage_figure(gaps: pd.DataFrame, most: int) -> Figure:
    """Plot each gap of up to ``most`` passages, spread from the easiest to the hardest."""
    means = gaps.groupby("passage_id")["error_rate"].mean().round(9).sort_values(kind="stable")
    means = means.iloc[np.unique(np.linspace(0, len(means) - 1, most).round().astype(int))]
    figure, axes = new_figure(height=1.2 + 0.2 * len(means))
    place = {"x": "error_rate", "y": "passage_id", "order": means.index, "ax": axes}
    sns.stripplot(gaps, **place, jitter=False, alpha=0.35, size=6)
    axes.scatter(means, range(len(means)), marker="D", color=PALETTE[3], zorder=3)
    axes.set(xlabel="Error rate", ylabel="Passage", xlim=(-0.03, 1.03))
    return figure


def spread(gaps: pd.DataFrame) -> dict[str, object]:
    """Say how far gaps and passages differ."""
    means = gaps.groupby("passage_id")["error_rate"].transform("mean")
    total = ((gaps["error_rate"] - gaps["error_rate"].mean()) ** 2).sum()
    within = ((gaps["error_rate"] - means) ** 2).sum() / total if total else 0.0
    return {
        "easiest": means.min(),
        "hardest": means.max(),
        "within": f"{within:.0%}",
        "gaps": len(gaps),
        "constant": int(gaps["error_rate"].isin([0, 1]).sum()),
        "spread_verdict": "A passage's mean hides most of what goes on inside it."
        if within > 0.5
        else "Here a passage's mean says much about its gaps.",
    }


def most_taken(study: Study) -> str:
    """Return the id of the passage that most people took."""
    return str(study.scores()["passage_id"].sort_values().value_counts().index[0])


def gap_rates(study: Study, gaps: pd.DataFrame, passage_id: str) -> list[float]:
    """Return the error rate of each gap of a passage, NaN where nobody was given it."""
    rates = gaps[gaps["passage_id"] == passage_id].set_index("gap")["error_rate"]
    return rates.reindex(range(1, len(study.passages[passage_id].gaps) + 1)).tolist()


def precision_figure(gaps: pd.DataFrame) -> Figure:
    """Plot the standard error of an error rate against the number of people."""
    people = np.arange(5, 201)
    figure, axes = new_figure(height=3)
    for sd, label in ((0.5, "a gap that half get wrong"), (_typical_sd(gaps), "the average gap")):
        sns.lineplot(x=people, y=sd / np.sqrt(people), label=label, ax=axes)
    axes.axhline(ACCEPTABLE_ERROR, color="grey", linestyle=":")
    axes.set(xlabel="People who answer the gap", ylabel="Standard error", ylim=(0, None))
    return figure


def precision(gaps: pd.DataFrame) -> dict[str, object]:
    """Say how precise this study's error rates are, and how many people the standard needs."""
    takers = int(gaps["people"].median())
    return {
        "takers": takers,
        "standard_error": _typical_sd(gaps) / np.sqrt(takers),
        "needed": int(np.ceil((_typical_sd(gaps) / ACCEPTABLE_ERROR) ** 2)),
    }


def _typical_sd(gaps: pd.DataFrame) -> float:
    """The root mean variance of one answer, corrected for the few people behind each rate."""
    rate, people = gaps["error_rate"], gaps["people"]
    variance = (rate * (1 - rate) * people / (people - 1))[people > 1].mean()
    return float(np.sqrt(variance)) if variance > 0 else 0.5


def _tabulate(scores: pd.DataFrame, groups: pd.Series, heading: str) -> pd.DataFrame:
    rows = [
        (name, part["person_id"].nunique(), int(part["gaps"].sum()), interval(*mean_error(part)))
        for name, part in scores.groupby(groups)
    ]
    return pd.DataFrame(rows, columns=[heading, "People", "Answers", "Error rate [95% interval]"])
