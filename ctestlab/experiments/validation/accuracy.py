"""How well two sets of counts agree: ours with the treebank's, or with another tool's."""

import numpy as np
import pandas as pd

from ctestlab.datasets.treebank import load_treebank
from ctestlab.experiments.validation.gold import gold_counts
from features.grammar import count_features


def count_f1(gold: np.ndarray, ours: np.ndarray) -> np.ndarray:
    """Return 2 Σ min(gold, ours) / Σ (gold + ours) for counts of shape (texts, features)."""
    total = (gold + ours).sum(axis=0)
    return 2 * np.minimum(gold, ours).sum(axis=0) / np.where(total > 0, total, np.nan)


def treebank_counts() -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Return the well-formed sentences (``text``, ``document``, ``half``), gold counts and ours."""
    sentences = [sentence for sentence in load_treebank() if sentence.well_formed]
    gold = pd.DataFrame(map(gold_counts, sentences))
    ours = count_features([sentence.text for sentence in sentences])[gold.columns]
    rows = [(sentence.text, sentence.document, sentence.half) for sentence in sentences]
    return pd.DataFrame(rows, columns=["text", "document", "half"]), gold, ours
