"""A chapter's factors: whether there can be any, their names, and checks on them."""

import warnings

import numpy as np
import pandas as pd

from ctestlab.dimensions import (
    Dimensions,
    HeywoodWarning,
    Pruning,
    count_factors,
    factor_analysis,
    match_paper,
    name_factors,
    prune,
    reference_dimensions,
    salient_features,
)
from ctestlab.dimensions.factoring import determines, quick_loadings
from ctestlab.dimensions.matching import PAPER_NAMES, congruence, match_factors, paper_structure
from ctestlab.dimensions.naming import LACK
from ctestlab.dimensions.pruning import STEPS
from ctestlab.dimensions.stability import Stability
from ctestlab.experiments.validation.correlations import residuals
from features.grammar import FEATURES

FEWEST_TO_FACTOR = 150


def why_not_factor(kept: pd.DataFrame, factors: int, seed: int) -> str:
    """Say why these rates cannot be factored, or return "". With no ``factors``, count them."""
    if len(kept) < FEWEST_TO_FACTOR:
        reason = f"A factor analysis needs {FEWEST_TO_FACTOR} different texts, not {len(kept)}."
    elif not determines(kept.shape[1], factors or 1):
        reason = f"Only {kept.shape[1]} features are left, too few to determine the factors."
    elif not determines(kept.shape[1], factors or count_factors(kept, seed)):
        reason = "Parallel analysis finds no factors that these features can determine."
    else:
        return ""
    return f"{reason} The reference dimensions, found in MASC and OneStopEnglish, stand in."


def factor_by_name(rates: pd.DataFrame, factors: int, rotation: str) -> Dimensions:
    """Return `factor_analysis` with names for its columns. `wording.heywood` does the warning."""
    with warnings.catch_warnings(action="ignore", category=HeywoodWarning):
        return named(factor_analysis(rates, factors, rotation))


def named(dimensions: Dimensions) -> Dimensions:
    """Name the factors, so that no table shows a code. Turn any that is a lack of something."""
    names = name_factors(dimensions)["name"]
    signs = np.where(names.str.startswith(LACK), -1, 1)
    return dimensions.arranged(range(len(names)), signs, list(names.str.removeprefix(LACK)))


def find_dimensions(
    rates: pd.DataFrame, limits: Pruning, min_loading: float, factors: int, rotation: str, seed: int
) -> tuple[Dimensions, str]:
    """Take all the steps of the chapter on dimensions. Also return `why_not_factor`."""
    style = rates.drop(columns="word_count")
    pruned = style.loc[:, prune(style, limits) == "kept"]
    kept = pruned[salient_features(pruned, min_loading, limits.min_kmo, factors, rotation, seed)]
    if obstacle := why_not_factor(kept, factors, seed):
        return named(reference_dimensions()), obstacle
    return factor_by_name(kept, factors or count_factors(kept, seed), rotation), ""


def pruning_table(fate: pd.Series, kept: pd.Index) -> pd.DataFrame:
    """Return the features that each step of `prune`, and then `salient_features`, left out."""
    fate = fate.mask((fate == "kept") & ~fate.index.isin(kept), "on no factor")
    steps = {step: fate.index[fate == step] for step in (*STEPS, "on no factor")}
    return pd.DataFrame(
        {
            "step": list(steps),
            "features left out": [", ".join(labels(names)) or "–" for names in steps.values()],
            "remaining": len(fate) - np.cumsum([len(names) for names in steps.values()]),
        }
    )


def labels(features: pd.Index) -> list[str]:
    return [FEATURES[name].label for name in features]


def pole(dimensions: Dimensions, factor: str, sign: int, cutoff: float, most: int = 5) -> pd.Index:
    """Return the features that most mark the high (1) or the low (-1) end of a dimension."""
    loadings = dimensions.salient(factor, cutoff) * sign
    return loadings.index[loadings > 0][:most]


def by_factor(dimensions: Dimensions) -> pd.Series:
    """Return the factor on which each feature loads most, sorted by factor and then by loading."""
    factors = dimensions.structure.columns
    return pd.Series({name: own for own in factors for name in dimensions.salient(own, 0).index})


def paper_variables(rates: pd.DataFrame, limits: Pruning) -> pd.DataFrame:
    """Return the rates of the paper's Table E.1, less those that are constant or repeat others."""
    repeats = prune(rates, limits).isin(["exact sum", "redundant"])
    return rates.loc[:, rates.columns.isin(paper_structure().index) & ~repeats & rates.std().gt(0)]


def paper_match(rates: pd.DataFrame, found: Dimensions, stability: Stability) -> pd.DataFrame:
    """Pair the factors (``ours``) with the ``paper``'s; give their congruence and 90% interval.

    A variable that was not factored gets its loading by Dwyer's extension, so that the comparison
    covers all of Table E.2. The number of words counts only if it was factored.
    """
    own, r = found.structure.index, rates.corr().fillna(0)
    paper = paper_structure().drop([] if "word_count" in own else "word_count")
    extension = r.loc[paper.index, own] @ np.linalg.inv(r.loc[own, own])
    extended = (extension @ found.structure.to_numpy()).set_axis(found.structure.columns, axis=1)
    pairs = match_paper(extended).dropna().sort_values("partner")
    theirs = paper[pairs["partner"]].to_numpy()
    again = [
        abs(congruence(extension.to_numpy() @ each[pairs.index].to_numpy(), theirs).diagonal())
        for each in stability.structures
    ]
    low, high = np.quantile(again, [0.05, 0.95], axis=0)
    names = {"paper": pairs["partner"].map(PAPER_NAMES).str.lower(), "ours": pairs.index}
    return pd.DataFrame(names).assign(value=pairs["congruence"], low=low, high=high)


def at_fixed_length(rates: pd.DataFrame, found: Dimensions, rotation: str) -> pd.Series:
    """Return each factor's congruence with those of the rates, once length is regressed out."""
    left = residuals(rates[found.mean.index].to_numpy(), rates["word_count"].to_numpy())
    _, again = quick_loadings(np.cov(left, rowvar=False), found.pattern.shape[1], rotation)
    return match_factors(found.structure, pd.DataFrame(again, found.mean.index))["congruence"]
