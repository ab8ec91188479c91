import subprocess
import sys

import numpy as np
import torch
from numpy.testing import assert_allclose
from scipy import integrate, special, stats

import lltm
from lltm import likelihood, tensors


def tensor(*values):
    return torch.tensor(values, dtype=torch.float64)


def test_binomial_is_that_of_gaps_taken_one_by_one():
    ours = tensors.binomial(tensor(0.4, -2), tensor(7, 0), tensor(20, 5))
    theirs = stats.binom.logpmf([7, 0], [20, 5], special.expit([0.4, -2])).sum()
    assert_allclose(ours, theirs - np.log(special.comb(20, 7)))


def test_continuous_bernoulli_is_a_density():
    def density(share):
        return tensors.continuous_bernoulli(tensor(1.3), tensor(share), tensor(1)).exp().item()

    assert_allclose(integrate.quad(density, 0, 1)[0], 1)


def test_level_probabilities_are_differences_of_logistic_curves():
    cutpoints = tensor(-2, -1, 0, 0.5, 3)
    ours = tensors.level_log_probabilities(tensor(0.3), cutpoints).exp()[0]
    assert_allclose(ours, np.diff(special.expit(cutpoints.numpy() - 0.3), prepend=0, append=1))


def test_level_probabilities_stay_finite_far_out():
    logs = tensors.level_log_probabilities(tensor(-900, 900), tensor(-2, -1, 0, 1, 2))
    assert logs.isfinite().all()
    assert_allclose(logs.logsumexp(dim=1), 0, atol=1e-12)


def test_the_grid_integrates_abilities_out():
    a, b = tensor(0.8, 1.5), tensor(-0.5, 1)
    grid = likelihood.AbilityGrid(lltm.Responses([0, 0], [0, 1], [6, 2], [10, 10]), 2, 0.2, 1.3)

    def joint(ability):
        answers = tensors.binomial(a * (ability - b), tensor(6, 2), tensor(10, 10))
        return answers.exp().item() * stats.norm.pdf(ability, 0.2, 1.3)

    exact = integrate.quad(joint, -9, 9, epsabs=0)[0]
    assert_allclose(tensors.Marginal.apply(grid, b, a, 1).exp(), exact, rtol=1e-5)
    inputs = grid, b.requires_grad_(), a.requires_grad_(), 1.4
    assert torch.autograd.gradcheck(tensors.Marginal.apply, inputs)


def test_gaps_are_fitted_and_people_scored_without_torch():
    program = """
import sys, lltm
answers = lltm.Responses([0, 0, 1, 1], [0, 1, 0, 1], [1, 0, 1, 1], [1, 1, 1, 1])
lltm.estimate_abilities(answers, lltm.fit_gaps([0, 0], answers).items)
sys.exit("torch" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
