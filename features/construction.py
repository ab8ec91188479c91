"""The standard C-test: the first sentence whole, then half of every second word deleted."""

import re
from dataclasses import dataclass

from spacy.tokens import Doc

from features.parsing import parse
from features.passages import Gap, Passage

__all__ = ["standard_ctest"]

# Inner punctuation keeps "doesn't", "well-known", "e.g" and "3.5" in one piece.
_WORD = re.compile(r"\w+(?:(?:['’@/-]|\.(?=[a-z\d])|(?<=\d)[,:](?=\d))\w+)*")
_LETTERS = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_SENTENCE_END = re.compile(r"[.!?…][\"'”’)\]]*\s*[\"'“‘(]*\Z")


@dataclass(frozen=True)
class Word:
    """A word that could be gapped. Of a hyphenated compound, only the last part can be."""

    start: int
    head: str  # up to and including the last hyphen, always shown
    body: str
    is_name: bool

    def gap(self, shown: int | None = None) -> Gap:
        """Gap the word, showing so many characters of its body: the smaller half by default."""
        if shown is None:
            shown = max(1, sum(map(str.isalpha, self.body)) // 2)
        return Gap(self.start, self.head + self.body[:shown], (self.body[shown:],))


def gappable_words(text: str) -> list[Word]:
    """List the words after the first sentence, without one-letter words and numbers."""
    doc = parse([text])[0]
    first_end = _first_sentence_end(doc)
    words = []
    for match in _WORD.finditer(text, first_end):
        head, hyphen, body = match[0].rpartition("-")
        if len(body) > 1 and _LETTERS.fullmatch(body):
            is_name = _is_name(doc, match.end() - len(body), match.end())
            words.append(Word(match.start(), head + hyphen, body, is_name))
    return words


def standard_ctest(text: str, gaps: int = 20) -> Passage:
    """Gap every second word after the first sentence, until there are ``gaps`` gaps.

    One-letter words, numbers and names are neither gapped nor counted. A text with too few
    words raises a `ValueError`.
    """
    if gaps < 1:
        raise ValueError(f"A C-test needs at least one gap, not {gaps}.")
    words = [word for word in gappable_words(text) if not word.is_name]
    if len(words) < 2 * gaps:
        raise ValueError(
            f"The text is too short for {gaps} gaps: it needs {2 * gaps} words after its first "
            f"sentence and has {len(words)}, not counting names, numbers and one-letter words. "
            "Add a sentence or ask for fewer gaps."
        )
    return Passage(text, tuple(word.gap() for word in words[1 : 2 * gaps : 2]))


def _first_sentence_end(doc: Doc) -> int:
    """The parser also splits at some colons and quotations, so ask for a full stop too."""
    for sentence in list(doc.sents)[1:]:
        start = next((token.idx for token in sentence if token.text[0].isalnum()), None)
        if start and _SENTENCE_END.search(doc.text, 0, start):
            return start
    return len(doc.text)


def _is_name(doc: Doc, start: int, end: int) -> bool:
    span = doc.char_span(start, end, alignment_mode="expand")
    if span is None or not doc.text[start].isupper():
        return False
    return span[0].pos_ == "PROPN" or span[0].ent_type_ in ("PERSON", "GPE", "ORG", "LOC", "FAC")
