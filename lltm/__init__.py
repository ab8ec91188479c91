"""Item response models whose difficulties come from features. Arrays in, results out.

The core is `likelihood`, `objective`, `curvature` and `solver`. Its cases are the models of
gaps (`nested`, fitted in `gaps`), of passages (`passages`, in `estimation`) and `crossed`.
`totals` has the partial credit and rating scale models, on the same grid and solver.
Only the model of passages and the paper's `recipe` load torch, when they are first named.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lltm import metrics
from lltm.baselines import all_same, shrunken_2pl
from lltm.data import Labels, Responses
from lltm.gaps import GapFit, Prior, fit_gaps
from lltm.likelihood import estimate_abilities
from lltm.nested import Spreads
from lltm.results import Fit, Items
from lltm.solver import ConvergenceWarning
from lltm.totals import TotalsFit, fit_totals

if TYPE_CHECKING:
    from lltm.estimation import Settings, fit
    from lltm.recipe import PaperRecipe, fit_paper_recipe

_WITH_TORCH = {
    "Settings": "estimation",
    "fit": "estimation",
    "PaperRecipe": "recipe",
    "fit_paper_recipe": "recipe",
}

__all__ = [
    "ConvergenceWarning",
    "Fit",
    "GapFit",
    "Items",
    "Labels",
    "PaperRecipe",
    "Prior",
    "Responses",
    "Settings",
    "Spreads",
    "TotalsFit",
    "all_same",
    "estimate_abilities",
    "fit",
    "fit_gaps",
    "fit_paper_recipe",
    "fit_totals",
    "metrics",
    "shrunken_2pl",
]


def __getattr__(name: str) -> Any:
    if name not in _WITH_TORCH:
        raise AttributeError(f"module 'lltm' has no attribute {name!r}")
    return getattr(import_module(f"lltm.{_WITH_TORCH[name]}"), name)


def __dir__() -> list[str]:
    return __all__
