"""What dictionaries and counts say about a word. Words are in lower case throughout."""

import math
import re
from collections import Counter
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import wordfreq

from features.languages.general import dictionary

DATA = Path(__file__).parent / "data"
EDGE = "<edge>"  # the tag before and after a sentence
RAREST_ZIPF = 1.0  # where wordfreq's list ends

_LISTED = 60_000  # words, about as many as the English table has
_SPHINX_UNIT = math.log10(1.0001)
_RAREST_LOG10 = -8.0
_ENDINGS = {
    "s": ("NNS", "VBZ"),
    "ed": ("VBD", "VBN"),
    "ing": ("VBG",),
    "er": ("JJR", "RBR"),
    "est": ("JJS",),
    "ly": ("RB",),
}


def read_table(name: str) -> pd.DataFrame:
    """Read one of the tables that scripts/derive_gap_tables.py writes."""
    return pd.read_csv(DATA / f"{name}.tsv.gz", sep="\t", keep_default_na=False, na_values=[""])


@cache
def _column(name: str) -> dict:
    return _words()[name].dropna().to_dict()


@cache
def _words() -> pd.DataFrame:
    return read_table("words").set_index("word")


@cache
def starting_with(prefix: str, language: str = "en") -> tuple[str, ...]:
    """Return the listed words that start with the prefix, commonest first."""
    if len(prefix) < 2:
        return tuple(_by_letter(language).get(prefix, ()))
    return tuple(word for word in starting_with(prefix[:-1], language) if word.startswith(prefix))


@lru_cache(maxsize=4096)
def completions(prefix: str, language: str = "en") -> tuple[np.ndarray, np.ndarray]:
    """Return the listed words that are longer than the prefix and start so, and their `zipf`."""
    words = [word for word in starting_with(prefix, language) if word != prefix]
    return np.array(words, str), np.array([zipf(word, language) for word in words])


@cache
def _by_letter(language: str) -> dict[str, list[str]]:
    words = {"": _word_list(language)}
    for word in words[""]:
        words.setdefault(word[0], []).append(word)
    return words


def _word_list(language: str) -> list[str]:
    """English has its table. Another language has its spelling dictionary's commonest words."""
    if language == "en":
        return _words().index.tolist()
    shares = wordfreq.get_frequency_dict(language)
    known = [(-shares.get(word.casefold(), 0), word) for word in dictionary(language)]
    return [word for share, word in sorted(known) if share and word.isalpha()][:_LISTED]


def listed(column: str, *forms: str, default: float = 0.0) -> float:
    """Look up the first of the forms that has a value in the word table."""
    values = _column(column)
    return next((float(values[form]) for form in forms if values.get(form)), default)


@cache
def zipf(word: str, language: str = "en") -> float:
    """Return log10 of the uses in a billion words: 7 for *the*, 3 for a rare word."""
    shares = wordfreq.get_frequency_dict(language)
    frequency = shares.get(word) or wordfreq.word_frequency(word, language)
    return max(RAREST_ZIPF, math.log10(frequency) + 9) if frequency else RAREST_ZIPF


def spoken_zipf(word: str) -> float:
    """Return `zipf` in English speech, by a speech recogniser's language model."""
    return max(RAREST_ZIPF, _trigram_model().prob([word]) * _SPHINX_UNIT + 9)


def level_by_frequency(frequency: float) -> float:
    """Guess a word's level, from 1 (A1) to 6 (C2), from its `zipf`."""
    return min(6.0, max(1.0, 11 - 2 * frequency))


def native_frequencies(language: str) -> dict[str, float]:
    """Return the common words of a language, such as ``de``, with their shares of all words."""
    if language not in (known := sorted(wordfreq.available_languages("small"))):
        raise ValueError(f"There is no word list for {language!r}. Use {', '.join(known)}.")
    return wordfreq.get_frequency_dict(language, "small")


def native_zipf(word: str, language: str) -> float:
    """Return `zipf` in another language, or 0 if the word is not among its common ones."""
    return math.log10(native_frequencies(language).get(word, 1e-9)) + 9


@cache
def pronunciations() -> dict[str, str]:
    """Return the CMU dictionary's sounds for each word, separated by spaces."""
    import pocketsphinx

    path = Path(pocketsphinx.get_model_path("en-us/cmudict-en-us.dict"))
    return dict(line.split(" ", 1) for line in path.read_text(encoding="utf-8").splitlines())


@cache
def _trigram_model() -> Any:
    import pocketsphinx

    return pocketsphinx.NGramModel.readfile(pocketsphinx.get_model_path("en-us/en-us.lm.bin"))


def trigram(before: str, word: str, after: str) -> float:
    """Return log10 P(word, after | before); ``<s>`` and ``</s>`` are a sentence's edges."""
    model = _trigram_model()
    steps = model.prob([word, before]), model.prob([after, word, before])
    return sum(max(_RAREST_LOG10, step * _SPHINX_UNIT) for step in steps)


@cache
def _tag_counts() -> Counter[tuple[str, ...]]:
    """Count each sequence, and its parts with ``""`` for any tag."""
    counts: Counter[tuple[str, ...]] = Counter()
    for before, tag, after, count in read_table("tags").itertuples(index=False):
        for key in product((before, ""), (tag, ""), (after, "")):
            counts[key] += count
    return counts


@cache
def tag_sequence(before: str, tag: str, after: str) -> float:
    """Return the probability of three part-of-speech tags in a row, smoothed by their pairs."""
    counts = _tag_counts()
    from_pairs = (counts[before, tag, ""] + 0.5) * (counts["", tag, after] + 0.5)
    from_pairs /= counts["", tag, ""] + 25
    return (0.8 * counts[before, tag, after] + 0.2 * from_pairs) / counts["", "", ""]


@cache
def _tag_shares(word: str) -> dict[str, float]:
    pairs = [pair.rsplit(":", 1) for pair in _column("tags").get(word, "NNP:1").split()]
    return {tag: int(count) / sum(int(count) for _, count in pairs) for tag, count in pairs}


def tag_share(word: str, *tags: str) -> float:
    """Return the share of a listed word's uses that have one of these Penn tags, else 0."""
    return sum(_tag_shares(word).get(tag, 0.0) for tag in tags) * (word in _column("tags"))


def bare_forms(word: str) -> list[str]:
    """Return what a regularly inflected English word, or an adverb in *-ly*, may be made from."""
    stems = [word.removesuffix("'s")] if word.endswith("'s") else []
    for ending, tags in _ENDINGS.items():
        if word.endswith(ending) and tag_share(word, *tags) > 0.2:
            stem = word.removesuffix(ending)
            stems += [stem, stem + "e", re.sub(r"ie?$", "y", stem), re.sub(r"(.)\1$", r"\1", stem)]
            stems += [stem[:-1]] if word.endswith("es") else []
    return [stem for stem in stems if stem != word and listed("senses", stem)]


@lru_cache(maxsize=100_000)
def syntactic_fit(before: str, word: str, after: str) -> float:
    """Return log10 of how much likelier the word's possible tags make the neighbouring ones."""
    counts = _tag_counts()
    given_word = sum(
        share * tag_sequence(before, tag, after) / (counts["", tag, ""] + 25)
        for tag, share in _tag_shares(word).items()
    )
    return math.log10(given_word * counts["", "", ""] ** 2 / (counts[before, "", after] + 0.5))
