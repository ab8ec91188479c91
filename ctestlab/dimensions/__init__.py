"""Multi-dimensional analysis after Biber: from passages' rates to a few dimensions of style."""

from ctestlab.dimensions.factoring import (
    Dimensions,
    HeywoodWarning,
    adequacy,
    factor_analysis,
    parallel_analysis,
)
from ctestlab.dimensions.matching import match_paper
from ctestlab.dimensions.pruning import Pruning, prune
from ctestlab.dimensions.reference import passage_concordance, passage_rates, reference_dimensions
from ctestlab.dimensions.stability import bootstrap_loadings

__all__ = [
    "Dimensions",
    "HeywoodWarning",
    "Pruning",
    "adequacy",
    "bootstrap_loadings",
    "factor_analysis",
    "match_paper",
    "parallel_analysis",
    "passage_concordance",
    "passage_rates",
    "prune",
    "reference_dimensions",
]
