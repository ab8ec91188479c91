"""The factorised information against the full Hessian, which equals it on noise-free data."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import lltm
from lltm import curvature
from lltm.arrays import Parameters
from lltm.passages import Answers, Joint
from lltm.tensors import cutpoints, level_log_probabilities


@pytest.mark.parametrize("discrimination_columns", [1, 8])
@pytest.mark.parametrize(("single_below", "tolerance"), [(0, 1e-9), (np.inf, 1e-4)])
def test_steps_and_variances_are_those_of_the_hessian(
    monkeypatch, discrimination_columns, single_below, tolerance
):
    monkeypatch.setattr(curvature, "_BAND", 3)
    monkeypatch.setattr(curvature, "_SINGLE_PRECISION_BELOW", single_below)
    rng = np.random.default_rng(0)
    features = torch.tensor(np.c_[np.ones(12), rng.normal(size=(12, 7))])
    shapes = 8, 6, discrimination_columns, (12, 2)
    sd = Parameters(*(torch.tensor(rng.uniform(0.1, 0.5, shape)) for shape in shapes))
    point = torch.tensor(rng.normal(size=len(sd.flat())))
    v, head, w, residuals = sd.shaped(point * sd.flat())
    b, a = features @ v + residuals[:, 0], (features[:, : len(w)] @ w + residuals[:, 1]).exp()
    items = lltm.Items(b.numpy(), a.numpy(), np.zeros(12))
    person, item = np.indices((5, 12)).reshape(2, -1)
    blank = lltm.Responses(person, item, np.zeros(60), np.full(60, 20), rng.normal(size=5))
    correct = 20 / (1 + np.exp(-items.logit(blank)))
    answers = Answers(lltm.Responses(person, item, correct, blank.total, blank.ability), 12, 1)
    counts = level_log_probabilities(head[0].exp() * features @ v, cutpoints(head)).exp()
    objective = Joint(features, sd, answers, features, counts, 1.3)

    inverse = torch.autograd.functional.hessian(objective.loss, point).inverse()
    slopes = torch.autograd.functional.jacobian(
        lambda at: objective.items(objective.parameters(at))[0], point
    )
    ours = objective.curvature(point)
    assert_allclose(ours.solve(point), inverse @ point, atol=tolerance)
    assert_allclose(1 - ours.known().flat(), inverse.diagonal(), atol=tolerance)
    assert_allclose(
        ours.difficulty_variance(), (slopes @ inverse @ slopes.T).diag(), atol=tolerance
    )
