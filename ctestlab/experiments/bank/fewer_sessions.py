"""The data ablation: halve the training sessions again and again (Figures 3, D.1 and D.2)."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

import lltm
from ctestlab.chapter import interval, new_figure
from ctestlab.experiments.bank import scoring
from ctestlab.experiments.bank.experiment import Experiment
from ctestlab.experiments.bank.new_passages import FEW_SESSIONS

_OURS, _PLAIN = "Ours: test-taker", "Plain LLTM"
_PANELS = ("item_total", "item_mean", "retest", "cross_entropy")


def halve(experiment: Experiment) -> pd.DataFrame:
    """Return ``sessions, model, metric, value, low, high``, until fewer than 452 are left.

    The metric ``excess`` is our test-taker model's cross-entropy minus the named model's.
    """
    count, held_out = len(experiment.bank.texts), experiment.held_out()
    sizes = [len(np.unique(experiment.training().person))]
    while sizes[-1] >= FEW_SESSIONS:
        sizes.append(sizes[-1] // 2)
    plain = lltm.Settings(residual_sd=0, discrimination_sd=0)
    same = scoring.score_items(experiment, lltm.all_same(count))

    def score(sessions: int) -> list[tuple]:
        responses = experiment.training(sessions)
        models = {
            _OURS: experiment.fit("test-taker", responses).items,
            "Ours: joint": experiment.fit("joint", responses).items,
            _PLAIN: experiment.fit("test-taker", responses, settings=plain).items,
            "2PL": lltm.shrunken_2pl(responses, count),
        }
        rows = []
        for model, items in models.items():
            scores = scoring.score_items(experiment, items)
            scores["excess"] = scoring.loss_difference(models[_OURS], items, held_out)
            rows += [(sessions, model, metric, *value) for metric, value in scores.items()]
        return rows + [(sessions, "All-same", metric, *value) for metric, value in same.items()]

    rows = [row for part in experiment.sweep(score, sizes) for row in part]
    return pd.DataFrame(rows, columns=["sessions", "model", "metric", "value", "low", "high"])


def halving_figure(curves: pd.DataFrame) -> Figure:
    """Plot four metrics against the number of training sessions."""
    figure, grid = new_figure(2, 2, height=5.4, sharex=True)
    for axes, metric in zip(grid.flat, _PANELS, strict=True):
        own = curves[curves["metric"] == metric]
        sns.lineplot(
            own, x="sessions", y="value", hue="model", style="model", markers=True, ax=axes
        )
        axes.set(xscale="log", xlabel="Training sessions", ylabel=scoring.HEADINGS[metric])
        if own["sessions"].max() < 10_000:  # too short a stretch for two powers of ten
            axes.set_xticks(own["sessions"].unique())
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter("")
        axes.legend().remove()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return figure


def excess_table(curves: pd.DataFrame) -> pd.DataFrame:
    """Tabulate our cross-entropy minus that of the 2PL and of the plain LLTM."""
    rivals = _rivals(curves)
    cells = [interval(*row, digits=4) for row in rivals[["value", "low", "high"]].to_numpy()]
    table = rivals.assign(cell=cells).pivot(index="sessions", columns="model", values="cell")
    return table.add_prefix("Ours minus ").rename_axis(index="Sessions", columns=None).reset_index()


def findings(curves: pd.DataFrame) -> dict[str, object]:
    """Return the figures and the verdict for the chapter's prose."""
    rivals = _rivals(curves)
    beaten = rivals[rivals["low"] > 0]
    total = curves[curves["metric"] == "item_total"].set_index(["model", "sessions"])["value"]
    fewest, most = int(curves["sessions"].min()), int(curves["sessions"].max())
    return {
        "fewest": fewest,
        "most": most,
        "ours_fewest": total[_OURS, fewest],
        "ours_most": total[_OURS, most],
        "twopl_fewest": total["2PL", fewest],
        "same": total["All-same", fewest],
        "never_worse": "At no number of sessions is ours clearly worse than either."
        if beaten.empty
        else f"Ours is clearly worse in {len(beaten)} of these {len(rivals)} comparisons, by "
        f"{beaten['value'].max():.4f} at most.",
    }


def _rivals(curves: pd.DataFrame) -> pd.DataFrame:
    return curves[(curves["metric"] == "excess") & curves["model"].isin(["2PL", _PLAIN])]
