"""Find the passage that a name in the answers stands for: by its id, or else by its key."""

import difflib
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from ctestlab.study.findings import Findings, listed, quoted
from ctestlab.study.headings import folded, loosely
from ctestlab.study.options import ReadOptions
from ctestlab.study.passages import PassageSet
from features.passages import normalise_answer

# A wrong passage's key accepts an answer only by chance, and the right one's even of beginners.
_LEAST_SHARE = 0.1
_LEAST_LEAD = 2
_TOO_FEW_TO_TELL = 10

AFTER_REMOVING_A_GAP = (
    "If you took a gap's brackets away, put them back, and leave the gap out with "
    "--drop-gap PASSAGE:GAP."
)

Tally = Counter[tuple[int, str]]  # how often each gap got each answer that is not blank


@dataclass
class Matcher:
    """Matches names to passages and reports every match that is not by the exact id.

    Attributes:
        names: for each passage without an id of its own, the name that the answers gave it.
    """

    bank: PassageSet
    options: ReadOptions
    found: Findings
    names: dict[str, str] = field(default_factory=dict)

    def is_left_out(self, name: str) -> bool:
        """Say whether the name's answers cannot or shall not be checked against a passage."""
        ignored = loosely(name) in map(loosely, self.options.ignore)
        return ignored or self.bank.unreadable or name in self.bank.broken

    def by_name(self, name: str, where: str) -> str | None:
        """Match by ``--match``, by the id, or by the id in other letter case or punctuation."""
        for written, id_ in self.options.matches:
            if loosely(written) == loosely(name) and id_ in self.bank.passages:
                self.found.note(where, f"{quoted(name)} is passage {quoted(id_)} (by --match).")
                return id_
        if name in self.bank.passages:
            return name
        similar = self._by_loose_id.get(loosely(name), [])
        if len(similar) != 1:
            return None
        self.found.note(where, f"{quoted(name)} is taken for passage {quoted(similar[0])}.")
        return similar[0]

    def by_key(self, name: str, tally: Tally, where: str) -> str | None:
        """Match the one passage whose key accepts far more of the answers than any other's."""
        likely = self.likely(tally)
        if len(likely) != 1:
            return None
        shares = self.shares(tally)
        best = shares.pop(likely[0])
        self.found.note(
            where,
            f"{quoted(name)} is matched to passage {self.shown(likely[0])}: its key accepts "
            f"{best:.0%} of the typed answers, and no other key more than "
            f"{max(shares.values(), default=0):.0%} (see --match).",
        )
        return likely[0]

    def adopt(self, name: str, id_: str) -> None:
        """Let a passage without an id of its own take the answers' name for it."""
        if id_ in self.bank.unnamed and folded(name):
            self.names.setdefault(id_, name)

    def likely(self, tally: Tally) -> list[str]:
        """List the passages whose keys fit the answers about as well as the best."""
        shares = self.shares(tally)
        best = max(shares.values(), default=0)
        return [
            id_
            for id_, share in shares.items()
            if best >= _LEAST_SHARE and share * _LEAST_LEAD > best
        ]

    def could_be(self, id_: str, tally: Tally) -> bool:
        """Say whether the answers leave it open that they belong to this passage."""
        return tally.total() < _TOO_FEW_TO_TELL or id_ in self.likely(tally)

    def shares(self, tally: Tally) -> dict[str, float]:
        """Return the share of the answers that each passage's key accepts, if any."""
        total = tally.total()
        return {id_: count / total for id_, count in self.hits(tally).items()}

    def hits(self, tally: Tally) -> Counter[str]:
        """Count the answers that each passage's key accepts."""
        return Counter({id_: n for (id_, later), n in self.runs(tally).items() if not later})

    def runs(self, tally: Tally) -> Counter[tuple[str, int]]:
        """Count what each passage's key accepts if its gaps began so many places later."""
        right = Counter[tuple[str, int]]()
        for (place, answer), count in tally.items():
            for id_, gap in self._accepting.get(normalise_answer(answer), ()):
                right[id_, place - gap] += count
        return right

    def is_forced(self, name: str) -> bool:
        """Say whether ``--match`` settles the name."""
        return any(loosely(name) == loosely(written) for written, _ in self.options.matches)

    def size(self, id_: str) -> int:
        """Return the number of a passage's gaps."""
        return len(self.bank.passages[id_].gaps)

    def unknown(self, name: str, tally: Tally | None = None) -> str:
        """Word the fault of a name that matches no passage, with the likeliest remedy."""
        ids = list(self.bank.passages)
        guesses = self.likely(tally or Tally()) or difflib.get_close_matches(name, ids[:5000], n=1)
        hint = f"It may be {listed(map(self.shown, guesses))}." if guesses else ""
        hint = hint or f"The passages are {listed(map(self.shown, ids[:5000]))}."
        paragraphs = " If blocks are paragraphs, use --join-blocks." if self.bank.unnamed else ""
        return (
            f"unknown passage {quoted(name)}. {hint} Correct the id, add the passage, "
            f"or use --match NAME=PASSAGE or --ignore NAME.{paragraphs}"
        )

    def lacking(self, id_: str, gap: int) -> str:
        """Word the fault of a gap that the passage lacks."""
        count = self.size(id_)
        remedy = f"Its gaps count from 1 to {count}." if count else "Mark its gaps, as in ma[ny]."
        return f"passage {quoted(id_)} has no gap {gap}. {remedy}" + (
            f" {AFTER_REMOVING_A_GAP}" * (0 < count < gap)
        )

    def shown(self, id_: str) -> str:
        """Name a passage, with its first words if its id is only a number of ours."""
        start = " ".join(self.bank.passages[id_].text.split()[:4])
        return f"{quoted(id_)} ({start} ...)" if id_ in self.bank.unnamed else quoted(id_)

    @cached_property
    def _by_loose_id(self) -> Mapping[str, list[str]]:
        ids = defaultdict(list)
        for id_ in self.bank.passages:
            ids[loosely(id_)].append(id_)
        return ids

    @cached_property
    def _accepting(self) -> Mapping[str, list[tuple[str, int]]]:
        gaps = defaultdict(list)
        for id_, passage in self.bank.passages.items():
            for number, gap in enumerate(passage.gaps, start=1):
                for answer in gap.answers:
                    gaps[answer].append((id_, number))
        return gaps


def tally_of(cells: pd.DataFrame) -> Tally:
    """Count the typed answers in each column, under its label."""
    counts = ((gap, column.value_counts()) for gap, column in cells.items())
    return Counter(
        {(gap, cell): n for gap, own in counts for cell, n in own.items() if n and is_typed(cell)}
    )


def is_typed(cell: str) -> bool:
    """Say whether a cell holds letters, and so tells something about its passage."""
    return any(map(str.isalpha, cell))
