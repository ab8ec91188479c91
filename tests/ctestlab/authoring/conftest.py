import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from ctestlab.authoring.order import Order
from ctestlab.calibration import prediction
from features.passages import Passage

TEXT = (
    "Our town library nearly closed last winter. The council wanted to sell the building, but "
    "Margaret Wilson organised a campaign that surprised everybody. Volunteers repaired the roof, "
    "painted every room and collected thousands of books from their neighbours. Children who had "
    "never borrowed anything now come after school, while older people meet there to discuss "
    "novels. It doesn’t earn money, although nobody in this well-known place seems to mind."
)


@pytest.fixture
def library():
    return {"library": Passage(TEXT)}


@pytest.fixture
def model(monkeypatch):
    """Stand in for the gap model: long endings are hard, and so are gaps close behind others.

    The mapping that is returned gives the rivals of a word, and may be filled by the test.
    """
    rivals = {}

    def predict_gaps(bank, passages, ability):
        rows = []
        for id_, passage in passages.items():
            stretches = passage.stretches()
            for number, gap in enumerate(passage.gaps, start=1):
                crowded = len(stretches[number - 1]) < 8
                logit = -2.8 + 0.55 * len(gap.endings[0]) + 0.6 * crowded - ability
                others = [
                    word
                    for word in rivals.get(gap.word, ())
                    if word.startswith(gap.prefix) and not gap.accepts(word)
                ]
                rate = expit(logit - 0.5 * (len(gap.endings) - 1))
                rows.append((id_, number, gap.word, rate, "|".join(others)))
        columns = ["passage_id", "gap", "word", "error_rate", "alternatives"]
        return pd.DataFrame(rows, columns=columns)

    monkeypatch.setattr(prediction, "predict_gaps", predict_gaps)
    monkeypatch.setattr(Order, "predict_difficulty", lambda _, texts: np.zeros(len(texts)))
    return rivals
