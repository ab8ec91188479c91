"""What the chapters on a bank share: its features, its splits, and the paper's optimiser."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

import lltm
from ctestlab.datasets import Labelled
from ctestlab.experiments.bank.data import Bank
from ctestlab.experiments.levels import settles_difficulty
from features.parallel import parallel_map
from features.surface import SURFACE_FEATURES

Task = TypeVar("Task")
Result = TypeVar("Result")

_TRAINING_SHARE = 0.9
_BATCHES_AN_EPOCH = 32


def random_folds(passages: int, folds: int, seed: int) -> list[np.ndarray]:
    """Split passages at random into so many parts, each a mask of shape (passages,)."""
    fold = np.random.default_rng([seed, 2]).permutation(passages) % folds
    return [fold == number for number in range(folds)]


def without(responses: lltm.Responses, unseen: np.ndarray) -> lltm.Responses:
    """Drop the answers to the passages that a mask marks."""
    return responses.select(~unseen[responses.item])


def surface_columns(features: np.ndarray) -> np.ndarray:
    """Mark the surface measures, which follow the vector and get a penalty of their own."""
    width = features.shape[1]
    return np.arange(width) >= width - len(SURFACE_FEATURES)


@dataclass(frozen=True)
class Experiment:
    """``featurise`` turns texts into an array of shape (texts, features).

    Where a method takes ``unseen``, a mask of the bank's passages, it leaves out their labels.
    That matters when the bank's passages are also the labelled texts, as in the sample.
    """

    bank: Bank
    labelled: Labelled
    featurise: Callable[[Sequence[str]], np.ndarray]
    seed: int = 0

    @property
    def description(self) -> str:
        """The data in a few sentences, for the top of a chapter."""
        return f"{self.bank.description} Levels: {self.labelled.source}"

    @cached_property
    def features(self) -> np.ndarray:
        """The bank's features, shape (passages, features)."""
        return self.featurise(self.bank.texts)

    @cached_property
    def label_features(self) -> np.ndarray:
        """The labelled texts' features, shape (texts, features)."""
        return self.featurise(self.labelled.texts)

    def training(self, sessions: int | None = None) -> lltm.Responses:
        """Return the sessions of 90% of the people, or only so many of those sessions."""
        chosen = self._lots < _TRAINING_SHARE
        if sessions:
            chosen[np.argsort(self._lots, kind="stable")[sessions:]] = False
        return self.bank.sessions.of(chosen)

    def held_out(self) -> lltm.Responses:
        """Return the sessions of the other 10% of the people."""
        return self.bank.sessions.of(self._lots >= _TRAINING_SHARE)

    def labels(self, unseen: np.ndarray | None = None) -> lltm.Labels:
        """Return the labelled texts that a model may train on."""
        rows = self._label_rows(unseen)
        return lltm.Labels(self.label_features[rows], self.labelled.levels[rows])

    @cached_property
    def level_test_passages(self) -> np.ndarray:
        """Mark bank passages that are also held-out labelled texts.

        Their answers would give their levels away, so a fit that is scored on levels goes without.
        """
        tested = {self.labelled.texts[row] for row in np.flatnonzero(self.labelled.held_out)}
        return np.array([text in tested for text in self.bank.texts])

    def folds(self, count: int) -> list[np.ndarray]:
        """Split the bank's passages at random, as one mask a fold."""
        return random_folds(len(self.bank.texts), count, self.seed)

    def settles(self, texts: list[str], unseen: np.ndarray | None = None) -> np.ndarray:
        """Return the Settles baseline's difficulty for each text, in logits."""
        rows = self._label_rows(unseen)
        training = [self.labelled.texts[row] for row in rows]
        return settles_difficulty(training, self.labelled.levels[rows], texts)

    def settles_by_fold(self, folds: list[np.ndarray]) -> np.ndarray:
        """Return that baseline's difficulty for each passage, without its own fold's labels."""
        texts = self.bank.texts
        if set(texts).isdisjoint(self.labelled.texts):
            return self.settles(texts)  # every fold would train on the same labels
        return np.select(folds, [self.settles(texts, unseen) for unseen in folds])

    def sweep(self, run: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
        """Run independent fits of this experiment, side by side where that pays."""
        _ = self.features, self.label_features  # encoded once, here, and not by every worker
        return list(parallel_map(run, tasks))

    @cached_property
    def _lots(self) -> np.ndarray:
        """A random number below 1 for each session, the same for all of one taker's."""
        taker = self.bank.sessions.taker
        rank = np.random.default_rng([self.seed, 1]).permutation(taker.max() + 1)
        return rank[taker] / len(rank)

    def _label_rows(self, unseen: np.ndarray | None) -> np.ndarray:
        hidden = set() if unseen is None else {self.bank.texts[i] for i in np.flatnonzero(unseen)}
        allowed = np.array([text not in hidden for text in self.labelled.texts])
        return np.flatnonzero(allowed & ~self.labelled.held_out)


def in_batches(recipe: lltm.PaperRecipe, rows: int) -> lltm.PaperRecipe:
    """Choose the batch size so that an epoch has 32 steps, whatever the size of the data."""
    return replace(recipe, batch_size=math.ceil(rows / _BATCHES_AN_EPOCH))


def fit_recipe(
    features: np.ndarray,
    answers: lltm.Responses | None,
    labels: lltm.Labels | None,
    recipe: lltm.PaperRecipe,
) -> lltm.Fit:
    """Run `lltm.fit_paper_recipe` on centred features with an intercept, as our own fit has.

    On raw features, each of its steps moves all difficulties by about a logit, and so its result
    depends on where it happens to stop. The weights that come back apply to the raw features.
    """
    seen = [features[np.unique(answers.item)]] if answers else []
    training = np.vstack(seen + ([labels.features] if labels else []))
    mean = training.mean(axis=0)

    def centred(rows: np.ndarray) -> np.ndarray:
        return np.column_stack([np.ones(len(rows)), rows - mean])

    def raw(weights: np.ndarray) -> np.ndarray:
        return np.r_[weights[0] + weights[1] - mean @ weights[2:], weights[2:]]

    labels = replace(labels, features=centred(labels.features)) if labels else None
    recipe = in_batches(recipe, len(answers.item if answers else training))
    fit = lltm.fit_paper_recipe(centred(features), answers, labels, recipe)
    return replace(
        fit,
        difficulty_weights=raw(fit.difficulty_weights),
        discrimination_weights=raw(fit.discrimination_weights),
        weight_covariance=fit.weight_covariance[1:, 1:],
    )
