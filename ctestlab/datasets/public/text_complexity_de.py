"""TextComplexityDE: German sentences, rated for complexity by learners."""

import pandas as pd

from ctestlab.datasets.registry import Dataset

_COLUMNS = {"Sentence": "text", "Article_ID": "article", "MOS_Complexity": "complexity"}


def load_text_complexity_de() -> pd.DataFrame:
    """Return ``text``, ``article`` and ``complexity``: the mean rating, from 1 (very easy) to 7."""
    table = pd.read_csv(DATASET.file("ratings.csv"), encoding="cp1252")
    return table[list(_COLUMNS)].rename(columns=_COLUMNS)


DATASET = Dataset(
    name="text-complexity-de",
    title="TextComplexityDE",
    contents="1,000 German sentences, each rated for complexity by about ten learners",
    credit="Naderi, Mohtaj, Ensikat and Möller (2019)",
    licence="MIT; the sentences are mostly Wikipedia's",
    people="real",
    repository="babaknaderi/TextComplexityDE",
    commit="663b0cdbf9b770ca60e143ecb791793d4b879067",
    folder="TextComplexityDE19",
    files={
        "ratings.csv": ("191da27ff56f6c1f26a9db6939f400c53ef902a5d2e0e358364ce70bc284d75c"),
    },
    load=load_text_complexity_de,
)
