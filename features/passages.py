"""A passage with its gaps, and the bracket notation ``ma[de|ny] tools``."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import regex

from features.characters import plain_characters

__all__ = ["Gap", "Passage", "parse_passage"]

_LOOK_ALIKES = str.maketrans(dict.fromkeys("’‘ʼ`´′", "'") | dict.fromkeys("–−", "-"))
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae"})  # keyboards lack them, and phones put them in
_MARKUP = re.compile(r"\\(?P<escaped>[\[\]])|\[(?P<endings>[^\[\]]*)\]|[\[\]]")
_PREFIX = regex.compile(r"[^\W_]+(?:['’-][^\W_]+)*['’-]?\Z")  # unlike re, with vowel signs


@lru_cache(maxsize=2**16)
def normalise_answer(answer: str) -> str:
    """Remove what scoring ignores: case, outer spaces, and how a character was typed or set."""
    return plain_characters(answer).translate(_LOOK_ALIKES).strip().lower().translate(_LIGATURES)


@dataclass(frozen=True)
class Gap:
    """A word whose ending is deleted. ``start`` is its offset in the intact text."""

    start: int
    prefix: str
    endings: tuple[str, ...]  # the text's own comes first

    @property
    def word(self) -> str:
        """The whole word as the text has it."""
        return self.prefix + self.endings[0]

    @property
    def end(self) -> int:
        """The offset just past the deleted ending."""
        return self.start + len(self.word)

    @property
    def starts(self) -> tuple[str, ...]:
        """What a taker may type before the ending: ``("well-kn", "kn", "")`` for *well-kn[own]*."""
        last_part = re.split("['’-]", self.prefix)[-1]
        return tuple(dict.fromkeys([self.prefix, last_part, ""]))

    @property
    def answers(self) -> frozenset[str]:
        """Every right answer, as `normalise_answer` spells it."""
        words = (start + ending for start in self.starts for ending in self.endings)
        return frozenset(map(normalise_answer, words))

    def accepts(self, answer: str) -> bool:
        """Say whether the answer is one of the endings, alone or as a whole word."""
        return normalise_answer(answer) in self.answers


@dataclass(frozen=True)
class Passage:
    """An intact text and its gaps, in reading order."""

    text: str
    gaps: tuple[Gap, ...] = ()

    def stretches(self) -> list[str]:
        """Return the intact text before, between and after the gapped words."""
        starts = [0, *(gap.end for gap in self.gaps)]
        ends = [*(gap.start for gap in self.gaps), len(self.text)]
        return [self.text[start:end] for start, end in zip(starts, ends, strict=True)]

    def marked(self) -> str:
        """Write the passage in the notation that `parse_passage` reads."""
        stretches = [re.sub(r"[\[\]]", r"\\\g<0>", stretch) for stretch in self.stretches()]
        words = [f"{gap.prefix}[{'|'.join(gap.endings)}]" for gap in self.gaps]
        return "".join(a + b for a, b in zip(stretches, [*words, ""], strict=True))


def parse_passage(marked: str) -> Passage:
    r"""Read a passage whose gaps are written as ``ma[de|ny]``.

    ``\[`` and ``\]`` are brackets of the text itself. So is a numbered note such as ``[1]``,
    and so is ``[sic]`` in a passage without gaps. Broken brackets raise a `ValueError`.
    """
    marked = unicodedata.normalize("NFC", marked)
    text, gaps, position = "", list[Gap](), 0
    loose = []  # brackets that follow no letters
    for mark in _MARKUP.finditer(marked):
        text += marked[position : mark.start()]
        position = mark.end()
        inside = mark["endings"]
        if mark["escaped"]:
            text += mark["escaped"]
            continue
        if inside is None:
            raise _broken(mark, "a bracket has no partner")
        prefix = _PREFIX.search(text, max(gaps[-1].end if gaps else 0, len(text) - 80))
        if inside.isdigit() or not prefix:
            loose += [] if inside.isdigit() else [mark]
            text += mark[0]
            continue
        endings = tuple(ending.strip() for ending in inside.split("|"))
        if not all(endings):
            raise _broken(mark, "a gap has an empty ending")
        gaps.append(Gap(prefix.start(), prefix[0], endings))
        text += endings[0]
    if gaps and loose:
        raise _broken(loose[0], "a gap has no letters before its bracket")
    return Passage(text + marked[position:], tuple(gaps))


def _broken(mark: re.Match[str], fault: str) -> ValueError:
    context = mark.string[max(0, mark.start() - 15) : mark.end() + 15]
    return ValueError(
        f"{fault} in {context!r}. Write a gap as ma[de] or ma[de|ny], "
        r"and a bracket of the text itself as \[ or \]."
    )
