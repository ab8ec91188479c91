import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lltm

ROWS = {"person": [0, 1], "item": [0, 1], "correct": [3, 4], "total": [5, 5], "ability": [0.0, 1.0]}
RESPONSES, FEATURES = lltm.Responses(**ROWS), np.eye(2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"item": [0]}, "same length"),
        ({"correct": [[3], [4]]}, "vectors"),
        ({"item": [0, -1]}, "indices"),
        ({"item": [0, 0.5]}, "indices"),
        ({"person": ["a", "b"]}, "indices"),
        ({"correct": [3, 6]}, "correct <= total"),
        ({"correct": [3, np.nan]}, "correct <= total"),
        ({"correct": [0, 0], "total": [5, 0]}, "total > 0"),
        ({"ability": [0.0]}, "each person"),
        ({"ability": [0, np.nan]}, "finite ability"),
    ],
)
def test_bad_responses(change, message):
    with pytest.raises(ValueError, match=message):
        lltm.Responses(**ROWS | change)


@pytest.mark.parametrize("fit", [lltm.fit, lltm.fit_paper_recipe])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((FEATURES,), "responses, labels or both"),
        ((FEATURES, RESPONSES.select(slice(0))), "no rows"),
        ((FEATURES[:1], RESPONSES), "a row for each item"),
        ((FEATURES[0], RESPONSES), r"shape \(items, features\)"),
        ((FEATURES * np.nan, RESPONSES), "finite"),
        ((FEATURES, RESPONSES, lltm.Labels(np.eye(3), [0, 1, 2])), "same columns"),
    ],
)
def test_bad_arrays_for_a_fit(fit, arguments, message):
    with pytest.raises(ValueError, match=message):
        fit(*arguments)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lltm.Labels(FEATURES, [0]), "one row for each text"),
        (lambda: lltm.Labels(FEATURES, [0, 6]), "0 to 5"),
        (lambda: lltm.Labels(FEATURES, [0, 2.5]), "whole numbers"),
        (lambda: lltm.Settings(discrimination="linear"), "'text', 'common' or 'one'"),
        (lambda: lltm.Settings(residual_sd=-1), "residual_sd"),
        (lambda: lltm.Settings(weight_sd=np.inf), "weight_sd"),
        (lambda: lltm.Settings(dispersion=0), "dispersion"),
        (lambda: lltm.PaperRecipe(likelihood="normal"), "'binomial' or 'continuous'"),
        (lambda: lltm.fit(FEATURES, RESPONSES, groups=np.zeros(3)), r"groups .* \(2,\)"),
        (lambda: lltm.fit(FEATURES, RESPONSES, free=np.zeros(1)), r"free .* \(2,\)"),
        (lambda: lltm.estimate_abilities(RESPONSES, lltm.all_same(1)), "each item"),
        (lambda: lltm.estimate_abilities(RESPONSES, lltm.all_same(2), 0), "dispersion"),
        (lambda: lltm.shrunken_2pl(RESPONSES, 1), "items below 1"),
        (lambda: lltm.shrunken_2pl(lltm.Responses(**ROWS | {"ability": None}), 2), "outside"),
    ],
)
def test_other_mistakes(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_small_integers_and_pandas_columns_serve_as_arrays():
    table = pd.DataFrame(ROWS, index=[9, 4]).astype("int8")
    fit = lltm.fit(pd.DataFrame(FEATURES), lltm.Responses(**dict(table.items())))
    assert_allclose(fit.items.difficulty, lltm.fit(FEATURES, RESPONSES).items.difficulty)
