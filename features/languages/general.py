"""The rules that serve any language. A language's own module changes only what differs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import regex
import sentencex

from features.languages.wording import ENGLISH_WORDING, Wording

if TYPE_CHECKING:
    from spacy.tokens import Token

UNKNOWN = "und"  # ISO 639's code for "undetermined"

_WORD = regex.compile(r"[\p{L}\p{M}]+(?:['’][\p{L}\p{M}]+)?")
_NEXT_WORD = regex.compile(r"\w")
# The splitter keeps a quotation in one piece, but a C-test counts the sentences inside it.
_UNQUOTED = str.maketrans(dict.fromkeys('"“”„«»‹›\n', " "))
_BEFORE_CAPITAL = regex.compile(r"\b\w+(?=\.\W+\p{Lu})")
_ENDED = regex.compile(r"[\p{Sentence_Terminal}…]\W*\Z")
_STOP = regex.compile(r"\.(?=\s)")
_LAST_WORD = regex.compile(r"([\w.-]+)\.[\s-]*\Z")
_SPACED_LETTERS = regex.compile(r"(?<=\b\p{L}\.) (?=\p{L}\.)")  # z. B.
_OPENING = regex.compile(r"(\p{L}++)(?![.-])")
_INITIAL = regex.compile(r"(?:\p{Lu}\.?-)?\p{Lu}")
_NOBLE_NAME = regex.compile(r"(?:L[ae]|D[eu]|Des) \p{Lu}")  # J. Le Goff
_NO_VOWEL = regex.compile(r"[b-df-hj-np-tv-xzB-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]+")  # Mt, km, bzw
_UNIT = regex.compile(r"(?:°\s?|\d )\p{L}+\.\s*\Z")
_LONGEST_ABBREVIATION, _EVERYDAY_WORD = 5, 4.3  # letters, and a Zipf value
# Student:innen, Lehrer*in, Kund/-innen, LeserInnen, ami·e·s, ami(e)s, student(s)
INCLUSIVE_ENDING = regex.compile(
    r"(?<=\p{Ll})(?:(?:[:*∗_·•‧⋅∙]|/-)\p{Ll}+|\(-?\p{Ll}+\)\p{Ll}*|In(?:nen)?\b)+"
)
_CONTEXT = 40  # characters before a sentence, enough to hold the end of the last one
_SURELY_A_WORD = 3.0  # Zipf value; below it, a frequency list is full of typing errors


class Variant(NamedTuple):
    """Another correct spelling of a word, and whose it is, such as ``"American"``."""

    word: str
    usage: str


@dataclass(frozen=True)
class Language:
    """A language, known by its ISO 639 code.

    Attributes:
        parser: the name of its spaCy model, if it has one.
        masked_model: the hub's name of the masked language model that reads its gaps, likewise.
        wording: the booklet's sentences and labels; in English unless it has its own.
        capital_nouns: whether every noun has a capital, so that a capital tells no name.
        abbreviations: those that never end a sentence, in lower case, without spaces and without
            their last full stop.
        closing_abbreviations: those that may end one, such as *etc*.
        openers: words that have a capital only at the start of a sentence, in lower case. After
            an initial, an ordinal or an abbreviation, they show that a sentence has ended.
        labels: words whose letter or number is no initial or ordinal: *vitamin C*, *line 12*.
        numbered: words that are abbreviations if a number follows, as *no* is in *no. 3*.
        numbers: a pattern for number words, apart from *one*, which is also an article or pronoun.
        whole_words: those that the splitter takes for abbreviations, as it takes *me.* for Maine,
            and that do end a sentence if a capital follows.
    """

    code: str

    parser: ClassVar[str | None] = None
    masked_model: ClassVar[str | None] = None
    wording: ClassVar[Wording] = ENGLISH_WORDING
    capital_nouns: ClassVar[bool] = False
    abbreviations: ClassVar[frozenset[str]] = frozenset()
    closing_abbreviations: ClassVar[frozenset[str]] = frozenset({"etc"})
    openers: ClassVar[frozenset[str]] = frozenset()
    labels: ClassVar[frozenset[str]] = frozenset()
    numbered: ClassVar[frozenset[str]] = frozenset()
    numbers: ClassVar[str] = ""
    whole_words: ClassVar[frozenset[str]] = frozenset()

    @property
    def name(self) -> str:
        """The language's name in English; empty if no language has this code."""
        from babel import Locale

        return (
            "an unknown language"
            if self.code == UNKNOWN
            else Locale("en").languages.get(self.code, "")
        )

    @property
    def has_models(self) -> bool:
        """Whether difficulty can be predicted from a text in this language."""
        return self.masked_model is not None

    def words(self, text: str) -> list[str]:
        """Split a text into words of letters. The parts of *well-known* are two words."""
        return _WORD.findall(INCLUSIVE_ENDING.sub("", text))

    def sentences(self, text: str) -> list[str]:
        """Split a text just before each sentence's first word. Joined, the parts are the text.

        A heading without a full stop belongs to the sentence that follows it.
        """
        masked = _BEFORE_CAPITAL.sub(
            lambda word: "x" * len(word[0]) if word[0] in self.whole_words else word[0],
            text.translate(_UNQUOTED),
        )
        ends = accumulate(map(len, sentencex.segment(self.code, masked)))
        proposed = _words_after(text, ends)
        stops = _words_after(text, (stop.end() for stop in _STOP.finditer(text)))
        starts = [0] + [
            at
            for at in sorted(proposed | stops)
            if self._ends_sentence(
                text[max(0, at - _CONTEXT) : at], text[at : at + _CONTEXT], at in proposed
            )
        ]
        return [text[a:b] for a, b in pairwise([*starts, len(text)])]

    def _ends_sentence(self, before: str, after: str, proposed: bool) -> bool:
        """Decide on a break between two stretches, which the splitter has ``proposed`` or not."""
        if not _ENDED.search(before) or after[0].islower():
            return False
        before = _SPACED_LETTERS.sub("", before)
        if not (found := _LAST_WORD.search(before)):
            return proposed
        last, opening = found[1], _OPENING.match(after)
        if after[0].isdigit():
            return proposed and not self._may_take_a_number(last)
        earlier = before[: found.start()].lower().split() or [""]
        is_label = earlier[-1] in self.labels and (len(last) == 1 or last.isdigit())
        if is_label or (_UNIT.search(before) and _INITIAL.fullmatch(last)):
            return True
        if last.lower() in self.abbreviations:
            return False
        if opening and self.opens_sentence(opening[1].lower()):
            return not (_INITIAL.fullmatch(last) and _NOBLE_NAME.match(after))
        return proposed and not (self.openers and self.is_unfinished(before, last))

    def _may_take_a_number(self, word: str) -> bool:
        """Tell *ext. 204* from *the end. 204 people*. Few sentences open with a number."""
        if word.lower() in self.numbered | self.abbreviations:
            return True
        if not word.isalpha():
            return self.is_unfinished(f"{word}.", word)
        is_short = len(word) <= _LONGEST_ABBREVIATION and not word.isupper()
        return is_short and (self.is_abbreviation(word) or self.zipf(word) < _EVERYDAY_WORD)

    def opens_sentence(self, word: str) -> bool:
        """Say whether a word, given in lower case, has a capital only when it opens a sentence."""
        return word in self.openers

    def is_unfinished(self, before: str, last: str) -> bool:
        """Say whether the ``last`` word of a stretch has a full stop of its own: *J.*, *Mt.*"""
        is_initial = _INITIAL.fullmatch(last) and last != "I"
        return bool(is_initial or (_NO_VOWEL.fullmatch(last) and not _UNIT.search(before)))

    def is_abbreviation(self, word: str) -> bool:
        """Say whether a word that a full stop follows is a known abbreviation, or has no vowel."""
        known = word.lower() in self.abbreviations | self.closing_abbreviations
        return known or bool(self.openers and _NO_VOWEL.fullmatch(word))

    def is_inclusive(self, word: str) -> bool:
        """Say whether a word is written for several genders or numbers at once."""
        return bool(INCLUSIVE_ENDING.search(word))

    def always_shown(self, word: str) -> int:
        """Count the characters before a word's last part, which is all that a gap halves."""
        return word.rfind("-") + 1

    def is_name(self, token: Token) -> bool:
        """Say whether a capitalised token, as `parser` reads it, is a name."""
        return token.pos_ == "PROPN" or token.ent_type_ in ("PERSON", "GPE", "ORG", "LOC", "FAC")

    def zipf(self, word: str) -> float:
        """Return log10 of the word's frequency in a billion words; 0 if it is unknown."""
        return _zipf(word.replace("’", "'"), self.code)

    @property
    def has_word_list(self) -> bool:
        """Whether `zipf` and `is_word` know anything of this language."""
        return _has_frequencies(self.code)

    def is_word(self, word: str) -> bool:
        """Say whether this is a correctly spelt word, in any case."""
        return self.zipf(word) >= _SURELY_A_WORD

    def variants(self, word: str) -> list[Variant]:
        """Return the other correct spellings of a word, in lower case."""
        lower = word.lower()
        # Where two usages agree on a spelling, the first one names it.
        usages = dict(reversed(list(self.respellings(lower))))
        return sorted(Variant(*item) for item in usages.items() if item[0] != lower)

    def respellings(self, word: str) -> Iterator[Variant]:
        """Yield what each usage makes of a word in lower case, changed or not."""
        yield from ()

    def typeset(self, text: str) -> str:
        """Prepare a text for print, one character for one, so that its gaps stay in place."""
        return text


def word_set(words: str) -> frozenset[str]:
    """Return the words of a list that is written with spaces."""
    return frozenset(words.split())


def _words_after(text: str, places: Iterable[int]) -> set[int]:
    return {word.start() for place in places if (word := _NEXT_WORD.search(text, place))}


@cache
def dictionary(code: str) -> frozenset[str]:
    """Return a spelling checker's word forms, in lower case, with *œ* and with *oe*."""
    from spellchecker import SpellChecker

    words = SpellChecker(language=code).word_frequency.dictionary
    return frozenset(words) | {word.replace("œ", "oe") for word in words if "œ" in word}


@cache
def _zipf(word: str, code: str) -> float:
    import wordfreq

    return wordfreq.zipf_frequency(word, code) if _has_frequencies(code) else 0.0


@cache
def _has_frequencies(code: str) -> bool:
    import wordfreq

    # For these three, wordfreq needs a tokenizer that is not installed.
    return code in wordfreq.available_languages() and code not in ("ja", "ko", "zh")
