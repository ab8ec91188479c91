"""A calibration: passages and gaps with their places on one scale."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

import lltm
from features.languages import Language, detect_language, get_language
from features.passages import Passage

_SHARE_NODES, _SHARE_WEIGHTS = np.polynomial.hermite_e.hermegauss(41)
_MEASURED = (-3.0, 1.0)  # the abilities beyond which the weights are not moved any further


@dataclass(frozen=True)
class Scale:
    """The people who defined the scale, whose mean ability is 0 logits.

    Attributes:
        sd: the spread of their true abilities.
        gap_sd: the usual spread of the gaps within a passage.
        dispersion: the variance of a passage score, relative to independent gaps.
    """

    sd: float
    gap_sd: float
    dispersion: float

    @property
    def prior_sd(self) -> float:
        """For scoring. One very even class must not pull later people to its middle."""
        return max(self.sd, 1.0)

    def passage_difficulty(
        self, gap_difficulty: np.ndarray, passage: np.ndarray, se: ArrayLike = 0.0
    ) -> np.ndarray:
        """Return each passage's difficulty, from the error rate that its gaps lead one to expect.

        It is the d at which gaps drawn from Normal(d, gap_sd) have that same error rate. Unlike
        the mean of the passage's own gaps, it always rises with the error rate. ``se`` is the
        doubt about each gap's difficulty, which draws its expected error rate toward a half.
        """
        rates = error_rate(gap_difficulty, np.hypot(self.sd, se))
        errors = np.bincount(passage, rates) / np.bincount(passage)
        middles = np.linspace(-30, 30, 3001)
        return np.interp(errors, error_rate(middles, np.hypot(self.sd, self.gap_sd)), middles)


@dataclass(frozen=True)
class TextLink:
    """How the shipped passage model's predictions map onto a calibration's scale.

    Attributes:
        encoder, feature_names, cutpoints: of the passage model; the cutpoints on its own scale.
        line: the intercept and the slope.
        covariance: of the line, 2 × 2.
        residual_sd: how far passages lie from the line, in logits.
        freedom: the degrees of freedom behind ``residual_sd``.
    """

    encoder: str
    feature_names: list[str]
    cutpoints: list[float]
    line: list[float]
    covariance: list[list[float]]
    residual_sd: float
    freedom: float

    def on_scale(self, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return points of the line and their variances."""
        design = np.column_stack([np.ones(len(predicted)), predicted])
        return design @ self.line, (design @ self.covariance * design).sum(axis=1)


@dataclass(frozen=True)
class GapWeights:
    """The gap model, shipped or learnt: difficulty = features · weights + residuals, in logits.

    Attributes:
        encoder: the language model behind the features.
        weights, covariance: the intercept first, then one for each of the ``feature_names``.
        residual_sd: of a gap around its prediction, within its passage.
        passage_sd: of a passage's mean around its prediction.
        by_ability: what is added to the weights for each logit by which people are abler. Weights
            that were learnt from one population have none.
    """

    encoder: str
    feature_names: list[str]
    weights: list[float]
    covariance: list[list[float]]
    residual_sd: float
    passage_sd: float
    by_ability: list[float] | None = None

    def for_ability(self, ability: float) -> "GapWeights":
        """Return the weights for people whose mean lies so many logits above the scale's origin."""
        change = np.clip(ability, *_MEASURED) * np.array(self.by_ability or 0.0)
        return replace(self, weights=(self.weights + change).tolist())

    @property
    def prior(self) -> lltm.Prior:
        spreads = lltm.Spreads(self.residual_sd, self.passage_sd)
        return lltm.Prior(np.array(self.weights), np.array(self.covariance), spreads)


@dataclass(frozen=True)
class Conditions:
    """How the test is given and marked. None stands for what format 1 did not record.

    Attributes:
        language: of the passages, as a code such as ``en``.
        length: whether the number of missing letters is ``shown`` or ``hidden``.
        first_language: the people's, for finding cognates. None if it is mixed or unknown.
        marking: ``strict``, or ``lenient`` toward a missing accent and "ae" for "ä".
    """

    language: str | None = None
    length: str | None = None
    first_language: str | None = None
    marking: str = "strict"


class Population(NamedTuple):
    """The people for whom error rates are predicted: their true abilities, and their number."""

    mean: float = 0.0
    sd: float = 1.0
    people: int = 1


class Sitting(NamedTuple):
    """A study whose answers are in the estimates of these ``passages``; see `sittings`."""

    checksums: list[str]
    passages: list[str]
    tallies: Sequence[str] = ()


@dataclass(frozen=True)
class Bank:
    """All that is needed to score new people and to place new passages. It holds no person.

    The shipped weights are one whose tables are empty.

    Attributes:
        passages: each calibrated passage that has a text, with its key, by id.
        passage_table: by ``passage_id``: ``difficulty``, ``se`` and ``link_se`` in logits,
            ``people`` and ``error_rate``.
        gap_table: by ``passage_id`` and ``gap``: the same without ``link_se``. ``unshrunk`` and
            ``unshrunk_se`` say what the gap's answers show without any prior.
        text, gap_weights: None if no text model was used.
        sources: the source text of each passage that names one.
        seen: how many people have seen each passage, in any sitting.
        by_totals: the passages known only by their totals, whose gaps are stand-ins; see `totals`.
    """

    passages: Mapping[str, Passage]
    passage_table: pd.DataFrame
    gap_table: pd.DataFrame
    scale: Scale
    text: TextLink | None = None
    gap_weights: GapWeights | None = None
    conditions: Conditions = field(default_factory=Conditions)
    population: Population = field(default_factory=Population)
    sources: Mapping[str, str] = field(default_factory=dict)
    seen: Mapping[str, int] = field(default_factory=dict)
    sittings: tuple[Sitting, ...] = ()
    by_totals: frozenset[str] = frozenset()

    @property
    def measured_gaps(self) -> pd.DataFrame:
        """The rows of ``gap_table`` that rest on answers to single gaps."""
        return self.gap_table[~self.gap_table.index.isin(self.by_totals, level="passage_id")]

    @property
    def is_pretrained(self) -> bool:
        """Whether it is the shipped weights alone, with no answers of the user's."""
        return self.passage_table.empty

    @property
    def language(self) -> Language:
        """The passages' language, detected if the calibration does not record it."""
        if self.conditions.language:
            return get_language(self.conditions.language)
        return detect_language(" ".join(passage.text for passage in self.passages.values()))

    def gaps_of(self, ids: Iterable[str]) -> pd.MultiIndex:
        """Return the calibrated gaps of these passages."""
        gaps = self.gap_table.index
        return gaps[gaps.isin(list(ids), level="passage_id")]

    def marked_texts(self, ids: Iterable[str]) -> list[str]:
        """Return these passages with their keys in brackets; empty for one without a text."""
        return [self.passages[id_].marked() if id_ in self.passages else "" for id_ in ids]

    @property
    def exposure(self) -> pd.Series:
        """How many people have seen each passage, by ``passage_id``."""
        people = self.passage_table["people"]
        return pd.Series([self.seen.get(id_, n) for id_, n in people.items()], people.index)


def error_rate(difficulty: ArrayLike, sd: ArrayLike) -> np.ndarray:
    """Return the share of a normal population around 0 that fails a gap of each difficulty."""
    logits = np.asarray(difficulty)[..., None] - np.asarray(sd)[..., None] * _SHARE_NODES
    return expit(logits) @ _SHARE_WEIGHTS / _SHARE_WEIGHTS.sum()
