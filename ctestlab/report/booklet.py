"""What is printed: booklets of gapped passages, and the layout that all their files share."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ctestlab.calibration.model import Bank
from ctestlab.errors import InputError
from features.cleaning import clean_text
from features.languages import LANGUAGES, get_language
from features.passages import Gap, Passage, parse_passage

MINUTES_FOR_A_TEXT = 5


@dataclass(frozen=True)
class Booklet:
    """The passages that one person takes, and what their key should tell the marker.

    Attributes:
        passages: gapped passages by id, in the order in which they are taken.
        number: printed after the title; None if this is the only booklet.
        error_rates: by passage id, a share from 0 to 1 for each gap. Any may be left out.
        notes: by passage id, sentences for the key.
        remark: for the top of the key, such as whose error rates these are.
        unscored: by passage id, the numbers of the gaps that count in no score, from 1.
    """

    passages: Mapping[str, Passage]
    number: int | str | None = None
    error_rates: Mapping[str, Sequence[float]] = field(default_factory=dict)
    notes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    remark: str = ""
    unscored: Mapping[str, Collection[int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.passages:
            raise InputError("A booklet has no passages. Give it at least one.")
        if intact := [id_ for id_, passage in self.passages.items() if not passage.gaps]:
            remedy = "Gap it with `ctestlab gap`, or mark its gaps as in ma[de]."
            raise InputError(*(f"Passage {id_!r} has no gaps. {remedy}" for id_ in intact))

    @property
    def gaps(self) -> list[Gap]:
        """All its gaps, in reading order."""
        return [gap for passage in self.passages.values() for gap in passage.gaps]

    @property
    def marks(self) -> dict[str, int]:
        """The most that each passage adds to the raw score."""
        return {i: len(p.gaps) - len(self.unscored.get(i, ())) for i, p in self.passages.items()}


@dataclass(frozen=True)
class Layout:
    """How booklets are presented, on paper and in Moodle alike.

    Attributes:
        length: whether the number of missing letters is ``shown`` or ``hidden``.
        language: the passages', and also that of the instructions and the key if it is English,
            German or French.
        marking: ``strict``, or ``lenient`` toward accents.
        title: in the place of "C-test".
        instructions: in the place of ours. A blank line begins a new paragraph.
        example: a sentence with gaps, as in ``It is ea[sy].``, in the place of our worked
            example; empty for none.
        minutes: the time limit for a booklet; by default five for each text, and 0 for none.

    Raises:
        InputError: with every value that makes no sense.
    """

    length: str = "shown"
    language: str = "en"
    marking: str = "strict"
    title: str | None = None
    instructions: str | None = None
    example: str | None = None
    minutes: int | None = None

    def __post_init__(self) -> None:
        faults = []
        if self.minutes is not None and self.minutes < 0:
            faults.append(f"The time limit is {self.minutes} minutes. Give 0 for none, or more.")
        try:
            if self.example and not parse_passage(self.example).gaps:
                faults.append("The example has no gaps. Mark them as in: It is ea[sy].")
        except ValueError as error:
            faults.append(f"In the example, {error}")
        if faults:
            raise InputError(*faults)

    @classmethod
    def of(cls, bank: Bank, **words: Any) -> "Layout":
        """Take the length, language and marking under which a calibration's difficulties hold."""
        given = bank.conditions
        return cls(given.length or "shown", bank.language.code, given.marking, **words)

    @property
    def shows_length(self) -> bool:
        """Whether takers see how many letters are missing."""
        return self.length != "hidden"

    def front(self, booklet: Booklet, typed: bool = False) -> "Front":
        """Return what stands before a booklet's texts, on paper or where answers are ``typed``."""
        language = get_language(self.language)
        wording, passages = language.wording, booklet.passages.values()
        own = [part.strip() for part in (self.instructions or "").split("\n\n") if part.strip()]
        # Our English example would be out of place under instructions in, say, Spanish.
        usual_example = "" if own and language.code not in LANGUAGES else wording.example
        example = usual_example if self.example is None else self.example
        minutes = MINUTES_FOR_A_TEXT * len(passages) if self.minutes is None else self.minutes
        number = "" if booklet.number is None else f" – {wording.booklet} {booklet.number}"
        return Front(
            heading=(self.title or wording.title) + number,
            instructions=own or [wording.instructions(passages, self.shows_length, typed)],
            example=parse_passage(clean_text(example).text) if example else None,
            time_limit=wording.time_limit.format(minutes=minutes) if minutes else "",
        )


@dataclass(frozen=True)
class Front:
    """What a taker reads before the first text. ``instructions`` are paragraphs."""

    heading: str
    instructions: list[str]
    example: Passage | None
    time_limit: str


def must_fill_blanks(passages: Iterable[Passage], length_shown: bool) -> bool:
    """Say whether a booklet of these passages tells takers that no other length counts."""
    keys = (gap.endings for passage in passages for gap in passage.gaps)
    return length_shown and all(len(set(map(len, key))) == 1 for key in keys)
