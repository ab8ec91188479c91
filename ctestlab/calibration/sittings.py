"""Notice answers that a bank has been given before, without keeping any person in it."""

import hashlib

import numpy as np
import pandas as pd

from ctestlab.calibration.design import Design, mean_by
from ctestlab.calibration.model import Sitting
from ctestlab.calibration.plan import Plan
from ctestlab.errors import InputError
from ctestlab.study.findings import listed

_KEPT = 64  # checksums for each sitting: the smallest, which are a random sample
_TELLING = 8  # right answers, and as many wrong ones: two people hardly ever share such a pattern
_TALLIED = 10  # people; fewer may well make the same numbers of errors by chance
_REPEATED_SHARE = 0.1


def _tallies(gaps: pd.DataFrame) -> dict[str, str]:
    """Return a checksum of each passage's counts of errors, where they could hardly recur.

    It outlasts a change to another passage, such as a dropped gap, which alters every pattern.

    Args:
        gaps: ``passage_id``, ``people`` and ``error_rate``, in the order of the gaps.
    """
    errors = (gaps["people"] * gaps["error_rate"]).round().astype(int)
    gaps = gaps.assign(errors=errors, mixed=errors.between(1, gaps["people"] - 1))
    return {
        str(id_): f"{_digest(str(own[['people', 'errors']].values.tolist())):016x}"[:12]
        for id_, own in gaps[gaps["people"] >= _TALLIED].groupby("passage_id", sort=False)
        if own["mixed"].sum() >= _TELLING
    }


def sittings_of_format_1(gaps: pd.DataFrame) -> list[Sitting]:
    """Format 1 has no patterns. Where tallies are too small as well, its estimates stand in."""
    known = [Sitting([], [id_], [tally]) for id_, tally in _tallies(gaps).items()]
    estimates = f"{_digest(str(list(gaps['difficulty']))):016x}"
    return known or [Sitting([], list(gaps["passage_id"].unique()), [estimates])]


def sitting_of(design: Design, of_totals: bool = False) -> Sitting:
    """Return all the checksums of a study's answers, which may stand for totals."""
    gaps = design.gaps.to_frame(index=False).assign(
        people=np.bincount(design.gap), error_rate=mean_by(design.gap, ~design.correct)
    )
    return Sitting(
        sorted(_checksums(design, of_totals)),
        list(design.passage_ids),
        sorted(_tallies(gaps).values()),
    )


def recorded(sitting: Sitting, passage_ids: list[str]) -> Sitting:
    """Record that these people's answers went into the estimates of these passages."""
    return Sitting(sitting.checksums[:_KEPT], passage_ids, sitting.tallies[:_KEPT])


def check(name: str, sitting: Sitting, plan: Plan) -> list[str]:
    """Refuse to count the same answers twice. Without an update, return their passages."""
    if plan.anchor is None:
        return []
    counted = _repeated(plan.anchor.sittings, sitting).difference(plan.release)
    twice = sorted(counted.intersection(sitting.passages))
    if twice and plan.update:
        raise InputError(
            f"{name}: answers of these same people to {listed(twice)} are in the anchor "
            "already, and --update would count them twice. Give only the new sitting's answers, "
            "or give as --anchor the calibration from before this sitting. If you updated a "
            "folder in place, that is its latest subfolder earlier-1, earlier-2 and so on."
        )
    return twice


def same_people(old: Sitting, new: Sitting) -> bool:
    """Say whether two recorded sittings are one study, perhaps corrected or with people added."""
    # Each keeps only its smallest checksums, so larger ones cannot be looked for.
    limit = new.checksums[-1] if len(new.checksums) == _KEPT else "g"
    sought = {checksum for checksum in old.checksums if checksum <= limit}
    found = sought.intersection(new.checksums)
    return 2 * len(found) > len(sought) or not set(old.tallies).isdisjoint(new.tallies)


def _repeated(sittings: tuple[Sitting, ...], new: Sitting) -> set[str]:
    """Return the passages whose estimates hold answers of these same people already."""
    patterns, counts = set(new.checksums), set(new.tallies)
    return {
        id_
        for sitting in sittings
        if len(patterns.intersection(sitting.checksums)) > _REPEATED_SHARE * len(sitting.checksums)
        or counts.intersection(sitting.tallies)
        for id_ in sitting.passages
    }


def _checksums(design: Design, of_totals: bool) -> set[str]:
    """Return a checksum of each person's pattern of right and wrong answers.

    Only a pattern that many might have, such as a perfect score or a few totals, includes the
    person's id.
    """
    marks = [[_digest(f"{id_} {gap} {mark}") for mark in (0, 1)] for id_, gap in design.gaps]
    sums = np.zeros(len(design.person_ids), np.uint64)
    np.add.at(sums, design.person, np.array(marks, np.uint64)[design.gap, design.correct * 1])
    right = np.bincount(design.person, design.correct)
    telling = np.minimum(right, np.bincount(design.person) - right) >= _TELLING
    telling &= not of_totals
    people = zip(sums, design.person_ids, telling, strict=True)
    return {f"{_digest(f'{total} {tells or id_}'):016x}"[:12] for total, id_, tells in people}


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())
