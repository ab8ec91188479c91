from pathlib import Path

import pandas as pd
import pytest


@pytest.fixture
def table():
    """300 rows of 12 variables with three correlated factors; see reference/psych.R."""
    return pd.read_csv(Path(__file__).parent / "reference" / "data.csv")
