"""Assemble parallel forms, and take one step of an adaptive test."""

import tempfile
import time

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.measuring import duration, require, table, verdict
from benchmarks.simulated_bank import SimulatedBank
from ctestlab import Calibration
from ctestlab.calibration import model
from ctestlab.datasets.sample_study import GAP_SD
from ctestlab.placement import AdaptiveTest, Rules

_CUTS = pd.DataFrame({"band": list("ABCD"), "lower": [np.nan, -0.8, 0, 0.8]})
_ABILITIES = np.linspace(-10, 10, 401)


def report(banks: int = 10) -> str:
    return f"{_forms_report(banks)}\n\n{_step_report()} These are processor times."


def _forms_report(banks: int) -> str:
    rows = []
    for cuts, aim in ((_CUTS, "three cuts"), (None, "the population")):
        seconds, apart, by_sorting = np.array([_forms(seed, cuts) for seed in range(banks)]).T
        met = seconds.max() < 10 and apart.max() < 1
        rows.append(
            {
                "forms aimed at": aim,
                "time": f"{duration(np.median(seconds))} ({duration(seconds.max())})",
                "points apart": f"{np.median(apart):.2f} ({apart.max():.2f})",
                "dealt by difficulty": f"{np.median(by_sorting):.2f} ({by_sorting.max():.2f})",
                "target": verdict("under 10 s and 1 point", met),
            }
        )
    return (
        f"{table(*rows)}\n\nFour forms of five passages from 200, which are two gappings each of "
        f"100 texts. The median and, in brackets, the worst of {banks} simulated banks. The time "
        "includes writing all files, but not loading Python. Points apart is the largest "
        "difference between two forms' expected scores, out of 100, at any ability from -10 to 10 "
        "logits. As a baseline, the same twenty passages are sorted by difficulty and dealt out "
        "back and forth."
    )


def _forms(seed: int, cuts: pd.DataFrame | None) -> tuple[float, float, float]:
    calibration = _calibration(200, seed)
    start = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        forms = calibration.assemble(4, 5, cuts=cuts)
        forms.save(folder)
    seconds = time.process_time() - start
    require(forms.table["source_id"].nunique() == 20, "The forms share a source text.")
    gaps = (
        calibration.bank.gap_table["difficulty"].unstack().loc[forms.table["passage_id"]].to_numpy()
    )
    dealt = forms.table["error_rate"].argsort().to_numpy().reshape(5, 4).copy()
    dealt[1::2] = dealt[1::2, ::-1]
    return seconds, _apart(gaps), _apart(gaps[dealt.T])


def _apart(gaps: np.ndarray) -> float:
    scores = expit(_ABILITIES[:, None, None] - gaps.reshape(4, 100)).sum(axis=2)
    return np.ptp(scores, axis=1).max()


def _step_report(people: int = 200) -> str:
    calibration, rng = _calibration(4000, seed=0), np.random.default_rng(0)
    start = time.process_time()
    test = AdaptiveTest(calibration, Rules(confidence=0.9, exposure=0.1), _CUTS, seed=0)
    setting_up = time.process_time() - start
    difficulty, seconds = calibration.bank.gap_table["difficulty"].unstack(), []
    for ability in rng.normal(size=people):
        answers: dict[str, list[str]] = {}
        while True:
            start = time.process_time()
            passage_id = test.step(answers).passage_id
            seconds.append(time.process_time() - start)
            if passage_id is None:
                break
            right = rng.random(20) < expit(ability - difficulty.loc[passage_id])
            answers[passage_id] = np.where(right, "rk", "lt").tolist()
    usual, slow = 1000 * np.quantile(seconds, [0.5, 0.99])
    row = {
        "an adaptive step": f"{usual:.2f} ms",
        "the slowest 1%, from": f"{slow:.2f} ms",
        "setting up, once": duration(setting_up),
        "target": verdict("under 10 ms", slow < 10),
    }
    return (
        f"{table(row)}\n\nThe median of {len(seconds):,} steps of {people} simulated people, on "
        "4,000 passages. A step marks the typed answers, scores them and chooses the next passage."
    )


def _calibration(passages: int, seed: int) -> Calibration:
    bank = SimulatedBank(passages, gap_sd=GAP_SD, seed=seed)
    texts = bank.study(np.zeros(1)).passages
    index = pd.MultiIndex.from_product([list(texts), range(1, 21)], names=["passage_id", "gap"])
    b = bank.difficulty.ravel()
    gaps = pd.DataFrame({"difficulty": b, "se": 0.3, "people": 100, "error_rate": expit(b)}, index)
    whole = gaps.groupby("passage_id", sort=False).mean().assign(se=0.08, link_se=0.03)
    sources = {id_: f"text {number // 2}" for number, id_ in enumerate(texts)}
    scale = model.Scale(1.0, GAP_SD, 1.4)
    return Calibration(model.Bank(texts, whole, gaps, scale, sources=sources))
