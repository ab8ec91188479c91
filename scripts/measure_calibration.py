"""Measure the calibration on simulated people: `coverage`, `updating`, `leaks`, `stopping`, `cost`.

python scripts/measure_calibration.py coverage
python scripts/measure_calibration.py cost --people 100000 --passages 4000
"""

import resource
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.simulated_bank import SimulatedBank
from ctestlab import calibrate
from ctestlab.calibration.analysis import analyse
from ctestlab.calibration.levels import Z90
from ctestlab.calibration.plan import Plan
from ctestlab.errors import InputError
from ctestlab.tables import write_table

# The passages of each booklet, and how much abler the last booklet's takers are than the first's.
_DESIGNS = {
    "30 people, 4 passages": (30, [[0, 1, 2, 3]], 0),
    "500 people, 10 passages": (500, [list(range(10))], 0),
    "400 people, unequal groups, 1 common passage": (400, [[0, 1, 2, 3], [3, 4, 5, 6]], 1.5),
    "400 people, equal groups, no common passage": (400, [[0, 1, 2, 3], [4, 5, 6, 7]], 0),
}
_LEAKS = [(2, 0.0), (2, 1.5), (3, 0.0), (3, 1.5)]  # the number of anchors, and logits


@click.group()
def main() -> None:
    """Measure the calibration on simulated people."""


@main.command()
@click.option("--studies", default=40, show_default=True, help="For each design.")
def coverage(studies: int) -> None:
    """Count how often 90% intervals hold the truth, and how often sound studies raise alarms."""
    rows = [
        {"design": name, **_one_study(seed, *design)}
        for name, design in _DESIGNS.items()
        for seed in range(studies)
    ]
    write_table(pd.DataFrame(rows).groupby("design", sort=False).mean().round(3).reset_index())


@main.command()
@click.option("--studies", default=5, show_default=True, help="For each pair of sizes.")
def updating(studies: int) -> None:
    """Compare two sittings calibrated in turn with both at once; the second is the abler."""
    rows = []
    for first, second in ((25, 600), (100, 100), (300, 20)):
        apart = np.array([_in_turn(seed, first, second) for seed in range(studies)])
        rows.append((first, second, *apart.mean(axis=0), apart[:, 0].max()))
    columns = ["first", "second", "updated", "anchored", "updated_at_worst"]
    write_table(pd.DataFrame(rows, columns=columns).round(3))


@main.command()
@click.option("--studies", default=20, show_default=True, help="For each design.")
def leaks(studies: int) -> None:
    """Anchor 200 people to a bank, one of whose passages may have become 1.5 logits easier."""
    designs = [(pilot, anchors, leak) for pilot in (30, 200) for anchors, leak in _LEAKS]
    rows = [_leaked(seed, *design) for design in designs for seed in range(studies)]
    table = pd.DataFrame(rows).groupby(["pilot", "anchors", "leak"], sort=False).mean()
    write_table(table.round(3).reset_index())


@main.command()
@click.option("--studies", default=20, show_default=True, help="For each design.")
def stopping(studies: int) -> None:
    """Let 30% of 300 people, or none, run out of time in the last passage."""
    designs = [(0.3, 0.25, 0.0), (0.3, 0.4, 1.5), (0.0, 0.4, 1.5)]
    rows = [_hurried(seed, *design) for design in designs for seed in range(studies)]
    table = pd.DataFrame(rows).groupby(["late", "skipping", "harder"], sort=False).mean()
    write_table(table.round(3).reset_index())


@main.command()
@click.option("--people", default=100_000, show_default=True)
@click.option("--passages", default=4000, show_default=True)
def cost(people: int, passages: int) -> None:
    """Time `calibrate` without the text model; each person takes six passages at random."""
    bank = SimulatedBank(passages)
    booklets = np.array([bank.rng.choice(passages, 6, replace=False) for _ in range(people)])
    study = bank.study(bank.rng.normal(size=people), booklets, group=np.resize(["a", "b"], people))
    start = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        calibrate(study, text=False).save(Path(folder, "out"))
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    click.echo(f"{len(study.answers):,} answers: {seconds:.0f} s of CPU, {peak / 2**20:.1f} GB")


def _in_turn(seed: int, first: int, second: int) -> list[float]:
    """Return the mean distance from the joint estimates, with an update and with fixed anchors."""
    bank = SimulatedBank(4, seed=seed)
    both = bank.study(bank.rng.normal(np.repeat([0, 0.5], [first, second])))
    early = both.answers["person_id"].isin(both.people.index[:first])
    pilot, intake = (replace(both, answers=both.answers[own]) for own in (early, ~early))
    before, at_once = (analyse(study).calibration for study in (pilot, both))
    after = analyse(intake, Plan(before, update=True)).calibration
    apart = [
        own.gap_table["difficulty"] - at_once.gap_table["difficulty"] for own in (after, before)
    ]
    return [(own - own.mean()).abs().mean() for own in apart]


def _leaked(seed: int, pilot: int, anchors: int, leak: float) -> dict[str, float]:
    bank, design = SimulatedBank(anchors + 1, seed=seed), {"pilot": pilot, "anchors": anchors}
    first, second = bank.rng.normal(size=pilot), bank.rng.normal(size=200)
    anchor = analyse(bank.study(first, np.tile(range(anchors), (pilot, 1)))).calibration
    bank.difficulty[0] -= leak
    try:
        found = analyse(bank.study(second), Plan(anchor))
    except InputError:
        return {**design, "leak": leak, "stopped": 1}
    error = found.people["ability"].mean() - bank.unit * (second.mean() - first.mean())
    freed = bool(found.summary.freed)
    return {**design, "leak": leak, "stopped": 0, "freed": freed, "bias": error, "miss": abs(error)}


def _hurried(seed: int, late: float, skipping: float, harder: float) -> dict[str, float]:
    """``skipping`` is the share of failures left blank, and the last passage is ``harder``."""
    bank = SimulatedBank(4, seed=seed)
    bank.difficulty[3] += harder
    study = bank.study(bank.rng.normal(size=300))
    answers = study.answers.replace({"answer": {"": "xx"}})
    answers.loc[~answers["correct"] & (bank.rng.random(len(answers)) < skipping), "answer"] = ""
    last = np.where(bank.rng.random(300) < late, bank.rng.integers(0, 19, 300), 20).repeat(80)
    missed = (answers["passage_id"] == "t3") & (answers["gap"] > last)
    answers.loc[missed, ["answer", "correct"]] = "", False
    found = analyse(replace(study, answers=answers))
    error = (found.gaps["difficulty"] - analyse(study).gaps["difficulty"])[60:].mean()
    design = {"late": late, "skipping": skipping, "harder": harder}
    return {**design, "stopped": found.summary.stopped / 300, "bias": error}


def _one_study(seed: int, people: int, booklets: list[list[int]], lead: float) -> dict[str, float]:
    bank = SimulatedBank(np.max(booklets) + 1, seed=seed)
    booklet = np.arange(people) % len(booklets)
    ability = bank.rng.normal(lead * booklet, 1)
    group = np.where(ability + bank.rng.normal(size=people) > ability.mean(), "abler", "weaker")
    study = bank.study(ability, np.array(booklets)[booklet], group=group)
    results = analyse(study, Plan(text=False, equal_groups=len(booklets) > 1 and not lead))
    tables = results.tables()
    found = {name: tables[name]["difficulty"] for name in ("gaps", "passages")}
    found["people"] = results.people["ability"]

    def covered(unit: float) -> dict[str, float]:
        gaps = unit * (bank.difficulty.ravel() - ability.mean())
        passage = np.arange(len(gaps)) // bank.gaps
        truths = {
            "people": unit * (ability - ability.mean()),
            "gaps": gaps,
            "passages": results.calibration.scale.passage_difficulty(gaps, passage),
        }
        return {
            name: np.mean(np.abs(found[name] - truth) < Z90 * tables[name]["se"])
            for name, truth in truths.items()
        }

    return {
        **covered(bank.unit),
        **{f"{name}_in_simulated_unit": share for name, share in covered(1).items()},
        "any_group_alarm": float(results.groups["flagged"].any()),
        "gaps_dropped": float((results.gaps["decision"] == "drop").mean()),
    }


if __name__ == "__main__":
    main()
