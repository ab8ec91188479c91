"""Jump-starting: passages that nobody has answered, and what their first answers add."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

import lltm
from ctestlab.chapter import by_sign, interval, new_figure
from ctestlab.experiments.bank import scoring, simulation
from ctestlab.experiments.bank.experiment import Experiment
from ctestlab.experiments.bank.scoring import Scores
from lltm import metrics

FEW_SESSIONS = 452  # the smallest pilot in the paper
_PARTS = 33  # of 3% each
_TAKERS = (0, 1, 2, 5, 10, 20, 50, 100, 200)
_OURS, _TEXT, _ANSWERS = "Text, then answers (ours)", "Text alone", "Answers alone (2PL)"


def item_split(experiment: Experiment, repeats: int) -> dict[str, Scores]:
    """Hold out 3% of the passages and every session that met one; score only those passages.

    Each repeat takes other passages, and the repeats' predictions are pooled.
    """
    bank, level_texts = experiment.bank, experiment.level_test_passages
    responses, count = bank.sessions.responses, len(bank.texts)
    parts = [part for part in experiment.folds(_PARTS)[:repeats] if part.any()]
    new = np.any(parts, axis=0)
    rows = responses.select(new[responses.item])
    items = {
        "All-same": lltm.all_same(count),
        "Settles": scoring.unlinked(experiment.settles(bank.texts, new)),
    }
    on_levels: dict[str, Scores] = {}
    for objective in ("test-taker", "joint"):
        name = f"Ours: {objective}"
        items[name] = lltm.all_same(count)
        for part in parts:
            touched = np.bincount(responses.person, part[responses.item], responses.people) > 0
            fit = experiment.fit(objective, bank.sessions.of(~touched), part | level_texts)
            predicted = fit.predict(experiment.features[part])
            items[name].difficulty[part] = predicted.difficulty
            items[name].discrimination[part] = predicted.discrimination
        on_levels[name] = scoring.score_levels(experiment, fit)
    return {
        name: on_levels.get(name, {})
        | metrics.response_metrics(own.logit(rows), rows, new_items=True)
        for name, own in items.items()
    }


def against_truth(experiment: Experiment, folds: int) -> dict[str, Scores]:
    """Cross-validate over passages, and compare with the simulation's true difficulties."""
    truth = experiment.bank.truth
    settles = experiment.cross_validated("Settles", folds)
    rows = {"Settles": {"truth": metrics.bootstrap(metrics.pearson, settles, truth)}}

    def score(choice: tuple[str, int | None]) -> Scores:
        objective, sessions = choice
        difficulty, inside = np.zeros((2, len(truth)))
        for unseen in experiment.folds(folds):
            fit = experiment.fit(objective, experiment.training(sessions), unseen)
            predicted = fit.predict(experiment.features[unseen])
            low, high = predicted.interval()
            difficulty[unseen] = predicted.difficulty
            inside[unseen] = (low < truth[unseen]) & (truth[unseen] < high)
        return {
            "truth": metrics.bootstrap(metrics.pearson, difficulty, truth),
            "coverage": metrics.bootstrap(np.mean, inside),
        }

    choices = {
        f"Ours: {objective}, {sessions or 'all'} sessions": (objective, sessions)
        for objective in ("test-taker", "joint")
        for sessions in (None, FEW_SESSIONS)
    }
    return rows | dict(zip(choices, experiment.sweep(score, choices.values()), strict=True))


def first_answers(experiment: Experiment) -> pd.DataFrame:
    """Give a fifth of the passages their first takers, and refit as these arrive.

    Returns ``takers``, ``model`` and the RMSE of difficulty in logits: ``value, low, high``.
    """
    bank, unseen = experiment.bank, experiment.folds(5)[0]
    old = experiment.training()
    old = old.select(~unseen[old.item])
    pilot, turn = _pilot(experiment, unseen, old)

    def refit(takers: int) -> tuple[np.ndarray, np.ndarray]:
        responses = pilot.select(turn < takers)
        ours = experiment.fit("test-taker", responses).items
        return ours.difficulty[unseen], lltm.shrunken_2pl(responses, len(unseen)).difficulty[unseen]

    fits = experiment.sweep(refit, _TAKERS)
    rows, truth, from_text = [], bank.truth[unseen], fits[0][0]
    for takers, (ours, alone) in zip(_TAKERS, fits, strict=True):
        for model, difficulty in {_OURS: ours, _ANSWERS: alone, _TEXT: from_text}.items():
            rows.append((takers, model, *metrics.bootstrap(metrics.rmse, difficulty, truth)))
    return pd.DataFrame(rows, columns=["takers", "model", "value", "low", "high"])


def first_answers_figure(errors: pd.DataFrame) -> Figure:
    """Plot the error of a new passage's difficulty against its number of takers."""
    figure, axes = new_figure()
    sns.lineplot(errors, x="takers", y="value", hue="model", style="model", markers=True, ax=axes)
    for _, curve in errors.groupby("model", sort=False):
        axes.fill_between(curve["takers"], curve["low"], curve["high"], alpha=0.15, linewidth=0)
    axes.set_xscale("symlog", linthresh=1, linscale=0.3)
    axes.set_xticks(_TAKERS, [str(takers) for takers in _TAKERS])
    axes.set(xlabel="People who have taken the new passage", xlim=(-0.2, 230), ylim=(0, None))
    axes.set(ylabel="Error of its difficulty\n(root mean square, logits)")
    axes.legend(title=None)
    return figure


def findings(truth: dict[str, Scores], errors: pd.DataFrame) -> dict[str, object]:
    """Return the figures and verdicts for the chapter's prose."""
    full, joint = (truth[f"Ours: {name}, all sessions"] for name in ("test-taker", "joint"))
    few = truth[f"Ours: test-taker, {FEW_SESSIONS} sessions"]
    curves = errors.pivot_table(index="takers", columns="model", values="value")
    enough = curves.index[curves[_ANSWERS] <= curves.loc[0, _TEXT]]
    return {
        "r_full": interval(*full["truth"]),
        "r_few": interval(*few["truth"]),
        "r_settles": interval(*truth["Settles"]["truth"]),
        "coverage": f"{full['coverage'].value:.0%}",
        "joint_verdict": by_sign(
            joint["truth"].low - full["truth"].high,
            joint["truth"].high - full["truth"].low,
            "Adding the labels improves the prediction.",
            "Adding the labels makes the prediction worse: levels and true difficulty pull the "
            "shared weights different ways. Use the joint objective when you need levels, and "
            "the test-taker objective when you need difficulty.",
            "Adding the labels makes no clear difference to the prediction.",
        ),
        "error_start": curves.loc[0, _OURS],
        "error_ten": curves.loc[10, _OURS],
        "error_end": curves.loc[_TAKERS[-1], _OURS],
        "worth": f"The 2PL first matches the text alone at the step of {enough[0]} takers."
        if len(enough)
        else "The 2PL never matches the text alone.",
    }


def _pilot(
    experiment: Experiment, unseen: np.ndarray, old: lltm.Responses
) -> tuple[lltm.Responses, np.ndarray]:
    """Add fresh takers for the unseen passages, with each row's place in the queue (old: -1)."""
    rng = np.random.default_rng([experiment.seed, 3])
    item = np.repeat(np.flatnonzero(unseen), _TAKERS[-1])
    ability = rng.normal(0, simulation.ABILITY_SD, len(item))
    assert old.ability is not None
    responses = lltm.Responses(
        person=np.r_[old.person, old.people + np.arange(len(item))],
        item=np.r_[old.item, item],
        correct=np.r_[old.correct, simulation.answer(experiment.bank.gaps[item], ability, rng)],
        total=np.r_[old.total, np.full(len(item), simulation.GAPS)],
        ability=np.r_[old.ability, simulation.outside_scores(ability, rng)],
    )
    return responses, np.r_[np.full(len(old.item), -1), np.arange(len(item)) % _TAKERS[-1]]
