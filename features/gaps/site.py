"""A gap in its surroundings: what every feature is computed from."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from spacy.tokens import Doc, Span, Token

from features.gaps.lexicon import EDGE
from features.passages import Gap, Passage, normalise_answer

_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")


@dataclass(frozen=True, eq=False)
class Site:
    """One gap of a parsed passage. ``index`` counts from 0.

    Of a hyphenated compound, the parts that are shown whole are context and not solution.
    """

    passage: Passage
    index: int
    doc: Doc
    first_language: str = "de"

    @property
    def gap(self) -> Gap:
        return self.passage.gaps[self.index]

    @property
    def text(self) -> str:
        """The passage as it was parsed, with straight quotation marks and no line breaks."""
        return _text(self.doc)

    @cached_property
    def start(self) -> int:
        """The offset of the solution in the text."""
        return self.gap.start + self.gap.prefix.rstrip("-").rfind("-") + 1

    @cached_property
    def prefix(self) -> str:
        return normalise_answer(self.gap.prefix[self.start - self.gap.start :])

    @cached_property
    def word(self) -> str:
        """The solution in lower case."""
        return self.prefix + normalise_answer(self.gap.endings[0])

    @cached_property
    def accepted(self) -> tuple[str, ...]:
        """The solution, then the other words of the key."""
        endings = dict.fromkeys(map(normalise_answer, self.gap.endings))
        return tuple(self.prefix + ending for ending in endings)

    @cached_property
    def token(self) -> Token:
        """The solution's first token: *world* of *world's*."""
        return next(token for token in self.doc if token.idx + len(token) > self.start)

    @cached_property
    def lemma(self) -> str:
        return self.token.lemma_.lower()

    @cached_property
    def sentence(self) -> Span:
        return self.token.sent

    @cached_property
    def neighbours(self) -> tuple[str, str]:
        """The words before and after the solution, or ``<s>`` and ``</s>``."""
        before = _WORD.findall(self.text, self.sentence.start_char, self.start)
        after = _WORD.findall(self.text, self.gap.end, self.sentence.end_char)
        return ["<s>", *before][-1].lower(), [*after, "</s>"][0].lower()

    @cached_property
    def neighbouring_tags(self) -> tuple[str, str]:
        before = [token.tag_ for token in self.sentence if token.i < self.token.i]
        after = [token.tag_ for token in self.sentence if token.idx >= self.gap.end]
        return [EDGE, *before][-1], [*after, EDGE][0]

    @cached_property
    def intact_words(self) -> frozenset[str]:
        """The words that a person can read whole somewhere in the passage."""
        return _intact_words(self.passage)

    @cached_property
    def previous(self) -> "Site | None":
        if self.index == 0:
            return None
        return Site(self.passage, self.index - 1, self.doc, self.first_language)


@lru_cache(maxsize=8)
def _text(doc: Doc) -> str:
    return doc.text  # spaCy joins the tokens anew each time


@lru_cache(maxsize=8)
def _intact_words(passage: Passage) -> frozenset[str]:
    words = _WORD.findall(normalise_answer(" ".join(passage.stretches())))
    return frozenset(words) | {word.removesuffix("'s") for word in words}
