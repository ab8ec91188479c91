"""Write finished tests as a passages file, printable pages and Moodle XML."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from ctestlab.authoring.ctests import CTest
from ctestlab.authoring.moodle import moodle_xml
from ctestlab.authoring.pages import key_page, question_page
from ctestlab.errors import InputError
from ctestlab.tables import replacing, write_table


def ctest_table(tests: Mapping[str, CTest]) -> pd.DataFrame:
    """Return a passages table: ``passage_id``, ``text`` with its gaps, and ``error_rate``.

    Tests in booklets add ``booklet``. Tests with a target add ``target``, and ``easiest`` and
    ``hardest``: the range that the text allows, given where the target was missed. ``notes``
    comes last.
    """
    rows = []
    for passage_id, test in tests.items():
        row: dict[str, object] = {"passage_id": passage_id, "text": test.passage.marked()}
        row["error_rate"] = test.error_rate
        if test.booklet is not None:
            row["booklet"] = test.booklet
        if test.order.target is not None:
            easiest, hardest = test.reach or (float("nan"), float("nan"))
            row |= {"target": test.order.target, "easiest": easiest, "hardest": hardest}
        rows.append(row | {"notes": " ".join(test.notes)})
    return pd.DataFrame(rows)


def key_path(page: Path) -> Path:
    """The key to ``test.html`` is ``test-key.html``."""
    return page.with_stem(f"{page.stem}-key")


def save_ctests(
    tests: Mapping[str, CTest],
    table: str | Path | None = None,
    page: str | Path | None = None,
    moodle: str | Path | None = None,
) -> None:
    """Write the files that are named. None is replaced until all have been made.

    Args:
        tests: by passage id.
        table: a passages file, ``.csv`` or ``.xlsx``.
        page: a printable ``.html`` page. The key to ``test.html`` goes to ``test-key.html``.
        moodle: a Moodle ``.xml`` file.
    """
    files = {}
    if page:
        files[Path(page)] = question_page(tests).encode()
        files[key_path(Path(page))] = key_page(tests).encode()
    if moodle:
        files[Path(moodle)] = moodle_xml(tests)
    if folders := [path for path in [*files, *([Path(table)] if table else [])] if path.is_dir()]:
        raise InputError(f"{folders[0]} is a folder. Choose another name.")
    with ExitStack() as stack:
        for path, content in files.items():
            stack.enter_context(replacing(path)).write_bytes(content)
        if table:
            write_table(ctest_table(tests), Path(table))
