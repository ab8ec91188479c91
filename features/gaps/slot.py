"""A gap in its passage, in any language and without a parser."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import pandas as pd

from features.gaps.language_model import Cloze
from features.languages import get_language
from features.passages import Gap, Passage, normalise_answer

WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
# One character for one, so that offsets stay valid.
_PLAIN = str.maketrans("’‘ʼ“”\n\r\t\u00a0\u202f", "'''\"\"     ")


@dataclass(frozen=True, eq=False)
class Slot:
    """One gap of a passage. ``index`` counts from 0.

    The parts of a word that are shown whole, as in *well-kn[own]* or *l'an[née]*, are context and
    not solution.
    """

    passage: Passage
    index: int
    language: str = field(default="en", kw_only=True)

    @property
    def gap(self) -> Gap:
        return self.passage.gaps[self.index]

    @property
    def text(self) -> str:
        """The passage with straight quotation marks and no line breaks."""
        return _plain(self.passage.text)

    @cached_property
    def start(self) -> int:
        """The offset of the solution in the text."""
        head = get_language(self.language).always_shown(self.gap.word)
        if head >= len(self.gap.prefix):
            head = self.gap.prefix.rstrip("-").rfind("-") + 1
        return self.gap.start + head

    @property
    def written(self) -> str:
        """The solution as the text has it."""
        return self.text[self.start : self.gap.end]

    @cached_property
    def prefix(self) -> str:
        return normalise_answer(self.gap.prefix[self.start - self.gap.start :])

    @cached_property
    def word(self) -> str:
        """The solution in lower case."""
        return self.prefix + normalise_answer(self.gap.endings[0])

    @property
    def ending(self) -> str:
        """The part of the solution that is deleted."""
        return self.word.removeprefix(self.prefix)

    @cached_property
    def accepted(self) -> tuple[str, ...]:
        """The solution, then the other words of the key."""
        endings = dict.fromkeys(map(normalise_answer, self.gap.endings))
        return tuple(self.prefix + ending for ending in endings)

    @cached_property
    def intact_words(self) -> frozenset[str]:
        """The words that a person can read whole somewhere in the passage."""
        return _intact_words(self.passage, self.language)

    def window(self, before: int, after: int) -> tuple[int, int]:
        """Return the offsets of the stretch from so many words before the gap to so many after."""
        words = _word_spans(self.text)
        own = sum(start <= self.start for start, _ in words) - 1
        nearest = words[max(0, own - before) : own + after + 1]
        return nearest[0][0], max(nearest[-1][1], self.gap.end)


def gap_index(passages: Mapping[str, Passage]) -> pd.MultiIndex:
    """Return each gap's ``passage_id`` and number, from 1."""
    keys = [(id_, at + 1) for id_, passage in passages.items() for at in range(len(passage.gaps))]
    return pd.MultiIndex.from_tuples(keys, names=["passage_id", "gap"])


def cloze(slots: Sequence[Slot], start: int, end: int, ends: Sequence[int] = ()) -> Cloze:
    """Mask some gaps in a stretch of their passage, each up to its end or to one of ``ends``."""
    text, ends = slots[0].text, ends or [slot.gap.end for slot in slots]
    spans = zip([start, *ends], [*(slot.start for slot in slots), end], strict=True)
    stretches = [re.sub(" +", " ", text[a:b]) for a, b in spans]
    words = [slot.written for slot in slots]
    for at, slot in enumerate(slots):
        # A mask stands for a word of its own, so Kaffeemasc[hine] is read as Kaffee-Maschine.
        if slot.start > slot.gap.start and text[slot.start - 1].isalpha():
            stretches[at], words[at] = stretches[at] + "-", words[at].capitalize()
    return Cloze(tuple(stretches), tuple(words))


@lru_cache(maxsize=8)
def _plain(text: str) -> str:
    return text.translate(_PLAIN)


@lru_cache(maxsize=8)
def _word_spans(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in re.finditer(r"\S+", text)]


@lru_cache(maxsize=8)
def _intact_words(passage: Passage, language: str) -> frozenset[str]:
    words = WORD.findall(normalise_answer(" ".join(passage.stretches())))
    bodies = (word[get_language(language).always_shown(word) :] for word in words)
    return frozenset([*words, *bodies, *(word.removesuffix("'s") for word in words)])
