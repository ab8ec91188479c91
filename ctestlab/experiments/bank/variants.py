"""Change one part of the training at a time: the weight, the abilities and the likelihood."""

from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from scipy.special import logit as log_odds

import lltm
from ctestlab.chapter import interval
from ctestlab.experiments.bank import scoring
from ctestlab.experiments.bank.experiment import Experiment
from ctestlab.experiments.bank.scoring import Scores
from lltm.metrics import response_metrics

_RATIOS = (1, 2, 4, 8)


def objective_weights(experiment: Experiment, epochs: int) -> dict[str, Scores]:
    """Score the recipe at 1v1 to 1v8, and ours with a fixed and with its own level slope."""
    choices: dict[str, lltm.Settings | lltm.PaperRecipe] = {
        f"Recipe, 1v{ratio}": lltm.PaperRecipe(epochs, ratio=ratio) for ratio in _RATIOS
    }
    choices["Ours, level slope 1"] = lltm.Settings(level_slope="one")
    choices["Ours, own level slope"] = lltm.Settings()
    held_out, unseen = experiment.held_out(), experiment.level_test_passages
    held_out = held_out.select(~unseen[held_out.item])

    def score(settings: lltm.Settings | lltm.PaperRecipe) -> Scores:
        fit = experiment.fit("joint", unseen=unseen, settings=settings)
        from_text = fit.predict(experiment.features).logit(held_out)
        return scoring.score_levels(experiment, fit) | response_metrics(from_text, held_out)

    return dict(zip(choices, experiment.sweep(score, choices.values()), strict=True))


def free_abilities(experiment: Experiment, epochs: int) -> tuple[dict[str, Scores], dict[str, str]]:
    """Train with and without the outside scores (Table C.1), and say what their loss costs."""
    known = experiment.training()
    assert known.ability is not None
    # The held-out people are scored on the outside scale, so give the free fit its width.
    ours = lltm.Settings(ability_sd=float(known.ability[np.unique(known.person)].std()))
    rows, costs = {}, {}
    for method, settings in (("Recipe", lltm.PaperRecipe(epochs)), ("Ours", ours)):
        fixed, free = (
            experiment.fit("joint", responses, settings=settings).items
            for responses in (known, replace(known, ability=None))
        )
        rows[f"{method}, abilities fixed"] = scoring.score_items(experiment, fixed)
        rows[f"{method}, abilities free"] = scoring.score_items(experiment, free)
        cost = scoring.loss_difference(free, fixed, experiment.held_out())
        costs[f"cost_{method.lower()}"] = interval(*cost, digits=4)
    return rows, costs


def likelihoods(experiment: Experiment, epochs: int) -> pd.DataFrame:
    """Compare the binomial with the continuous Bernoulli of appendix A, both by the recipe."""
    held_out, recipe = experiment.held_out(), lltm.PaperRecipe(epochs)
    counted, continuous = (
        torch.tensor(experiment.fit("test-taker", settings=settings).items.logit(held_out))
        for settings in (recipe, replace(recipe, likelihood="continuous"))
    )
    gap = torch.distributions.Bernoulli(logits=counted)
    share = torch.distributions.ContinuousBernoulli(logits=continuous)
    laws = {
        "Each gap right or wrong": (gap.mean.numpy(), gap.variance.numpy() / held_out.total),
        "Continuous Bernoulli": (share.mean.numpy(), share.variance.numpy()),
    }
    rows = {name: response_metrics(log_odds(mean), held_out) for name, (mean, _) in laws.items()}
    table = scoring.tabulate(rows, scoring.ANSWER_METRICS, "Likelihood")
    table["Residual SD that it expects"] = [
        np.sqrt(variance.mean()) for _, variance in laws.values()
    ]
    return table


def published_free_abilities() -> pd.DataFrame:
    """Return the paper's Table C.1, beside its joint model with fixed abilities."""
    columns = [scoring.HEADINGS[name] for name in scoring.ANSWER_METRICS + scoring.PEOPLE_METRICS]
    rows = [("Fixed", 0.62, 0.55, 0.17, 0.75, 0.62), ("Free", 0.62, 0.57, 0.18, 0.72, 0.59)]
    return pd.DataFrame(rows, columns=["Abilities", *columns])
