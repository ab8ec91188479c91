"""The tests that `Calibration.gap` writes."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ctestlab.authoring.ctests import CTest
from ctestlab.errors import InputError
from ctestlab.report import notes, printing
from ctestlab.report.booklet import Layout
from ctestlab.report.moodle import moodle_xml
from ctestlab.report.rendering import card
from ctestlab.study.findings import counted
from ctestlab.study.passages import PassageSet
from ctestlab.tables import replacing, write_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OUTDATED = "error_rate", "difficulty", "target", "easiest", "hardest", "notes"


@dataclass(frozen=True, eq=False, repr=False)
class CTests:
    """Gapped passages with their keys and error rates. ``tests[id]`` gives one of them."""

    _tests: Mapping[str, CTest]
    _source: PassageSet

    def __getitem__(self, passage_id: str) -> CTest:
        return self._tests[passage_id]

    @property
    def passages(self) -> pd.DataFrame:
        """A passages table: ``passage_id``, ``text`` with its gaps, ``error_rate`` and ``notes``.

        A calibration adds ``difficulty`` in logits, and booklets add ``booklet``. A ``target`` that
        was missed has the ``easiest`` and ``hardest`` rates that the text allows. The source's
        other columns come last.
        """
        return pd.DataFrame([self._row(id_, test) for id_, test in self._tests.items()])

    @property
    def gaps(self) -> pd.DataFrame:
        """The table of `Calibration.predict_gaps`, with the words that were ``added`` to a key."""
        tables = {id_: test.gaps for id_, test in self._tests.items()}
        return pd.concat(tables, names=["passage_id"]).reset_index(0).reset_index(drop=True)

    def summary(self) -> str:
        """Say what to check in each passage, and for whom the error rates hold."""
        own = (
            f"Passage {id_!r}: {note}"
            for id_, test in self._tests.items()
            for note in notes.authors_notes(test)
        )
        return "\n".join([*own, *notes.tests_summary(self._tests)])

    def save(
        self,
        table: str | Path | None = None,
        *,
        page: str | Path | None = None,
        moodle: str | Path | None = None,
        **wording: Any,
    ) -> None:
        """Write the files that are named. None is replaced until all have been made.

        Args:
            table: a passages file, ``.csv`` or ``.xlsx``, but not the one that was read.
            page: ``test.html`` to print. Beside it go ``test-key.html`` and two sheets for typing
                in marks, ``test-marks-by-gap.xlsx`` and ``test-marks-by-passage.xlsx``.
            moodle: an ``.xml`` file for Moodle's question bank.
            wording: your own ``title``, ``instructions``, ``example`` or ``minutes``.
        """
        if not (table or page or moodle):
            raise InputError('Name a file to write, as in save("passages.csv", page="test.html").')
        layout = Layout.of(next(iter(self._tests.values())).order.bank, **wording)
        booklets, files = notes.booklets_of_tests(self._tests), dict[Path, bytes]()
        if page:
            page = Path(page)
            sheets = printing.mark_sheets(booklets, layout)
            files = {page.with_name(f"{page.stem}-{name}"): own for name, own in sheets.items()}
            printing.refuse_typed_marks(files)
            files[page], files[page.with_stem(f"{page.stem}-key")] = printing.pages(
                booklets, layout
            )
        if moodle:
            files[Path(moodle)] = moodle_xml(booklets, layout)
        for path in [*files, *([Path(table)] if table else [])]:
            if path.is_dir() or path.resolve() in self._source.files:
                what = "a folder" if path.is_dir() else "the file that the texts came from"
                raise InputError(f"{path} is {what}. Choose another name.")
        with ExitStack() as stack:
            for path, content in files.items():
                stack.enter_context(replacing(path)).write_bytes(content)
            if table:
                write_table(self.passages, Path(table))

    def plot_error_rates(self) -> "Figure":
        """Draw each passage's gaps by their error rates."""
        from ctestlab.report.figures import gap_rates

        return gap_rates(self.gaps).figure

    def __repr__(self) -> str:
        return f"<{self._title}>"

    def _repr_html_(self) -> str:
        shown = self.passages.filter(["passage_id", "booklet", "error_rate", "text", "notes"])
        return card(self._title, notes.tests_summary(self._tests), shown)

    @property
    def _title(self) -> str:
        rates = self.gaps["error_rate"]
        wrong = f", {rates.mean():.0%} wrong expected" if rates.notna().any() else ""
        return (
            f"CTests: {counted(len(self._tests), 'passage')}, {counted(len(rates), 'gap')}{wrong}"
        )

    def _row(self, id_: str, test: CTest) -> dict[str, object]:
        row = {"passage_id": id_, "text": test.passage.marked(), "error_rate": test.error_rate}
        if not test.order.bank.is_pretrained:
            row["difficulty"] = test.difficulty
        if test.booklet:
            row["booklet"] = test.booklet
        if test.order.target:
            easiest, hardest = test.reach or (np.nan, np.nan)
            row |= {"target": test.order.target, "easiest": easiest, "hardest": hardest}
        row["notes"] = " ".join(notes.authors_notes(test))
        given = self._source.info.get(id_, {})
        if {"error_rate", "notes"} <= set(given):  # an earlier result of ours
            given = {name: given[name] for name in given if name not in (*_OUTDATED, *row)}
        return row | {f"given_{name}" if name in row else name: given[name] for name in given}
