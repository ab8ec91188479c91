"""Words that are typed from a hint in one's first language, their first letter and their length."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd
import wordfreq
from rapidfuzz.distance import JaroWinkler, Levenshtein, Prefix

from ctestlab.datasets.public.kvl import load_kvl
from ctestlab.datasets.sources import PUBLIC, find_source
from ctestlab.study import LEVELS
from features.embeddings import embed
from features.gaps import lexicon, spelling

FIRST_LANGUAGES = {"es": "Spanish", "de": "German", "zh": "Mandarin"}
_OTHER_LANGUAGES = ("fr", "it", "pt", "nl", "ru", "ja", "pl", "sv")
_CLASSES = ("noun", "verb", "adjective", "adverb")
_ASIDE = re.compile(r"[(（].*?[)）]")
_SOUNDS_ALIKE = str.maketrans("kzy", "cci")


def load_words(study: str, seed: int) -> tuple[dict[str, pd.DataFrame], str]:
    """Return `load_kvl`'s table for each first language, in one order of items, and its kind.

    Unless ``study`` is public, the sample's words get difficulties simulated from their levels.
    """
    if find_source(study) is PUBLIC:
        table, kind = load_kvl(), "public"
    else:
        words = pd.read_csv(str(files("ctestlab.datasets") / "sample" / "words.csv"))
        table = words.reset_index(names="item").melt(
            ["item", "word", "word_class", "cefr"], var_name="first_language", value_name="hint"
        )
        truth = table["cefr"].map(LEVELS.index) + np.random.default_rng(seed).normal(
            size=len(table)
        )
        table = table.assign(context="", difficulty=truth, held_out=table["item"] % 4 == 3)
        kind = "sample"
    by_language = table.sort_values("item").set_index("item").groupby("first_language")
    return {code: by_language.get_group(code) for code in FIRST_LANGUAGES}, kind


def word_measures(items: pd.DataFrame) -> pd.DataFrame:
    """Return named measures of each English word."""
    return pd.DataFrame(map(_of_word, items["word"].str.lower(), items["word_class"]), dtype=float)


def hint_measures(items: pd.DataFrame, encoder: str) -> pd.DataFrame:
    """Return named measures of each hint, and of its likeness to the word."""
    rows = [
        _of_hint(item.word.lower(), item.hint, item.context, item.first_language)
        for item in items.itertuples()
    ]
    word, hint = embed(items["word"].tolist(), encoder, "last"), hint_vectors(items, encoder)
    lengths = np.linalg.norm(word, axis=1) * np.linalg.norm(hint, axis=1)
    return pd.DataFrame(rows, dtype=float).assign(same_meaning=(word * hint).sum(axis=1) / lengths)


def word_vectors(items: pd.DataFrame, encoder: str) -> list[np.ndarray]:
    """Return three models' vectors for each English word, each of shape (items, width)."""
    words = items["word"].tolist()
    in_running_text = [f" {word}" for word in words]
    roberta = embed(in_running_text, "FacebookAI/roberta-base", layer=0)
    return [embed(words), roberta, embed(words, encoder, "last")]


def hint_vectors(items: pd.DataFrame, encoder: str) -> np.ndarray:
    """Return a vector for each hint without its asides, shape (items, width)."""
    return embed([_ASIDE.sub("", hint).strip() for hint in items["hint"]], encoder, "last")


def _of_word(word: str, word_class: str) -> dict[str, float]:
    frequency = lexicon.zipf(word)
    forms = [word + ending for ending in ("s", "es", "d", "ed", "ing")] + [word[:-1] + "ing"]
    stems = [word[:end] + e for end in range(4, len(word)) for e in ("", "e")]
    stems = [stem for stem in (*stems, word[2:], word[3:]) if len(stem) > 3 and stem != word]
    rivals = _frequencies_by_clue()[word[0], len(word)]
    return {
        "frequency": frequency,
        "letters": len(word),
        "level": lexicon.listed("level", word, default=6),
        "commoner_rivals": np.log1p(sum(rival > frequency + 0.01 for rival in rivals)),
        "spoken_frequency": lexicon.spoken_zipf(word),
        "senses": np.log1p(lexicon.listed("senses", word)),
        "latin": lexicon.listed("latin", word),
        "academic": lexicon.listed("academic", word),
        "compound": spelling.compound_break(word) > 0,
        "ends_in_ing": word.endswith("ing"),
        "commonest_form": max(_zipf(form, "en") for form in forms),
        "commonest_stem": max((_zipf(stem, "en") for stem in stems), default=1),
        "borrowed_abroad": float(
            np.mean([_zipf(word, code, "small") for code in _OTHER_LANGUAGES])
        ),
        **{f"borrowed_in_{code}": _zipf(word, code) for code in FIRST_LANGUAGES},
        **{name: word_class == name for name in _CLASSES},
    }


def _of_hint(word: str, hint: str, context: str, language: str) -> dict[str, float]:
    bare = _ASIDE.sub("", hint).strip().lower()
    translations = [part.strip() for part in re.split("[,，;；/、]", bare)]
    pairs = [(_plain(word), _plain(token)) for token in re.findall(r"\w+", bare) or [""]]
    return {
        "cognate": max(Levenshtein.normalized_similarity(*pair) for pair in pairs),
        "cognate_at_a_glance": max(JaroWinkler.similarity(*pair) for pair in pairs),
        "same_beginning": max(Prefix.similarity(*pair) for pair in pairs) / len(word),
        "hint_frequency": max(_zipf(translation, language) for translation in translations),
        "hint_letters": len(translations[0]),
        "translations": len(translations),
        "hint_has_aside": bool(_ASIDE.search(hint)),
        "context_has_aside": bool(_ASIDE.search(context)),
        "context_length": np.log1p(len(context)),
    }


@cache
def _frequencies_by_clue() -> dict[tuple[str, int], list[float]]:
    found = defaultdict(list)
    for word in filter(str.isalpha, wordfreq.top_n_list("en", 15_000)):
        found[word[0], len(word)].append(_zipf(word, "en"))
    return found


def _zipf(word: str, language: str, size: str = "best") -> float:
    """Look the whole string up, since cutting Chinese into words would need another package."""
    return np.log10(wordfreq.get_frequency_dict(language, size).get(word, 1e-8)) + 9


def _plain(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode()
    return letters.translate(_SOUNDS_ALIKE).replace("ph", "f")
