"""The CommonLit Ease of Readability corpus. Its licence keeps it out of shipped weights."""

import pandas as pd

from ctestlab.datasets.registry import Dataset
from ctestlab.datasets.texts import one_line


def load_clear() -> pd.DataFrame:
    """Return CLEAR's excerpts: ``passage_id``, ``text``, ``easiness``, ``se`` and ``category``."""
    table = pd.read_excel(DATASET.file("CLEAR_corpus_final.xlsx"), engine="calamine")
    return pd.DataFrame(
        {
            "passage_id": table["ID"].astype(str),
            "text": table["Excerpt"].map(one_line),
            "easiness": table["BT_easiness"],
            "se": table["s.e."],
            "category": table["Categ"],
        }
    )


DATASET = Dataset(
    name="clear",
    title="CLEAR",
    contents="4,724 excerpts, with an ease score from teachers' judgements",
    credit="Crossley and others (2021)",
    licence="CC BY-NC-SA 4.0",
    people="none",
    repository="scrosseye/CLEAR-Corpus",
    commit="dbf1cf0df30bf6be8b0691d2c078b75043ca6199",
    folder="",
    files={
        "CLEAR_corpus_final.xlsx": (
            "e87a19a29c12a441e0c4f11a4e49897ff24ac7dff240ee7397283a050a902cc7"
        ),
    },
    load=load_clear,
)
