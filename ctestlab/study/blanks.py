"""Decide whether a passage without any answer was left blank or was never given.

The tables here have a row for each person and a column for each passage or Moodle question.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ctestlab.study.findings import PEOPLE_NAMED, Findings, counted, listed, quoted
from ctestlab.study.options import ReadOptions

_GROUP = 3  # so many people with the same passages may have had a booklet of their own
_GROUP_SHARE = 0.1
_SMALL_FILE = 10  # people, among whom a single empty passage decides nothing


@dataclass(frozen=True)
class Empties:
    """What became of the empty passages.

    Attributes:
        wrong: those that count as given and left blank.
        cautions: by ``person_id``, for those whose score rests on a guess.
    """

    wrong: pd.DataFrame
    cautions: dict[str, str]


def settle_empties(
    given: pd.DataFrame,
    empty: pd.DataFrame,
    finished: pd.Series | None,
    where: str,
    options: ReadOptions,
    found: Findings,
) -> Empties:
    """Apply ``--empty-passage``, or else the rules of docs/study-format.md.

    Args:
        given: the file shows that the person had the passage.
        empty: the file does not say whether they had it.
        finished: for a Moodle quiz, who submitted their attempt.
    """
    if options.empty_passage:
        return Empties(empty & (options.empty_passage == "wrong"), {})
    began, has_empty = given.any(axis=1), empty.any(axis=1)
    booklet = pd.Series(np.unique(given, axis=0, return_inverse=True)[1], index=given.index)
    booklets = _booklets(given[began], booklet[began])
    lone = empty[began].sum(axis=None) == 1 and began.sum() < _SMALL_FILE
    wrong, was_set = pd.Series(False, index=given.index), empty
    cautions: dict[str, str] = {}
    if finished is not None and len(booklets) < 2:
        wrong = has_empty & finished & ~(began & lone)
        reason = "a finished attempt had every question, so a cell with only - is wrong"
        booklets = []
    elif not lone and _is_one_form(given[began], booklet[began]):
        wrong = has_empty & began
        reason = "this looks like one form for everybody, so an empty passage is wrong"
        cautions = _cautions(empty[wrong], "counted as wrong")
    elif len(booklets) > 1:
        was_set = empty & _rest_of_own_booklet(given, booklet, booklets)
        wrong = was_set.any(axis=1)
        reason = "the other answers show the booklet, so its empty passages are wrong"
        cautions = _cautions(was_set[wrong], "counted as wrong")
    if wrong.any():
        found.warn(
            where,
            f"{reason}, for {_named(wrong)}. "
            "If they were not given those passages, use --empty-passage not-given.",
        )
    if (unclear := has_empty & began & ~wrong & ~booklet.isin(booklets)).any():
        cautions |= _cautions(empty[unclear], "not counted")
        remedy = "--empty-passage wrong or --empty-passage not-given"
        if len(booklets) > 1:  # `wrong` would count the other booklets against everybody
            remedy = (
                "a wrong answer in each passage that they were set, or --empty-passage not-given"
            )
        found.warn(
            where,
            f"it cannot be told whether an empty passage was set, for {_named(unclear)}. "
            "It is not counted, so the score is too high for anyone who ran out of time. Settle "
            f"it with {remedy}.",
        )
    return Empties(was_set & wrong.to_numpy()[:, None], cautions)


def _booklets(given: pd.DataFrame, booklet: pd.Series) -> list[int]:
    """List the sets of passages that a group answered, and that nobody went beyond."""
    sizes, sets = booklet.value_counts(), given.groupby(booklet).first()
    shared = sizes.index[sizes >= _GROUP]
    return [key for key in shared if sets.loc[:, sets.loc[key]].all(axis=1).sum() == 1]


def _rest_of_own_booklet(
    given: pd.DataFrame, booklet: pd.Series, booklets: list[int]
) -> np.ndarray:
    """Mark the passages that a person lacks of the only booklet that holds all that they answered.

    Each booklet is judged as one form, among the people who fit no other.
    """
    answered, sets = given.to_numpy(), given.groupby(booklet).first().loc[booklets].to_numpy()
    fits = ~(answered @ ~sets.T)  # (people, booklets)
    rest = np.zeros_like(answered)
    for passages, takers in zip(sets, fits.T & (fits.sum(axis=1) == 1), strict=True):
        if _is_one_form(given.loc[takers, passages], booklet[takers]):
            rest[takers] = passages & ~answered[takers]
    return rest


def _is_one_form(given: pd.DataFrame, booklet: pd.Series) -> bool:
    """Say whether most answered every passage, and the others form no group."""
    complete = given.all(axis=1)
    largest_group = max(booklet[~complete].value_counts(), default=0)
    return bool(
        complete.mean() > 0.5
        and (largest_group < _GROUP or largest_group <= _GROUP_SHARE * len(given))
    )


def _cautions(empty: pd.DataFrame, fate: str) -> dict[str, str]:
    return {id_: f"{counted(n, 'empty passage')} {fate}" for id_, n in empty.sum(axis=1).items()}


def _named(people: pd.Series) -> str:
    ids = people.index[people]
    return f"{counted(len(ids), 'person', 'people')} ({listed(map(quoted, ids), PEOPLE_NAMED)})"
