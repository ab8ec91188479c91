"""Person fit: whose pattern of answers their ability does not explain."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc, expit, ndtri

from ctestlab.calibration.checks.fit import Residuals, without_skew
from ctestlab.calibration.design import mean_by

FALSE_ALARMS = 0.01  # the share of people who fit the model and are flagged all the same


def person_fit(residuals: Residuals, by_gaps: bool = True) -> pd.DataFrame:
    """Return two standard normal statistics for each person, and whether either is a ``misfit``.

    ``passages_z`` is high if their passages disagree more than other people's, as after copying
    one. ``gaps_z`` is high if, within passages, they solve hard gaps and miss easy ones; it is
    Snijders's (2001) l*z with the sign turned. ``infit`` and ``outfit`` are the mean squares.
    """
    design, posterior = residuals.design, residuals.posterior
    person = design.sitting_person
    freedom = np.bincount(person) - 1.0
    freedom[freedom == 0] = np.nan
    squares = np.bincount(person, posterior.contrast**2 / posterior.sitting_information)
    chance = chdtrc(freedom, squares / residuals.dispersion).clip(1e-15, 1 - 1e-3)
    table = pd.DataFrame({"person_id": design.person_ids, "passages_z": -ndtri(chance)})
    if by_gaps:
        table = table.assign(**_by_gaps(residuals))
    statistics = table.filter(like="_z")
    return table.assign(misfit=statistics.max(axis=1) > -ndtri(FALSE_ALARMS / statistics.shape[1]))


def _by_gaps(residuals: Residuals) -> dict[str, np.ndarray]:
    design, posterior, b = (
        residuals.design,
        residuals.posterior,
        residuals.difficulty[residuals.design.gap],
    )
    person, sitting = design.person, design.sitting
    chance = expit(posterior.ability[person] - b)
    left, spread = design.correct - chance, (chance * (1 - chance)).clip(min=1e-9)
    # Centred so, the weights ignore both the error in the ability and the luck with a passage.
    weight = b - (np.bincount(sitting, spread * b) / np.bincount(sitting, spread))[sitting]
    variance = np.bincount(person, spread * weight**2)
    sd = np.sqrt(np.where(variance > 1e-9, variance, np.nan))
    z = np.bincount(person, left * weight) / sd
    skew = np.bincount(person, spread * (1 - 2 * chance) * weight**3) / sd**3
    return {
        "gaps_z": without_skew(z, skew),
        "infit": np.bincount(person, left**2) / np.bincount(person, spread),
        "outfit": mean_by(person, left**2 / spread),
    }
