import numpy as np
import pytest

from ctestlab.dimensions import match_paper
from ctestlab.dimensions.matching import PAPER_NAMES, congruence, paper_structure
from features.grammar import FEATURES


def test_all_the_papers_variables_are_counted():
    assert paper_structure().shape == (43, 6)
    assert set(paper_structure().index) <= set(FEATURES)


def test_congruence_is_a_cosine_and_not_a_correlation():
    assert congruence(np.array([[3.0], [4]]), np.array([[4.0], [3]])).item() == pytest.approx(0.96)


def test_only_a_true_match_takes_the_papers_name():
    paper = paper_structure().iloc[5:]
    ours = paper[[]].assign(F1=-0.5 * paper["D3"], F2=np.random.default_rng(0).normal(size=38))
    ours.loc["not_in_the_paper"] = 0.9
    pairs = match_paper(ours)
    assert pairs.loc["F1"].tolist() == ["D3", pytest.approx(1), -1, PAPER_NAMES["D3"]]
    assert pairs.loc["F2", "name"] == ""


def test_a_name_is_given_once_even_with_more_factors_than_the_paper():
    pairs = match_paper(paper_structure().assign(extra=lambda paper: paper["D1"] + 0.01))
    assert pairs["name"].tolist() == [*PAPER_NAMES.values(), ""]
