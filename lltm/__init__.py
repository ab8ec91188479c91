"""Item response models whose passage parameters come from features. Arrays in, results out.

To read it, follow `data`, `likelihood`, `objective`, `solver` and `estimation`, in that order.
"""

from lltm import metrics
from lltm.abilities import estimate_abilities
from lltm.baselines import all_same, shrunken_2pl
from lltm.data import Labels, Responses
from lltm.estimation import Settings, fit
from lltm.recipe import PaperRecipe, fit_paper_recipe
from lltm.results import Fit, Items
from lltm.solver import ConvergenceWarning

__all__ = [
    "ConvergenceWarning",
    "Fit",
    "Items",
    "Labels",
    "PaperRecipe",
    "Responses",
    "Settings",
    "all_same",
    "estimate_abilities",
    "fit",
    "fit_paper_recipe",
    "metrics",
    "shrunken_2pl",
]
