from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit

import lltm

WEIGHTS = np.array([0.7, -0.4, 0.2, 0.0])
CUTPOINTS = np.array([-1.5, -0.7, 0.0, 0.7, 1.5])


def _simulate(
    items=60, people=600, each=6, residual_sd=0.0, luck_sd=0.0, slope=0.0, texts=400, seed=0
):
    """Passages of 20 gaps. ``luck_sd`` is shared by one person's gaps in one passage, and
    ``slope`` is the first feature's weight in the log discrimination."""
    rng = np.random.default_rng(seed)
    features, ability = rng.normal(size=(items, 4)), rng.normal(size=people)
    difficulty = features @ WEIGHTS + rng.normal(0, residual_sd, items)
    discrimination = np.exp(slope * features[:, 0])
    person = np.repeat(np.arange(people), each)
    item = rng.random((people, items)).argsort(axis=1)[:, :each].ravel()
    logit = discrimination[item] * (rng.normal(ability[person], luck_sd) - difficulty[item])
    total = np.full(len(item), 20)
    labelled = rng.normal(size=(texts, 4))
    levels = np.searchsorted(CUTPOINTS, labelled @ WEIGHTS + rng.logistic(size=texts) / 3)
    return SimpleNamespace(
        features=features,
        responses=lltm.Responses(person, item, rng.binomial(total, expit(logit)), total, ability),
        labels=lltm.Labels(labelled, levels),
        items=lltm.Items(difficulty, discrimination, np.zeros(items)),
        weights=WEIGHTS,
        cutpoints=CUTPOINTS,
        level_slope=3,
    )


@pytest.fixture
def simulate():
    return _simulate
