"""The rules that serve any language. A language's own module changes only what differs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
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
        abbreviations: those that the sentence splitter lacks and that end no sentence, in lower
            case and without their last full stop.
        whole_words: those that the splitter takes for abbreviations, as it takes *me.* for Maine,
            and that do end a sentence if a capital follows.
    """

    code: str

    parser: ClassVar[str | None] = None
    masked_model: ClassVar[str | None] = None
    wording: ClassVar[Wording] = ENGLISH_WORDING
    capital_nouns: ClassVar[bool] = False
    abbreviations: ClassVar[frozenset[str]] = frozenset()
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
        return _WORD.findall(text)

    def sentences(self, text: str) -> list[str]:
        """Split a text just before each sentence's first word. Joined, the parts are the text.

        A heading without a full stop belongs to the sentence that follows it.
        """
        masked = _BEFORE_CAPITAL.sub(
            lambda word: "x" * len(word[0]) if word[0] in self.whole_words else word[0],
            text.translate(_UNQUOTED),
        )
        starts, end = {0}, 0
        for sentence in sentencex.segment(self.code, masked):
            end += len(sentence)
            if first := _NEXT_WORD.search(text, end):
                start = first.start()
                before = text[max(0, start - _CONTEXT) : start]
                if self.ends_sentence(before, text[start : start + _CONTEXT]):
                    starts.add(start)
        ordered = sorted(starts)
        return [text[a:b] for a, b in zip(ordered, [*ordered[1:], len(text)], strict=True)]

    def ends_sentence(self, before: str, after: str) -> bool:
        """Confirm or reject a break that the sentence splitter proposes between two stretches."""
        if not _ENDED.search(before) or after[0].islower():
            return False
        last = regex.search(r"([\w.-]+)\.[\s-]*\Z", before)
        return not (last and last[1].lower() in self.abbreviations)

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


@cache
def dictionary(code: str) -> frozenset[str]:
    """Return a spelling checker's word forms, in lower case."""
    from spellchecker import SpellChecker

    return frozenset(SpellChecker(language=code).word_frequency.dictionary)


@cache
def _zipf(word: str, code: str) -> float:
    import wordfreq

    return wordfreq.zipf_frequency(word, code) if _has_frequencies(code) else 0.0


@cache
def _has_frequencies(code: str) -> bool:
    import wordfreq

    # For these three, wordfreq needs a tokenizer that is not installed.
    return code in wordfreq.available_languages() and code not in ("ja", "ko", "zh")
