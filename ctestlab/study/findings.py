"""What reading a study found: notes on each guess, and all the faults at once."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from ctestlab.errors import InputError

_NAMED = 8
PEOPLE_NAMED = 30  # in a note that somebody must act on


class StudyError(InputError):
    """A study has faults. ``notes`` says how far its files were understood."""

    def __init__(self, faults: Iterable[str], notes: Iterable[str] = ()) -> None:
        super().__init__(*faults)
        self.notes = tuple(notes)


class StudyWarning(UserWarning):
    """The way a study was read changes a result: somebody was left out, or a guess matters."""


@dataclass
class Findings:
    """Collects sentences, each of which starts with the place that it is about."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    left_out: list[tuple[str, str, int, str]] = field(default_factory=list)  # as `Study.left_out`
    guessed: list[str] = field(default_factory=list)  # the code pages of files that named none

    def note(self, where: str, sentence: str) -> None:
        """Record how something was understood."""
        self.notes.append(without_addresses(f"{where}: {sentence}"))

    def warn(self, where: str, sentence: str) -> None:
        """Record a note that changes a result, which every command passes on."""
        self.note(where, sentence)
        self.warnings.append(self.notes[-1])

    def leave_out(self, file: str, ids: Mapping[int, str], reason: str, remedy: str = "") -> None:
        """Record rows that do not count, given whose each row is."""
        if ids:
            self.left_out += [(id_, file, row, reason) for row, id_ in ids.items()]
            people = listed(map(quoted, dict.fromkeys(ids.values())), PEOPLE_NAMED)
            self.warn(file, f"skipped {rows_named(ids)}: {reason} ({people}). {remedy}".strip())

    def fault(self, where: str, sentence: str) -> None:
        """Record what is wrong and its remedy."""
        self.faults.append(without_addresses(f"{where}: {sentence}"))

    @contextmanager
    def carrying_on(self) -> Iterator[None]:
        """Record the faults that stop a block, so that the other files are still checked."""
        try:
            yield
        except InputError as error:
            self.faults += map(without_addresses, error.faults)

    def raise_faults(self) -> None:
        """Raise a `StudyError` if anything is wrong."""
        if self.faults:
            raise StudyError(dict.fromkeys(self.faults), self.notes)


def quoted(value: str) -> str:
    """Show a user's value in a message: short, on one line and without control characters."""
    value = without_addresses(value)
    return repr(value if len(value) <= 60 else value[:57] + "...")


def counted(number: int, noun: str, plural: str = "") -> str:
    """Write ``1 row`` or ``1,200 rows``."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(things: Iterable[object], most: int = _NAMED) -> str:
    """Write ``a, b and c``, or the first few and how many more there are."""
    things = list(things)
    words = [str(thing) for thing in things[:most]]
    if len(things) > most:
        words.append(f"{len(things) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def rows_named(rows: Iterable[int]) -> str:
    """Write ``row 4`` or ``rows 4, 7 and 9``."""
    rows = list(rows)
    return f"{'row' if len(rows) == 1 else 'rows'} {listed(rows)}"


_ADDRESS = re.compile(
    r"[\w.+%'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"
    r"|(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)"
    r"|(?<![\w:])(?:[\da-f]{1,4}:){7}[\da-f]{1,4}"
    r"|(?<![\w:])[\da-f]{4}(?::[\da-f]{1,4}){1,6}::(?:[\da-f]{1,4}:?){0,6}",
    re.IGNORECASE,
)


def has_address(text: str) -> bool:
    """Say whether the text holds an e-mail or IP address."""
    return any(sign in text for sign in "@.:") and _ADDRESS.search(text) is not None


def without_addresses(text: str) -> str:
    """Replace each e-mail and IP address. Browsers fill them into gaps unasked."""
    return _ADDRESS.sub("(address removed)", text) if has_address(text) else text
