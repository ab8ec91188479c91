"""Predicted gaps, and how the doubt about them carries into error rates and abilities."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process
from scipy import sparse
from scipy.special import expit

import lltm
from ctestlab.calibration import gap_model
from ctestlab.calibration.design import Design, incidence, mean_by
from ctestlab.calibration.model import Bank, error_rate
from ctestlab.calibration.revisions import kept_gaps
from features.passages import Passage

_FLATTENING = 0.346  # the mean of σ(x + Normal(0, s²)) is close to σ(x / √(1 + 0.346 s²))
_TAIL = 0.05
_LIKE_TEXT = 85  # percent; a text this like a calibrated one may be a revision of it


@dataclass(frozen=True)
class GapForecast:
    """Difficulties in logits, and the three doubts about those that are predicted.

    Attributes:
        gaps: by ``passage_id`` and ``gap``: ``difficulty``, ``se``, ``link_se`` and ``piloted``.
        residual_sd: each predicted gap's own doubt.
        passage_sd: for each gap, the doubt that it shares with its passage.
        loadings: for each gap, its share in each independent doubt about the weights.
    """

    gaps: pd.DataFrame
    residual_sd: float
    passage_sd: np.ndarray
    loadings: np.ndarray

    @classmethod
    def of(
        cls, prior: lltm.Prior, features: pd.DataFrame, saved: pd.DataFrame | None = None
    ) -> "GapForecast":
        """Predict the gaps of ``features``, but for those that ``saved`` has a row for.

        The saved gaps of a revised passage show how far the whole passage lies from its
        prediction, and so correct that of its other gaps.
        """
        empty = pd.DataFrame(np.nan, features.index, ["difficulty", "se", "link_se"])
        saved = empty if saved is None else saved.reindex(features.index)
        piloted, residual_sd = saved["difficulty"].notna().to_numpy(), prior.spreads.gap
        design = np.column_stack([np.ones(len(features)), features])
        members = incidence(
            np.arange(len(design)), features.index.get_level_values(0).factorize()[0]
        )

        def passage_sums(values: np.ndarray) -> np.ndarray:
            return members @ (members.T @ values)

        # A passage's mean varies by its own effect, and by the mean of its gaps' residuals.
        of_mean, sizes = prior.spreads.passage**2, passage_sums(np.ones(len(design)))
        of_effect = np.maximum(of_mean - residual_sd**2 / sizes, of_mean / 4)
        gain = of_effect / (passage_sums(piloted) * of_effect + residual_sd**2)
        miss = (saved["difficulty"] - design @ prior.weights).fillna(0).to_numpy()
        predicted = design @ prior.weights + gain * passage_sums(miss)
        design -= gain[:, None] * passage_sums(design * piloted[:, None])
        loadings = design @ prior.root * ~piloted[:, None]
        passage_sd = np.sqrt(gain) * residual_sd * ~piloted
        se = np.sqrt(residual_sd**2 + passage_sd**2 + np.square(loadings).sum(axis=1))
        gaps = pd.DataFrame({"difficulty": predicted, "se": se, "link_se": 0.0}, features.index)
        return cls(saved.fillna(gaps).assign(piloted=piloted), residual_sd, passage_sd, loadings)

    def error_rates(self, mean: float, sd: float, people: int | np.ndarray) -> pd.DataFrame:
        """Return each gap's ``error_rate`` in a population of this mean and SD.

        ``low`` and ``high`` are a 90% interval for the rate that so many ``people`` will show.
        """
        lead, se = self.gaps["difficulty"].to_numpy() - mean, self.gaps["se"].to_numpy()
        rate, people = error_rate(lead, np.hypot(sd, se)), np.broadcast_to(people, lead.shape)
        low, high = np.empty((2, len(lead)))
        for size in np.unique(people):
            own = people == size
            low[own], high[own] = _rate_interval(lead[own], se[own], sd, size)
        ends = {"low": np.minimum(low, rate), "high": np.maximum(high, rate)}
        return pd.DataFrame({"error_rate": rate, **ends}, self.gaps.index)

    def abilities(self, design: Design, sd: float, dispersion: float) -> pd.DataFrame:
        """Return ``ability``, ``se`` and ``predicted_share`` by person, under a prior of this SD.

        Each doubt acts in its own way. A gap's own flattens its curve. Its passage's makes the
        passage count for less, as the dispersion does. That about the weights widens the error.
        """
        gaps, person = self.gaps, design.person
        rows, predicted = (
            gaps.index.get_indexer(design.gaps)[design.gap],
            ~gaps["piloted"].to_numpy(),
        )
        slope = (1 + _FLATTENING * self.residual_sd**2 * predicted) ** -0.5
        items = lltm.Items(gaps["difficulty"].to_numpy(), slope, gaps["se"].to_numpy())
        weight = np.ones(len(rows))
        for _ in range(3):  # the weights depend on the abilities, though only a little
            answers = lltm.Responses(person, rows, weight * design.correct, weight)
            ability, se = lltm.estimate_abilities(answers, items, dispersion, sd=sd)
            chance = expit(slope[rows] * (ability[person] - items.difficulty[rows]))
            information = slope[rows] ** 2 * chance * (1 - chance) / dispersion
            shared = np.bincount(design.sitting, information * predicted[rows])[design.sitting]
            weight = 1 / (1 + shared * self.passage_sd[rows] ** 2)
        information *= weight
        # A shift of one gap moves the ability by that gap's share of the posterior precision.
        shape = len(se), len(gaps)
        shares = sparse.csr_array((information * se[person] ** 2, (person, rows)), shape)
        variance = se**2 + np.square(shares @ self.loadings).sum(axis=1)
        variance += mean_by(person, gaps["link_se"].to_numpy()[rows] ** 2)
        share = np.bincount(person, information * predicted[rows]) / np.bincount(
            person, information
        )
        columns = {"ability": ability, "se": np.sqrt(variance), "predicted_share": share}
        return pd.DataFrame(columns, design.person_ids)


def forecast(
    calibration: Bank, passages: Mapping[str, Passage], to_score: bool = False
) -> GapForecast:
    """Give each gap its calibrated value, under whatever id, or else its prediction.

    The stand-in gaps of a passage that is known by its totals serve only ``to_score``.
    """
    model = calibration.gap_weights or gap_model.learn_weights(calibration)
    features = gap_model.features_of(passages, model.feature_names, calibration.conditions)
    if not to_score:
        calibration = replace(calibration, gap_table=calibration.measured_gaps)
    return GapForecast.of(model.prior, features, _saved_gaps(calibration, passages))


def _saved_gaps(calibration: Bank, passages: Mapping[str, Passage]) -> pd.DataFrame:
    """Look each passage up by its id and by its text, and take the version with most in common."""
    saved, places = calibration.passages, dict[tuple[str, int], tuple[str, int]]()
    texts = {id_: passage.text for id_, passage in saved.items()}
    for id_, passage in passages.items():
        alike = process.extract_iter(
            passage.text, texts, scorer=fuzz.ratio, score_cutoff=_LIKE_TEXT
        )
        candidates = [*([id_] if id_ in saved else []), *(other for _, _, other in alike)]
        versions = [
            {
                (id_, number): (other, was)
                for number, was in kept_gaps(passage, saved[other]).items()
            }
            for other in candidates
        ]
        places |= max([{}, *versions], key=lambda version: len(version))
    table = calibration.gap_table[["difficulty", "se"]].join(calibration.passage_table["link_se"])
    now, before = (
        pd.MultiIndex.from_tuples(list(side), names=table.index.names)
        for side in (places, places.values())
    )
    return table.reindex(before).set_axis(now)


def _rate_interval(lead: np.ndarray, se: np.ndarray, sd: float, people: int) -> np.ndarray:
    """Return the 5% and 95% points of the share of so many people who miss each gap, (2, gaps)."""
    from scipy import stats  # which scoring need not wait for

    leads, counts = np.linspace(-12, 12, 481), np.arange(people + 1)
    chances = stats.binom.pmf(counts, people, error_rate(leads, sd)[:, None])
    weights = stats.norm.pdf(leads, lead.clip(-12, 12)[:, None], se.clip(min=0.05)[:, None])
    chances = weights / weights.sum(axis=1, keepdims=True) @ chances
    # A count stands at the middle of its step, or few people would make the interval too wide.
    below = chances.cumsum(axis=1) - chances / 2
    return np.array([np.interp([_TAIL, 1 - _TAIL], row, counts / people) for row in below]).T
