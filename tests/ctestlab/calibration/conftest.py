import pytest

from ctestlab.calibration.checks import booklets


@pytest.fixture(autouse=True)
def few_score_tables(monkeypatch):
    """Where everyone has a booklet of their own, the score tables take longer than the fit."""
    monkeypatch.setattr(booklets, "MOST_BOOKLETS", 10)
