"""What a test's author should know of its gaps and key before anyone takes it."""

from typing import NamedTuple

import regex

from features.languages import Language, get_language
from features.passages import Gap, Passage, normalise_answer

_COMPARED = "en", "de", "fr", "es", "it", "nl", "pl", "pt", "sv", "tr"
_RARER, _LEAST_SHARE = 4, 1e-6  # an international word is hardly rarer abroad than at home
_SHORTEST, _FUNCTION_WORD = 4, 5.8  # letters, and a Zipf value
_WORD = regex.compile(r"[\p{L}\p{M}]+")


class Note(NamedTuple):
    """Something to check in a ``gap``, numbered from 1. It may name another ``word``."""

    kind: str
    gap: int
    word: str = ""
    usage: str = ""


class KeyVariant(NamedTuple):
    """Another spelling of a gap's word.

    Attributes:
        usage: whose spelling it is, such as ``"American"``.
        ending: what to add to the key; empty if the letters shown already rule it out.
        fits: whether it has one letter for each blank.
    """

    word: str
    usage: str
    ending: str
    fits: bool


def key_variants(gap: Gap, language: str | Language) -> list[KeyVariant]:
    """Return the other correct spellings of the gap's words that its key lacks."""
    prefix, found = normalise_answer(gap.prefix), {}
    for ending in gap.endings:
        for word, usage in get_language(language).variants(normalise_answer(gap.prefix + ending)):
            if word not in gap.answers:
                other = word[len(prefix) :] if word.startswith(prefix) else ""
                written = word.capitalize() if gap.word.istitle() else word
                fits = bool(other) and len(word) == len(normalise_answer(gap.word))
                found[word] = KeyVariant(written, usage, other, fits)
    return list(found.values())


def spelling_notes(passage: Passage, language: str | Language, exact: bool = True) -> list[Note]:
    """Note every other spelling of a gapped word, by whether a taker could write it.

    If the length need not be ``exact``, one that is shorter or longer fits too.
    """
    notes = []
    for number, gap in enumerate(passage.gaps, start=1):
        for word, usage, ending, fits in key_variants(gap, language):
            kind = "spelling_fits" if fits or not exact else "spelling_other_length"
            notes.append(Note(kind if ending else "spelling_ruled_out", number, word, usage))
    return notes


def weak_gaps(passage: Passage, language: str | Language) -> list[Note]:
    """Note each gap's `weakness`, and any word that is gapped twice running or a third time."""
    notes, earlier = [], list[str]()
    for number, gap in enumerate(passage.gaps, start=1):
        word = normalise_answer(gap.word)
        again = earlier[-1:] == [word] or earlier.count(word) > 1
        if kind := weakness(gap, passage.text, language) or "again" * again:
            notes.append(Note(kind, number))
        earlier.append(word)
    return notes


def weakness(gap: Gap, text: str, language: str | Language) -> str:
    """Say why a teacher would reject this gap of a text; empty if there is no reason.

    It is an ``abbreviation``, needs an ``apostrophe``, is a ``number`` or ``international``, is
    ``repeated`` from earlier or later in the text, or is ``given_away`` by the letters shown.
    """
    language, last_part = get_language(language), regex.split("['’-]", gap.word)[-1]
    word = normalise_answer(last_part)
    is_content = len(word) >= _SHORTEST and language.zipf(word) < _FUNCTION_WORD
    faults = {
        "apostrophe": "'" in normalise_answer(gap.endings[0]),
        "abbreviation": last_part.removesuffix("s").isupper() and not text.isupper(),
        "number": bool(language.numbers and regex.fullmatch(language.numbers, word)),
        "repeated": is_content and _WORD.findall(normalise_answer(text)).count(word) > 1,
        "international": is_content and _is_international(word, language),
        "given_away": len(word) >= _SHORTEST and len(gap.endings[0]) == 1,
    }
    return next((kind for kind, found in faults.items() if found), "")


def _is_international(word: str, language: Language) -> bool:
    """Most languages spell it just so, and use it about as often: *hotel*, but not *time*."""
    from wordfreq import get_frequency_dict

    if not language.has_word_list:
        return False
    least = max(10 ** (language.zipf(word) - 9) / _RARER, _LEAST_SHARE)
    others = [get_frequency_dict(code, "small") for code in _COMPARED if code != language.code]
    return sum(shares.get(word, 0) >= least for shares in others) > len(others) / 2
