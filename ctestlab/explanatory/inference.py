"""What is concluded from fitted models: a likelihood ratio, and the variance explained."""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from pandas.util import hash_pandas_object

from ctestlab.errors import InputError
from ctestlab.explanatory import estimability
from ctestlab.explanatory.fitting import Model
from ctestlab.study.findings import listed
from lltm.metrics import Estimate

_DRAWS = 4000
_KINDS_OF_PEOPLE = 100


def variance_parameters(model: Model) -> set[frozenset[str]]:
    """Return a name for each variance, and a pair of names for each correlation."""
    return {
        frozenset(pair)
        for effect in model.random.values()
        for pair in combinations_with_replacement(effect.names, 2)
    }


def same_answers(one: Model, other: Model) -> bool:
    """Whether two models were fitted to the same rows, in any order."""
    if np.array_equal(one.correct, other.correct):
        return True
    shared = one.frame.columns.intersection(other.frame.columns)
    ours, theirs = (np.sort(hash_pandas_object(m.frame[shared], index=False)) for m in (one, other))
    return one.formula.response == other.formula.response and np.array_equal(ours, theirs)


def is_nested(small: Model, large: Model) -> bool:
    """Whether the large model, of the same rows, can do all that the small one can."""
    rows = small.frame if np.array_equal(small.correct, large.correct) else large.frame
    if not set(small.formula.predictors) <= set(rows):
        return False
    both = np.hstack([large.fixed.of(large.frame), small.fixed.of(rows)])
    spanned = len(estimability.aliases(both)) >= len(small.fixed.names)
    return spanned and variance_parameters(small) <= variance_parameters(large)


def share_explained(model: Model, grouping: str) -> Estimate:
    """Return the share of a grouping's variance that its own features explain, with 95% limits.

    Explained is the variance of the groups' fixed part, less what noise in the weights adds to it.
    Left are the random effects of the grouping and of those that it is nested in, such as a
    passage, enlarged by n / (n − p), since maximum likelihood finds them too small.
    """
    groupings = {":".join(effect.grouping): effect.grouping for effect in model.random.values()}
    if grouping not in groupings:
        raise InputError(
            f"The model has no random effect for {grouping}, which would hold what the features "
            f"miss. Add (1 | {grouping})"
            + f", or ask for {listed(groupings)}" * bool(groupings)
            + "."
        )
    grouped = model.frame.groupby(groupings[grouping], observed=True)
    own = [n for n in model.frame if n in groupings[grouping] or grouped[n].nunique().max() == 1]
    features = _averaged(model, model.frame.loc[grouped.head(1).index, own])
    spread = np.atleast_2d(np.cov(features, rowvar=False))
    if not spread.round(12).any():
        return Estimate(0.0, 0.0, 0.0)
    if model.infinite[spread.diagonal() > 1e-12].any():
        return Estimate(np.nan, np.nan, np.nan)
    fitted = 1 + np.linalg.matrix_rank(spread, hermitian=True)
    overfit = len(features) / max(1, len(features) - fitted)

    rng, left = np.random.default_rng(0), np.zeros(1 + _DRAWS)  # the estimate, and then draws
    for label, effect in model.random.items():
        if set(effect.grouping) <= set(own):
            typical = effect.columns.of(model.frame).mean(axis=0)
            covariance = model.fit.effect_covariance[label]
            low, high = np.minimum(model.fit.sd_intervals[label][0], 1e3)  # it may be endless
            sd, z = max(covariance[0, 0] ** 0.5, 1e-9), np.r_[0, rng.normal(size=_DRAWS)] / 1.96
            drawn = np.maximum(sd + z * np.where(z < 0, sd - low, high - sd), 0)
            left += (typical @ covariance @ typical) * (drawn / sd) ** 2 * overfit
    weights, covariance = model.fit.weights, model.fit.covariance * overfit
    noise = np.trace(spread @ covariance)
    drawn = np.vstack(
        [
            weights,
            rng.multivariate_normal(
                weights, covariance, _DRAWS, method="eigh", check_valid="ignore"
            ),
        ]
    )
    # A draw has the estimate's noise and as much again.
    explained = np.sum(drawn @ spread * drawn, axis=1) - noise * np.r_[1, np.full(_DRAWS, 2)]
    shares = np.maximum(explained, 0) / np.maximum(np.maximum(explained, 0) + left, 1e-12)
    return Estimate(float(shares[0]), *np.quantile(shares[1:], [0.025, 0.975]).tolist())


def _averaged(model: Model, groups: pd.DataFrame) -> np.ndarray:
    """Return each group's row of the design, had the same people answered in every group."""
    others = [name for name in model.formula.predictors if name not in groups]
    if not others:
        return model.fixed.of(groups)
    kinds = model.frame.groupby(others, observed=True).size()
    if len(kinds) > _KINDS_OF_PEOPLE:
        drawn = model.frame.sample(_KINDS_OF_PEOPLE, random_state=0)
        kinds = drawn.groupby(others, observed=True).size()
    rows = model.fixed.of(groups.merge(kinds.index.to_frame(index=False), how="cross"))
    return np.average(rows.reshape(len(groups), len(kinds), -1), axis=1, weights=kinds)
