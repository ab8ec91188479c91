import json
from pathlib import Path

import pandas as pd
import pytest


@pytest.fixture(scope="session")
def glmer():
    """What reference/glmer.R stores."""
    return json.loads((Path(__file__).parent / "reference" / "glmer.json").read_text())


@pytest.fixture
def answers(glmer):
    """The simulated answers that lme4 was given: 60 people, 30 gaps."""
    table = pd.DataFrame(glmer["people"]).merge(pd.DataFrame(glmer["gaps"]), how="cross")
    return table.assign(correct=list(map(int, glmer["correct"])))
