"""CEFR-SP: Wikipedia sentences with CEFR levels."""

import pandas as pd

from ctestlab.datasets.registry import Dataset


def load_cefr_sp() -> pd.DataFrame:
    """Return CEFR-SP's Wikipedia sentences: ``text``, ``first``, ``second`` and ``split``.

    The two labels count from 0 for A1. ``split`` is the makers' ``train``, ``dev`` or ``test``.
    """
    rows = []
    for split in ("train", "dev", "test"):
        path = DATASET.file(f"CEFR-SP_Wikiauto_{split}.txt")
        for line in path.read_text(encoding="utf-8").splitlines():
            text, first, second = line.split("\t")
            rows.append((text, int(first) - 1, int(second) - 1, split))
    return pd.DataFrame(rows, columns=["text", "first", "second", "split"])


DATASET = Dataset(
    name="cefr-sp",
    title="CEFR-SP",
    contents="7,453 Wikipedia sentences, each given a level by two English-education professionals",
    credit="Arase, Uchida and Kajiwara (2022)",
    licence="CC BY-SA 3.0",
    people="none",
    repository="yukiar/CEFR-SP",
    commit="43738f774475ed7fc5c485137654307df7349021",
    folder="CEFR-SP/Wiki-Auto",
    files={
        "CEFR-SP_Wikiauto_train.txt": (
            "f431fbeae144844c929ddff594ae7a7ac927469478a9b524738d81e7f2759c48"
        ),
        "CEFR-SP_Wikiauto_dev.txt": (
            "e5aaf45e7cba02ae6785716d12c799c1f73e08942d7e2ee36145fdc4bfb8dcf6"
        ),
        "CEFR-SP_Wikiauto_test.txt": (
            "edefde3a3686e9f6fea9c738fde6628ab8fc26a6b5797f75023a274d76cc278a"
        ),
    },
    load=load_cefr_sp,
)
