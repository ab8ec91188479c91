"""What a test's author should know of its gaps and key before anyone takes it."""

from itertools import pairwise
from typing import NamedTuple

from features.languages import Language, get_language
from features.passages import Gap, Passage, normalise_answer

__all__ = ["KeyVariant", "fits_blanks", "gap_warnings", "key_notes", "key_variants"]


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


def fits_blanks(gap: Gap, word: str) -> bool:
    """Say whether a whole word begins with the letters shown and has a letter for each blank."""
    given = normalise_answer(word)
    own = normalise_answer(gap.word)
    return given.startswith(normalise_answer(gap.prefix)) and len(given) == len(own)


def key_variants(gap: Gap, language: str | Language) -> list[KeyVariant]:
    """Return the other correct spellings of the gap's words that its key lacks."""
    prefix, found = normalise_answer(gap.prefix), {}
    for ending in gap.endings:
        for word, usage in get_language(language).variants(normalise_answer(gap.prefix + ending)):
            if word not in gap.answers:
                other = word[len(prefix) :] if word.startswith(prefix) else ""
                written = word.capitalize() if gap.word.istitle() else word
                found[word] = KeyVariant(written, usage, other, fits_blanks(gap, word))
    return list(found.values())


def key_notes(passage: Passage, language: str | Language, length_shown: bool = True) -> list[str]:
    """Name every other spelling of a gapped word, and say whether a taker could write it."""
    groups: dict[str, list[str]] = {}
    for number, gap in enumerate(passage.gaps, start=1):
        for variant in key_variants(gap, language):
            if not variant.ending:
                opening = "Other spellings, which the letters shown rule out"
            elif variant.fits or not length_shown:
                opening = "Other spellings that fit, and are wrong unless you add them to the key"
            else:
                opening = "Other spellings, not in the key and too short or long for the blanks"
            named = f"{variant.word} ({variant.usage}) for {gap.word} (gap {number})"
            groups.setdefault(opening, []).append(named)
    return [f"{opening}: {', '.join(named)}." for opening, named in groups.items()]


def gap_warnings(passage: Passage) -> list[str]:
    """Warn of gaps that test something else than the language, or give each other away."""
    gaps = list(enumerate(passage.gaps, start=1))
    in_capitals = passage.text.isupper()
    kinds = {
        "An abbreviation is gapped, which tests general knowledge": [
            (number, gap)
            for number, gap in gaps
            if gap.word.rpartition("-")[2].removesuffix("s").isupper() and not in_capitals
        ],
        "The answer needs an apostrophe, which takers may not expect": [
            (number, gap) for number, gap in gaps if "'" in normalise_answer(gap.endings[0])
        ],
        "The same word is gapped twice running, so one answer gives the other": [
            (number, gap)
            for (_, before), (number, gap) in pairwise(gaps)
            if normalise_answer(before.word) == normalise_answer(gap.word)
        ],
    }
    return [
        f"{kind}: {', '.join(f'{g.prefix}[{g.endings[0]}] (gap {n})' for n, g in found)}. "
        f'To keep a word whole, give --forbid "{found[0][1].word}".'
        for kind, found in kinds.items()
        if found
    ]
