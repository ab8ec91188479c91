"""What quizzes, surveys and forms add to the answers: labels, previews and further attempts."""

# ruff: noqa: SIM905  (lists of words read better without quotation marks)

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from ctestlab.errors import InputError
from ctestlab.study import values
from ctestlab.study.findings import Findings, counted, has_address, quoted, rows_named
from ctestlab.study.headings import folded, split_gap_heading
from ctestlab.study.identities import Identities
from ctestlab.study.options import ReadOptions
from ctestlab.study.table import Table, each, recode

# All spelt as `folded` leaves them.
_STATE = "state status etat statut estado stato".split()
_COMPLETED = "completed beendet termine finalizado completato completo voltooid".split()
_STARTED = """startedon started startdate datestarted begonnenam begonnen commencele commence
    comenzadoel iniziato iniciadoem gestartop date timestamp""".split()
_OPEN_STATES = """inprogress overdue neversubmitted abandoned notyetstarted inbearbeitung
    uberfallig nieabgegeben niemalsabgegeben encours enretard jamaisremis encurso atrasado
    nuncapresento incorso""".split()
_FALSE = "false 0 falsch faux falso onwaar no n f".split()
_SUBMITTED = "submitdate datesubmitted datumabgeschickt datedesoumission fechadeenvio".split()
_NOT_REAL = re.compile(
    "preview|test|spam|vorschau|apercu|previ|admin|debug|^(1|2|8|9|12|17|40)$"  # Qualtrics's codes
)
_OLD_QUALTRICS = """ResponseID ResponseSet Name ExternalDataReference EmailAddress IPAddress Status
    StartDate EndDate Finished""".split()
_CODE = re.compile(r"[^\W_]+(?:\[\w+\]|_(?:SQ)?\d+)?")
_NOT_SHOWN = "{question_not_shown}"


def tool_of(table: Table) -> str | None:
    """Return ``qualtrics``, ``limesurvey`` or, for any other form, ``survey``."""
    if len(table.under(["responseid", "startdate", "finished", "recordeddate"])) > 2:
        return "qualtrics"
    if table.under(["questnnr", "timesum"]):  # SoSci, which has a last page too
        return "survey"
    if table.under([*_SUBMITTED, "lastpage", "startlanguage"]) or any(
        "[SQ" in heading.upper() for heading in table.headings
    ):
        return "limesurvey"
    times = _times(table)
    is_form = times[:1] == [0] or len(times) > 1
    return "survey" if is_form and not table.under(["person_id"]) else None


def plainly_headed(table: Table, found: Findings) -> Table:
    """Leave one heading over each column, whatever the export's settings, and only data below."""
    headings, first = table.headings, table.cells.iloc[0].tolist()
    codes = [code[0] if (code := _CODE.match(heading)) else heading for heading in headings]
    if is_vv := "submitdate" in first:  # LimeSurvey's VV has the labels above the codes
        headings = first
    elif {"submitdate", "lastpage", "startlanguage"} & (set(codes) - set(headings)):
        headings = codes  # as in "token. Access code"
    elif [*map(folded, headings[:10])] == [
        f"v{number}" for number in range(1, 11)
    ] and "R_" in "".join(cell[:2] for cell in table.cells[0].head(3)):
        headings = [*_OLD_QUALTRICS, *headings[10:]]
    table = replace(table, headings=_without_companions(headings))
    top = table.cells.head(2).astype(str)
    labels = top.apply(lambda cells: cells.str.contains('"ImportId"')).any(axis=1).to_list()
    dates = table.under(["startdate", "started", "enddate", "recordeddate", "progress"])
    undated = dates and tool_of(table) and re.fullmatch(r"\D{4,}", top[dates[0]].iloc[0])
    asked = [cell for h, cell in zip(table.headings, first, strict=True) if split_gap_heading(h)]
    # Questions differ, unlike one person's "I don't know", and no time stands beside them.
    worded = sum(map(_is_question, set(asked))) > max(2, 0.8 * len(asked))
    has_label = undated or (worded and not any(map(values.is_time, first)))
    if count := 2 if any(labels[1:]) else int(bool(is_vv or has_label or labels[0])):
        found.note(table.name, f"skipped {rows_named(top.index[:count])}: further headings.")
        table = table.without(np.arange(len(table.cells)) < count)
    if is_vv or (tool_of(table) == "limesurvey" and (table.cells == _NOT_SHOWN).any(axis=None)):
        cells = table.cells.apply(recode, change=lambda c: "" if c == _NOT_SHOWN else c or " ")
        return replace(table, cells=cells, tells_empty=True, if_shown=False)
    return table


def _is_question(cell: str) -> bool:
    """Tell a question's wording from an answer, and from Moodle's ``part 1: x``."""
    return len(cell.split()) > 2 and not re.match(r"\D+1\s*:", cell)


def _without_companions(headings: list[str]) -> list[str]:
    """Blank what a quiz puts behind each question: ``Points - tram 1`` or ``tram 1 [Score]``."""
    kept, question = [], ""
    for heading in headings:
        before, asked, after = heading.partition(question) if question else ("", "", "")
        follows = asked and re.fullmatch(r"\D+ [-–:] \0|\0 \[\D+\]", f"{before}\0{after}")
        kept.append("" if follows else heading)
        question = question if follows else heading
    return kept


def _times(table: Table) -> list[int]:
    """Find the columns that hold a date with a time of day."""
    start = table.cells.iloc[:5, :12].to_numpy().T
    return [column for column, cells in enumerate(start) if any(map(values.is_time, cells))]


def real_attempts(
    table: Table, layout: str, options: ReadOptions, found: Findings
) -> tuple[Table, dict[tuple[str, str], pd.Index]]:
    """Drop previews and unfinished attempts. Also return those rows, by reason and option."""
    skipped = {}
    rules = [
        (_previews, options.keep_previews, "a preview, test or spam", "--keep-previews"),
        (unfinished, options.keep_unfinished, "unfinished", "--keep-unfinished"),
    ]
    for rule, keep, reason, flag in rules:
        if not (matching := rule(table, layout)).any():
            continue
        rows = rows_named(table.cells.index[matching])
        if keep:
            found.note(table.name, f"kept {rows}, though {reason} (by {flag}).")
        elif matching.all():
            raise InputError(f"{table.name}: every row is {reason}. To score them, use {flag}.")
        else:
            skipped[reason, flag] = table.cells.index[matching]
            table = table.without(matching)
    return table, skipped


def chosen_attempts(
    table: Table, people: Identities, layout: str, options: ReadOptions, found: Findings
) -> tuple[pd.Series, pd.Series]:
    """Return the id for each row that counts, and the ``retest_id`` of any repeated sittings."""
    ids = people.ids[people.ids != ""].astype(str)
    repeats = ids[ids.duplicated(keep=False)]
    if repeats.empty:
        return ids, repeats
    # A form's two Annas need not be one, whereas a quiz knows who has logged in.
    named = {id_ for who, id_ in people.stand_ins.items() if not has_address(who)}
    may_differ = layout == "wide" or (layout == "survey" and repeats.isin(named).any())
    if may_differ and options.attempt is None:
        remedy = "Give each person an id of their own, or use --attempt first, last or all."
        table.flag(repeats, people.column, lambda i: f"duplicate id {quoted(i)}. {remedy}", found)
        return ids.drop_duplicates(), repeats[:0]
    repeats, order = _in_order(repeats, table, options)
    who = counted(repeats.nunique(), "person", "people")
    if options.attempt == "all":
        sittings = sitting_ids(repeats, repeats.groupby(repeats).cumcount().to_numpy())
        found.note(table.name, f"{who} had several attempts; each is a sitting, {order}.")
        return sittings.combine_first(ids), repeats.set_axis(sittings)
    keep = options.attempt or "first"
    skipped = repeats.index[repeats.duplicated(keep=keep)].sort_values()
    found.leave_out(
        table.name,
        ids[skipped].to_dict(),
        "a later attempt" if keep == "first" else "an earlier attempt",
        f"The {keep} counts, {order} (see --attempt).",
    )
    return ids.drop(skipped), repeats[:0]


def sitting_ids(ids: pd.Series, earlier: np.ndarray) -> pd.Series:
    """Call a person's second sitting ``007#2``, given how many came before each."""
    return ids.astype(str) + np.where(earlier > 0, np.char.add("#", (earlier + 1).astype(str)), "")


def _in_order(repeats: pd.Series, table: Table, options: ReadOptions) -> tuple[pd.Series, str]:
    for column in [*table.under([*_STARTED, *_COMPLETED, *_SUBMITTED]), *_times(table)]:
        order = options.date_order or values.date_order(table.cells[column].unique())
        cells = table.cells.loc[repeats.index, column]
        times = pd.Series([values.date(cell, order) if order else None for cell in cells])
        if times.notna().all():
            by_time = repeats.iloc[times.argsort(kind="stable")]
            return by_time, f"in the order of {table.column_named(column)}"
    return repeats, "in the order of the rows"


def _previews(table: Table, layout: str) -> np.ndarray:
    headings = ["status", "distributionchannel"] * (layout == "qualtrics")
    headings += ["mode"] * bool(table.under(["questnnr"]))  # SoSci
    return _any(table, table.under(headings), lambda cell: bool(_NOT_REAL.search(folded(cell))))


def unfinished(table: Table, layout: str) -> np.ndarray:
    """Say for each row whether its attempt was never submitted."""
    if layout == "moodle":
        # In any language, the time of completion stands two columns before the grade.
        grades = [c for c, heading in enumerate(table.headings) if re.search(r"/\d+[.,]", heading)]
        completed = table.under(_COMPLETED) or [column - 2 for column in grades[:1] if column > 1]
        by_time = _any(table, completed, lambda cell: cell.strip() == "-")
        return by_time | _any(table, table.under(_STATE), _among(_OPEN_STATES))
    if layout == "limesurvey":
        return _any(table, table.under(_SUBMITTED), _among(["", "na", *_FALSE]))
    return _any(table, table.under(["finished"] * (layout != "wide")), _among(_FALSE))


def shows_attempt(table: Table) -> np.ndarray:
    """Say for each row whether its state or time shows that it is somebody's attempt at all."""
    return _any(table, table.under([*_STATE, *_COMPLETED]), lambda cell: bool(folded(cell)))


def _among(words: Iterable[str]) -> Callable[[str], bool]:
    return lambda cell: folded(cell) in words


def _any(table: Table, columns: list[int], test: Callable[[str], bool]) -> np.ndarray:
    matching = np.zeros(len(table.cells), dtype=bool)
    for column in columns:
        matching |= each(table.cells[column], test)
    return matching
