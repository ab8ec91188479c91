"""Who answered what: a study's answers as index arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

import lltm
from ctestlab.errors import InputError
from ctestlab.study import Study
from lltm.sittings import Sittings


@dataclass(frozen=True)
class Design:
    """The people, passages and gaps that have answers, numbered in the study's order.

    A *sitting* is one person's go at one passage.

    Attributes:
        gaps: the ``passage_id`` and ``gap`` of each gap.
        person, gap, correct, sitting: one entry for each answer.
        gap_passage: one entry for each gap.
        sitting_person, sitting_passage: one entry for each sitting.
    """

    person_ids: pd.Index
    passage_ids: pd.Index
    gaps: pd.MultiIndex
    person: np.ndarray
    gap: np.ndarray
    correct: np.ndarray
    sitting: np.ndarray
    gap_passage: np.ndarray
    sitting_person: np.ndarray
    sitting_passage: np.ndarray

    @classmethod
    def of(cls, study: Study) -> "Design":
        """Number the study's answers, keeping their order."""
        answers = study.answers
        if answers.empty:
            raise InputError(f"{study.name} has no answers. See what `ctestlab check` reads.")
        person, person_ids = _numbered(answers["person_id"], study.people.index)
        passage, passage_ids = _numbered(answers["passage_id"], study.passage_info.index)
        width = int(answers["gap"].max()) + 1
        gap, gap_codes = pd.factorize(passage * width + answers["gap"].to_numpy(), sort=True)
        sitting, pairs = pd.factorize(person * len(passage_ids) + passage, sort=True)
        gap_passage, number = np.divmod(gap_codes, width)
        gaps = pd.MultiIndex.from_arrays(
            [passage_ids[gap_passage], number], names=["passage_id", "gap"]
        )
        return cls(
            person_ids.rename("person_id"),
            passage_ids.rename("passage_id"),
            gaps,
            person,
            gap,
            answers["correct"].to_numpy(bool),
            sitting,
            gap_passage,
            *np.divmod(pairs, len(passage_ids)),
        )

    @cached_property
    def responses(self) -> lltm.Responses:
        """The answers as `lltm` takes them, with gaps for items."""
        ones = np.ones(len(self.gap), np.int8)
        return lltm.Responses(self.person, self.gap, self.correct * ones, ones)

    @cached_property
    def sittings(self) -> Sittings:
        """The likelihood of the answers, on the grid of abilities that the fit uses."""
        return Sittings(self.responses, self.gap_passage)

    @cached_property
    def booklet(self) -> np.ndarray:
        """For each person, a number shared by all who had the same gaps; 0 is the commonest."""
        # Sums of random 64-bit numbers tell sets apart without ever listing them.
        tokens = np.random.default_rng(0).integers(2**63, size=len(self.gaps), dtype=np.uint64)
        sums = np.zeros(len(self.person_ids), np.uint64)
        np.add.at(sums, self.person, tokens[self.gap])
        booklet = pd.factorize(sums)[0]
        return np.argsort(np.argsort(-np.bincount(booklet), kind="stable"))[booklet]

    @cached_property
    def booklet_gaps(self) -> sparse.csr_array:
        """Which gaps each booklet has, shape (booklets, gaps)."""
        rows = np.isin(self.person, np.unique(self.booklet, return_index=True)[1])
        return incidence(self.booklet[self.person[rows]], self.gap[rows])

    @cached_property
    def taken(self) -> sparse.csr_array:
        """Who took which passage, shape (people, passages)."""
        return incidence(self.sitting_person, self.sitting_passage)

    def parts(self, anchored: np.ndarray) -> np.ndarray:
        """Number the sets of passages that no person connects; anchored passages are one set."""
        joined = sparse.vstack([self.taken, sparse.csr_array(anchored[None].astype(float))])
        graph = sparse.block_array([[None, joined.T], [joined, None]])
        return pd.factorize(connected_components(graph)[1][: len(anchored)])[0]


def incidence(rows: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
    """Return the matrix that counts each pair of a row and a column."""
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)))


def mean_by(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return the mean of the values in each group; groups are numbered from 0."""
    return np.bincount(group, values) / np.bincount(group).clip(min=1)


def _numbered(ids: pd.Series, order: pd.Index) -> tuple[np.ndarray, pd.Index]:
    codes, distinct = pd.factorize(ids)
    used = order[order.isin(distinct)]
    return used.get_indexer(distinct)[codes], used
