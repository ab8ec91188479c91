import pytest

from features.gaps import gap_features
from features.passages import parse_passage


@pytest.fixture
def measure():
    """Measure a feature on each gap of a marked text."""

    def values(name, marked, first_language="de"):
        return gap_features({"p": parse_passage(marked)}, first_language, [name])[name].tolist()

    return values
