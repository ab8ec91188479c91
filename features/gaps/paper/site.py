"""A gap in its parsed surroundings: what the 2014 paper's features are computed from."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from features.gaps.lexicon import EDGE
from features.gaps.slot import WORD, Slot
from features.languages import get_language
from features.parsing import parse

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token


@dataclass(frozen=True, eq=False)
class Site(Slot):
    """One gap of a passage, which is parsed when a feature first asks for it."""

    first_language: str | None = None

    @cached_property
    def doc(self) -> Doc:
        return _parsed(self.passage.text, self.language)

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
        before = WORD.findall(self.text, self.sentence.start_char, self.start)
        after = WORD.findall(self.text, self.gap.end, self.sentence.end_char)
        return ["<s>", *before][-1].lower(), [*after, "</s>"][0].lower()

    @cached_property
    def neighbouring_tags(self) -> tuple[str, str]:
        before = [token.tag_ for token in self.sentence if token.i < self.token.i]
        after = [token.tag_ for token in self.sentence if token.idx >= self.gap.end]
        return [EDGE, *before][-1], [*after, EDGE][0]

    @cached_property
    def previous(self) -> Site | None:
        if self.index == 0:
            return None
        return Site(self.passage, self.index - 1, self.first_language, language=self.language)


@lru_cache(maxsize=8)
def _parsed(text: str, code: str) -> Doc:
    language = get_language(code)
    if language.parser is None:
        raise ValueError(f"This feature needs a parser, and there is none for {language.name}.")
    return parse([text], language.parser)[0]
