"""Texts without answers: with CEFR levels to learn from, or as a corpus."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ctestlab.study import LEVELS

_SENTENCE_END = re.compile(r"[.!?][\"'”’)]*$")


@dataclass(frozen=True)
class Labelled:
    """``levels`` has two labels a text, shape (texts, 2), and ``held_out`` shape (texts,)."""

    texts: list[str]
    levels: np.ndarray
    held_out: np.ndarray
    kind: str
    source: str  # what the texts are and who labelled them, as a sentence

    @property
    def people_note(self) -> str:
        """Say whose labels a table or figure shows."""
        return f"No test takers. {self.source}"


@dataclass(frozen=True)
class Corpus:
    """Intact ``texts`` by passage id, with where they come from as a phrase.

    Where their ``difficulty`` is known without answers, that series' name says from what, such as
    ``teachers' ratings``. It is higher for harder texts, in no particular unit.
    """

    texts: pd.Series
    kind: str
    origin: str
    remark: str = ""
    difficulty: pd.Series | None = None


def level_pair(cefr: str) -> tuple[int, int]:
    """Turn ``"B1"`` or ``"B1/B2"`` into two labels counted from 0."""
    names = cefr.split("/")
    return LEVELS.index(names[0]), LEVELS.index(names[-1])


def split_labelled(
    table: pd.DataFrame, seed: int, share: float, kind: str, source: str
) -> Labelled:
    """Hold out a random ``share`` of a table's rows, which have a ``text`` and its ``cefr``."""
    held_out = np.random.default_rng(seed).permutation(len(table)) < share * len(table)
    levels = np.array([level_pair(cefr) for cefr in table["cefr"]])
    return Labelled(table["text"].tolist(), levels, held_out, kind, source)


def cut_to_length(text: str, shortest: int = 70, longest: int = 100) -> str:
    """Keep the opening of a text, up to the last sentence end within these word counts.

    Where no sentence ends there, the cut falls after ``longest`` words.
    """
    words = text.split()[:longest]
    ends = [n for n, word in enumerate(words, 1) if n >= shortest and _SENTENCE_END.search(word)]
    return " ".join(words[: max(ends, default=longest)])


def one_line(text: str) -> str:
    """Turn line breaks and runs of spaces into single spaces."""
    return " ".join(text.split())
