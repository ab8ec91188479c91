from itertools import permutations

import numpy as np
import pytest

from ctestlab import pretrained
from ctestlab.authoring.ctests import booklet_means, by_booklet, make_booklets
from ctestlab.authoring.order import Order
from ctestlab.datasets.sample_study import sample_passages
from ctestlab.errors import InputError
from ctestlab.placement.assembly import choose_booklets
from ctestlab.report import notes
from features.passages import Passage

pytestmark = pytest.mark.usefixtures("model")


@pytest.fixture(scope="module")
def candidates():
    sample = sample_passages().head(14)
    return dict(zip(sample["passage_id"], map(Passage, sample["text"]), strict=True))


def make(passages, texts, booklets=1, **order):
    return make_booklets(passages, Order(pretrained("en").bank, **order), texts, booklets)


def rates(tests):
    return [test.error_rate for test in tests.values()]


def test_one_booklet_rises_from_the_easiest_candidate_to_the_hardest(candidates):
    everything = rates(make(candidates, len(candidates)))
    chosen = rates(make(candidates, 4))
    assert len(chosen) == 4
    assert chosen == sorted(chosen)
    assert (chosen[0], chosen[-1]) == (min(everything), max(everything))


@pytest.mark.parametrize("target", [None, 0.3])
def test_parallel_booklets_are_equal_and_share_no_text(candidates, target):
    tests = make(candidates, 3, 2, target=target)
    assert [test.booklet for test in tests.values()] == [1, 1, 1, 2, 2, 2]
    assert all(rates(booklet) == sorted(rates(booklet)) for booklet in by_booklet(tests).values())
    first, second = booklet_means(tests).values()
    assert first == pytest.approx(second, abs=0.02)
    if target:
        assert rates(tests) == pytest.approx([0.2, 0.3, 0.4] * 2, abs=0.02)


def test_arranging_finds_the_most_even_split_of_few_texts():
    given = np.array([0.1, 0.14, 0.3, 0.36, 0.5, 0.62])
    chosen = choose_booklets(given, np.zeros(6), np.array([0.12, 0.34, 0.56]), 2, tuned=False)
    best = min(abs(sum(order[:3]) - sum(order[3:])) for order in permutations(given))
    assert sorted(chosen.ravel()) == list(range(6))
    assert np.ptp(given[chosen].sum(axis=1)) == pytest.approx(best)


@pytest.mark.parametrize("target", [None, 0.3])
@pytest.mark.parametrize("parallel", [1, 2])
def test_the_texts_own_difficulties_rise_too(candidates, monkeypatch, target, parallel):
    own = dict(zip(candidates, np.random.default_rng(0).normal(size=len(candidates)), strict=True))
    monkeypatch.setattr(Order, "predict_difficulty", lambda _, ids: [own[id_] for id_ in ids])
    tests = make(candidates, 3, parallel, target=target, gaps=10)
    for booklet in by_booklet(tests).values():
        assert rates(booklet) == sorted(rates(booklet))
        assert list(booklet) == sorted(booklet, key=own.get)


def test_a_harder_text_that_must_come_first_is_named(candidates, monkeypatch):
    easy, hard = make(candidates, 2)
    monkeypatch.setattr(Order, "predict_difficulty", lambda *_: [2.0, 0.0])
    two = {id_: candidates[id_] for id_ in (easy, hard)}
    assert list(tests := make(two, 2)) == [easy, hard]
    assert f"'{easy}' comes before '{hard}'" in " ".join(notes.tests_summary(tests))
    assert list(make(two, 2, target=0.3)) == [hard, easy]


def test_unequal_booklets_are_refused(candidates):
    easiest, *_, hardest = make(candidates, 2)
    with pytest.raises(InputError, match=r"no parallel booklets.*target"):
        make({id_: candidates[id_] for id_ in (easiest, hardest)}, 1, 2)


def test_unfit_and_repeated_candidates_are_left_out(library):
    given = library | {"copy": library["library"], "short": Passage("It rained. We went home.")}
    with pytest.warns(UserWarning) as warned:
        assert list(make(given, 1)) == ["library"]
    assert ["left out" in str(warning.message) for warning in warned] == [True, True]
    with pytest.raises(InputError, match="needs 2 texts, and 1 of the 3"):
        make(given, 2)
