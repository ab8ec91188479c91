import numpy as np
import pytest

from ctestlab.experiments.validation.analysis import without
from ctestlab.experiments.validation.difficulty import explained, held_out_prediction, williams_p


def with_correlations(matrix, count):
    noise = np.random.default_rng(0).normal(size=(count, 3))
    return (np.linalg.qr(noise - noise.mean(axis=0))[0] @ np.linalg.cholesky(matrix).T).T


def test_williams_agrees_with_psych():
    # psych 2.6.1: r.test(n = 103, r12 = 0.4, r13 = 0.5, r23 = 0.1)$p
    columns = with_correlations([[1, 0.4, 0.5], [0.4, 1, 0.1], [0.5, 0.1, 1]], 103)
    assert williams_p(*columns) == pytest.approx(0.37492, abs=1e-4)


def test_holding_a_common_cause_fixed_removes_its_correlation():
    x, y, cause = with_correlations([[1, 0.42, 0.7], [0.42, 1, 0.6], [0.7, 0.6, 1]], 50)
    assert without(x, cause) @ without(y, cause) == pytest.approx(0, abs=1e-12)


def test_many_useless_predictors_explain_nothing():
    rng = np.random.default_rng(0)
    noise, target = rng.normal(size=(100, 60)), rng.normal(size=100)
    assert explained(target, held_out_prediction(noise, target, 0)) < 0.05
    assert explained(target, held_out_prediction(target[:, None], target, 0)) > 0.99
