"""The standard C-test: the first sentence whole, then half of every second word deleted."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate

import regex

from features.languages import Language, detect_language, get_language
from features.languages.general import INCLUSIVE_ENDING
from features.parsing import parse
from features.passages import Gap, Passage

__all__ = ["gappable_words", "standard_ctest"]

# Inner punctuation keeps "doesn't", "well-known", "e.g", "3.5" and "Student:innen" in one piece.
_WORD = regex.compile(
    rf"\w+(?:{INCLUSIVE_ENDING.pattern}|(?:['’@/-]|\.(?=[a-z\d])|(?<=\d)[,:](?=\d))\w+)*"
)
_ACRONYM = regex.compile(r"\p{Lu}{2,}s?")
_STOP = regex.compile(r"\.(?!\.)")
_LETTERS = regex.compile(r"[\p{L}\p{M}]+(?:['’][\p{L}\p{M}]+)?")
_LETTER = regex.compile(r"\X")  # with its marks, in scripts that write them apart


@dataclass(frozen=True)
class Word:
    """A word that could be gapped. Of a compound, only the last part can be."""

    start: int
    head: str  # what stands before the last part, and is always shown
    body: str
    is_name: bool  # or an acronym: either tests general knowledge

    def gap(self, shown: int | None = None) -> Gap:
        """Gap the word, showing so many characters of its body: the smaller half by default."""
        if shown is None:
            letters = _LETTER.findall(self.body)
            half = max(1, sum(letter not in "'’" for letter in letters) // 2)
            shown = len("".join(letters[:half]))
        return Gap(self.start, self.head + self.body[:shown], (self.body[shown:],))


def gappable_words(text: str, language: str | Language | None = None) -> list[Word]:
    """List the words after the first sentence that can be gapped.

    One-letter words, numbers, abbreviations and inclusive forms such as *Student:innen* cannot.
    The ``language`` is detected if it is not given.
    """
    language = get_language(language) if language else detect_language(text)
    first, *_ = sentences = language.sentences(text)
    is_name = _name_test(sentences, language)
    ends, in_capitals = list(accumulate(map(len, sentences))), text.isupper()
    words = []
    for match in _WORD.finditer(text, len(first)):
        if language.is_inclusive(match[0]):
            continue
        if _STOP.match(text, match.end()):
            rest = text[match.end() : ends[bisect_left(ends, match.end())]]
            if any(map(str.isalnum, rest)) or language.is_abbreviation(match[0]):
                continue
        shown = language.always_shown(match[0])
        head, body = match[0][:shown], match[0][shown:]
        if len(_LETTER.findall(body)) > 1 and _LETTERS.fullmatch(body):
            # Kaffee|maschine has its capital at the start, and anti-|American after the hyphen.
            capital = match.start() + (0 if head[-1:].isalpha() else shown)
            named = text[capital].isupper() and is_name(capital)
            acronym = bool(_ACRONYM.fullmatch(body)) and not in_capitals
            words.append(Word(match.start(), head, body, named or acronym))
    return words


def standard_ctest(text: str, gaps: int = 20, language: str | Language | None = None) -> Passage:
    """Gap every second word after the first sentence, until there are ``gaps`` gaps.

    Only `gappable_words` that are no names or acronyms are gapped and counted. A text with too
    few words raises a `ValueError`. The ``language`` is detected if it is not given.
    """
    if gaps < 1:
        raise ValueError(f"A C-test needs at least one gap, not {gaps}.")
    words = [word for word in gappable_words(text, language) if not word.is_name]
    if len(words) < 2 * gaps:
        raise ValueError(
            f"The text is too short for {gaps} gaps: it needs {2 * gaps} words after its first "
            f"sentence and has {len(words)}, not counting names, numbers, abbreviations and "
            "one-letter words. Add a sentence or ask for fewer gaps."
        )
    return Passage(text, tuple(word.gap() for word in words[1 : 2 * gaps : 2]))


def _name_test(sentences: list[str], language: Language) -> Callable[[int], bool]:
    """Return a test of whether the capital letter at an offset begins a name."""
    if not language.parser:
        starts = set(accumulate(map(len, sentences)))
        return lambda offset: offset not in starts
    doc = parse(["".join(sentences)], language.parser)[0]

    def is_name(offset: int) -> bool:
        span = doc.char_span(offset, offset + 1, alignment_mode="expand")
        return span is not None and language.is_name(span[0])

    return is_name
