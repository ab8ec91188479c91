"""Gather the passages of a file or folder, and check their ids and gaps."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from ctestlab.errors import InputError
from ctestlab.study import limits
from ctestlab.study.cloze import (
    Draft,
    Rule,
    dkpro_drafts,
    h5p_drafts,
    is_dkpro,
    moodle_drafts,
)
from ctestlab.study.files import decode, read_bytes, unpacked
from ctestlab.study.findings import Findings, listed, quoted
from ctestlab.study.folder import READABLE, TABLES, Source, locate_passages
from ctestlab.study.loading import load_table
from ctestlab.study.options import ReadOptions
from ctestlab.study.table import Table, read_levels
from ctestlab.study.values import tidy_id, with_plain_line_ends
from features.passages import Gap, Passage

_TABLE_HEADINGS = re.compile(r'\W*passage.?id"?[,;\t]', re.IGNORECASE)


@dataclass
class PassageSet:
    """The passages of a study.

    Attributes:
        passages: by id, in the files' order.
        info: each passage's other columns, ours under our names, as text.
        rules: by passage and gap, where a quiz has wildcards or minds letter case.
        unnamed: ids that we made up, because the file has none.
        broken: ids of passages with a fault, whose answers cannot be checked.
        headings: those of its tables that the user chose for one of our columns.
        unreadable: a whole file has a fault, so that no id can be called unknown.
        files: those that were read, by their full paths.
        is_outline: there are no texts, and the passages are stand-ins.
    """

    passages: dict[str, Passage] = field(default_factory=dict)
    info: dict[str, dict[str, str]] = field(default_factory=dict)
    rules: dict[tuple[str, int], Rule] = field(default_factory=dict)
    unnamed: set[str] = field(default_factory=set)
    broken: set[str] = field(default_factory=set)
    headings: set[str] = field(default_factory=set)
    unreadable: bool = False
    files: list[Path] = field(default_factory=list)
    is_outline: bool = False

    @classmethod
    def outline(cls, sizes: dict[str, int]) -> "PassageSet":
        """Stand in for passages of which only the ids and the numbers of gaps are known."""
        passages = {id_: Passage("", (Gap(0, "", ()),) * size) for id_, size in sizes.items()}
        return cls(passages, is_outline=True)


def read_bank(source: Source | pd.DataFrame, options: ReadOptions, found: Findings) -> PassageSet:
    """Read every passage that can be read, and record the faults of the others."""
    bank, places = PassageSet(), dict[str, str]()
    is_frame = isinstance(source, pd.DataFrame)
    path = Path("passages") if is_frame else source.path
    files = [path] if is_frame else locate_passages(path)
    bank.files = [] if is_frame else [file.resolve() for file in files]
    for file in files:
        drafts = None
        with found.carrying_on():
            one = source if is_frame else Source(file, source.sheet)
            drafts = list(_drafts(one, bank, options, found))
        bank.unreadable |= drafts is None
        total, remedy = len(places) + len(drafts or []), "Split them into several banks."
        limits.refuse_beyond(limits.PASSAGES, total, "passages", path.name, remedy)
        changed: dict[str, dict[str, str]] = {}
        for number, draft in enumerate(drafts or [], start=1):
            if not draft.id:
                alone = len(drafts or []) == 1
                draft = replace(draft, id=_made_up_id(file, number, alone, len(files) > 1))
                bank.unnamed.add(draft.id)
            if draft.id in places:
                found.fault(
                    draft.where,
                    f"duplicate passage id {quoted(draft.id)}, as in {places[draft.id]}. "
                    "Give each passage its own id.",
                )
            for change, example in _add(draft, bank, found).items():
                changed.setdefault(change, {})[draft.id] = example
            places.setdefault(draft.id, draft.where)
        for change, examples in changed.items():
            ids, example = listed(map(quoted, examples)), quoted(next(iter(examples.values())))
            found.warn(file.name, f"in {ids}, {change}, as in {example}.")
    if not bank.passages and not bank.broken and not bank.unreadable:
        bank.unreadable = True
        found.fault(
            path.name or "This folder",
            "no passages were found. Give a table with passage_id and text, .txt files, "
            "or cloze questions from Moodle, H5P or DKPro.",
        )
    return bank


def _made_up_id(file: Path, number: int, alone: bool, one_of_many: bool) -> str:
    if alone and (one_of_many or file.stem.lower() not in ("passages", "content")):
        return tidy_id(file.stem)
    return f"{tidy_id(file.stem)}-{number}" if one_of_many else str(number)


def _add(draft: Draft, bank: PassageSet, found: Findings) -> dict[str, str]:
    """Add a passage or record its fault, and return what cleaning changed in it."""
    changes: dict[str, str] = {}
    if draft.deletes_whole_words:
        found.warn(draft.where, "skipped: its gaps are whole words, so it is not a C-test.")
        return changes
    try:
        if len(draft.text) > limits.PASSAGE_CHARACTERS:
            raise ValueError(
                f"its {len(draft.text):,} characters are over the limit of "
                f"{limits.PASSAGE_CHARACTERS:,}. Split it into passages."
            )
        draft, changes = draft.cleaned()
        bank.passages.setdefault(draft.id, draft.parsed())
        bank.info.setdefault(draft.id, dict(draft.info))
        bank.rules |= {(draft.id, gap): rule for gap, rule in draft.rules.items()}
    except ValueError as error:
        bank.broken.add(draft.id)
        found.fault(draft.where, f"in passage {quoted(draft.id)}, {error}")
    return changes


def _drafts(
    source: Source | pd.DataFrame, bank: PassageSet, options: ReadOptions, found: Findings
) -> Iterator[Draft]:
    if isinstance(source, pd.DataFrame) or source.path.suffix.lower() in TABLES:
        return _table_drafts(load_table(source, "passages", options, found), bank, found)
    name, suffix = source.path.name, source.path.suffix.lower()
    if source.path.exists() and suffix not in READABLE:
        raise InputError(
            f"{name}: cannot read this kind of file. Save it as one of {', '.join(READABLE)}."
        )
    if suffix == ".h5p":
        data = unpacked(source.path, ("content/content.json",), limits.DOCUMENT_BYTES)
    else:
        data = read_bytes(source.path, limits.DOCUMENT_BYTES)
    text = with_plain_line_ends(decode(data, name, options.encoding, found))
    if suffix == ".xml":
        return moodle_drafts(text, name, found)
    if suffix in (".json", ".h5p"):
        return h5p_drafts(text, name, options.join_blocks, found)
    if suffix == ".tc" or is_dkpro(text):
        return dkpro_drafts(text, name, found)
    if _TABLE_HEADINGS.match(text):  # a spreadsheet's "Unicode text"
        return _table_drafts(load_table(source, "passages", options, found), bank, found)
    return iter([Draft(tidy_id(source.path.stem), name, text.strip())])


def _table_drafts(table: Table, bank: PassageSet, found: Findings) -> Iterator[Draft]:
    bank.headings.update(heading for heading in table.chosen.values() if table.under([heading]))
    columns = table.require("text") | table.optional("cefr", "source_id", "gapping")
    id_column = table.find("passage_id", also=["id", "name", "title"])
    if id_column is None or id_column == columns["text"]:
        found.note(table.name, "there is no column passage_id, so the passages are numbered.")
    else:
        columns = {"passage_id": id_column} | columns
    table.describe(columns, found)
    cells = {ours: table.cells[column] for ours, column in columns.items()}
    for column, heading in enumerate(table.headings):
        if heading and column not in columns.values():
            cells.setdefault(heading, table.cells[column])
    if "cefr" in columns:
        cells["cefr"] = read_levels(table, columns["cefr"], found)
    for row, *values in zip(table.cells.index, *cells.values(), strict=True):
        info = dict(zip(cells, values, strict=True))
        text = with_plain_line_ends(info.pop("text")).strip()
        info = {ours: tidy_id(value) for ours, value in info.items()}
        if info.get("passage_id") == "":
            found.fault(table.place([row], id_column), "the passage has no id. Give it one.")
        else:
            yield Draft(info.pop("passage_id", ""), table.place([row]), text, info=info)
