"""Formulas against the fits that reference/glmer.R and reference/erm.R store."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ctestlab import fit_lltm

pytestmark = pytest.mark.filterwarnings("ignore::ctestlab.ModelWarning")
ERM = json.loads((Path(__file__).parent / "reference" / "erm.json").read_text())
MODELS = [
    "factors",
    "transforms",
    "rasch",
    "nested",
    "testlets",
    "slopes",
    "uncorrelated",
    "both_sides",
]


def as_in_r(term):
    """``kind[T.verb]`` is R's ``kindverb``."""
    return (
        re.sub(r"\[(?:T\.)?(.*?)\]", r"\1", term)
        .replace(" ** ", "^")
        .replace("Intercept", "(Intercept)")
    )


@pytest.mark.parametrize("name", MODELS)
def test_the_fit_is_glmers(name, glmer, answers):
    theirs = glmer["fits"][name]
    fit = fit_lltm(theirs["formula"], answers)
    assert list(map(as_in_r, fit.coefficients.index)) == theirs["terms"]
    assert list(fit.coefficients["estimate"]) == pytest.approx(theirs["estimate"], abs=1e-3)
    assert list(fit.coefficients["se"]) == pytest.approx(theirs["se"], abs=3e-3)
    sds = sorted(row["sdcor"] for row in theirs["sds"])
    assert sorted(fit.sds["sd"]) == pytest.approx(sds, abs=2e-3)
    assert list(fit.correlations["correlation"]) == pytest.approx(theirs["correlations"], abs=2e-3)
    for measure in ("log_likelihood", "aic", "bic"):
        assert getattr(fit, measure) == pytest.approx(theirs[measure], abs=1e-3)
    assert list(fit.predict(answers.head())) == pytest.approx(theirs["chances"], abs=1e-3)


def test_the_intervals_of_standard_deviations_are_glmers_profile(glmer, answers):
    theirs = glmer["fits"]["nested"]
    sds = fit_lltm(theirs["formula"], answers).sds
    ours = sds.loc[["school:person", "passage:gap", "school", "passage"], ["low", "high"]]
    assert ours.to_numpy() == pytest.approx(np.array(theirs["profile"]), abs=0.005)


def with_margins(scores, totals):
    """Any answers with these margins have the same Rasch likelihood. Ryser's rule finds some."""
    marks, left = np.zeros((len(scores), len(totals)), int), np.array(totals)
    for row, score in zip(marks, scores, strict=True):
        row[np.argsort(-left, kind="stable")[:score]] = 1
        left -= row
    assert not left.any()
    return marks


@pytest.mark.parametrize("example", ["two_occasions", "two_operations"])
def test_erms_examples_give_the_same_conclusions(example):
    theirs = ERM[example]
    marks = with_margins(theirs["scores"], theirs["totals"])
    person, item = np.indices(marks.shape).reshape(2, -1)
    design = pd.DataFrame(np.array(theirs["design"])[item]).add_prefix("w")
    data = design.assign(person=person, correct=marks.ravel())
    ours = fit_lltm(f"correct ~ {' + '.join(design)} + (1 | person)", data).coefficients[1:]
    estimate, se = np.array(theirs["estimate"]), np.array(theirs["se"])
    assert list(np.sign(ours["estimate"])) == list(np.sign(estimate))
    assert list(ours["p"] < 0.05) == list(np.abs(estimate / se) > 1.96)
    assert np.abs((ours["estimate"] - estimate) / se).max() < 0.1
    assert list(ours["se"]) == pytest.approx(se, rel=0.05)
