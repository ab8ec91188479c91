"""From a calibration to a placement test: cut scores, bands, parallel forms and adaptive tests."""

from ctestlab.placement.adaptive import AdaptiveTest, Rules, Selector, Step
from ctestlab.placement.bands import band_table, classification, with_bands
from ctestlab.placement.cuts import read_cuts
from ctestlab.placement.pool import Pool

__all__ = [
    "AdaptiveTest",
    "Pool",
    "Rules",
    "Selector",
    "Step",
    "band_table",
    "classification",
    "read_cuts",
    "with_bands",
]
