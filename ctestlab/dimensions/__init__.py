"""Multi-dimensional analysis after Biber: from passages' rates to a few dimensions of style."""

from ctestlab.dimensions.factoring import (
    Dimensions,
    HeywoodWarning,
    adequacy,
    count_factors,
    factor_analysis,
    parallel_analysis,
)
from ctestlab.dimensions.matching import match_paper
from ctestlab.dimensions.naming import name_factors
from ctestlab.dimensions.pruning import Pruning, prune, salient_features
from ctestlab.dimensions.rates import passage_rates
from ctestlab.dimensions.reference import (
    BIBER_NAMES,
    biber_scores,
    reference_dimensions,
    reference_summary,
)
from ctestlab.dimensions.stability import bootstrap_loadings, split_half_congruence

__all__ = [
    "BIBER_NAMES",
    "Dimensions",
    "HeywoodWarning",
    "Pruning",
    "adequacy",
    "biber_scores",
    "bootstrap_loadings",
    "count_factors",
    "factor_analysis",
    "match_paper",
    "name_factors",
    "parallel_analysis",
    "passage_rates",
    "prune",
    "reference_dimensions",
    "reference_summary",
    "salient_features",
    "split_half_congruence",
]
