"""What makes a gapped word hard wherever it stands."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from features.gaps import lexicon, spelling
from features.gaps.language_model import log_odds
from features.gaps.model.reading import is_form_of
from features.gaps.model.rivals import half_word_pull
from features.gaps.model.terms import Terms

OF_WORD = Terms()
term = OF_WORD.add


class Word(NamedTuple):
    """A solution and its prefix in lower case, with the conditions of the test."""

    text: str
    prefix: str
    length: str = "shown"
    first_language: str | None = None
    language: str = "en"

    @property
    def ending(self) -> str:
        return self.text[len(self.prefix) :]

    @property
    def zipf(self) -> float:
        return lexicon.zipf(self.text, self.language)


@lru_cache(maxsize=200_000)
def word_measures(word: Word, names: tuple[str, ...] | None = None) -> dict[str, float]:
    """Return the named measures of `OF_WORD`, by default all that the word's language has."""
    return {
        name: float(OF_WORD[name].measure(word))
        for name in (OF_WORD if names is None else names)
        if word.language == "en" or not OF_WORD[name].english_only
    }


@term("word", 0.8, 1.0, "rare word", "common word")
def rarity(word: Word) -> float:
    """6 − Zipf, and at least 0."""
    return max(6 - word.zipf, 0)


@term("word", 1.3, 0.9, "many letters missing", "few letters missing")
def missing_letters(word: Word) -> float:
    """Log2 of the number of characters to be written."""
    return math.log2(max(1, len(word.ending)))


@term("word", 1.2, -1.9, "a familiar beginning", "a beginning that tells little")
def prefix_as_word(word: Word) -> float:
    """The prefix's own Zipf if it has three letters or more, else 0."""
    return lexicon.zipf(word.prefix, word.language) if len(word.prefix) > 2 else 0


@term("word", 0.0, 0.1, "an apostrophe in the ending", "no apostrophe")
def apostrophe(word: Word) -> float:
    """1 if the ending has one."""
    return "'" in word.ending


@term("rivals", -0.5, 3.3, "commoner words begin alike", "the commonest word that begins so")
def commoner_words(word: Word) -> float:
    """The log odds, by frequency alone and within ±6, of the other words that fit."""
    _, lengths, scores = _by_frequency(word)
    return _odds_against(scores[(lengths == len(word.text)) | (word.length == "hidden")])


@term("rivals", 0.3, 0.8, "another form of the word is commoner", "the word's usual form")
def other_forms(word: Word) -> float:
    """ln(1 + the odds, by frequency, of its other forms that are not too long for the blanks)."""
    words, lengths, scores = _by_frequency(word)
    is_form = np.strings.startswith(words, word.text[:4])
    is_form[is_form] = [is_form_of(word.text, other) for other in words[is_form]]
    is_form &= (lengths <= len(word.text)) | (word.length == "hidden")
    return np.logaddexp(0, _odds_against(scores[is_form]))


@term("word", 0.3, -0.45, "like a word of the first language", "no cognate")
def cognate(word: Word) -> float:
    """1 if it has five letters or more, and is 0.75 alike to a word of the first language."""
    if word.first_language is None or word.first_language == word.language:
        return math.nan
    return len(word.text) >= 5 and bool(
        spelling.cognate_similarity(word.text, word.first_language, word.language, 0.75)
    )


@term("word", 0.2, -0.45, "used in the first language too", "no loanword")
def loanword(word: Word) -> float:
    """2, less the Zipf by which the same spelling is rarer in the first language; from 0 to 2."""
    if word.first_language is None or word.first_language == word.language:
        return math.nan
    return 2 - max(0, min(word.zipf - lexicon.native_zipf(word.text, word.first_language), 2))


@term("word", 1.8, 1.2, "learnt late", "learnt early", english_only=True)
def level(word: Word) -> float:
    """The level at which the word is learnt, from 1 (A1) to 6 (C2)."""
    return lexicon.listed("level", word.text, default=lexicon.level_by_frequency(word.zipf))


@term("word", 0.4, 0.5, "no beginner's word", "a beginner's word", english_only=True)
def beyond_a1(word: Word) -> float:
    """0 if the word is learnt at A1, and 1 if at A2 or later."""
    return min(1, level(word) - 1)


@term("word", 0.2, 0.5, "its ending is easily left off", "no ending to forget", english_only=True)
def bare_form(word: Word) -> float:
    """ln(1 + the odds, by frequency, of its uninflected form), if that completes the prefix too."""
    forms = [form for form in lexicon.bare_forms(word.text) if form[:-1].startswith(word.prefix)]
    return math.log1p(max((10 ** (lexicon.zipf(form) - word.zipf) for form in forms), default=0))


@term("word", 0.0, -0.2, "a well-known name", "no name", english_only=True)
def known_name(word: Word) -> float:
    """1 if the word table has it mostly as a name."""
    return lexicon.tag_share(word.text, "NNP", "NNPS") > 0.5


@term("word", 0.1, 0.2, "bookish word", "everyday word", english_only=True)
def bookishness(word: Word) -> float:
    """Zipf less the Zipf in speech, within ±1."""
    return max(-1, min(word.zipf - lexicon.spoken_zipf(word.text), 1))


@term("word", 1.3, 0.6, "unusual spelling", "plain spelling", english_only=True)
def odd_spelling(word: Word) -> float:
    """−log10 probability of the ending's least expected letter, among basic words."""
    return -min(spelling.letter_log_probabilities(word.text)[len(word.prefix) :])


def _odds_against(scores: np.ndarray) -> float:
    return -log_odds(scores, np.arange(len(scores)) == 0)


@lru_cache(maxsize=4)
def _by_frequency(word: Word) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the solution and the prefix's other words, with their lengths and log frequencies."""
    listed, zipfs = lexicon.completions(word.prefix, word.language)
    others = listed != word.text
    words = np.append(word.text, listed[others])
    scores = np.log(10) * np.r_[word.zipf, zipfs[others]]
    lengths = np.strings.str_len(words)
    return words, lengths, scores + (word.length == "hidden") * half_word_pull(lengths, word.prefix)
