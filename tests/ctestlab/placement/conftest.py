import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from benchmarks.simulated_bank import SimulatedBank
from ctestlab.calibration.model import Bank, Scale
from ctestlab.calibration.storage import as_record, from_record, save_calibration


@pytest.fixture(scope="session")
def bank():
    return SimulatedBank(24, dependence=0.3)


@pytest.fixture(scope="session")
def calibration(bank):
    """The bank's true difficulties, as if 100 people had answered each passage."""
    passages = bank.study(np.zeros(1)).passages
    index = pd.MultiIndex.from_product([list(passages), range(1, 21)], names=["passage_id", "gap"])
    b = bank.difficulty.ravel()
    gaps = pd.DataFrame({"difficulty": b, "se": 0.25, "people": 100}, index)
    gaps = gaps.assign(error_rate=expit(b), unshrunk=b, unshrunk_se=0.25)
    table = gaps.groupby("passage_id", sort=False).mean().assign(se=0.08, link_se=0.03)
    return from_record(as_record(Bank(passages, table, gaps, Scale(1.1, 1.5, 1.3))))


@pytest.fixture(scope="session")
def saved(calibration, tmp_path_factory):
    save_calibration(calibration, folder := tmp_path_factory.mktemp("calibration"))
    return folder
