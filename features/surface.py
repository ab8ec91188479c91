"""Length, word-frequency and word-level measures of a sentence or passage. They need no parser."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from features.languages import ENGLISH, Language, detect_language, get_language

__all__ = ["SURFACE_FEATURES", "surface_features"]

_RARE_BELOW = (3.0, 4.0, 4.5, 5.0)  # Zipf values: 3 is once in a million words, 5 a hundred times
_FUNCTION_WORD = 5.7
_FAMILIAR, _CERTAIN = 5.5, 8.0  # Zipf values from which rarity and surprise are measured
_LEVELS_FROM = {"a2": 1.5, "b1": 2.5, "b2": 3.5, "c1": 4.5}  # cefrpy counts A1 as 1

SURFACE_FEATURES = (
    "log_sentence_length",
    "log_longest_sentence",
    "word_length",
    "long_words",
    "mean_zipf",
    "content_zipf",
    "rarest_zipf",
    *(f"share_below_{zipf}" for zipf in _RARE_BELOW),
    *(f"log_count_below_{zipf}" for zipf in _RARE_BELOW),
    "mean_word_level",
    *(f"log_count_from_{level}" for level in _LEVELS_FROM),
    "names",
    "commas",
)
# Those that need no list of English words by level, and five more that suit any language.
PORTABLE_FEATURES = (
    *(name for name in SURFACE_FEATURES if not re.search("level|from|longest", name)),
    "log_letters",
    "log_long_words",
    "log_surprise",
    "log_rarity",
    "numbers",
)


def surface_features(texts: Sequence[str]) -> np.ndarray:
    """Return shape (texts, 22), with columns as in `SURFACE_FEATURES`.

    Counts are per sentence, so that a longer text does not look harder. Names are left out of
    the frequencies: they are rare but not hard.
    """
    return _table(texts, ENGLISH, SURFACE_FEATURES)


def portable_features(texts: Sequence[str], language: Language) -> np.ndarray:
    """Return shape (texts, 21) for texts in any language, with columns `PORTABLE_FEATURES`."""
    return _table(texts, language, PORTABLE_FEATURES)


def sentences(text: str, language: Language = ENGLISH) -> list[list[str]]:
    """Split a text into sentences of words."""
    return [words for words in map(language.words, language.sentences(text)) if words]


def zipf(word: str, language: str = "en") -> float:
    """Return log10 of the word's frequency in a billion words; 0 if it is unknown."""
    return get_language(language).zipf(word)


def is_english(text: str) -> bool:
    """Say whether a text reads as English."""
    return detect_language(text) == ENGLISH


@cache
def _word_level(word: str) -> float | None:
    return _level_list().get_average_word_level_float(word.lower()) if word.isascii() else None


@cache
def _level_list() -> Any:
    from cefrpy import CEFRAnalyzer

    return CEFRAnalyzer()


def _table(texts: Sequence[str], language: Language, names: Sequence[str]) -> np.ndarray:
    rows = (_measures(text, language) for text in texts)
    return np.array([[row[name] for name in names] for row in rows]).reshape(-1, len(names))


def _is_ordinary(word: str, opens_sentence: bool, language: Language) -> bool:
    """Tell a word from a name. A capital marks a name, unless the word is common enough."""
    if not word[0].isupper() or language.zipf(word) > (3.5 if opens_sentence else _FUNCTION_WORD):
        return True
    return language.capital_nouns and language.is_word(word)


def _measures(text: str, language: Language) -> dict[str, float]:
    split = sentences(text, language) or [["a"]]
    words = [word for sentence in split for word in sentence]
    ordinary = [
        word
        for sentence in split
        for place, word in enumerate(sentence)
        if _is_ordinary(word, place == 0, language)
    ] or words
    lengths = np.array([len(word) for word in ordinary])
    zipfs = np.array([language.zipf(word) for word in ordinary]).clip(min=1.5)
    content = zipfs[zipfs < _FUNCTION_WORD]

    def log_per_sentence(count: float | np.generic) -> float:
        return np.log1p(np.divide(count, len(split)))

    measures = {
        "log_sentence_length": np.log(len(words) / len(split)),
        "log_longest_sentence": np.log(max(map(len, split))),
        "word_length": lengths.mean(),
        "long_words": (lengths >= 8).mean(),
        "mean_zipf": zipfs.mean(),
        "content_zipf": content.mean() if len(content) else _FUNCTION_WORD,
        "rarest_zipf": np.sort(zipfs)[: len(split)].mean(),
        "names": 1 - len(ordinary) / len(words),
        "commas": log_per_sentence(len(re.findall("[,;:]", text))),
        "log_letters": log_per_sentence(lengths.sum()),
        "log_long_words": log_per_sentence(np.sum(lengths >= 8)),
        "log_surprise": log_per_sentence(np.sum(_CERTAIN - zipfs)),
        "log_rarity": log_per_sentence(np.sum((_FAMILIAR - zipfs).clip(min=0))),
        "numbers": log_per_sentence(len(re.findall(r"\d+", text))),
    }
    for limit in _RARE_BELOW:
        measures[f"share_below_{limit}"] = np.sum(zipfs < limit) / len(words)
        measures[f"log_count_below_{limit}"] = log_per_sentence(np.sum(zipfs < limit))
    if language == ENGLISH:
        levels = np.array([level for word in ordinary if (level := _word_level(word))] or [1.0])
        measures["mean_word_level"] = levels.mean()
        for name, least in _LEVELS_FROM.items():
            measures[f"log_count_from_{name}"] = log_per_sentence(np.sum(levels >= least))
    return measures
