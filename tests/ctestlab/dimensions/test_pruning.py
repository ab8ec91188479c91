import json
from pathlib import Path

import numpy as np
import pytest

from ctestlab.dimensions import Pruning, prune


def test_each_step_drops_what_it_should(table):
    rng = np.random.default_rng(0)
    rates = table.assign(
        nn_all=table["v01"] + table["v02"],
        scarce=table["v03"] / 1000,
        bursty=np.where(table.index < 10, 500, 0),
        noise=rng.normal(50, 5, len(table)),
        vb_past=table["v08"],  # of two copies, the paper's stays
    )
    fate = prune(rates, Pruning(min_smc=0.05))
    assert fate[fate != "kept"].to_dict() == {
        "nn_all": "exact sum",
        "scarce": "rare",
        "bursty": "mostly zero",
        "noise": "little in common",
        "v08": "redundant",
    }


@pytest.mark.parametrize("limit", [0.2, 0.3, 0.4])
def test_squared_multiple_correlations_are_psychs_less_chance(table, limit):
    smc = np.array(json.loads((Path(__file__).parent / "reference/psych.json").read_text())["smc"])
    adjusted = 1 - (1 - smc) * (300 - 1) / (300 - 12)
    assert ((prune(table, Pruning(min_smc=limit)) == "kept") == (adjusted >= limit)).all()
