"""Add bands to a study's results: by the user's cut scores, or by the people's own levels."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ctestlab.calibration.results import Results
from ctestlab.errors import InputError
from ctestlab.placement.bands import band_table, classification, with_bands
from ctestlab.placement.contrasting import contrasting_groups, doubts, memberships
from ctestlab.study import LEVELS


def with_cuts(results: Results, cuts: pd.DataFrame) -> Results:
    """Band the people and the raw scores."""
    return replace(
        results,
        people=with_bands(results.people, cuts),
        score_table=with_bands(results.score_table, cuts),
        cuts=cuts,
        classification=classification(results.people, cuts),
        band_table=band_table(results.score_table, cuts),
    )


def with_fitted_levels(results: Results) -> Results:
    """Fit CEFR boundaries to the levels that the study gives, and add ``cefr_fitted``."""
    people = results.people
    given = people["given_cefr"][people["given_cefr"].fillna("") != ""].rename("cefr")
    if given.empty:
        return results
    ability = people["ability"][given.index]
    try:
        cuts = contrasting_groups(ability, memberships(ability, given))
    except InputError:
        error, doubtful = np.nan, True
    else:
        fitted = with_bands(people, cuts)["band"]
        results = replace(results, people=people.assign(cefr_fitted=fitted), fitted_levels=cuts)
        error = float((_level_numbers(fitted) - _level_numbers(given)).abs().mean())
        doubtful = bool(doubts(cuts, ability))
    own_levels = {"people": len(given), "fitted_error": error, "doubtful": doubtful}
    return replace(results, summary=replace(results.summary, own_levels=own_levels))


def _level_numbers(levels: pd.Series) -> pd.Series:
    numbers = {name: np.mean([*map(LEVELS.index, name.split("/"))]) for name in levels.unique()}
    return levels.map(numbers).astype(float)
