"""A bank, labelled texts and their features, with the splits and fits that chapters share."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

import lltm
from ctestlab.datasets.labelled import Labelled
from ctestlab.experiments.bank.data import Bank
from ctestlab.experiments.bank.settles import settles_difficulty
from ctestlab.models.passage_features import Featuriser

_BATCHES_AN_EPOCH = 32  # the paper gives no batch size


@dataclass(frozen=True)
class Experiment:
    """Wherever a method takes ``unseen``, a mask of the bank's passages, it uses neither their
    answers nor their labels."""

    bank: Bank
    labelled: Labelled
    featuriser: Featuriser = field(default_factory=Featuriser)
    seed: int = 0

    @cached_property
    def features(self) -> np.ndarray:
        """The bank's features, shape (passages, features)."""
        return self.featuriser(self.bank.texts)

    @cached_property
    def label_features(self) -> np.ndarray:
        """The labelled texts' features, shape (texts, features)."""
        return self.featuriser(self.labelled.texts)

    @cached_property
    def draw(self) -> np.ndarray:
        """A random number below 1 for each session, the same for all of one taker's."""
        taker = self.bank.sessions.taker
        rank = np.random.default_rng([self.seed, 1]).permutation(taker.max() + 1)
        return rank[taker] / len(rank)

    def training(self, halvings: int = 0) -> lltm.Responses:
        """Return the sessions of 90% of the people, halved so many times."""
        return self.bank.sessions.of(self.draw < 0.9 / 2**halvings)

    def held_out(self) -> lltm.Responses:
        """Return the sessions of the other 10% of the people."""
        return self.bank.sessions.of(self.draw >= 0.9)

    def folds(self, count: int) -> list[np.ndarray]:
        """Split the bank's passages at random, as one mask a fold."""
        fold = np.random.default_rng([self.seed, 2]).permutation(len(self.bank.texts)) % count
        return [fold == number for number in range(count)]

    def fit(
        self,
        objective: str,
        responses: lltm.Responses | None = None,
        unseen: np.ndarray | None = None,
        settings: lltm.Settings | lltm.PaperRecipe | None = None,
    ) -> lltm.Fit:
        """Fit the ``"CEFR"``, ``"test-taker"`` or ``"joint"`` objective."""
        uses_answers, uses_labels = {"CEFR": (0, 1), "test-taker": (1, 0), "joint": (1, 1)}[
            objective
        ]
        answers = (responses or self.training()) if uses_answers else None
        if answers and unseen is not None:
            answers = answers.select(~unseen[answers.item])
        rows = self._label_rows(unseen)
        labels = None
        if uses_labels:
            labels = lltm.Labels(self.label_features[rows], self.labelled.levels[rows])
        if isinstance(settings, lltm.PaperRecipe):
            return lltm.fit_paper_recipe(self.features, answers, labels, settings)
        groups = self.featuriser.groups(self.features.shape[1])
        return lltm.fit(self.features, answers, labels, settings, groups=groups)

    def recipe(self, epochs: int, **changes: object) -> lltm.PaperRecipe:
        """Return the paper's recipe, with a batch size that suits this bank."""
        size = -(-len(self.training().item) // _BATCHES_AN_EPOCH)
        return lltm.PaperRecipe(epochs, batch_size=size, seed=self.seed, **changes)  # type: ignore[arg-type]

    def settles(self, texts: list[str], unseen: np.ndarray | None = None) -> np.ndarray:
        """Return the Settles baseline's difficulty for each text, in logits."""
        rows = self._label_rows(unseen)
        training = [self.labelled.texts[row] for row in rows]
        return settles_difficulty(training, self.labelled.levels[rows], texts)

    def cross_validated(self, model: str, folds: int = 5) -> np.ndarray:
        """Predict each passage's difficulty with its fold left out of training.

        ``model`` is an objective of `fit`, or ``"Settles"``.
        """
        shares_texts = not set(self.bank.texts).isdisjoint(self.labelled.texts)
        if model in ("CEFR", "Settles") and not shares_texts:
            folds = 1  # every fold would train on the same labels
        difficulty = np.empty(len(self.bank.texts))
        for unseen in self.folds(folds):
            if model == "Settles":
                difficulty[unseen] = self.settles(self.bank.texts, unseen)[unseen]
            else:
                fitted = self.fit(model, self.bank.sessions.responses, unseen)
                difficulty[unseen] = fitted.predict(self.features[unseen]).difficulty
        return difficulty

    def _label_rows(self, unseen: np.ndarray | None) -> np.ndarray:
        hidden = set() if unseen is None else {self.bank.texts[i] for i in np.flatnonzero(unseen)}
        allowed = np.array([text not in hidden for text in self.labelled.texts])
        return np.flatnonzero(allowed & ~self.labelled.held_out)
