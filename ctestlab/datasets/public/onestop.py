"""OneStopEnglish. The checksums of its 189 files are in onestop.csv."""

import io
from pathlib import Path

import pandas as pd

from ctestlab.datasets.registry import Dataset
from ctestlab.datasets.texts import one_line


def load_onestop() -> pd.DataFrame:
    """Return OneStopEnglish: ``article``, ``level`` (0 to 2, not CEFR) and the whole ``text``."""
    rows = []
    for name in DATASET.files:
        text = _decode(DATASET.file(name).read_bytes())
        table = pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)
        article = name.removesuffix(".csv").strip()
        rows += [(article, level, one_line(" ".join(table.iloc[:, level]))) for level in range(3)]
    return pd.DataFrame(rows, columns=["article", "level", "text"])


def _decode(raw: bytes) -> str:
    """A third of the files are Mac Roman, which shows in their curly quotes. In a few, those
    quotes have lost the high byte of their Unicode number."""
    on_mac, on_windows = (
        sum(map(raw.count, quotes)) for quotes in (b"\xd2\xd3\xd5", b"\x92\x93\x94")
    )
    text = raw.decode("mac_roman" if on_mac > on_windows else "cp1252")
    return text.translate({byte: 0x2000 + byte for byte in b"\x13\x14\x18\x19\x1c\x1d"})


def _checksums() -> dict[str, str]:
    return dict(pd.read_csv(Path(__file__).with_suffix(".csv")).to_numpy())


DATASET = Dataset(
    name="onestop",
    title="OneStopEnglish",
    contents="189 news articles, each written at three levels",
    credit="Vajjala and Lučić (2018)",
    licence="CC BY-SA 4.0",
    people="none",
    repository="nishkalavallabhi/OneStopEnglishCorpus",
    commit="37f8db3945cd2f3cc0caafe45674147b224349be",
    folder="Texts-Together-OneCSVperFile",
    files=_checksums(),
    load=load_onestop,
)
