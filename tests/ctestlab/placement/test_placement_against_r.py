"""The values come from reference/placement.R, which counts from 1."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from ctestlab.placement import Pool, Rules, Selector
from ctestlab.placement.assembly import Focus, choose_forms, largest_difference
from ctestlab.placement.contrasting import contrasting_groups, memberships

R = json.loads((Path(__file__).parent / "reference" / "placement.json").read_text())
POOL = Pool(np.array(R["difficulty"]))


def test_information_and_expected_scores_are_mirts():
    abilities = np.array(R["abilities"])
    assert_allclose(POOL.information(abilities), R["information"], atol=1e-5)
    assert_allclose(POOL.expected_scores(abilities), R["expected"], atol=1e-5)


def test_abilities_and_errors_are_mirts():
    taken = np.array(R["taken"]) - 1
    standing = POOL.standing(taken, np.reshape(R["marks"], (*taken.shape, -1)))
    assert_allclose(standing.ability, R["ability"], atol=1e-5)
    assert_allclose(standing.se, R["se"], atol=1e-5)


@pytest.mark.parametrize(
    ("name", "stop"),
    # A two-sided 80% interval clears the cut when one side of it is 90% likely.
    [("by_se", {"se": 0.45}), ("by_band", {"confidence": 0.9})],
)
def test_the_same_items_and_the_same_end_as_mirtcat(name, stop):
    answers, given = np.array(R["answers"]), [[] for _ in R[name]]

    def answer(who, items):
        for person, item in zip(who, items, strict=True):
            given[person].append(item + 1)
        return answers[who, items, None]

    selector = Selector(Pool(np.c_[R["items"]]), Rules(among=1, most=30, **stop), [0.3])
    ours, theirs = selector.run(len(answers), answer), pd.DataFrame(R[name])
    assert given == theirs["items"].tolist()
    assert_allclose(ours[["ability", "se"]], theirs[["ability", "se"]], atol=1e-4)


def test_forms_are_as_informative_as_lpsolves_best():
    about = pd.DataFrame({"source": R["source"], "seen": 0})
    ours = choose_forms(POOL, 2, 4, Focus.at_cuts(np.zeros(1)), about)
    at_cut = POOL.information(np.zeros(1))
    assert at_cut[ours].sum() == pytest.approx(at_cut[np.array(R["forms"]) - 1].sum(), rel=0.002)
    assert largest_difference(POOL, ours) < 1


def test_cuts_are_those_of_glm():
    groups = R["groups"]
    ability, course = pd.Series(groups["ability"]), pd.Series(groups["course"]).map(str)
    cuts = contrasting_groups(ability, memberships(ability, course))
    assert_allclose(cuts["lower"][1:], groups["cuts"], atol=0.002)
