"""Held-out difficulties beside dimension scores, and the statistics that compare them."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ctestlab.datasets.labelled import load_labelled
from ctestlab.errors import InputError
from ctestlab.experiments.bank.data import load_bank
from ctestlab.experiments.bank.experiment import Experiment
from ctestlab.experiments.validation.analysis import Analysis, Corpus, Method, analyse
from ctestlab.models.passage_features import Featuriser
from features.surface import SURFACE_FEATURES, surface_features
from lltm import Fit
from lltm.metrics import pearson

OURS, LABELS_ONLY, SETTLES = "our model", "our model, labels only", "Settles baseline"


@dataclass(frozen=True)
class Comparison:
    """A bank's dimensions, and its ``difficulty`` in logits with a column for each source.

    ``truth`` names the column of the simulation's truth, if the people are simulated. ``level``
    is each passage's predicted level from 0 for A1, and ``last_fit`` is that of the last fold.
    """

    experiment: Experiment
    analysis: Analysis
    difficulty: pd.DataFrame
    truth: str | None
    level: np.ndarray
    last_fit: Fit

    @cached_property
    def surface(self) -> pd.DataFrame:
        """Each passage's length and word-frequency measures."""
        return pd.DataFrame(surface_features(self.experiment.bank.texts), columns=SURFACE_FEATURES)

    @property
    def lengths(self) -> np.ndarray:
        """The number of words, log sentence length and word length, shape (passages, 3)."""
        rates, sentence = self.analysis.rates, self.surface["log_sentence_length"]
        return np.column_stack([rates["word_count"], sentence, rates["word_length"]])

    @property
    def people_note(self) -> str:
        return self.experiment.bank.people_note

    @property
    def description(self) -> str:
        return f"{self.experiment.bank.description} CEFR labels: {self.experiment.labelled.source}"


def embeddings_only(
    study: str, bank_passages: int, sessions: int, labelled_texts: int, encoder: str, seed: int
) -> Experiment:
    """Return the experiment without length features, which the dimensions share by construction."""
    bank = load_bank(study, bank_passages, sessions, seed)
    labelled = load_labelled(study, seed, labelled_texts)
    return Experiment(bank, labelled, Featuriser(encoder, surface=False), seed)


def compare(experiment: Experiment, method: Method, folds: int) -> Comparison:
    """Predict each passage's difficulty without its own answers or label, and factor the bank."""
    bank = experiment.bank
    if not 2 <= folds <= len(bank.ids):
        raise InputError(f"folds is {folds}. Choose from 2 to {len(bank.ids)}.")
    joint, level = np.empty(len(bank.ids)), np.empty(len(bank.ids), int)
    parts = experiment.folds(folds)
    fits = experiment.sweep(partial(experiment.fit, "joint", bank.sessions.responses), parts)
    for unseen, fit in zip(parts, fits, strict=True):
        joint[unseen] = fit.predict(experiment.features[unseen]).difficulty
        level[unseen] = fit.level(joint[unseen])
    columns = {
        OURS: joint,
        LABELS_ONLY: experiment.cross_validated("CEFR", folds),
        SETTLES: experiment.cross_validated("Settles", folds),
    }
    truth = {"public": "teachers' ratings", "sample": "simulated truth"}.get(bank.kind)
    if truth:
        columns[truth] = bank.truth
    corpus = Corpus(pd.Series(bank.texts, bank.ids), bank.kind, "the bank")
    difficulty = pd.DataFrame(columns, index=corpus.texts.index)
    return Comparison(experiment, analyse(corpus, method), difficulty, truth, level, fits[-1])


def correlation_gain(scores: np.ndarray, first: np.ndarray, second: np.ndarray) -> float:
    """Return the scores' correlation with one difficulty, less that with another."""
    return pearson(scores, first) - pearson(scores, second)


def williams_p(scores: np.ndarray, first: np.ndarray, second: np.ndarray) -> float:
    """Return the two-sided p of Williams's test that two such correlations are equal."""
    a, b, count = pearson(scores, first), pearson(scores, second), len(scores)
    between = pearson(first, second)
    determinant = 1 - a**2 - b**2 - between**2 + 2 * a * b * between
    spread = 2 * (count - 1) / (count - 3) * determinant + ((a + b) / 2) ** 2 * (1 - between) ** 3
    t = (a - b) * np.sqrt((count - 1) * (1 + between) / max(spread, 1e-12))
    return float(2 * stats.t.sf(abs(t), count - 3))


def held_out_prediction(predictors: np.ndarray, target: np.ndarray, seed: int) -> np.ndarray:
    """Predict each row by a ridge regression that has not seen it, so that more is not better."""
    model = make_pipeline(StandardScaler(), RidgeCV(alphas=np.logspace(-1, 4, 11)))
    return cross_val_predict(
        model, predictors, target, cv=KFold(5, shuffle=True, random_state=seed)
    )


def explained(target: np.ndarray, predicted: np.ndarray) -> float:
    """Return the share of the target's variance that the prediction accounts for."""
    return float(1 - np.mean((target - predicted) ** 2) / max(target.var(), 1e-12))
