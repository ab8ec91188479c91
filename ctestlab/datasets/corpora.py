"""The public corpora of graded text. See the book's credits for their makers and licences."""

import io
import re

import pandas as pd

from ctestlab.datasets.download import pins, public_file

_SENTENCE_END = re.compile(r"[.!?][\"'”’)]*$")


def load_cefr_sp() -> pd.DataFrame:
    """Return CEFR-SP's Wikipedia sentences: ``text``, ``first``, ``second`` and ``split``.

    The two labels count from 0 for A1. ``split`` is the makers' ``train``, ``dev`` or ``test``.
    """
    rows = []
    for split in ("train", "dev", "test"):
        path = public_file(f"cefr-sp/CEFR-SP_Wikiauto_{split}.txt")
        for line in path.read_text(encoding="utf-8").splitlines():
            text, first, second = line.split("\t")
            rows.append((text, int(first) - 1, int(second) - 1, split))
    return pd.DataFrame(rows, columns=["text", "first", "second", "split"])


def load_clear() -> pd.DataFrame:
    """Return CLEAR's excerpts: ``passage_id``, ``text``, ``easiness``, ``se`` and ``category``."""
    table = pd.read_excel(public_file("clear/CLEAR_corpus_final.xlsx"), engine="calamine")
    return pd.DataFrame(
        {
            "passage_id": table["ID"].astype(str),
            "text": table["Excerpt"].map(_one_line),
            "easiness": table["BT_easiness"],
            "se": table["s.e."],
            "category": table["Categ"],
        }
    )


def load_onestop() -> pd.DataFrame:
    """Return OneStopEnglish: ``article``, ``level`` (0 to 2, not CEFR) and the whole ``text``."""
    rows = []
    for name in pins():
        if name.startswith("onestop/"):
            text = _decode_onestop(public_file(name).read_bytes())
            table = pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)
            article = name.removeprefix("onestop/").removesuffix(".csv").strip()
            for level in range(3):
                rows.append((article, level, _one_line(" ".join(table.iloc[:, level]))))
    return pd.DataFrame(rows, columns=["article", "level", "text"])


def cut_to_length(text: str, shortest: int = 70, longest: int = 100) -> str:
    """Keep the opening of a text, up to the last sentence end within these word counts.

    Where no sentence ends there, the cut falls after ``longest`` words.
    """
    words = text.split()[:longest]
    ends = [n for n, word in enumerate(words, 1) if n >= shortest and _SENTENCE_END.search(word)]
    return " ".join(words[: max(ends, default=longest)])


def _decode_onestop(raw: bytes) -> str:
    """A third of the files are Mac Roman, which shows in their curly quotes. In a few, those
    quotes have lost the high byte of their Unicode number."""
    on_mac, on_windows = (
        sum(map(raw.count, quotes)) for quotes in (b"\xd2\xd3\xd5", b"\x92\x93\x94")
    )
    text = raw.decode("mac_roman" if on_mac > on_windows else "cp1252")
    return text.translate({byte: 0x2000 + byte for byte in b"\x13\x14\x18\x19\x1c\x1d"})


def _one_line(text: str) -> str:
    return " ".join(text.split())
