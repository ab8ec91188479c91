"""The paper's Table 2: passages from easy to hard."""

import numpy as np
import pandas as pd

from ctestlab.chapter import show_table
from ctestlab.experiments.validation.difficulty import (
    OURS,
    Comparison,
)
from ctestlab.study import LEVELS

_QUANTILES = np.array([0.02, 0.25, 0.5, 0.75, 0.98])


def show_examples(comparison: Comparison) -> None:
    """Show five passages, with their given and predicted levels."""
    experiment, ours = comparison.experiment, comparison.difficulty[OURS].to_numpy()
    labelled, texts = experiment.labelled, np.array(experiment.bank.texts, object)
    names = ["/".join(LEVELS[level] for level in sorted(set(pair))) for pair in labelled.levels]
    given = pd.Series(texts).map(dict(zip(labelled.texts, names, strict=True)))
    table = _examples(texts, given.fillna("–").to_numpy(), comparison.level, ours)
    if given.isna().all() and comparison.truth:
        ranks = comparison.difficulty[comparison.truth].rank(pct=True).to_numpy()[table.index]
        table = table.assign(**{"given level": [f"harder than {rank:.0%}" for rank in ranks]})
        table = table.rename(columns={"given level": comparison.truth})
    show_table(table, "Five passages, from easy to hard.", comparison.people_note)
    if given.isna().all():
        rows, fit = np.flatnonzero(labelled.held_out), comparison.last_fit
        difficulty = fit.predict(experiment.label_features[rows]).difficulty
        table = _examples(
            np.array(labelled.texts, object)[rows],
            np.array(names)[rows],
            fit.level(difficulty),
            difficulty,
        )
        caption = "Those passages have no given levels, so here are five held-out texts that do."
        show_table(table, caption, labelled.people_note)


def _examples(
    texts: np.ndarray, given: np.ndarray, level: np.ndarray, difficulty: np.ndarray
) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "text": texts,
            "given level": given,
            "predicted level": np.take(LEVELS, level),
            "predicted difficulty": difficulty,
        }
    )
    places = np.unique((_QUANTILES * len(table)).astype(int))
    return table.sort_values("predicted difficulty").iloc[places]
