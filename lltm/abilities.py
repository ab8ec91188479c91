"""Score people on items whose parameters are known."""

import numpy as np
import torch

from lltm.data import Responses
from lltm.likelihood import AbilityGrid
from lltm.results import Items


def estimate_abilities(
    responses: Responses, items: Items, dispersion: float = 1.0, mean: float = 0.0, sd: float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """Return each person's ability and its standard error in logits, shape (people,).

    These are the posterior mean and SD under a normal prior with this ``mean`` and ``sd``, so
    perfect and zero scores stay finite. Pass the fit's ``dispersion``: gaps of one passage depend
    on each other, and treating them as independent would misstate the error.
    """
    if np.any(responses.item >= len(items.difficulty)):
        raise ValueError("items needs an entry for each item that responses counts.")
    if not (dispersion > 0 and sd >= 0):
        raise ValueError("dispersion must be above 0, and sd cannot be negative.")
    grid = AbilityGrid(responses, len(items.difficulty), mean, sd, nodes=111)
    parameters = np.array([items.difficulty, items.discrimination], float)
    difficulty, discrimination = torch.from_numpy(parameters)
    ability, variance = grid.posterior(difficulty, discrimination, dispersion)
    return ability.numpy(), variance.sqrt().numpy()
