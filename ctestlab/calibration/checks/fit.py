"""How well gaps and passages tell people apart, and how well the model describes them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from ctestlab.calibration.design import Design, mean_by
from lltm.sittings import Posterior

_BANDS = 5  # of ability, for the observed points of a curve


@dataclass(frozen=True)
class Residuals:
    """The answers beside what the model expects.

    Attributes:
        difficulty: for each gap.
        mean, sd: of the people's true abilities.
        takers: expected people at each node of ability, shape (gaps, nodes).
        rest: for each answer, the person's ability from all their other gaps.
        sitting_rest: for each sitting, the person's ability from their other passages.
    """

    design: Design
    difficulty: np.ndarray
    mean: float
    sd: float
    dispersion: float
    posterior: Posterior
    takers: np.ndarray
    rest: np.ndarray
    sitting_rest: np.ndarray

    @classmethod
    def of(
        cls, design: Design, difficulty: np.ndarray, mean: float, sd: float, dispersion: float
    ) -> "Residuals":
        """Compare the answers with these difficulties, in a population of this mean and SD."""
        posterior = design.sittings.posterior(difficulty, np.array(mean), sd, dispersion)

        def without(person: np.ndarray, surplus: np.ndarray, information: np.ndarray) -> np.ndarray:
            precision = 1 / posterior.variance[person] - information / dispersion
            return posterior.ability[person] - surplus / dispersion / precision.clip(min=sd**-2)

        chance = expit(posterior.ability[design.person] - difficulty[design.gap])
        return cls(
            design,
            difficulty,
            mean,
            sd,
            dispersion,
            posterior,
            design.sittings.total.T @ posterior.weights,
            without(design.person, design.correct - chance, chance * (1 - chance)),
            without(
                design.sitting_person, posterior.sitting_surplus, posterior.sitting_information
            ),
        )


def gap_fit(residuals: Residuals) -> pd.DataFrame:
    """Return each gap's ``discrimination``, ``infit``, ``outfit`` and ``infit_t``.

    The mean squares are averaged over each person's posterior, as in TAM's ``msq.itemfit``. They
    are taken at the difficulty that the gap's own answers give, since shrinkage and drift are not
    misfit. A gap that everybody or nobody solved has none.
    """
    design, takers = residuals.design, residuals.takers
    solved = sparse.csr_array((design.correct * 1.0, (design.gap, design.person)))
    right = solved @ residuals.posterior.weights
    score, given = np.bincount(design.gap, design.correct), np.bincount(design.gap)
    varies = (score > 0) & (score < given)
    logit = design.sittings.nodes - residuals.difficulty[:, None]
    for _ in range(8):
        chance = expit(logit)
        expected = takers * chance
        step = (score - expected.sum(axis=1)) / (expected * (1 - chance)).sum(axis=1)
        logit += (varies * step).clip(-1, 1)[:, None]
    chance, miss = expit(logit), expit(-logit)
    squares, spread = right * miss**2 + (takers - right).clip(min=0) * chance**2, chance * miss
    information = (takers * spread).sum(axis=1)
    infit = squares.sum(axis=1) / information
    infit_sd = np.sqrt((takers * spread * (1 - 4 * spread)).sum(axis=1)) / information
    return pd.DataFrame(
        {
            "discrimination": _correlation(design.gap, design.correct, residuals.rest),
            "infit": infit,
            "outfit": (squares / spread).sum(axis=1) / takers.sum(axis=1),
            "infit_t": _standardised(infit, infit_sd),
        },
        index=design.gaps,
    ).where(pd.Series(varies, design.gaps), axis=0)


def passage_fit(residuals: Residuals) -> pd.DataFrame:
    """Return each passage's ``discrimination``, ``infit`` and ``infit_t``, and the number of people
    who can be ``compared`` because they took another passage too."""
    design = residuals.design
    contrast, variance = residuals.posterior.contrast, residuals.posterior.contrast_variance
    others = _has_others(design)
    passage, count = design.sitting_passage, len(design.passage_ids)
    expected = pd.Series(np.bincount(passage, variance * others)).where(lambda sums: sums > 0)
    infit = np.bincount(passage, contrast**2) / (residuals.dispersion * expected)
    infit_sd = np.sqrt(2 * np.bincount(passage, variance**2)) / expected
    share = mean_by(design.sitting, design.correct)
    correlation = _correlation(passage[others], share[others], residuals.sitting_rest[others])
    return pd.DataFrame(
        {
            "discrimination": pd.Series(correlation).reindex(range(count)),
            "infit": infit,
            "infit_t": _standardised(infit, infit_sd),
            "compared": np.bincount(passage, others).astype(int),
        }
    ).set_axis(design.passage_ids)


def observed_curves(residuals: Residuals) -> pd.DataFrame:
    """Return each passage's ``share`` of right gaps among ``people`` in bands of ``ability``."""
    design = residuals.design
    sittings = pd.DataFrame(
        {
            "passage_id": design.passage_ids[design.sitting_passage],
            "ability": residuals.sitting_rest,
            "share": mean_by(design.sitting, design.correct),
        }
    )
    return _banded(sittings[_has_others(design)], ["passage_id"])


def observed_gap_curves(residuals: Residuals, gaps: pd.MultiIndex) -> pd.DataFrame:
    """Return the same as `observed_curves` for some single gaps."""
    design = residuals.design
    rows = design.gaps.isin(gaps)[design.gap]
    answers = design.gaps[design.gap[rows]].to_frame(index=False)
    answers = answers.assign(ability=residuals.rest[rows], share=design.correct[rows] * 1.0)
    return _banded(answers, ["passage_id", "gap"])


def _has_others(design: Design) -> np.ndarray:
    return np.bincount(design.sitting_person)[design.sitting_person] > 1


def _banded(rows: pd.DataFrame, item: list[str]) -> pd.DataFrame:
    """Cut each item's takers into equally large bands of at least five people."""
    by_item = rows.round({"ability": 6}).groupby(item)["ability"]
    bands = (by_item.transform("size") // 5).clip(1, _BANDS)
    rows = rows.assign(band=np.ceil(by_item.rank(pct=True) * bands - 1e-9))
    means = rows.groupby([*item, "band"]).agg(
        ability=("ability", "mean"), share=("share", "mean"), people=("share", "size")
    )
    return means.reset_index().drop(columns="band")


def _correlation(group: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Pearson's r within each group; NaN where either side has no variance."""
    first, second = (values - mean_by(group, values)[group] for values in (first, second))
    spread = np.sqrt(np.bincount(group, first**2) * np.bincount(group, second**2))
    return np.bincount(group, first * second) / np.where(spread > 1e-9, spread, np.nan)


def _standardised(mean_square: np.ndarray, sd: np.ndarray) -> np.ndarray:
    """The cube-root transformation of Wilson and Hilferty."""
    return (np.cbrt(mean_square) - 1) * 3 / sd + sd / 3


def without_skew(z: np.ndarray, skew: np.ndarray) -> np.ndarray:
    """Make normal a standardised sum of rare, large surprises, by taking it as a gamma variable."""
    skew = skew.clip(min=1e-3)
    return _standardised(1 + skew * z / 2, skew / 2)
