"""Who stopped before the end of the test, and which gaps they did not reach."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ctestlab.study.findings import PEOPLE_NAMED, Findings, counted, listed, quoted
from ctestlab.study.table import each

_SHORTEST_RUN = 2  # one last blank is more often a hard gap than the end of the time
_UNLIKELY, _BY_CHANCE = 0.05, 0.005  # for one person's run of blanks, and for a whole study
_EFFECT_SD, _MOOD_SD = 1.5, 0.8  # logits of skipping: between people or gaps, and within a person
MANY = 5  # people, of whom someone would try any gap
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(9)


def not_reached(answers: pd.DataFrame, passage_order: Iterable[str]) -> np.ndarray:
    """Return, for each row of the answers, whether the person stopped before its gap.

    Those are two or more blanks after a person's last answer that ordinary skipping does not
    explain, given how often this person skips and how often these gaps are skipped. Passages count
    in the order of the rows, or in ``passage_order`` if that explains more blanks.
    """
    if answers.empty or not (blank := is_blank(answers)).any():
        return np.zeros(len(answers), dtype=bool)
    person = pd.factorize(answers["person_id"])[0]
    passage, ids = pd.factorize(answers["passage_id"])
    number = answers["gap"].to_numpy(np.int64)
    width = number.max() + 1
    as_rows_run = pd.factorize(person * len(ids) + passage)[0]
    as_listed = pd.Index(list(passage_order)).get_indexer(ids)[passage]
    owners = [person, passage, passage * width + number]
    runs = (_last_run(owners, order * width + number, blank) for order in (as_rows_run, as_listed))
    return max(runs, key=np.count_nonzero)


def is_blank(answers: pd.DataFrame) -> np.ndarray:
    """Mark the blank answers. Where there is only a mark, a blank cannot be told from an error."""
    return each(answers["answer"], lambda cell: isinstance(cell, str) and not cell.strip())


def note_stops(
    answers: pd.DataFrame, passage_order: Iterable[str], where: str, found: Findings
) -> None:
    """Name the people who stopped early or never began, and the gaps that nobody filled in."""
    person, ids = pd.factorize(answers["person_id"])
    blank, trailing = is_blank(answers), not_reached(answers, passage_order)
    unreached, began = np.bincount(person, trailing), np.bincount(person, ~blank) > 0
    if len(stopped := ids[unreached > 0]):
        found.warn(
            where,
            f"{len(stopped):,} of {counted(len(ids), 'person', 'people')} stopped early, and did "
            f"not reach their last {np.median(unreached[unreached > 0]):.0f} gaps (the median): "
            f"{listed(map(quoted, stopped))}. Those gaps are wrong in their scores. "
            "The time may have been too short.",
        )
    if len(idle := ids[~began]):
        found.warn(
            where,
            f"every gap is blank, so the score is 0, for {listed(map(quoted, idle), PEOPLE_NAMED)}"
            ". Delete the rows of anyone who was absent.",
        )
    if blank.any():
        seen = answers[["passage_id", "gap", "correct"]].assign(blank=blank)
        _note_unfilled(seen[~trailing & began[person]], where, found)


def _note_unfilled(answers: pd.DataFrame, where: str, found: Findings) -> None:
    """A gap that nobody filled in is too hard, or was never shown. Stop if hardness won't do."""
    by_gap = answers.groupby(["passage_id", "gap"], observed=True)["blank"].agg(["sum", "size"])
    takers = by_gap["size"][(by_gap["sum"] == by_gap["size"]) & (by_gap["size"] >= MANY)]
    if takers.empty:
        return
    from scipy.special import betaln  # slow to import, and most studies never get here

    elsewhere = np.array([answers["blank"].sum(), (~answers["correct"]).sum()]) - takers.sum()
    skipped = (elsewhere[0] + 1) / (elsewhere[1] + 2)  # the share of errors that are blanks
    a, b = 4 * skipped, 4 * (1 - skipped)  # that share varies widely from gap to gap
    chance = np.exp(betaln(a + takers.max(), b) - betaln(a, b))
    (found.fault if chance < _BY_CHANCE else found.warn)(
        where,
        f"nobody filled in {listed(f'{id_}:{gap}' for id_, gap in takers.index)}, which would be "
        "wrong for all. Give --drop-gap PASSAGE:GAP to leave it out: whether it could not be seen "
        "or was too hard, it tells nobody apart.",
    )


def _last_run(owners: list[np.ndarray], place: np.ndarray, blank: np.ndarray) -> np.ndarray:
    """Find the blanks after each person's last answer, unless they may be ordinary omissions."""
    person = owners[0]
    last = np.full(person.max() + 1, -1)
    np.maximum.at(last, person[~blank], place[~blank])
    trailing = (place > last[person]) & (last[person] >= 0)
    run = np.bincount(person, trailing)
    if run.max() < _SHORTEST_RUN:
        return np.zeros(len(person), dtype=bool)
    from scipy.special import bdtrc

    # A gap shows how often it is skipped where another answer proves that the person got there.
    # For the very last gap, the answer just before it has to do.
    end = np.zeros_like(last)
    np.maximum.at(end, person, place)
    final = (place == end[person]) & (run[person] < _SHORTEST_RUN) & (last[person] >= 0)
    before = (place == end[person] - 1) & blank
    telling = (place < last[person]) | (final & (np.bincount(person, before) == 0)[person])
    chance = _chance_of_run(owners, blank, telling, trailing)
    stopped = (run >= _SHORTEST_RUN) & (chance < _UNLIKELY)
    # Among many people, some end on a few blanks that are unlikely for each alone.
    if bdtrc(max(stopped.sum() - 1, 0), len(run), _UNLIKELY) > _BY_CHANCE:
        stopped &= chance * len(run) < _BY_CHANCE
    return trailing & stopped[person]


def _chance_of_run(
    owners: list[np.ndarray], blank: np.ndarray, telling: np.ndarray, trailing: np.ndarray
) -> np.ndarray:
    """Return each person's chance of skipping all their ``trailing`` gaps.

    The log-odds of skipping are the sum of an effect of each owner: person, passage and gap.
    """
    from scipy.special import expit, logit

    skipped, known = blank[telling], [owner[telling] for owner in owners]
    mean = logit((skipped.sum() + 0.5) / (len(skipped) + 1))
    odds = np.full(len(skipped), mean)
    effects = [np.zeros(owner.max() + 1) for owner in owners]
    for _ in range(5):
        for owner, effect in reversed([*zip(known, effects, strict=True)]):
            chance = expit(odds)
            precision = np.bincount(owner, chance * (1 - chance), len(effect)) + _EFFECT_SD**-2
            pull = np.bincount(owner, skipped - chance, len(effect)) - effect / _EFFECT_SD**2
            step = (pull / precision).clip(-1.5, 1.5)
            effect += step
            odds += step[owner]
    person, doubt = owners[0][trailing], np.sqrt(1 / precision + _MOOD_SD**2)  # people came last
    odds = mean + sum(e[owner[trailing]] for owner, e in zip(owners, effects, strict=True))
    logs = [
        np.bincount(person, np.log(expit(odds + node * doubt[person])), len(doubt))
        for node in _NODES
    ]
    return _WEIGHTS @ np.exp(logs) / _WEIGHTS.sum()
