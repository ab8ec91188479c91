"""A module for each public data set, whose ``DATASET`` has its pins, credit, licence and loader."""

import importlib
import pkgutil
from functools import cache

from ctestlab.datasets.registry import Dataset


@cache
def datasets() -> dict[str, Dataset]:
    """Return every public data set by its name."""
    names = (module.name for module in pkgutil.iter_modules(__path__))
    found = (importlib.import_module(f"{__name__}.{name}").DATASET for name in names)
    return {dataset.name: dataset for dataset in found}
