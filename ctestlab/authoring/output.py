"""Write finished tests as a passages file, printable pages and Moodle XML."""

import math
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from ctestlab.authoring.booklets import booklet_means, by_booklet
from ctestlab.authoring.ctests import CTest
from ctestlab.authoring.layout import Booklet, Layout
from ctestlab.authoring.notes import KEPT, spelling_notes, whose_rates
from ctestlab.authoring.printing import save_booklets


def ctest_table(tests: Mapping[str, CTest]) -> pd.DataFrame:
    """Return a passages table: ``passage_id``, ``text`` with its gaps, and ``error_rate``.

    Tests made with a calibration add ``difficulty``, in logits on its scale, and tests in booklets
    add ``booklet``. Tests with a target add ``target``, and ``easiest`` and ``hardest``: the range
    that the text allows, given where the target was missed. ``notes`` comes last.
    """
    rows = []
    for passage_id, test in tests.items():
        row: dict[str, object] = {"passage_id": passage_id, "text": test.passage.marked()}
        row["error_rate"] = test.error_rate
        if test.difficulty is not None:
            row["difficulty"] = test.difficulty
        if test.booklet is not None:
            row["booklet"] = test.booklet
        if test.order.target is not None:
            easiest, hardest = test.reach or (float("nan"), float("nan"))
            row |= {"target": test.order.target, "easiest": easiest, "hardest": hardest}
        rows.append(row | {"notes": " ".join(test.notes)})
    return pd.DataFrame(rows)


def save_ctests(
    tests: Mapping[str, CTest],
    table: str | Path | None = None,
    page: str | Path | None = None,
    moodle: str | Path | None = None,
    layout: Layout | None = None,
) -> None:
    """Write the files that are named. None is replaced until all have been made.

    Args:
        tests: by passage id.
        table: a passages file, ``.csv`` or ``.xlsx``.
        page: a printable ``.html`` page. The key to ``test.html`` goes to ``test-key.html``.
        moodle: a Moodle ``.xml`` file.
        layout: the title, instructions and so on. Its length and language are the tests' own.
    """
    layout = layout or Layout()
    for test in tests.values():
        order = test.order
        marking = order.calibration.conditions.marking if order.calibration else None
        layout = layout.for_test(order.length or "shown", order.language, marking)
    booklets = [_booklet(own) for own in by_booklet(tests).values()]
    tables = {Path(table): ctest_table(tests)} if table else {}
    save_booklets(booklets, layout, page, moodle, tables)


def _booklet(tests: Mapping[str, CTest]) -> Booklet:
    ((number, rate),), order = booklet_means(tests).items(), next(iter(tests.values())).order
    rates = {id_: test.gaps["error_rate"].dropna().tolist() for id_, test in tests.items()}
    notes = {}
    for id_, test in tests.items():
        # The key names other spellings itself, by the rule that holds for the whole booklet.
        spellings = spelling_notes(test.passage, order)
        notes[id_] = [note for note in test.notes if note not in (KEPT, *spellings)]
    overall = "" if math.isnan(rate) else f"Expect {rate:.0%} wrong answers. "
    passages = {id_: test.passage for id_, test in tests.items()}
    return Booklet(passages, number, rates, notes, overall + whose_rates(order))
