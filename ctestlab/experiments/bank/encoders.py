"""Which encoder, layer and pooling predict the difficulty of unanswered passages best."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import lltm
from ctestlab.chapter import by_sign, interval
from ctestlab.experiments.bank.experiment import Experiment, load_experiment
from ctestlab.models.passage_features import Featuriser
from lltm.metrics import bootstrap, pearson

_POOLINGS = {
    "middle layer, mean": ("middle", "mean"),
    "last layer, mean": ("last", "mean"),
    "last layer, first token": ("last", "first"),
}
_FOLDS = 5
_SESSIONS_A_PASSAGE = 24  # as in the paper
# Only difficulty is compared, and one discrimination makes the many fits four times as quick.
_QUICK = lltm.Settings(discrimination="common", discrimination_sd=0)


def small_experiment(study: str, seed: int, encoder: str, passages: int) -> Experiment:
    """Simulate a bank of so many passages. No labels are used, so none is encoded."""
    sessions = _SESSIONS_A_PASSAGE * passages
    return load_experiment(study, seed, encoder, passages, sessions, 1, simulated=True)


def compare(
    experiment: Experiment, others: str, epochs: int
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Cross-validate the experiment's encoder and the ``others``, named between commas.

    Returns a table of correlations with true difficulty, and verdicts on the first encoder.
    """
    names = [experiment.featuriser.encoder, *filter(None, map(str.strip, others.split(",")))]
    truth, rows, found = experiment.bank.truth, [], {}
    for encoder in dict.fromkeys(names):
        for label, (layer, pooling) in _POOLINGS.items():
            featuriser = Featuriser(encoder, layer, pooling)
            vector = replace(
                experiment, featuriser=replace(featuriser, surface=False), centred=False
            )
            both = replace(experiment, featuriser=featuriser)
            predicted = [
                own.cross_validated("test-taker", _FOLDS, _QUICK) for own in (vector, both)
            ]
            found[encoder, layer, pooling] = predicted
            cells = [interval(*bootstrap(pearson, difficulty, truth)) for difficulty in predicted]
            recipe = "–"
            if pooling == "first":
                difficulty = vector.cross_validated("test-taker", _FOLDS, lltm.PaperRecipe(epochs))
                recipe = interval(*bootstrap(pearson, difficulty, truth))
            rows.append((Path(encoder).name, label, *cells, recipe))
    middle, with_surface = found[names[0], "middle", "mean"]
    verdicts = {
        "layer_verdict": _versus(middle, found[names[0], "last", "first"][0], truth),
        "surface_verdict": _versus(with_surface, middle, truth),
    }
    columns = ["Encoder", "Vector", "Vector alone", "With surface measures", "The paper's recipe"]
    return pd.DataFrame(rows, columns=columns), verdicts


def _versus(first: np.ndarray, second: np.ndarray, truth: np.ndarray) -> str:
    gain = bootstrap(lambda a, b, y: pearson(a, y) - pearson(b, y), first, second, truth)
    words = by_sign(gain.low, gain.high, "raises", "lowers", "does not clearly change")
    return f"{words} the correlation ({interval(*gain, digits=3)})"
