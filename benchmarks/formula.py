"""`fit_lltm` beside R's glmer on real answers, and on a large simulated study."""

import json
import multiprocessing
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.measuring import duration, peak_megabytes, require, table, verdict
from ctestlab import LLTMFit, fit_lltm
from ctestlab.api.frame import answer_frame
from ctestlab.datasets.public.tam_ctest import load_tam_ctest

_TESTLETS = "correct ~ 1 + (1 | person_id) + (1 | gap_id) + (1 | person_id:passage_id)"
_PEOPLE, _GAPS, _PREDICTORS = 5000, 200, 10
_WEIGHTS = np.linspace(-0.5, 0.5, _PREDICTORS)


def report() -> str:
    return f"{_beside_glmer()}\n\n{_at_scale()}"


def _timed(formula: str, data: pd.DataFrame) -> tuple[float, LLTMFit]:
    start = time.process_time()
    fit = fit_lltm(formula, data)
    require(fit.converged, "The fit has not converged.")
    return time.process_time() - start, fit


def _beside_glmer() -> str:
    data = answer_frame(load_tam_ctest(), (), None, "shown")
    theirs, runs = _glmer(_TESTLETS, data), [_timed(_TESTLETS, data) for _ in range(3)]
    seconds, fit = median(seconds for seconds, _ in runs), runs[0][1]
    apart = {
        name: np.abs(fit.coefficients[name] - theirs[name]).max() for name in ("estimate", "se")
    }
    apart["sd"] = (fit.sds["sd"] - pd.Series(theirs["sd"])).abs().max(skipna=False)
    likelihood = abs(fit.log_likelihood - theirs["log_likelihood"])
    require(np.max([*apart.values(), likelihood / 10]) < 0.01, f"Apart: {apart}, {likelihood}.")
    ratio = theirs["seconds"] / seconds
    row = {
        f"glmer, lme4 {theirs['version']}": duration(theirs["seconds"]),
        "`fit_lltm`": duration(seconds),
        "times as fast": f"{ratio:.0f}",
        "target": verdict("10 times", ratio >= 10),
    }
    return f"""{table(row)}

`{_TESTLETS}` on the {len(data):,} answers of `tam-ctest`'s real people; medians of three fits in
CPU-seconds, with glmer at its defaults. Ours includes the intervals of the standard deviations.
The intercepts differ by {apart["estimate"]:.4f}, their errors by {apart["se"]:.4f}, the standard
deviations by at most {apart["sd"]:.4f} and the log-likelihoods by {likelihood:.3f}."""


def _glmer(formula: str, data: pd.DataFrame) -> dict:
    require(shutil.which("Rscript"), "It needs Rscript on the PATH, with lme4 and jsonlite.")
    with tempfile.TemporaryDirectory() as folder:
        data.to_csv(file := Path(folder, "answers.csv"), index=False)
        command = ["Rscript", Path(__file__).with_suffix(".R"), formula, file]
        done = subprocess.run(command, capture_output=True, text=True)
    require(done.returncode == 0, f"R failed: {done.stderr}")
    return json.loads(done.stdout)


def _at_scale() -> str:
    fresh = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool:
        small, large = pool.map(_simulated_fit, [_PEOPLE, 10 * _PEOPLE])
    slower, larger = np.divide(large, small)

    def row(people: int, seconds: float, megabytes: float, target: str) -> dict[str, str]:
        sizes = {"people": f"{people:,}", "answers": f"{people * _GAPS:,}"}
        costs = {"CPU time": duration(seconds), "peak memory": f"{megabytes:,.0f} MB"}
        return sizes | costs | {"target": target}

    rows = table(
        row(_PEOPLE, *small, verdict("60 s and 2 GB", small[0] < 60 and small[1] < 2000)),
        row(10 * _PEOPLE, *large, verdict("at most twelvefold", max(slower, larger) <= 12)),
    )
    return f"""{rows}

Simulated people answer all of {_GAPS} gaps. The model has {_PREDICTORS} predictors, and intercepts
for people and gaps. Time grows {slower:.1f}-fold and memory {larger:.1f}-fold. Each fit runs once,
in a fresh process whose memory includes Python and the DataFrame."""


def _simulated_fit(people: int) -> tuple[float, float]:
    """Return the CPU-seconds and the peak megabytes."""
    rng = np.random.default_rng(0)
    features, residuals = rng.normal(size=(_GAPS, _PREDICTORS)), rng.normal(size=_GAPS)
    person, gap = np.divmod(np.arange(people * _GAPS), _GAPS)
    logits = (1 + features @ _WEIGHTS + residuals)[gap] + rng.normal(size=people)[person]
    data = pd.DataFrame(features[gap], copy=False).add_prefix("x")
    formula = f"correct ~ {' + '.join(data)} + (1 | person_id) + (1 | gap_id)"
    data = data.assign(person_id=person, gap_id=gap, correct=rng.random(len(gap)) < expit(logits))
    seconds, fit = _timed(formula, data)
    found = fit.coefficients[1:]
    require((abs(found["estimate"] - _WEIGHTS) < 4 * found["se"]).all(), "The weights are wrong.")
    return seconds, peak_megabytes()
