import pytest

from ctestlab.calibration.checks import reliability


@pytest.fixture(autouse=True)
def few_score_tables(monkeypatch):
    """Where everyone has a booklet of their own, the score tables take longer than the fit."""
    monkeypatch.setattr(reliability, "MOST_BOOKLETS", 10)
