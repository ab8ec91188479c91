"""Section 6 of the paper played through: a test grows from no data to a calibrated bank."""

from dataclasses import replace

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

import lltm
from ctestlab.chapter import by_sign, interval, new_figure
from ctestlab.experiments.bank import scoring, simulation
from ctestlab.experiments.bank.experiment import Experiment
from lltm.metrics import bootstrap, rmse

_OURS, _TWO_PL, _SAME = "Ours", "2PL", "All-same"
_SCORED = 2000  # fresh people who check each stage; they never enter a fit


def play(experiment: Experiment, pilot: int) -> pd.DataFrame:
    """Run the stages. Each gives the test by its own estimates, and is refitted on the answers.

    Returns, for each ``stage`` and scoring ``model``, the ``sessions`` so far, the RMSE of
    ability in logits (``value, low, high``), and the ``mean``, ``most`` and ``new`` exposures.
    """
    bank, new = experiment.bank, experiment.folds(5)[0]
    rng, count = np.random.default_rng([experiment.seed, 4]), len(new)
    operational = max(1, len(bank.sessions.taker) // 2)
    plan = [  # stage, objective, passages in use, sessions given afterwards
        ("1. Cold start", "CEFR", ~new, pilot),
        ("2. After the pilot", "joint", ~new, operational),
        ("3. Labels retired", "test-taker", ~new, 0),
        ("4. New passages added", "test-taker", new | ~new, operational),
        ("5. New passages answered", "test-taker", new | ~new, 0),
    ]
    nobody = np.zeros(0, int)
    log = lltm.Responses(nobody, nobody, nobody, nobody, ability=np.zeros(0))
    rows = []
    for stage, objective, in_use, sessions in plan:
        items = experiment.fit(objective, log, ~in_use).items
        if objective == "CEFR":  # labels give an order, but neither a zero nor a unit
            items = scoring.unlinked(items.difficulty / items.difficulty.std())
        models = {_OURS: items, _SAME: lltm.all_same(count)}
        if log.people:
            models[_TWO_PL] = lltm.shrunken_2pl(log, count)
        check = _give(experiment, items, in_use, _SCORED, rng)
        seen = np.bincount(log.item, minlength=count)
        exposure = seen[in_use].mean(), seen.max(), seen[new].mean()
        for model, own in models.items():
            ability, _ = lltm.estimate_abilities(check.responses, own, sd=simulation.ABILITY_SD)
            error = bootstrap(rmse, ability, check.true_ability, clusters=check.taker)
            rows.append((stage, model, log.people, *error, *exposure))
        if sessions:
            log = _joined(log, _give(experiment, items, in_use, sessions, rng).responses)
    columns = ["stage", "model", "sessions", "value", "low", "high", "mean", "most", "new"]
    return pd.DataFrame(rows, columns=columns)


def stage_table(stages: pd.DataFrame) -> pd.DataFrame:
    """Tabulate our model's error and the passages' exposure at each stage."""
    ours = stages[stages["model"] == _OURS]
    return pd.DataFrame(
        {
            "Stage": ours["stage"],
            "Sessions so far": ours["sessions"],
            "Error of a score": [interval(*row) for row in ours[["value", "low", "high"]].values],
            "Takers a passage, mean": ours["mean"],
            "Takers a passage, most": ours["most"],
            "Takers a new passage": ours["new"],
        }
    )


def stage_figure(stages: pd.DataFrame) -> Figure:
    """Plot the error of people's scores at each stage, for three ways of scoring them."""
    figure, axes = new_figure()
    sns.barplot(stages, x="value", y="stage", hue="model", ax=axes)
    axes.set(xlabel="Error of a person's score (root mean square, logits)", ylabel=None)
    sns.move_legend(axes, "lower center", bbox_to_anchor=(0.5, 1), ncols=3, title=None)
    return figure


def findings(stages: pd.DataFrame) -> dict[str, object]:
    """Return the figures and the verdict for the chapter's prose."""
    cold, piloted, _, added, last = stages[stages["model"] == _OURS].to_dict("records")
    rival = stages[stages["model"] == _TWO_PL].iloc[0]
    return {
        "cold": cold["value"],
        "piloted": piloted["value"],
        "added": added["value"],
        "last": last["value"],
        "pilot_exposure": f"{piloted['mean']:.1f}",
        "pilot_sessions": int(piloted["sessions"]),
        "versus_2pl": by_sign(
            piloted["low"] - rival["high"],
            piloted["high"] - rival["low"],
            "less precisely than",
            "more precisely than",
            "about as precisely as",
        ),
    }


def _give(
    experiment: Experiment,
    items: lltm.Items,
    in_use: np.ndarray,
    count: int,
    rng: np.random.Generator,
) -> simulation.Sessions:
    # Rounded, so that another machine's last digits cannot change who gets which passage.
    estimates = items.difficulty[in_use].round(1)
    given = simulation.administer(experiment.bank.gaps[in_use], estimates, count, rng)
    item = np.flatnonzero(in_use)[given.responses.item]
    return replace(given, responses=replace(given.responses, item=item))


def _joined(first: lltm.Responses, second: lltm.Responses) -> lltm.Responses:
    return lltm.Responses(
        person=np.r_[first.person, first.people + second.person],
        item=np.r_[first.item, second.item],
        correct=np.r_[first.correct, second.correct],
        total=np.r_[first.total, second.total],
        ability=np.r_[first.ability, second.ability],
    )
