"""Choose the features to factor, in the steps of the 2021 paper's appendix E."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ctestlab.dimensions.matching import paper_structure
from features.grammar import OVERLAPS, TOTALS

STEPS = ("exact sum", "redundant", "rare", "mostly zero", "little in common")


@dataclass(frozen=True)
class Pruning:
    """The limits for keeping a feature.

    Attributes:
        min_rate: its mean rate per 1,000 words must reach this.
        max_zeros: at most this share of passages may lack it.
        max_smc: above this squared multiple correlation with the rest, it is redundant.
        min_smc: below this one, it has too little in common with the rest.
    """

    min_rate: float = 1.0
    max_zeros: float = 0.9
    max_smc: float = 0.95
    min_smc: float = 0.15


def prune(rates: pd.DataFrame, limits: Pruning) -> pd.Series:
    """Return, for each feature, ``"kept"`` or the one of `STEPS` that left it out."""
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
    return fate


def _smc(rates: pd.DataFrame) -> pd.Series:
    """Return each feature's R² on all the others, less the part that chance alone gives."""
    passages, count = rates.shape
    ridge = 1e-9 * np.eye(count)  # so that an exact dependence gives 1 and not an error
    unexplained = 1 / np.diag(np.linalg.inv(rates.corr() + ridge))
    return pd.Series(1 - unexplained * (passages - 1) / max(passages - count, 1), rates.columns)
