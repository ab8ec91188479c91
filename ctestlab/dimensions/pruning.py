"""Choose the features to factor, by the steps of the 2021 paper's appendix E and two more."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ctestlab.dimensions.factoring import (
    count_factors,
    determines,
    feature_adequacy,
    feature_columns,
    quick_loadings,
)
from ctestlab.dimensions.matching import paper_structure
from features.grammar import OVERLAPS, TOTALS

STEPS = ("exact sum", "redundant", "rare", "mostly zero", "little in common", "low KMO")
_FEWEST_FEATURES = 3  # that can determine a factor


@dataclass(frozen=True)
class Pruning:
    """The limits for keeping a feature.

    Attributes:
        min_rate: its mean rate per 1,000 words must reach this.
        max_zeros: at most this share of passages may lack it.
        max_smc: above this squared multiple correlation with the rest, it is redundant.
        min_smc: below this one, it has too little in common with the rest.
        min_kmo: its own Kaiser-Meyer-Olkin index must reach this.
    """

    min_rate: float = 1.0
    max_zeros: float = 0.9
    max_smc: float = 0.95
    min_smc: float = 0.15
    min_kmo: float = 0.5


def prune(table: pd.DataFrame, limits: Pruning = Pruning()) -> pd.Series:
    """Return, for each column, ``"kept"`` or the one of `STEPS` that left it out.

    The ids and scores of `passage_rates` take no part, and are ``"not a feature"``.
    """
    rates = feature_columns(table)
    fate = pd.Series("kept", index=rates.columns)

    def drop(failing: pd.Series, step: str) -> None:
        fate[(fate == "kept") & failing.reindex(fate.index, fill_value=False)] = step

    drop(pd.Series(True, index=list(TOTALS)), "exact sum")
    drop(pd.Series(OVERLAPS).isin(rates.columns), "redundant")
    drop(rates.mean().drop("tt_ratio", errors="ignore") < limits.min_rate, "rare")
    drop((rates == 0).mean() > limits.max_zeros, "mostly zero")
    drop(rates.nunique() < 2, "little in common")
    while not (
        excess := _smc(rates.loc[:, fate == "kept"]).loc[lambda smc: smc > limits.max_smc]
    ).empty:
        # Of overlapping features, keep the paper's for as long as possible.
        ours = excess.drop(paper_structure().index, errors="ignore")
        fate[(excess if ours.empty else ours).round(6).idxmax()] = "redundant"
    drop(_smc(rates.loc[:, fate == "kept"]) < limits.min_smc, "little in common")
    kept = rates.loc[:, fate == "kept"]
    fate[kept.columns.difference(_adequate(kept, limits.min_kmo))] = "low KMO"
    return fate.reindex(table.columns, fill_value="not a feature")


def salient_features(
    rates: pd.DataFrame,
    min_loading: float = 0.35,
    min_kmo: float = 0.5,
    factors: int = 0,
    rotation: str = "promax",
    seed: int = 0,
) -> pd.Index:
    """Return those of the pruned features that belong to a factor.

    Factor the table, leave out each feature whose pattern loadings are all under ``min_loading``
    in size and then any whose KMO has fallen under ``min_kmo``, and repeat until none is left
    out. Where ``factors`` is 0, parallel analysis counts them afresh in each round. It stops
    early where too few features would remain to determine the factors.
    """
    rates = feature_columns(rates)
    while _FEWEST_FEATURES <= rates.shape[1] < len(rates):
        count = factors or max(count_factors(rates, seed), 1)
        if not determines(rates.shape[1], count):
            break
        pattern, _ = quick_loadings(rates.cov().to_numpy(), count, rotation)
        kept = _adequate(rates.loc[:, abs(pattern).max(axis=1) >= min_loading], min_kmo)
        if len(kept) == rates.shape[1] or not determines(len(kept), count):
            break
        rates = rates[kept]
    return rates.columns


def _adequate(rates: pd.DataFrame, min_kmo: float) -> pd.Index:
    """Leave out the feature with the lowest KMO, one at a time, since that moves the others'."""
    while _FEWEST_FEATURES < rates.shape[1] < len(rates):
        kmo = feature_adequacy(rates)
        if kmo.min() >= min_kmo:
            break
        rates = rates.drop(columns=kmo.idxmin())
    return rates.columns


def _smc(rates: pd.DataFrame) -> pd.Series:
    """Return each feature's R² on all the others, less the part that chance alone gives."""
    passages, count = rates.shape
    ridge = 1e-9 * np.eye(count)  # so that an exact dependence gives 1 and not an error
    unexplained = 1 / np.diag(np.linalg.inv(rates.corr() + ridge))
    return pd.Series(1 - unexplained * (passages - 1) / max(passages - count, 1), rates.columns)
