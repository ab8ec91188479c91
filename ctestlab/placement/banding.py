"""Add bands to a study's results: by the user's cut scores, or by the people's own levels."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from ctestlab.calibration.model import Calibration
from ctestlab.calibration.results import Results
from ctestlab.placement import band_table, classification, fit_levels, read_cuts, with_bands
from ctestlab.study import Study


def banded_scores(
    scores: pd.DataFrame, study: Study, calibration: Calibration, cuts: str | Path
) -> pd.DataFrame:
    """Band a study's scores. Cuts typed as raw scores refer to its only booklet."""
    taken = study.scores()
    sizes = taken.groupby("passage_id", sort=False)["gaps"].agg(["size", "nunique"])
    alike = (sizes["size"] == len(scores)).all() and (sizes["nunique"] == 1).all()
    form = list(sizes.index) if alike else []
    return with_bands(scores, read_cuts(cuts, calibration, form))


def with_cuts(results: Results, path: str | Path) -> Results:
    """Band the people and the raw scores. Cuts typed as raw scores refer to the only booklet."""
    form = list(results.passages["passage_id"]) if results.summary.booklets == 1 else []
    cuts = read_cuts(path, results.calibration, form)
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
    if (people["given_cefr"] == "").all():
        return results
    found = fit_levels(people["ability"], people["given_cefr"])
    own_levels = {
        "people": found.people,
        "fitted_error": found.fitted_error,
        "doubtful": bool(found.remarks),
    }
    results = replace(results, summary=replace(results.summary, own_levels=own_levels))
    if found.cuts is None:
        return results
    people = people.assign(cefr_fitted=with_bands(people, found.cuts)["band"])
    return replace(results, people=people, fitted_levels=found.cuts)
