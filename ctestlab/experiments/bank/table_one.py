"""Table 1 of McCarthy et al. (2021): ours on the bank at hand, and theirs as published."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import lltm
from ctestlab.chapter import by_sign, interval
from ctestlab.experiments.bank import scoring
from ctestlab.experiments.bank.experiment import OBJECTIVES, Experiment
from ctestlab.experiments.bank.scoring import Scores
from lltm.metrics import level_metrics

_PUBLISHED = {
    "All-same": (0.00, 0.00, 0.32, 0.73, 0.21, 0.41, 0.18),
    "2PL": (None, None, 0.74, 0.56, 0.16, 0.74, 0.62),
    "Settles et al.": (0.81, 0.75, 0.43, 0.91, 0.20, 0.66, 0.53),
    "CEFR objective": (0.84, 0.77, 0.45, 0.88, 0.28, 0.70, 0.51),
    "Test-taker objective": (0.73, 0.49, 0.66, 0.55, 0.16, 0.75, 0.63),
    "Joint objective": (0.82, 0.76, 0.62, 0.55, 0.17, 0.75, 0.62),
    "New passages, test-taker": (0.74, 0.56, 0.59, 0.53, 0.16, None, None),
    "New passages, joint": (0.80, 0.73, 0.52, 0.54, 0.17, None, None),
}
PUBLISHED_NOTE = "Real people: the paper's private data, so not comparable with ours."


@dataclass(frozen=True)
class TableOne:
    """Each model's passage parameters and held-out scores, by the model's name."""

    items: dict[str, lltm.Items]
    scores: dict[str, Scores]


def fit_models(experiment: Experiment, epochs: int) -> TableOne:
    """Fit the three baselines, then each objective by the paper's recipe and by our default."""
    bank, labelled = experiment.bank, experiment.labelled
    count, levels = len(bank.texts), labelled.levels[labelled.held_out]
    held_out_texts = [labelled.texts[row] for row in np.flatnonzero(labelled.held_out)]
    settles = experiment.settles(bank.texts + held_out_texts)
    items = {
        "All-same": lltm.all_same(count),
        "2PL": lltm.shrunken_2pl(experiment.training(), count),
        "Settles": scoring.unlinked(settles[:count]),
    }
    on_levels = {
        "All-same": level_metrics(np.zeros(len(levels)), levels),
        "Settles": level_metrics(settles[count:], levels),
    }
    shared = experiment.level_test_passages
    for method, settings in {"Recipe": lltm.PaperRecipe(epochs), "Ours": None}.items():
        for objective in OBJECTIVES:
            name, fit = f"{method}: {objective}", experiment.fit(objective, settings=settings)
            items[name] = fit.items
            if objective == "CEFR":
                items[name] = scoring.unlinked(fit.items.difficulty)
            elif shared.any():
                fit = experiment.fit(objective, unseen=shared, settings=settings)
            on_levels[name] = scoring.score_levels(experiment, fit)
    scores = {
        name: on_levels.get(name, {}) | scoring.score_items(experiment, own)
        for name, own in items.items()
    }
    return TableOne(items, scores)


def findings(experiment: Experiment, table: TableOne) -> dict[str, object]:
    """Compare our joint model with its rivals, paired on the held-out people."""
    held_out, joint = experiment.held_out(), table.items["Ours: joint"]
    found: dict[str, object] = {"held_out": len(np.unique(held_out.person))}
    for key, rival in {"2pl": "2PL", "settles": "Settles", "recipe": "Recipe: joint"}.items():
        difference = scoring.loss_difference(joint, table.items[rival], held_out)
        found[f"versus_{key}"] = scoring.loss_verdict(difference)
        found[f"gap_{key}"] = interval(*difference, digits=4)
    with_labels, without = (table.scores[f"Ours: {o}"]["pearson"] for o in ("joint", "test-taker"))
    return found | {
        "joint_r": with_labels.value,
        "answers_r": without.value,
        "labels_verdict": by_sign(
            with_labels.low - without.high,
            with_labels.high - without.low,
            "The labels clearly improve the model's levels",
            "The labels make the model's levels worse",
            "The labels make no clear difference to the model's levels",
        ),
    }


def published() -> pd.DataFrame:
    """Return the paper's own Table 1."""
    columns = (*scoring.LEVEL_METRICS, *scoring.ANSWER_METRICS, *scoring.PEOPLE_METRICS)
    rows = [(name, *values) for name, values in _PUBLISHED.items()]
    return pd.DataFrame(rows, columns=["Model", *(scoring.HEADINGS[name] for name in columns)])
