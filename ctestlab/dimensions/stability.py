"""Would other passages of the same kind give the same factors?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ctestlab.dimensions.factoring import Dimensions, rotate
from ctestlab.dimensions.matching import match_factors


@dataclass(frozen=True)
class Stability:
    """What a bootstrap found.

    Attributes:
        congruence: of each factor (columns) with its counterpart in each resample (rows).
        structures: the structure matrix of each resample, in the original order and signs.
        low, high: the 90% interval of each structure loading.
    """

    congruence: pd.DataFrame
    structures: list[pd.DataFrame]
    low: pd.DataFrame
    high: pd.DataFrame


def bootstrap_loadings(
    rates: pd.DataFrame,
    dimensions: Dimensions,
    sources: np.ndarray,
    rotation: str = "promax",
    resamples: int = 200,
    seed: int = 0,
) -> Stability:
    """Factor resampled passages, drawing those that share one of ``sources`` together.

    Each resample is rotated afresh. Turning it toward the original would hide instability.
    """
    rng, (codes, distinct) = np.random.default_rng(seed), pd.factorize(sources)
    original = dimensions.structure
    values = rates[original.index].to_numpy()
    agreement, loadings = [], []
    for _ in range(resamples):
        draws = np.bincount(
            rng.integers(len(distinct), size=len(distinct)), minlength=len(distinct)
        )
        again = refit(np.cov(values, rowvar=False, fweights=draws[codes]), dimensions, rotation)
        pairs = match_factors(original, again)
        agreement.append(pairs["congruence"])
        loadings.append(again[pairs["partner"]].set_axis(original.columns, axis=1) * pairs["sign"])
    low, high = (
        pd.DataFrame(bound, original.index, original.columns)
        for bound in np.quantile(loadings, [0.05, 0.95], axis=0)
    )
    return Stability(pd.DataFrame(agreement).reset_index(drop=True), loadings, low, high)


def refit(covariance: np.ndarray, start: Dimensions, rotation: str) -> pd.DataFrame:
    """Return the structure matrix for other covariances of the same features.

    Principal axes, iterated from a nearby solution, reach the minimum-residual fit far sooner
    than factor_analyzer's numerical derivatives do.
    """
    sd = np.sqrt(np.maximum(np.diag(covariance), 1e-12))
    reduced, factors = covariance / np.outer(sd, sd), start.pattern.shape[1]
    communality = start.communality.to_numpy()
    for _ in range(200):
        np.fill_diagonal(reduced, communality)
        values, vectors = np.linalg.eigh(reduced)
        loadings = vectors[:, -factors:] * np.sqrt(np.maximum(values[-factors:], 1e-9))
        previous, communality = communality, np.minimum((loadings**2).sum(axis=1), 0.995)
        if abs(communality - previous).max() < 1e-4:
            break
    # Kaiser's normalisation divides by a row's length, which is 0 if a feature did not vary.
    return pd.DataFrame(rotate(loadings + 1e-9, rotation)[1], index=start.structure.index)
