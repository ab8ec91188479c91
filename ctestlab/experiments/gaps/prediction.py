"""The 2014 paper's experiments, repeated with whole texts held out."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from ctestlab.experiments.gaps import learners, measures
from ctestlab.experiments.gaps.choices import Choices
from ctestlab.experiments.gaps.data import GapData
from ctestlab.experiments.gaps.learners import (
    PAPER_DIMENSIONS,
    SIGOTT,
    Learner,
    Predictor,
    difficulty_class,
    features_of,
    logistic,
    support_vectors,
)
from ctestlab.models.gaps import interval_margin, rate_interval
from features.gaps import DIMENSIONS, FEATURES
from lltm.metrics import Estimate, bootstrap, pearson, rmse

MEAN, SIGOTTS, PAPER = "the mean error rate", "Sigott's features", "the paper's features"
EVERYTHING = "those and the language model's"
SELECTED = "those, selected inside each fold"
LASSO = "all features, logistic lasso"
SHIPPED = "ctestlab's short list, logistic"
_CURVE_SHARES = (0.1, 0.2, 0.5, 1.0)


class Comparison:
    """Held-out predictions of a study's error rates, each made when it is first asked for."""

    def __init__(self, data: GapData) -> None:
        self.data = data
        self.selections: list[list[str]] = []  # one for each fold of `rates`

    @cached_property
    def choices(self) -> Choices:
        return Choices(self.data)

    def hold_out(self, learner: Learner) -> np.ndarray:
        """Predict each text from the others, which alone give ``learner_odds`` its weights."""
        data = self.data
        refitting = self.choices.refitting(learner)
        return learners.hold_out(refitting, data.features, data.rates, data.texts)

    def estimate(self, measure: Callable[..., float], *predicted: np.ndarray) -> Estimate:
        """Measure predicted rates. The interval resamples places, each with all its gappings."""
        return bootstrap(measure, *predicted, self.data.rates, clusters=self.data.places)

    @cached_property
    def rates(self) -> dict[str, np.ndarray]:
        """Each regression's predictions, with the gap's text held out."""
        models = {
            MEAN: learners.mean_rate,
            SIGOTTS: support_vectors(SIGOTT),
            PAPER: support_vectors(features_of(*PAPER_DIMENSIONS)),
            EVERYTHING: support_vectors(list(FEATURES)),
            SELECTED: self._select_and_learn,
            LASSO: learners.lasso,
        }
        predicted = {name: self.hold_out(learner) for name, learner in models.items()}
        return predicted | {SHIPPED: self.shipped}

    @cached_property
    def shipped(self) -> np.ndarray:
        """Predictions by the model of ``ctestlab predict --gaps``, refitted in each fold."""
        return self.hold_out(logistic())

    def _select_and_learn(
        self, features: pd.DataFrame, rates: np.ndarray, texts: np.ndarray
    ) -> Predictor:
        self.selections.append(learners.select_features(features, rates, texts))
        return support_vectors(self.selections[-1])(features, rates, texts)

    def selection_counts(self) -> Counter[str]:
        """Count the folds in which the wrapper chose each feature."""
        _ = self.rates
        return Counter(name for selection in self.selections for name in selection)

    def classes(self) -> dict[str, np.ndarray]:
        """Each classifier's predictions, with the gap's text held out."""
        models = {
            "the majority class": learners.majority_class,
            SIGOTTS: support_vectors(SIGOTT, classify=True),
            PAPER: support_vectors(features_of(*PAPER_DIMENSIONS), classify=True),
            EVERYTHING: support_vectors(list(FEATURES), classify=True),
        }
        classified = {name: self.hold_out(learner) for name, learner in models.items()}
        return classified | {SHIPPED: difficulty_class(self.shipped)}

    def by_what_is_held_out(self) -> dict[str, np.ndarray]:
        """The paper's regression under its own leave-one-out, and under two stricter splits."""
        data, learner = self.data, support_vectors(features_of(*PAPER_DIMENSIONS))
        splits = {
            "one gap, as in the paper": np.arange(len(data.rates)),
            "one word, in all its gappings": data.places,
            "one whole text": None,
        }
        return {
            name: learners.hold_out(learner, data.features, data.rates, data.texts, groups)
            for name, groups in splits.items()
        }

    def ablations(self) -> pd.DataFrame:
        """Return ``r``, the ``change`` in RMSE and Holm's ``p`` against the paper's full set."""
        groups = {
            "micro level only": PAPER_DIMENSIONS[:2],
            "macro level only": PAPER_DIMENSIONS[2:],
            **{
                f"without {left_out}": tuple(name for name in PAPER_DIMENSIONS if name != left_out)
                for left_out in PAPER_DIMENSIONS
            },
            "with the language model": tuple(DIMENSIONS),
        }
        full, rows = self.rates[PAPER], {}
        for name, dimensions in groups.items():
            predicted = self.hold_out(support_vectors(features_of(*dimensions)))
            rows[name] = {
                "features": len(features_of(*dimensions)),
                "r": self.estimate(pearson, predicted),
                "change": self.estimate(rmse_change, predicted, full),
                "p": measures.paired_p_value(predicted, full, self.data.rates, self.data.places),
            }
        table = pd.DataFrame.from_dict(rows, orient="index")
        return table.assign(p=measures.holm(table["p"].to_numpy()))

    def learning_curve(self, runs: int, seed: int) -> pd.DataFrame:
        """Return ``model``, ``share`` (%) and ``r`` for random parts of the training set."""
        rng, rows = np.random.default_rng(seed), []
        data, paper = self.data, support_vectors(features_of(*PAPER_DIMENSIONS))
        models = {PAPER: paper, SHIPPED: self.choices.refitting(logistic())}
        for share in _CURVE_SHARES:
            for _ in range(runs if share < 1 else 1):
                for name, learner in models.items():
                    partial = _on_a_share(learner, share, rng)
                    predicted = learners.hold_out(partial, data.features, data.rates, data.texts)
                    rows.append((name, 100 * share, pearson(predicted, data.rates)))
        return pd.DataFrame(rows, columns=["model", "share", "r"])

    def whole_tests(self) -> pd.DataFrame:
        """Return each passage's mean ``predicted`` and observed ``error_rate``."""
        gaps = self.data.gaps.assign(predicted=self.shipped)
        return gaps.groupby("passage_id")[["predicted", "error_rate"]].mean()

    def covered(self) -> np.ndarray:
        """Say which observed rates lie in their intervals, each sized on the other texts."""
        predicted, observed = self.shipped, self.data.rates
        inside = np.empty(len(observed), bool)
        for text in set(self.data.texts):
            own = self.data.texts == text
            margin = interval_margin(predicted[~own], observed[~own], self.data.texts[~own])
            low, high = rate_interval(predicted[own], margin)
            inside[own] = (low <= observed[own]) & (observed[own] <= high)
        return inside


def rmse_change(predicted: np.ndarray, reference: np.ndarray, observed: np.ndarray) -> float:
    """Return how much larger a prediction's RMSE is than the reference's."""
    return rmse(predicted, observed) - rmse(reference, observed)


def _on_a_share(learner: Learner, share: float, rng: np.random.Generator) -> Learner:
    def learn(features: pd.DataFrame, rates: np.ndarray, texts: np.ndarray) -> Predictor:
        kept = np.sort(rng.permutation(len(rates))[: max(2, round(share * len(rates)))])
        return learner(features.iloc[kept], rates[kept], texts[kept])

    return learn
