from itertools import pairwise

import numpy as np
import pytest

from ctestlab import pretrained
from ctestlab.calibration import prediction
from ctestlab.errors import InputError
from ctestlab.report.notes import authors_notes
from features.construction import gappable_words, standard_ctest
from features.passages import Passage, parse_passage

pytestmark = pytest.mark.usefixtures("model")


def make(passages, length=None, **order):
    return pretrained("en", length=length).gap(passages, **order)[next(iter(passages))]


def words(test):
    return [gap.word for gap in test.passage.gaps]


def test_without_a_target_it_is_the_standard_test(library):
    assert make(library).passage == standard_ctest(library["library"].text)


@pytest.mark.parametrize(("target", "gaps"), [(0.15, 20), (0.3, 20), (0.55, 20), (0.4, 7)])
def test_a_target_is_met_and_the_text_is_unchanged(library, target, gaps):
    test, text = make(library, target=target, gaps=gaps), library["library"].text
    assert test.error_rate == pytest.approx(target, abs=0.02)
    assert len(test.passage.gaps) == gaps
    assert parse_passage(test.passage.marked()).text == text
    assert test.passage.gaps[0].start >= text.index("The council")
    assert test.reach is None


def test_the_target_is_for_the_learners_named(library):
    weak, strong = (make(library, target=0.3, ability=ability) for ability in (-1, 1))
    letters = [sum(len(gap.endings[0]) for gap in t.passage.gaps) for t in (weak, strong)]
    assert letters[0] < letters[1]
    assert [weak.error_rate, strong.error_rate] == pytest.approx([0.3, 0.3], abs=0.02)


def test_gaps_are_spread_avoid_names_and_lie_near_the_target(library):
    standard = make(library)
    test = make(library, target=standard.error_rate)
    starts = [gap.start for gap in test.passage.gaps]
    first = library["library"].text.index("The council")
    quarters, _ = np.histogram(starts, 4, (first, len(test.passage.text)))
    assert quarters.min() >= 3
    assert not {"Margaret", "Wilson"} & set(words(test))
    assert test.gaps["error_rate"].std() < standard.gaps["error_rate"].std()


def test_names_give_way_to_the_target():
    text = "We met at ten. It is up to us to go to Christopher, or to be at an inn by the sea."
    test = make({"a": Passage(text)}, target=0.6, gaps=1, half_words=True)
    assert words(test) == ["Christopher"]
    assert "Names are gapped: Chris[topher] (gap 1)." in authors_notes(test)


@pytest.mark.parametrize("target", [0.2, 0.33])
def test_half_words_meets_the_target_by_choice_of_words_alone(library, target):
    test = make(library, target=target, half_words=True)
    assert set(test.passage.gaps) <= {word.gap() for word in gappable_words(test.passage.text)}
    assert test.error_rate == pytest.approx(target, abs=0.02)


@pytest.mark.parametrize(("target", "end"), [(0.01, 0), (0.99, 1)])
def test_out_of_reach_gives_the_nearest_test_and_a_true_range(library, target, end):
    test = make(library, target=target)
    assert test.error_rate == pytest.approx(test.reach[end], abs=0.001)
    assert f"{test.reach[0]:.2f} to {test.reach[1]:.2f}" in authors_notes(test)[0]
    assert len(test.passage.gaps) == 20
    assert make(library, target=test.reach[1 - end]).reach is None


def test_a_target_between_the_rates_of_a_single_gap_is_reported_as_missed(library):
    test = make(library, target=0.42, gaps=1)
    assert test.reach[0] < 0.42 < test.reach[1]
    assert "not every rate between" in authors_notes(test)[0]


@pytest.mark.parametrize("target", [None, 0.3])
def test_forced_and_forbidden_words(library, target):
    force, forbid = ["wilson", "MIND", "doesn't", "known"], ["the", "Council", "to"]
    test = make(library, target=target, force=force, forbid=forbid)
    assert {"Wilson", "mind", "doesn’t", "well-known"} <= set(words(test))
    assert not {"the", "council", "to"} & {word.lower() for word in words(test)}
    assert len(test.passage.gaps) == 20


def test_a_forbidden_word_that_is_absent_changes_nothing(library):
    assert make(library, forbid="zebra").passage == make(library).passage


def test_a_second_answer_is_avoided(library, model):
    word = max(words(make(library, target=0.4)), key=len)
    model[word] = [word[:-1] + "x"]
    test = make(library, target=0.4)
    assert word not in words(test)
    assert test.error_rate == pytest.approx(0.4, abs=0.02)


def test_a_second_answer_that_cannot_be_avoided_joins_the_key(library, model):
    model["roof"] = ["room"]
    test = make(library, target=0.3, force=["roof"])
    assert "ro[of|om]" in test.passage.marked()
    assert any("room for roof" in note for note in authors_notes(test))
    assert test.error_rate == pytest.approx(0.3, abs=0.02)


def test_the_standard_key_is_left_alone_but_rivals_are_named(library, model):
    model["council"] = ["country"]
    test = make(library)
    assert "cou[ncil]" in test.passage.marked()
    assert "Not in the key, but may fit: country for council (gap 1)." in authors_notes(test)


def test_a_standard_key_takes_another_spelling_that_fits(library, model):
    model["organised"] = ["organized"]
    test = make(library, force="organised")
    assert "orga[nised|nized]" in test.passage.marked()
    assert " ".join(authors_notes(test)).count("organized") == 1


def test_a_users_own_key_is_left_alone_but_another_spelling_is_named():
    notes = authors_notes(make({"a": parse_passage("We orga[nised] it.")}))
    assert "wrong unless you add them to the key: organized (American)" in notes[0]


@pytest.mark.parametrize(
    ("word", "length", "gap"),
    [
        ("organised", "shown", "[nised|nized]"),
        ("neighbours", "shown", "[bours]"),
        ("neighbours", "hidden", "[bours|bors]"),
    ],
)
def test_a_tuned_key_takes_just_the_spellings_that_can_be_written(library, word, length, gap):
    test = make(library, target=0.3, half_words=True, force=word, length=length)
    assert gap in test.passage.marked()


def test_the_standard_test_names_weak_gaps_and_a_target_skips_them():
    text = (
        "We went away. For two nights that hotel was awful, but it's near harbour steps, and every "
        "morning we watched small boats leave the harbour while children played outside."
    )
    passages, weak = {"a": Passage(text)}, {"two", "hotel", "it's", "harbour"}
    notes = " ".join(authors_notes(make(passages, gaps=6, force=list(weak))))
    assert all(gap in notes for gap in ("t[wo]", "ho[tel]", "i[t's]", "har[bour]"))
    for target in (0.1, 0.2, 0.35):
        test = make(passages, gaps=10, target=target)
        assert not weak & set(words(test))
        assert not any(len(g.word) > 4 and len(g.endings[0]) == 1 for g in test.passage.gaps)


def test_old_gaps_stay_until_new_ones_are_asked_for_and_their_key_survives(library):
    own = {"a": parse_passage(library["library"].text.replace("council", "co[uncil|unty|op]"))}
    assert make(own).passage == own["a"]
    assert "cou[ncil|nty]" in make(own, gaps=20).passage.marked()
    assert len(make(own, target=0.3).passage.gaps) == 20


def test_a_long_text_is_gapped_throughout_without_reading_every_word(library, monkeypatch):
    seen, predict = set(), prediction.predict_gaps

    def spy(bank, passages, ability):
        seen.update(gap.start for passage in passages.values() for gap in passage.gaps)
        return predict(bank, passages, ability)

    monkeypatch.setattr(prediction, "predict_gaps", spy)
    text = " ".join([library["library"].text] * 12)
    test = make({"long": Passage(text)}, target=0.3)
    edges = [0, *(gap.start for gap in test.passage.gaps), len(text)]
    assert max(b - a for a, b in pairwise(edges)) < len(text) / 4
    assert len(seen) <= 80
    assert test.error_rate == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize("target", [None, 0.3])
def test_every_unfit_passage_is_named(library, target):
    passages = library | {
        "short": Passage("It rained all day. We stayed at home."),
        "german": Passage("Gestern regnete es lange. Deshalb blieben wir zuhause. " * 12),
    }
    with pytest.raises(InputError) as error:
        make(passages, target=target)
    short, german = error.value.faults
    assert "'short'" in short and "too short for 20 gaps" in short
    assert "'german'" in german and "reads as German" in german and "--language en" in german


@pytest.mark.parametrize(
    ("order", "message"),
    [
        ({"target": 30}, "between 0 and 1"),
        ({"target": 0}, "between 0 and 1"),
        ({"target": float("nan")}, "between 0 and 1"),
        ({"gaps": 0}, "at least one gap"),
        ({"ability": float("inf")}, "logits"),
        ({"ability": "B3"}, "from A1 to C2"),
        ({"force": ["Roof"], "forbid": ["roof"]}, "both forced and forbidden"),
        ({"force": ["winter"]}, "after the first sentence"),
        ({"force": ["roof", "room"], "gaps": 1}, "2 forced words for 1 gaps"),
    ],
)
def test_a_senseless_order_is_refused(library, order, message):
    with pytest.raises(InputError, match=message):
        make(library, **order)
