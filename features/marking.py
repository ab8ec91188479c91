"""What kind of answer was typed, and whether a lenient marker accepts it."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex
from rapidfuzz.distance import DamerauLevenshtein

from features.languages import Language, get_language
from features.passages import Gap, normalise_answer

__all__ = ["KINDS", "POLICIES", "Reading", "classify_answer", "right_but_for_accents"]

POLICIES = ("strict", "lenient")
# From the nearest to the farthest. "unknown" is for a language without a word list.
KINDS = (
    "right",
    "spelling variant",
    "accent",
    "real word",
    "misspelling",
    "non-word",
    "unknown",
    "blank",
)
# What people type when their keyboard lacks the letter, in any language.
_TYPED_FOR = {"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "ø": "oe|o"}
_TYPED_FOR |= {"å": "aa", "ł": "l", "đ": "d", "ı": "i"}
_TWO_SLIPS_FROM = 8  # letters


class Reading(NamedTuple):
    """An answer's kind, one of `KINDS`, and the whole word that it stands for, in lower case."""

    kind: str
    word: str


def classify_answer(gap: Gap, answer: str, language: str | Language) -> Reading:
    """Say what an ending or a whole word is, beside the gap's key.

    For ``col[our]``, *or* is a spelling variant, *d* a real word, *uor* a misspelling and *xyz* a
    non-word. For ``Plä[tze]``, *Plaetze* is an accent. A misspelling is no word, and is one
    insertion, deletion, change or swap from a word of the key: two, if that has eight letters.
    """
    language, typed = get_language(language), normalise_answer(answer)
    if not typed:
        return Reading("blank", "")
    words = [start + typed for start in _unsaid(gap, typed)]
    readings = [Reading(_kind(word, gap, language), word) for word in words]
    # A whole word may have its slip among the letters that were shown.
    kind = _kind(typed, gap, language)
    if kind in ("spelling variant", "accent") or _is_near(typed, gap, language):
        readings.append(Reading(kind, typed))
    return min(readings, key=lambda reading: KINDS.index(reading.kind))


def right_but_for_accents(gap: Gap, answer: str) -> bool:
    """Say whether the lenient policy accepts an answer.

    Each accented letter of the key may be bare, have another accent, or be spelt out, as in *ae*
    for *ä* and *ss* for *ß*. An accent where the key has none stays wrong.
    """
    typed = unicodedata.normalize("NFD", normalise_answer(answer))
    return bool(_lenient(gap.answers).fullmatch(typed))


@lru_cache(maxsize=4096)
def variant_answers(gap: Gap, language: Language) -> frozenset[str]:
    """Return the answers that would be right if the key held its words' other spellings."""
    words, starts = _variants(gap, language), [normalise_answer(start) for start in gap.starts]
    left_out = [starts[0].removesuffix(start) for start in starts]
    answers = {word.removeprefix(start) for word in words for start in left_out}
    return frozenset(answers - gap.answers - {""})


def _unsaid(gap: Gap, typed: str) -> list[str]:
    """List what may stand before the typed letters: nothing, the compound's head, the prefix."""
    starts = [normalise_answer(start) for start in gap.starts]
    fitting = [start for start in starts if typed.startswith(start) and typed != start]
    return [starts[0].removesuffix(start) for start in fitting]


def _key_words(gap: Gap) -> list[str]:
    return [normalise_answer(gap.prefix + ending) for ending in gap.endings]


@lru_cache(maxsize=4096)
def _variants(gap: Gap, language: Language) -> list[str]:
    return [variant.word for word in _key_words(gap) for variant in language.variants(word)]


def _is_near(word: str, gap: Gap, language: Language) -> bool:
    return any(
        DamerauLevenshtein.distance(word, correct) <= 1 + (len(correct) >= _TWO_SLIPS_FROM)
        for correct in _key_words(gap) + _variants(gap, language)
    )


def _kind(word: str, gap: Gap, language: Language) -> str:
    key = _key_words(gap)
    if word in key:
        return "right"
    if word in _variants(gap, language):
        return "spelling variant"
    if _lenient(frozenset(key)).fullmatch(unicodedata.normalize("NFD", word)):
        return "accent"
    if language.is_word(word):
        return "real word"
    if _is_near(word, gap, language):
        return "misspelling"
    return "non-word" if language.has_word_list else "unknown"


@lru_cache(maxsize=4096)
def _lenient(answers: frozenset[str]) -> regex.Pattern:
    """Return a pattern for these answers, with accents apart from their letters."""
    return regex.compile("|".join("".join(map(_lenient_letter, answer)) for answer in answers))


def _lenient_letter(letter: str) -> str:
    parts = unicodedata.normalize("NFD", letter)
    accented = regex.fullmatch(r"([\p{Latin}\p{Greek}])\p{M}+", parts)
    own = rf"{accented[1]}\p{{M}}*" if accented else regex.escape(parts)
    return f"(?:{own}|{_TYPED_FOR[letter]})" if letter in _TYPED_FOR else own
