"""The study as the rest of the project sees it, whichever files it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from ctestlab.study import stopping
from ctestlab.study.findings import counted
from features.errors import LanguageError
from features.languages import ENGLISH, Language, common_language
from features.passages import Passage, normalise_answer

LEFT_OUT = ["person_id", "file", "row", "reason"]


@dataclass(frozen=True, repr=False)
class Study:
    """Passages and scored answers. All ids are text.

    Attributes:
        name: what the book calls the study.
        kind: ``sample`` (simulated people), ``public`` or ``own``.
        passages: each passage by its id, in the file's order. Empty if the study has no texts.
        passage_info: indexed by ``passage_id``, with ``source_id`` (the passage's own id by
            default), ``cefr`` (``"B1"``, ``"B1/B2"`` or ``""``) and ``gapping`` (``"standard"``
            or how the gaps were manipulated).
        answers: a row for each gap given to a person: ``person_id``, ``passage_id``, ``gap``
            (from 1), ``answer`` (as typed; missing if only marks were given), ``correct`` (bool).
        people: indexed by ``person_id``, with ``ability`` (an outside score or NaN), ``cefr``,
            ``group``, ``retest_id`` (``""`` if unknown) and ``date`` (NaT if unknown).
        ratings: teachers' guesses, if any: ``rater_id``, ``passage_id``, ``gap``, ``class``.
        notes: how the files were understood, one sentence each.
        warnings: those of the notes that change a result. `read_study` also issues them.
        left_out: ``person_id``, ``file``, ``row`` and ``reason`` for each row of a person that
            does not count, such as a preview or a later attempt.
        cautions: by ``person_id``, why a person's score rests on a guess.
        kept: the further columns of ``people`` that `ReadOptions.keep` asked for.
        given_language: the code that overrides the detected `language`.
        totals: in a study of totals, whose `answers` have no rows: ``person_id``, ``passage_id``,
            ``score`` (right answers) and ``gaps``.
        background: the people table's other columns, without names and addresses, as text.
            They are for a researcher's own models, and no result or saved file holds them.
    """

    name: str
    kind: Literal["sample", "public", "own"]
    passages: Mapping[str, Passage]
    passage_info: pd.DataFrame
    answers: pd.DataFrame
    people: pd.DataFrame
    ratings: pd.DataFrame | None = None
    notes: tuple[str, ...] = field(default=())
    warnings: tuple[str, ...] = ()
    left_out: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=LEFT_OUT))
    cautions: Mapping[str, str] = field(default_factory=dict)
    kept: tuple[str, ...] = ()
    given_language: str | None = None
    totals: pd.DataFrame | None = None
    background: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __repr__(self) -> str:
        rows, unit = (self.answers, "answer") if self.totals is None else (self.totals, "total")
        return (
            f"<Study {self.name!r}: {counted(len(self.people), 'person', 'people')}, "
            f"{counted(len(self.passage_info), 'passage')}{' without text' * (not self.passages)}, "
            f"{counted(len(rows), unit)}>"
        )

    @property
    def people_note(self) -> str:
        """The sentence that every table and figure carries: are its people real?"""
        # The ids tell where the files cannot, as in the template.
        ids = self.people.index
        named_so = len(ids) > 0 and all(id_.startswith("simulated") for id_ in ids)
        simulated = self.kind == "sample" or named_so
        return f"{'Simulated' if simulated else 'Real'} people: {self.name}."

    @cached_property
    def language(self) -> Language:
        """The passages' language, as given or detected. Several raise a `LanguageError`."""
        texts = {id_: passage.text for id_, passage in self.passages.items()}
        return common_language(texts, self.given_language)

    @property
    def is_english(self) -> bool:
        """Whether all the passages are in English."""
        try:
            return self.language == ENGLISH
        except LanguageError:
            return False

    def scores(self) -> pd.DataFrame:
        """Return ``person_id, passage_id, correct, gaps`` for each passage that a person took."""
        if self.totals is not None:
            return self.totals.rename(columns={"score": "correct"})
        taken = self.answers.groupby(["person_id", "passage_id"], sort=False, observed=True)
        return taken["correct"].agg(correct="sum", gaps="size").reset_index()

    def annotated(self, table: pd.DataFrame) -> pd.DataFrame:
        """Add to a table with ``person_id`` the `kept` columns and, if anyone has one, ``caution``.

        A kept column whose name the table already has is called ``given_`` and that name.
        """
        ids, table = table["person_id"], table.copy()
        for place, name in enumerate(self.kept, start=table.columns.get_loc("person_id") + 1):
            heading = f"given_{name}" if name in table else name
            if heading not in table:
                table.insert(place, heading, ids.map(self.people[name]))
        if ids.isin(list(self.cautions)).any():
            table["caution"] = ids.map(self.cautions).fillna("")
        return table

    def not_reached(self) -> np.ndarray:
        """Return, for each row of `answers`, whether the person stopped before its gap.

        Those are two or more blanks after a person's last answer, if skipping does not explain
        them. Nothing counts for someone who left everything blank, or where there are only marks.
        """
        return stopping.not_reached(self.answers, self.passages)

    def gap_errors(self) -> pd.DataFrame:
        """Return ``passage_id, gap, word, people, error_rate`` for each gap that was given."""
        given = self.answers.groupby(["passage_id", "gap"], observed=True)["correct"]
        table = given.agg(people="size", error_rate="mean").reset_index()
        places = zip(table["passage_id"], table["gap"], strict=True)
        words = [
            self.passages[id_].gaps[gap - 1].word if self.passages else "" for id_, gap in places
        ]
        table.insert(2, "word", words)
        return table.assign(error_rate=1 - table["error_rate"])


def mark_answers(answers: pd.DataFrame, passages: Mapping[str, Passage]) -> pd.Series:
    """Score the ``answer`` column against the passages' keys."""
    passage, passage_ids = pd.factorize(answers["passage_id"])
    typed, distinct = pd.factorize(answers["answer"], use_na_sentinel=False)
    spellings: dict[str, int] = {}
    spelling = [spellings.setdefault(normalise_answer(cell), len(spellings)) for cell in distinct]
    keys = [passages[id_].gaps for id_ in passage_ids]
    # One number for each passage, gap and spelling makes millions of rows a single look-up.
    width = max(map(len, keys), default=0)
    right = [
        (place * width + number) * len(spellings) + spellings[answer]
        for place, gaps in enumerate(keys)
        for number, gap in enumerate(gaps, start=1)
        for answer in gap.answers
        if answer in spellings
    ]
    given = (passage * width + answers["gap"].to_numpy(np.int64)) * len(spellings)
    given += np.array(spelling, np.int64)[typed]
    return pd.Series(given, index=answers.index, name="correct", copy=False).isin(right)


def describe_passages(ids: list[str], known: pd.DataFrame | None = None) -> pd.DataFrame:
    """Build `Study.passage_info` from whichever of its columns are known, indexed by id."""
    index = pd.Index(ids, name="passage_id")
    defaults = pd.DataFrame({"source_id": ids, "cefr": "", "gapping": "standard"}, index=index)
    return _completed(defaults, known)


def describe_people(ids: list[str], known: pd.DataFrame | None = None) -> pd.DataFrame:
    """Build `Study.people` from whichever of its columns are known, indexed by id."""
    unknown = {"ability": float("nan"), "cefr": "", "group": "", "retest_id": "", "date": pd.NaT}
    return _completed(pd.DataFrame(unknown, index=pd.Index(ids, name="person_id")), known)


def _completed(defaults: pd.DataFrame, known: pd.DataFrame | None) -> pd.DataFrame:
    if known is not None:
        for column in defaults.columns.intersection(known.columns):
            values = known[column].reindex(defaults.index)
            defaults[column] = values.where(values.notna() & values.ne(""), defaults[column])
    return defaults
