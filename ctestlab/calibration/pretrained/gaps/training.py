"""The gap model as a scikit-learn estimator. docs/model-card-gaps.md gives the method."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold

from ctestlab.calibration.pretrained.gaps.design import SHIPPED, TERMS, centred
from ctestlab.calibration.pretrained.gaps.fitting import Rates, fit_choices, fit_rates
from ctestlab.calibration.pretrained.gaps.intervals import fit_spread, stretch
from features.gaps.model.context import OF_CONTEXT, context_measures
from features.gaps.model.rivals import cue_weights
from features.gaps.model.word import OF_WORD, Word, word_measures

BY_ABILITY = ("rarity", "level", "beyond_a1", "bare_form")
_PENALTIES = (30.0, 10.0, 100.0, 300.0)  # the first serves where none can be chosen
_INNER_FOLDS = 4
_FEWEST_WRONG_WORDS = 80  # ten for each cue
_LEANING = 0.1  # the prior mean of each weight, in logits for a step of its feature
_PASSAGE_LEANING, _PASSAGE_SD = 0.2, 0.05  # a firm prior, since a few texts cannot say much of it
_ALIKE = 0.12  # the correlation of two answers to one gap, once its features are known
# The prior spread of a weight's change. Hiding the length changes mainly what the rivals are.
_HIDDEN_RIVALRY_SD, _CHANGE_SD = 0.2, 0.07
_ABILITY_LEANING = -0.05  # abler people mind a rare word, or an ending, less
_POOLING = 0.8  # a word's rate is a mean over contexts, which flattens its logit by about this


class GapRegressor(RegressorMixin, BaseEstimator):
    """Predict gaps' error rates from their `text_measures`, for tests that show the length.

    To be fitted, the rows also need ``study``, ``text``, ``place``, ``people`` and ``wrong``, as
    `gap_table` gives them. A row of a known ``study`` is predicted for
    that study's people, and any other for the first study's.

    Args:
        features: the names that it may use.
        words: `word_table`'s error rates of single words, to learn from as well.

    Attributes:
        cue_weights_: of the choice among a gap's rivals.
        weights_: by feature, in logits of the error rate, with the ``intercept`` first.
        hidden_: what is added to them where the length is hidden.
        by_ability_: what is added to them for each of those logits by which people are abler.
        covariance_: of ``weights_``.
        spread_: in Rasch logits, the standard deviation of a new text's gaps about the prediction.
        abilities_: each study's and band's, in the same logits, above the first study's.
    """

    def __init__(
        self, features: Sequence[str] = SHIPPED, words: pd.DataFrame | None = None
    ) -> None:
        self.features, self.words = features, words

    def fit(self, gaps: pd.DataFrame, rates: np.ndarray) -> Self:
        """Fit the weights of the cues, and then those of the features."""
        self.cue_weights_ = _fit_cues(gaps, np.asarray(rates))
        rows = gaps[["study", "text", "place"]].assign(
            rate=np.asarray(rates), weight=_precision(gaps["people"]), hidden=False
        )
        rows = pd.concat([rows, self._features(gaps)], axis=1)
        if self.words is not None:
            rows = pd.concat([rows, self._in_a_usual_context(self.words, gaps)])
        groups = rows["study"].unique()
        abilities = pd.Series(0.0, groups)
        for _ in range(2):  # the abilities of one round say how far the next moves each weight
            problem = self._problem(rows, abilities)
            intercepts = fit_rates(problem, _PENALTIES[0])[: len(groups)]
            abilities = pd.Series(intercepts[0] - intercepts, groups)
        problem = self._problem(rows, abilities)
        texts, own = gaps["text"].to_numpy(), slice(len(gaps))
        held_out = {penalty: _held_out(problem, texts, penalty) for penalty in _PENALTIES}
        squares = {key: (expit(each) - problem.rates[own]) ** 2 for key, each in held_out.items()}
        self.penalty_ = min(
            _PENALTIES, key=lambda key: round(problem.weights[own] @ squares[key], 3)
        )
        people = gaps["people"].to_numpy()
        self.spread_ = fit_spread(held_out[self.penalty_], problem.rates[own], people)
        self._keep(problem, groups, rows["place"].to_numpy())
        return self

    def design(self, gaps: pd.DataFrame) -> pd.DataFrame:
        """Return the gaps' features, under the choice among rivals that was fitted."""
        return self._features(gaps)[list(self.features)]

    def predict(self, gaps: pd.DataFrame) -> np.ndarray:
        """Return each gap's error rate."""
        design = self.design(gaps).assign(intercept=1.0)[self.weights_.index]
        ability = gaps["study"].map(self.abilities_).fillna(0.0) if "study" in gaps else 0.0
        logits = design @ self.weights_ + ability * (design @ self.by_ability_ - 1)
        return expit(logits.to_numpy(float))

    def predict_words(self, words: pd.DataFrame, gaps: pd.DataFrame) -> np.ndarray:
        """Return the error rates of `word_table`'s rows, in contexts like those of the gaps."""
        design = self._in_a_usual_context(words, gaps).assign(intercept=1.0)[self.weights_.index]
        weights = (self.weights_ + self.hidden_) * np.r_[1, [_POOLING] * len(self.features)]
        ability = words["study"].map(self.abilities_)
        return expit((design @ weights + ability * (design @ self.by_ability_ - 1)).to_numpy(float))

    def record(self, spread: float | None = None, passage_share: float = 0.15) -> dict[str, Any]:
        """Return the model in Rasch logits, as it is stored and as `weights_from` takes it.

        ``spread`` replaces ``spread_``, and ``passage_share`` of its square goes to the passages.
        """
        spread = spread or self.spread_
        return {
            "feature_names": self.weights_.index.tolist(),
            "weights": (stretch(spread) * self.weights_).tolist(),
            "hidden": (stretch(spread) * self.hidden_).tolist(),
            "by_ability": self.by_ability_.tolist(),  # logits per logit, on either scale
            "residual_sd": spread * np.sqrt(1 - passage_share),
            "passage_sd": spread * np.sqrt(passage_share),
            "covariance": (stretch(spread) ** 2 * self.covariance_).tolist(),
        }

    def _features(self, gaps: pd.DataFrame, length: str = "shown") -> pd.DataFrame:
        """Measure the context again, since the choice among rivals is part of what is fitted."""
        own = [replace(each, weights=self.cue_weights_, length=length) for each in gaps["rivals"]]
        return centred(gaps.assign(**pd.DataFrame(map(context_measures, own), gaps.index)))

    def _in_a_usual_context(self, words: pd.DataFrame, gaps: pd.DataFrame) -> pd.DataFrame:
        """Give each word the context that such words would have with the length hidden."""
        slots = [rivals.slot for rivals in gaps["rivals"]]
        unseen = [word_measures(Word(slot.word, slot.prefix, "hidden", "de")) for slot in slots]
        known = self._features(gaps.assign(**pd.DataFrame(unseen, gaps.index)), "hidden")
        table, of_word, of_context = centred(words), list(OF_WORD), list(OF_CONTEXT)
        usual = LinearRegression().fit(known[of_word], known[of_context])
        table[of_context] = usual.predict(table[of_word])
        labels = words[["study", "place", "weight"]].assign(rate=words["error_rate"], hidden=True)
        return pd.concat([labels, table], axis=1)

    def _problem(self, rows: pd.DataFrame, abilities: pd.Series) -> Rates:
        """Lay out the intercepts, the weights, and their changes with length and ability."""
        names = np.array(self.features)
        steps = rows[names].to_numpy() / [TERMS[name].step for name in names]
        # Only the bands met the same words. Studies differ in their texts as well as in ability.
        of_bands = steps * rows[["hidden"]].to_numpy(float)
        by_ability = of_bands * rows["study"].map(abilities).to_numpy()[:, None]
        moving, of_passage = np.isin(names, BY_ABILITY), names == "passage_difficulty"
        blocks = [
            rows[["study"]].to_numpy() == abilities.index.to_numpy(),
            steps,
            of_bands,
            by_ability * moving,
        ]
        free, zeros = np.zeros(len(abilities)), np.zeros(len(names))
        leaning = np.where(of_passage, _PASSAGE_LEANING, _LEANING)
        hidden_sd = np.where(names == "wrong_word", _HIDDEN_RIVALRY_SD, _CHANGE_SD)
        sds = np.r_[free + 10, zeros + _PASSAGE_SD, hidden_sd, zeros + _CHANGE_SD]
        return Rates(
            design=np.hstack(blocks),
            rates=rows["rate"].to_numpy(),
            weights=rows["weight"].to_numpy(),
            prior_mean=np.r_[free, leaning, zeros, _ABILITY_LEANING * moving],
            fixed_precision=1 / sds**2,
            penalised=np.r_[free, ~of_passage, zeros, zeros] > 0,
        )

    def _keep(self, problem: Rates, groups: np.ndarray, places: np.ndarray) -> None:
        fitted, names = fit_rates(problem, self.penalty_), ["intercept", *self.features]
        steps = np.array([1, *(TERMS[name].step for name in self.features)])
        intercepts, blocks = fitted[: len(groups)], fitted[len(groups) :].reshape(3, -1).copy()
        if self.words is not None:
            blocks[1] = (blocks[0] + blocks[1]) / _POOLING - blocks[0]
        self.weights_, self.hidden_, self.by_ability_ = (
            pd.Series(np.r_[first, block] / steps, names)
            for first, block in zip((intercepts[0], 0, 0), blocks, strict=True)
        )
        self.abilities_ = pd.Series(intercepts[0] - intercepts, groups)
        own = np.r_[0, len(groups) + np.arange(len(self.features))]
        covariance = problem.covariance(fitted, self.penalty_, places)[np.ix_(own, own)]
        self.covariance_ = covariance / np.outer(steps, steps)


def _precision(people: pd.Series) -> pd.Series:
    """The number of independent answers that a gap's answers are worth."""
    return people / (1 + _ALIKE * (people - 1))


def _fit_cues(gaps: pd.DataFrame, rates: np.ndarray) -> np.ndarray:
    """Blanks and misspellings are no choices. Too few typed words leave the shipped weights."""
    counts = [
        np.array([wrong[word] for word in rivals.words[1:]], float)
        for rivals, wrong in zip(gaps["rivals"], gaps["wrong"], strict=True)
    ]
    if sum(own.sum() for own in counts) < _FEWEST_WRONG_WORDS:
        return cue_weights()
    chosen = [
        _precision(people) * np.r_[1 - rate, own / people]
        for own, rate, people in zip(counts, rates, gaps["people"], strict=True)
    ]
    return fit_choices([rivals.cues for rivals in gaps["rivals"]], chosen)


def _held_out(problem: Rates, texts: np.ndarray, penalty: float) -> np.ndarray:
    """Predict the logits of the first rows, which are gaps, each without its own text's rates.

    A lone text can only be predicted from itself.
    """
    count = min(_INNER_FOLDS, len(set(texts)))
    if count == 1:
        return problem.design[: len(texts)] @ fit_rates(problem, _PENALTIES[0])
    logits = np.empty(len(texts))
    for _, test in GroupKFold(count).split(texts, groups=texts):
        logits[test] = problem.design[test] @ fit_rates(problem.without(test), penalty)
    return logits
