import math

import pytest

from features.surface import SURFACE_FEATURES, is_english, sentences, surface_features


def measures(text):
    return dict(zip(SURFACE_FEATURES, surface_features([text])[0], strict=True))


def test_lengths_are_counted_by_sentence():
    found = measures("The dog ran, and we ran too. It was wet.")
    assert found["log_sentence_length"] == pytest.approx(math.log(5))
    assert found["log_longest_sentence"] == pytest.approx(math.log(7))
    assert found["word_length"] == pytest.approx(2.8)
    assert found["commas"] == pytest.approx(math.log(1.5))


def test_a_text_said_twice_is_no_harder():
    text = "The committee reluctantly ratified the amendment."
    assert measures(f"{text} {text}") == pytest.approx(measures(text))


def test_a_rare_name_is_not_a_rare_word():
    assert measures("We saw Okonkwo there.")["share_below_3.0"] == 0
    assert measures("We saw quagmires there.")["share_below_3.0"] == 0.25


def test_titles_and_initials_end_no_sentence():
    assert len(sentences("Dr. Lee met J. Smith. “Who?” She knew.")) == 3


@pytest.mark.parametrize("text", ["", "1 2 3", "你好"])
def test_a_text_with_no_english_word_still_has_finite_measures(text):
    assert all(map(math.isfinite, measures(text).values()))


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("The weather was fine, so we walked along the river to the old mill.", True),
        ("Das Wetter war schön, also gingen wir am Fluss entlang zur alten Mühle.", False),
        ("Il faisait beau, alors nous avons marché le long de la rivière.", False),
        ("Het was mooi weer, dus we liepen langs de rivier naar de oude molen.", False),
    ],
)
def test_english_is_told_from_its_neighbours(text, english):
    assert is_english(text) is english
