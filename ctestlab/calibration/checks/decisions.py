"""Keep, revise or drop, with the reasons. `docs/calibration.md` lists the same rules."""

from itertools import permutations

import numpy as np
import pandas as pd

from ctestlab.calibration.checks.dependence import PAIR
from ctestlab.calibration.checks.shifts import WHOLE_PASSAGE

ENOUGH_PEOPLE = 20
NOT_JUDGED = "too few answers to judge"
TOO_EASY = "almost everybody solves it, so it tells little"
NO_FAULT = "no fault found"
RUSHED = "many did not reach it, so it looks harder than it is"
_PAIRED = "check their columns, or gap only one"
_IN_KEY = "may belong in the key"
_MANY_STOPPED, _SEVERAL = 0.1, 3  # a share of the takers, and a number of them
_SURE = 2.33  # z: a sound item crosses this line once in a hundred times
_WEIGHTS = {"drop": 2.0, "revise": 1.0, "keep": 0.0}


def decide_gaps(
    gaps: pd.DataFrame,
    key: pd.DataFrame,
    groups: pd.DataFrame,
    drift: pd.DataFrame,
    pairs: pd.DataFrame,
) -> pd.DataFrame:
    """Return ``decision`` and ``reason``; ``gaps`` is indexed by ``passage_id`` and ``gap``."""
    enough, errors = gaps["people"] >= ENOUGH_PEOPLE, gaps["error_rate"]
    highest = _highest_plausible(gaps["discrimination"], gaps["people"])
    best = key[key["evidence"] == "clear"].groupby(["passage_id", "gap"])["answer_word"].first()
    key_reason = ("“" + best.astype(str) + f"” {_IN_KEY}").reindex(gaps.index, fill_value="")
    useless = enough & errors.between(0.05, 0.95) & (highest < 0.1)
    misfit = enough & (gaps["infit"] > 1.3) & (gaps["infit_t"] > _SURE)
    # If the key is at fault, mending it may well mend the rest.
    drop = [_when(useless & (key_reason == ""), "strong people do no better than weak ones")]
    revise = [
        key_reason,
        _pair_reasons(pairs, gaps),
        _when(enough & (errors > 0.95), "almost nobody solves it: check the key and the context"),
        _when(enough & (errors < 0.02), TOO_EASY),
        _when(misfit & ~useless, "success depends less on ability than in the other gaps"),
        *_shift_reasons(groups, drift, gaps),
    ]
    return _decided(drop, revise, enough)


def decide_passages(
    passages: pd.DataFrame, gaps: pd.DataFrame, groups: pd.DataFrame, drift: pd.DataFrame
) -> pd.DataFrame:
    """Return ``decision`` and ``reason``; ``gaps`` has the gaps' decisions."""
    enough, errors = passages["people"] >= ENOUGH_PEOPLE, passages["error_rate"]
    compared = passages["compared"] >= ENOUGH_PEOPLE
    highest = _highest_plausible(passages["discrimination"], passages["compared"])
    unrelated = compared & (highest < 0.3)
    misfit = compared & (passages["infit"] > 1.5) & (passages["infit_t"] > _SURE)
    # Every C-test has some very easy gaps, which do no harm.
    faulty = (gaps["decision"] != "keep") & (gaps["error_rate"] >= 0.02)
    share = faulty.groupby("passage_id").mean().reindex(passages.index)
    whole = pd.DataFrame(index=pd.MultiIndex.from_product([passages.index, [WHOLE_PASSAGE]]))
    revise = [
        _when(enough & (errors < 0.1), "too easy for these people"),
        _when(enough & (errors > 0.9), "too hard for these people"),
        _when(misfit & ~unrelated, "its scores are more erratic than the other passages'"),
        _when(share >= 0.25, "a quarter or more of its gaps need work"),
        *(reason.set_axis(passages.index) for reason in _shift_reasons(groups, drift, whole)),
    ]
    drop = [_when(unrelated, "its scores have little to do with the other passages'")]
    return _decided(drop, revise, enough)


def without_words(reasons: pd.Series) -> pd.Series:
    """Take out of the gaps' reasons the one word of the test that they may quote."""
    return reasons.str.replace(f"(?s)^“.*” {_IN_KEY}", f"another answer {_IN_KEY}", regex=True)


def is_rushed(table: pd.DataFrame) -> pd.Series:
    """Say which gaps or passages were not reached by enough people to matter."""
    share = table["not_reached"]
    return (share >= _MANY_STOPPED) & ((share * table["people"]).round() >= _SEVERAL)


def with_speededness(table: pd.DataFrame) -> pd.DataFrame:
    """Say in the ``reason`` where gaps that were not reached, counted as wrong, bias a figure."""
    reason = table["reason"]
    told = (reason + "; " + RUSHED).mask(reason.isin([NO_FAULT, NOT_JUDGED]), RUSHED)
    return table.assign(reason=reason.mask(is_rushed(table), told))


def gaps_by_need(gaps: pd.DataFrame) -> pd.DataFrame:
    """Return the gaps that need work: to drop, then to revise, and last the merely too easy."""
    need = _need(gaps)
    return gaps.loc[need[need > 0].sort_values(ascending=False, kind="stable").index]


def passages_by_need(passages: pd.DataFrame, gaps: pd.DataFrame) -> pd.DataFrame:
    """Sort the passages by their own decision and then by their gaps', worst first.

    A gap to drop counts 2, one to revise 1, and one that is merely too easy ½. The column
    ``gaps_marked`` is added, with the number of all three.
    """
    need, ids = _need(gaps), passages["passage_id"]
    total, marked = (ids.map(x.groupby(gaps["passage_id"]).sum()) for x in (need, need > 0))
    order = np.lexsort([-total, -passages["decision"].map(_WEIGHTS)])
    return passages.assign(gaps_marked=marked).iloc[order]


def _need(gaps: pd.DataFrame) -> pd.Series:
    return gaps["decision"].map(_WEIGHTS).mask(gaps["reason"] == TOO_EASY, 0.5)


def _highest_plausible(correlation: pd.Series, people: pd.Series) -> pd.Series:
    fisher = np.arctanh(correlation.clip(-0.999, 0.999))
    return np.tanh(fisher + _SURE / np.sqrt((people - 3).clip(lower=1)))


def _shift_reasons(
    groups: pd.DataFrame, drift: pd.DataFrame, like: pd.DataFrame
) -> list[pd.Series]:
    def reasons(table: pd.DataFrame, wording: str) -> pd.Series:
        found: dict[tuple[str, int], list[str]] = {}
        for row in table[table["flagged"].astype(bool)].to_dict("records"):
            reason = wording.format(way="harder" if row["shift"] > 0 else "easier", **row)
            found.setdefault((row["passage_id"], row["gap"]), []).append(reason)
        return pd.Series(["; ".join(found.get(item, ())) for item in like.index], like.index)

    return [
        reasons(groups, "{way} for the group “{group}” than for equally able others"),
        reasons(drift, "has become {way} since it was calibrated"),
    ]


def _pair_reasons(pairs: pd.DataFrame, gaps: pd.DataFrame) -> pd.Series:
    """Name each gap's closest partner; the closest pairs come first."""
    found: dict[tuple[str, int], str] = {}
    for id_, gap, other_id, other, q3 in pairs.loc[pairs["revise"], [*PAIR, "q3"]].values:
        for own, partner in permutations([(id_, gap), (other_id, other)]):
            name = f"gap {partner[1]}" + f" of {partner[0]}" * (id_ != other_id)
            found.setdefault(own, f"a dependent pair with {name} (Q3 {q3:.2f}): {_PAIRED}")
    return pd.Series([found.get(place, "") for place in gaps.index], gaps.index)


def _when(condition: pd.Series, reason: str) -> pd.Series:
    return condition.map({True: reason, False: ""})


def _decided(drop: list[pd.Series], revise: list[pd.Series], enough: pd.Series) -> pd.DataFrame:
    reasons = pd.concat([*drop, *revise], axis=1).to_numpy()
    joined = np.array(["; ".join(filter(None, row)) for row in reasons], dtype=object)
    dropped = (reasons[:, : len(drop)] != "").any(axis=1)
    no_fault = np.where(enough, NO_FAULT, NOT_JUDGED)
    return pd.DataFrame(
        {
            "decision": np.select([dropped, joined != ""], ["drop", "revise"], "keep"),
            "reason": np.where(joined != "", joined, no_fault),
        },
        index=enough.index,
    )
