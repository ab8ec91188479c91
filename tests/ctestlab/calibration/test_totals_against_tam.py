"""Partial credit, rating scale and Q3, beside the values of `reference/totals.R`."""

import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lltm
from ctestlab import fit_totals
from ctestlab.calibration.checks.dependence import gap_pairs
from ctestlab.calibration.checks.fit import Residuals
from ctestlab.calibration.design import Design

REFERENCE = Path(__file__).parent / "reference"
STUDIES = runpy.run_path(str(REFERENCE / "marks.py"))["STUDIES"]
PLAIN_RASCH = {"gap": 1000, "passage": 1000, "group": 0.001, "dispersion": 1}


@pytest.fixture(params=["simulated", "tam_ctest"])
def case(request):
    if request.param == "tam_ctest":
        request.getfixturevalue("public_data")
    stored = (REFERENCE / f"{request.param}-totals.json").read_text()
    return STUDIES[request.param](), json.loads(stored)


@pytest.mark.parametrize("model", ["partial credit", "rating scale"])
def test_the_models_of_totals(case, model):
    study, tam = case[0], case[1][model]
    fit = fit_totals(study, model)
    assert fit.sd == pytest.approx(tam["sd"], abs=0.001)
    assert fit.reliability == pytest.approx(tam["reliability"], abs=0.001)
    assert fit.log_likelihood == pytest.approx(tam["log_likelihood"], abs=0.1)
    people = fit.people.set_index("person_id").loc[Design.of(study).person_ids[:100]]
    assert list(people["ability"]) == pytest.approx(tam["ability"], abs=0.01)
    assert list(people["se"]) == pytest.approx(tam["ability_se"], abs=0.01)
    # TAM's steps into and out of a score that nobody has run off, but their mean is ours.
    rises = pd.DataFrame(tam["steps"], fit.passages["passage_id"], dtype=float).cumsum(axis=1)
    for id_, steps in fit.steps.groupby("passage_id"):
        scores = steps["score"].to_numpy()
        theirs = np.diff(rises.loc[id_, scores - 1]) / np.diff(scores)
        assert list(steps["step"][1:]) == pytest.approx(theirs, abs=0.01)


def test_q3(case):
    study, tam = case
    design = Design.of(study)
    prior = lltm.Prior(spreads=lltm.Spreads(**PLAIN_RASCH))
    found = lltm.fit_gaps(design.gap_passage, design.responses, prior=prior, fixed=PLAIN_RASCH)
    pairs = gap_pairs(Residuals.of(design, found.items.difficulty, 0, found.sd, dispersion=1))
    ours = {f"{a}:{g} {b}:{h}": q3 for a, g, b, h, _, q3 in pairs.values[:, :6]}
    assert {pair: ours[pair] for pair in tam["q3"]} == pytest.approx(tam["q3"], abs=0.01)
