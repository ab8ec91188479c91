import math
import subprocess
import sys

import pytest

from features.gaps import gap_features
from features.gaps.language_model import MODEL
from features.gaps.model import rivals
from features.gaps.model.measures import gap_measures
from features.gaps.model.reading import is_form_of
from features.gaps.model.word import Word, word_measures
from features.gaps.slot import Slot, cloze
from features.passages import parse_passage


def measures(marked, **options):
    return gap_measures({"p": parse_passage(marked)}, **options)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [("predict", "predicted", True), ("city", "city", True), ("the", "then", False),
     ("general", "generous", False), ("conform", "confusion", False)],
)  # fmt: skip
def test_forms_of_a_word_differ_by_an_ending(first, second, expected):
    assert is_form_of(first, second) == expected


def test_words_of_other_lengths_compete_only_where_the_length_is_hidden():
    shown, hidden = (
        word_measures(Word("additions", "addi", length)) for length in ("shown", "hidden")
    )
    assert hidden["commoner_words"] > max(shown["commoner_words"], 0)


def test_a_cognate_depends_on_both_languages():
    assert word_measures(Word("information", "infor", first_language="de"))["cognate"] == 1
    assert word_measures(Word("yesterday", "yest", first_language="de"))["cognate"] == 0
    assert word_measures(Word("problème", "prob", "shown", "en", "fr"))["cognate"] == 1
    assert math.isnan(word_measures(Word("garten", "gar", "shown", "de", "de"))["cognate"])


@pytest.mark.parametrize(
    ("language", "marked", "word", "before"),
    [
        ("de", "Die Kaffeemasc[hine] läuft.", "maschine", "Die Kaffee-"),
        ("fr", "Toute l'an[née] il pleut.", "année", "Toute l'"),
        ("en", "A well-kn[own] man.", "known", "A well-"),
    ],
)
def test_the_part_shown_whole_is_context(language, marked, word, before):
    slot = Slot(parse_passage(marked), 0, language=language)
    assert slot.word == word
    assert cloze([slot], 0, len(slot.text)).stretches[0] == before


def test_a_german_gap_has_german_rivals():
    # The English model stands in, so that the tests download no other.
    table = measures("Er spielt mit d[em] Hund.", language="de", model=MODEL)
    assert {"der", "den", "das"} < set(table["rivals"].iloc[0].words)
    assert "level" not in table


def test_a_word_that_stands_whole_can_be_copied():
    table = measures("Mr Kronenberger sells lanterns. Kronen[berger] lit a lan[tern] fo[rever].")
    assert table[["copied", "copied_name"]].to_numpy().tolist() == [[1, 1], [1, 0], [0, 0]]


def test_a_reading_is_kept_on_disk_even_if_the_key_grows(monkeypatch):
    first = measures("Scientists have ma[ny] tools.")
    monkeypatch.setattr(rivals, "read_gaps", lambda *_, **__: pytest.fail("read again"))
    wider = measures("Scientists have ma[ny|de] tools.")
    assert wider["unexpected"].tolist() == first["unexpected"].tolist()
    assert wider["rivals"].iloc[0].accepted.sum() == 2


def test_features_of_either_system_come_by_name_in_the_order_asked():
    passages = {"p": parse_passage("The d[og] wagged i[ts] tail.")}
    table = gap_features(passages, names=["rarity", "content_word", "surprise", "frequency"])
    assert list(table) == ["rarity", "content_word", "surprise", "frequency"]
    assert table["content_word"].tolist() == [1, 0]
    assert table["rarity"].iloc[0] == pytest.approx(6 - table["frequency"].iloc[0])


def test_counting_words_loads_no_model():
    program = (
        "import sys; from features.gaps import gap_features;"
        "from features.passages import parse_passage;"
        "passages = {'p': parse_passage('Der Hu[nd] bellt.')};"
        "print(*gap_features(passages, names=['frequency', 'rarity'], language='de').iloc[0]);"
        "assert not {'torch', 'spacy'} & set(sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert list(map(float, printed.split())) == pytest.approx([4.9, 1.1], abs=0.2)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"names": ["cognate"]}, "first language"), ({"names": ["senses"], "language": "de"}, "only")],
)
def test_a_feature_that_cannot_be_measured_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        gap_features({}, **options)


def test_the_strongest_rivals_are_outside_the_key():
    [own] = measures("Scientists have ma[ny] tools.")["rivals"]
    [wider] = measures("Scientists have ma[ny|de] tools.")["rivals"]
    assert own.strongest()[0] == "made"
    assert not {"many", "made"} & set(wider.strongest(0))


def test_a_rival_with_an_apostrophe_is_not_named():
    [gap] = measures("Bees are useful. They ca[rry] pollen.")["rivals"]
    assert "can't" in gap.words
    assert "can't" not in gap.strongest(0)


def test_an_ending_counts_only_where_the_bare_form_would_complete_the_prefix():
    def bare_form(word, prefix):
        return word_measures(Word(word, prefix))["bare_form"]

    assert min(bare_form("harder", "har"), bare_form("studies", "stu")) > 1
    assert bare_form("harder", "hard") == bare_form("thing", "th") == bare_form("news", "ne") == 0


def test_the_retired_measures_keep_their_values():
    """Never regenerate these: stored calibrations have weights for them."""
    names = ["rivalry", "rivalry_of_any_length", "surprise", "unsolved_neighbours"]
    table = measures("Scientists have ma[ny] tools f[or] dating skel[etons].", names=names)
    stored = [
        0.722,
        1.046,
        7.189,
        0.147,
        -3.893,
        -2.958,
        0.881,
        0.533,
        -2.772,
        -0.597,
        9.886,
        0.102,
    ]
    assert table[names].to_numpy().ravel() == pytest.approx(stored, abs=0.002)
