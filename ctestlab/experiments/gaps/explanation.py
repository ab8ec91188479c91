"""The LLTM with each gap as an item, and gap features as its φ, fitted to people's answers."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import log_expit
from scipy.stats import chi2, t

from ctestlab.experiments.gaps.data import GapData
from lltm.crossed import CrossedFit, fit_crossed
from lltm.metrics import Estimate, bootstrap

# A few features for each dimension, which overlap little, under the names that the chapter uses.
EXPLAINERS = {
    "solution": {
        "frequency": "common word",
        "ending_length": "long ending",
        "intact_elsewhere": "stands whole elsewhere",
        "is_inflected": "inflected",
        "is_cognate": "cognate",
        "is_name": "name",
    },
    "candidates": {
        "unigram_rank": "commoner words fit",
        "trigram_rank": "likelier phrases fit",
    },
    "between gaps": {
        "earlier_gaps_in_sentence": "earlier gaps in the sentence",
        "repeated_solution": "solution of another gap too",
        "previous_frequency": "previous solution is common",
    },
    "paragraph": {
        "sentence_words_a_sentence": "long sentence",
        "sentence_word_length": "long words in the sentence",
    },
    "language model": {
        "predictability": "predictable without the prefix",
        "learner_odds": "beats its rivals in context",
    },
}
ALL = "all five"
PEOPLE = ("person", "sitting")
RESIDUALS = ("sentence", "place", "item")  # what the features leave of a gap's difficulty
_RIDGE = 1 / 5**2  # keeps the weights finite where a feature's gaps are never missed
_HELD_OUT_SHARE = 0.2
_DRAWS = 2000


class Explanation:
    """Mixed models of a study's answers. At most ``sittings`` (person × passage) are drawn."""

    def __init__(self, data: GapData, sittings: int, seed: int = 0) -> None:
        self.data, self.sittings, self.seed = data, sittings, seed

    @cached_property
    def answers(self) -> pd.DataFrame:
        """The answers, with a code from 0 for each grouping; ``item`` is the gap's row."""
        gaps = self.data.gaps.assign(row=np.arange(len(self.data.gaps)))
        answers = self.data.study.answers.merge(gaps, on=["passage_id", "gap"])
        sitting = answers.groupby(["person_id", "passage_id"]).ngroup()
        drawn = np.random.default_rng(self.seed).permutation(sitting.max() + 1)
        answers = answers.assign(sitting=sitting)[sitting.isin(drawn[: max(2, self.sittings)])]
        labels = {"person": "person_id", "passage": "passage_id", "item": "row"}
        labels |= {name: name for name in ("sitting", "sentence", "place")}
        codes = {name: answers[column].factorize()[0] for name, column in labels.items()}
        return answers[["correct", "row"]].assign(**codes).reset_index(drop=True)

    @cached_property
    def features(self) -> pd.DataFrame:
        """The features that vary within a text: yes/no as 1/0, others in standard deviations."""
        names = [name for dimension in EXPLAINERS.values() for name in dimension]
        table = self.data.features[names]
        table = table.loc[:, table.round(9).groupby(self.data.texts).nunique().max() > 1]
        is_binary = table.isin([0, 1]).all()
        return (table - table.mean()) / table.std().mask(is_binary, 1)

    @cached_property
    def residuals(self) -> tuple[str, ...]:
        """With one gapping a text, a place is just an item."""
        recurs = self.answers["place"].nunique() < self.answers["item"].nunique()
        return tuple(name for name in RESIDUALS if name != "place" or recurs)

    def fit(
        self, names: Sequence[str], groupings: Sequence[str], rows: np.ndarray | None = None
    ) -> CrossedFit:
        """Fit the chance of a wrong answer, so that a positive weight makes a gap harder."""
        rows = np.ones(len(self.answers), bool) if rows is None else rows
        return fit_crossed(
            ~self.answers["correct"].to_numpy()[rows],
            self._design(names)[rows],
            {name: self.answers[name].to_numpy()[rows] for name in groupings},
            ridge=_RIDGE,
            sizes={name: self.answers[name].nunique() for name in groupings},
        )

    def _design(self, names: Sequence[str]) -> np.ndarray:
        values = self.features[list(names)].to_numpy()[self.answers["row"]]
        return np.column_stack([np.ones(len(values)), values])

    @cached_property
    def empty(self) -> CrossedFit:
        """The model without features."""
        return self.fit([], PEOPLE + self.residuals)

    @cached_property
    def full(self) -> CrossedFit:
        """The model with every feature."""
        return self.fit(list(self.features), PEOPLE + self.residuals)

    def weights(self) -> pd.DataFrame:
        """Return each ``weight``, its ``se``, its 95% ``margin``, and a model's ``naive_se``.

        The naive model has no residuals. The margin is Student's, with the words as the sample,
        or the sentences for a feature of the sentence.
        """
        naive = self.fit(list(self.features), ["person"])
        se = self.full.se * np.sqrt(self._overfit(self.full))
        columns = {"weight": self.full.weights, "se": se, "naive_se": naive.se}
        table = pd.DataFrame(columns)[1:].set_axis(self.features.columns)
        of_sentence = table.index.isin(list(EXPLAINERS["paragraph"]))
        sentences, places = (self.answers[name].nunique() for name in ("sentence", "place"))
        freedom = np.where(of_sentence, sentences - of_sentence.sum(), places - len(table)) - 1
        return table.assign(margin=t.ppf(0.975, np.maximum(freedom, 1)) * table["se"])

    def _overfit(self, fit: CrossedFit) -> float:
        """Maximum likelihood finds the words' variance too small by this factor, n / (n − p)."""
        places = self.answers["place"].nunique()
        return places / max(1, places - len(fit.weights))

    @cached_property
    def shares(self) -> dict[str, Estimate]:
        """The share of the gaps' variance that each dimension explains alone, and all together."""
        shares = {}
        for dimension, explainers in EXPLAINERS.items():
            if names := [name for name in explainers if name in self.features]:
                shares[dimension] = self._share(names, self.fit(names, PEOPLE + self.residuals))
        return shares | {ALL: self._share(list(self.features), self.full)}

    def _share(self, names: list[str], fit: CrossedFit) -> Estimate:
        """Var(φ·w) over the gaps' whole variance, less what noise in the weights adds to it.

        The interval draws the weights from their normal law, and the residual variance from a
        chi-squared one whose degrees of freedom are the places, discounted for noisy answers.
        """
        spread = self.features[names].cov().to_numpy()
        weights, covariance = fit.weights[1:], fit.covariance[1:, 1:] * self._overfit(fit)
        noise = np.trace(spread @ covariance)
        left = max(sum(fit.sd[name] ** 2 for name in self.residuals), 1e-6)
        seen = sum(fit.effects[name][self.answers[name]] for name in self.residuals)
        freedom = max(3, self.answers["place"].nunique() * (np.var(seen) / left) ** 2)
        left *= self._overfit(fit)

        rng = np.random.default_rng(0)
        drawn = rng.multivariate_normal(weights, covariance, _DRAWS, method="cholesky")
        explained = np.maximum(np.sum(drawn @ spread * drawn, axis=1) - 2 * noise, 0)
        shares = explained / (explained + left * freedom / chi2.ppf(rng.random(_DRAWS), freedom))
        best = max(weights @ spread @ weights - noise, 0)
        return Estimate(float(best / (best + left)), *np.quantile(shares, [0.025, 0.975]).tolist())

    @cached_property
    def held_out_losses(self) -> pd.DataFrame:
        """Each model's cross-entropy in nats on a random fifth of the answers, by ``person``."""
        order = np.random.default_rng(self.seed).permutation(len(self.answers))
        held_out = order < _HELD_OUT_SHARE * len(order)
        names = list(self.features)
        models: dict[str, tuple[list[str], tuple[str, ...]]] = {
            "one difficulty a passage": ([], ("passage",)),
            "features alone": (names, ()),
            "a free difficulty a gap": ([], ("item",)),
            "features and residuals": (names, self.residuals),
        }
        sign, losses = np.where(self.answers["correct"], -1, 1), {}
        for model, (features, groupings) in models.items():
            fit = self.fit(features, PEOPLE + groupings, ~held_out)
            logits = self._design(features) @ fit.weights
            logits += sum(effects[self.answers[name]] for name, effects in fit.effects.items())
            losses[model] = -log_expit(sign * logits)
        return pd.DataFrame(losses, index=self.answers["person"])[held_out]

    def mean_loss(self, losses: pd.Series) -> Estimate:
        """Average held-out losses, or differences of them, with an interval over people."""
        return bootstrap(np.mean, losses.to_numpy(), clusters=losses.index.to_numpy())
