"""The study chapters, which are also the report of ``ctestlab calibrate``."""

from ctestlab.experiments.report import curves, items, scale
from ctestlab.experiments.report.opening import open_study

__all__ = ["curves", "items", "open_study", "scale"]
