"""The weights behind ``learner_odds``, fitted to the words that people typed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from ctestlab.experiments.gaps.data import GapData
from ctestlab.experiments.gaps.learners import Learner, Predictor
from ctestlab.experiments.gaps.people import wrong_answers
from features.gaps import reader
from features.gaps.table import gap_sites
from features.passages import normalise_answer

_RIDGE = 0.1  # keeps a weight finite if its cue never misleads
_FEWEST_WRONG_WORDS = 60  # ten for each weight


def fit_choices(cues: Sequence[np.ndarray], shares: Sequence[np.ndarray]) -> np.ndarray:
    """Fit a conditional logit: P(word) ∝ exp(cues · weights) among the words of one gap.

    Each gap has ``cues`` (words, cues) and the ``shares`` (words,) of people who chose each word.
    """
    sizes = [len(own) for own in shares]
    starts, stacked = np.cumsum([0, *sizes[:-1]]), np.concatenate(cues)
    chosen, totals = np.concatenate(shares) @ stacked, np.array([own.sum() for own in shares])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = stacked @ weights
        highest = np.maximum.reduceat(scores, starts)
        relative = np.exp(scores - np.repeat(highest, sizes))
        sums = np.add.reduceat(relative, starts)
        misfit = totals @ (highest + np.log(sums)) - chosen @ weights
        expected = (relative * np.repeat(totals / sums, sizes)) @ stacked
        return misfit + _RIDGE / 2 * weights @ weights, expected - chosen + _RIDGE * weights

    return minimize(loss, np.zeros(stacked.shape[1]), jac=True, method="BFGS").x


class Choices:
    """What people chose at each gap of a study. Blanks and misspellings are no choices."""

    def __init__(self, data: GapData) -> None:
        sites, wrong = gap_sites(data.study.passages, data.first_language), wrong_answers(data)
        self._choices, self._shares, wrong_words = [], [], 0
        for gap in data.gaps.to_dict("records"):
            key = gap["passage_id"], gap["gap"]
            choice = reader.choice(sites[key])
            head = normalise_answer(sites[key].gap.prefix).removesuffix(sites[key].prefix)
            counts = np.array([wrong[key][head + word] for word in choice.words[1:]])
            self._choices.append(choice)
            self._shares.append(np.r_[1 - gap["error_rate"], counts / gap["people"]])
            wrong_words += counts.sum()
        self.can_fit = bool(wrong_words >= _FEWEST_WRONG_WORDS)
        self._fitted: dict[tuple[int, ...], np.ndarray] = {}

    def weights(self, rows: Sequence[int] | pd.Index) -> np.ndarray:
        """Fit the weights to some rows of the data's gaps."""
        if (key := tuple(rows)) not in self._fitted:
            cues = [self._choices[row].cues for row in key]
            self._fitted[key] = fit_choices(cues, [self._shares[row] for row in key])
        return self._fitted[key]

    def reweighted(self, features: pd.DataFrame, weights: np.ndarray) -> pd.DataFrame:
        """Return some rows of the data's features, with ``learner_odds`` under other weights."""
        odds = [self._choices[row].odds(weights) for row in features.index]
        return features.assign(learner_odds=odds)

    def refitting(self, learner: Learner) -> Learner:
        """Make a learner fit the weights to its own training gaps, so that no test answer leaks.

        A study without typed answers keeps the shipped weights, which have not seen it.
        """

        def learn(features: pd.DataFrame, rates: np.ndarray, texts: np.ndarray) -> Predictor:
            weights = self.weights(features.index)
            predictor = learner(self.reweighted(features, weights), rates, texts)
            return lambda new: predictor(self.reweighted(new, weights))

        return learn if self.can_fit else learner
