import pandas as pd
import pytest

from ctestlab.experiments import authoring

TESTS = pd.DataFrame(
    {
        "text": [*"aaabbc"],
        "observed": [0.1, 0.3, 0.5, 0.2, 0.25, 0.6],
        "predicted": [0.2, 0.4, 0.6, 0.3, 0.15, 0.5],
        "baseline": 1.0,
    }
)


def test_only_gappings_of_one_text_are_paired():
    assert authoring.ordered_pairs(TESTS) == (3, 4)


def test_the_verdict_follows_the_figures():
    estimates = authoring.accuracy(TESTS)
    assert estimates["our typical miss (RMSE)"] == pytest.approx((0.1, 0.1, 0.1))
    assert "better than" in authoring.verdict(TESTS, estimates)
    swapped = TESTS.assign(predicted=1.0, baseline=TESTS["predicted"], text=[*"abcdef"])
    verdict = authoring.verdict(swapped, authoring.accuracy(swapped))
    assert "worse than" in verdict
    assert "cannot show" in verdict
