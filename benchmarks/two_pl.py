"""The 2PL with free abilities, beside R's mirt."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import lltm
from benchmarks import workloads
from benchmarks.measuring import duration, require, table, timed, verdict
from lltm.likelihood import AbilityGrid, integrate

_UNPENALISED = lltm.Settings(residual_sd=100, discrimination_sd=10)


def report() -> str:
    responses = workloads.dichotomous()
    mirt = _mirt(responses)
    seconds, fit = timed(lambda: lltm.fit(responses=responses, settings=_UNPENALISED))
    b, a = fit.items.difficulty, fit.items.discrimination
    ours, _ = integrate(AbilityGrid(responses, len(b), 0, 1).log_joint(b, a, 1))
    theirs, ratio = mirt["log_likelihood"], mirt["seconds"] / seconds
    require(abs(ours - theirs) < 0.01, f"Our log-likelihood is {ours}, and mirt's {theirs}.")
    row = {
        f"mirt {mirt['version']}": duration(mirt["seconds"]),
        "ours": duration(seconds),
        "times as fast": f"{ratio:.1f}",
        "target": verdict("10 times", ratio >= 10),
    }
    return f"""{table(row)}

{responses.people:,} simulated people, each with {len(responses.item) // responses.people} of
{len(b)} items; medians of three fits, without loading R or torch. The log-likelihoods are
{theirs:,.3f} (mirt, at its defaults) and {ours:,.3f} (ours). Difficulties differ by at most
{np.abs(fit.items.difficulty - mirt["difficulty"]).max():.4f} logits."""


def _mirt(responses: lltm.Responses) -> dict:
    require(shutil.which("Rscript"), "It needs Rscript on the PATH, with mirt and jsonlite.")
    marks = np.full((responses.people, responses.item.max() + 1), np.nan)
    marks[responses.person, responses.item] = responses.correct
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(file := Path(folder, "marks.csv"), marks, "%g", ",")
        command = ["Rscript", Path(__file__).with_suffix(".R"), file]
        done = subprocess.run(command, capture_output=True, text=True)
    require(done.returncode == 0, f"R failed: {done.stderr}")
    return json.loads(done.stdout)
