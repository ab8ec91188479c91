"""Where a test's error rates come from: the shipped gap model, a calibration, or nowhere."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ctestlab.authoring.order import Order
from ctestlab.calibration import prediction
from ctestlab.calibration.gap_model import shipped_calibration
from ctestlab.calibration.model import Calibration, error_rate
from features.languages import get_language
from features.passages import Passage


def predict_gaps(passages: Mapping[str, Passage], order: Order) -> pd.DataFrame:
    """Return a row a gap, with at least its ``word``, ``error_rate`` and ``alternatives``.

    In a language without a model, the rates are NaN unless a calibration has measured them.
    """
    language = get_language(order.language or "en")
    if order.calibration and is_piloted(passages, order):
        return _measured(passages, order)
    if not (order.calibration or language.has_models):
        return _unpredicted(passages)
    return prediction.predict_gaps(_calibration(order), passages, order.ability)


def predict_difficulty(passages: Mapping[str, Passage], order: Order) -> np.ndarray:
    """Return the difficulty that `ctestlab predict` gives each passage, in logits."""
    if order.calibration and (saved := _saved_ids(passages, order)):
        return order.calibration.passage_table.loc[saved, "difficulty"].to_numpy()
    return prediction.predict_passages(_calibration(order), passages)["difficulty"].to_numpy()


def _calibration(order: Order) -> Calibration:
    language = order.language or "en"
    return order.calibration or shipped_calibration(language, order.length, order.first_language)


def is_piloted(passages: Mapping[str, Passage], order: Order) -> bool:
    """Say whether the order's calibration holds every passage with just these gaps and key."""
    return bool(_saved_ids(passages, order))


def _saved_ids(passages: Mapping[str, Passage], order: Order) -> list[str]:
    saved = order.calibration.passages if order.calibration else {}
    by_totals = order.calibration.by_totals if order.calibration else ()
    ids = {passage: id_ for id_, passage in saved.items() if id_ not in by_totals}
    found = [ids[passage] for passage in passages.values() if passage in ids]
    return found if len(found) == len(passages) else []


def _measured(passages: Mapping[str, Passage], order: Order) -> pd.DataFrame:
    """Piloted passages need no text model, and so print at once and in any language."""
    assert order.calibration
    saved = order.calibration.gap_table.loc[_saved_ids(passages, order)]
    difficulty, se = saved[["difficulty", "se"]].to_numpy().T
    mean, sd, _ = order.calibration.population
    rate = error_rate(difficulty - mean - float(order.ability), np.hypot(sd, se))
    return _unpredicted(passages).assign(
        error_rate=rate, difficulty=difficulty, se=se, piloted=True
    )


def _unpredicted(passages: Mapping[str, Passage]) -> pd.DataFrame:
    rows = [
        (id_, number, gap.word, np.nan, "")
        for id_, passage in passages.items()
        for number, gap in enumerate(passage.gaps, start=1)
    ]
    return pd.DataFrame(rows, columns=["passage_id", "gap", "word", "error_rate", "alternatives"])
