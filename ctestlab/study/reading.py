"""Read a study, or passages alone, from the files that people have."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, TypeGuard

import pandas as pd

from ctestlab.errors import InputError
from ctestlab.study.answers import Answers, outline_of, read_answers
from ctestlab.study.findings import Findings, StudyError, StudyWarning, counted, listed, quoted
from ctestlab.study.folder import READABLE, Source, locate_study
from ctestlab.study.headings import SYNONYMS
from ctestlab.study.loading import EmptyTableError, load_table
from ctestlab.study.long import read_ratings
from ctestlab.study.matching import Matcher
from ctestlab.study.model import LEFT_OUT, Study, describe_passages, describe_people
from ctestlab.study.neighbours import check_unread_answers, protect_passages, protect_study
from ctestlab.study.options import ReadOptions
from ctestlab.study.passages import PassageSet, read_bank
from ctestlab.study.people import check_kept, read_people
from ctestlab.study.stopping import note_stops
from ctestlab.study.table import Table, recode
from features.passages import Passage

__all__ = ["read_passages", "read_study"]

Given: TypeAlias = str | Path | pd.DataFrame
Texts: TypeAlias = (
    Given | Study | PassageSet | Passage | Iterable[str | Passage] | Mapping[str, str | Passage]
)
_ANSWERS = {"person_id": str, "passage_id": str, "gap": "int64", "answer": str, "correct": bool}


def read_passages(source: Texts, options: ReadOptions | None = None) -> dict[str, Passage]:
    """Read passages by id. Anything left out, such as a quiz's other questions, gives a warning.

    Args:
        source: a passages file, a ``.txt`` file or a folder of them; a DataFrame with ``text``;
            a text or a list of texts, whose ids are 1, 2 and so on; texts by id; or a `Study`.

    Raises:
        InputError: with every fault that was found.
    """
    return read_passage_bank(source, options).passages


def read_passage_bank(source: Texts, options: ReadOptions | None = None) -> PassageSet:
    """Do as `read_passages`, but keep the optional columns too."""
    if isinstance(source, PassageSet):
        return source
    if isinstance(source, Study):
        if not source.passages:
            raise InputError(f"The study {source.name!r} has no texts. Give the passages.")
        return PassageSet(dict(source.passages), source.passage_info.to_dict("index"))
    if _are_parsed(source) and source:
        return PassageSet(dict(source), {id_: {} for id_ in source})
    options, found, given = options or ReadOptions(), Findings(), _source(source, "passages")
    if isinstance(given, Source):
        protect_passages(given.path)
    bank = read_bank(given, options, found)
    _check_options(options, bank, [], found)
    _issue(found.warnings)
    found.raise_faults()
    return bank


def read_study(
    answers: Given,
    passages: Given | Mapping[str, Passage] | None = None,
    people: Given | None = None,
    *,
    ratings: Given | None = None,
    options: ReadOptions | None = None,
    **overrides: Any,
) -> Study:
    """Read and score a study from files or DataFrames. `Study.notes` reports every guess.

    Each note that changes a result is also issued as a `StudyWarning`.

    Args:
        answers: a study's folder or workbook, an answers file with the other files beside it, or
            a DataFrame with that file's columns, long or wide. Marks (``correct``) and totals
            (``score, gaps``) need no passages.
        passages: a file or DataFrame in place of the study's own. Or a calibration's, by id,
            which serve for those that the study lacks.
        people: a file or DataFrame in place of the study's own; so is ``ratings``.
        options: overrides for the guesses, which may also be given by name, as in
            ``attempt="last"`` or ``columns={"person_id": "Code"}``.

    Raises:
        InputError: with every fault that was found.
    """
    options, known = replace(options or ReadOptions(), **overrides), {}
    if _are_parsed(passages):
        known, passages = dict(passages), None
    parts = {"answers": answers, "passages": passages, "people": people, "ratings": ratings}
    given = {part: _source(one, part) for part, one in parts.items() if one is not None}
    try:
        # The study's own passages come first, since answers may be matched by their order.
        study = _read(given, options, known, borrowing=False)
    except StudyError as error:
        if not known:
            raise
        try:
            study = _read(given, options, known, borrowing=True)
        except StudyError as second:
            raise min(error, second, key=lambda tried: len(tried.faults)) from None
    _issue(study.warnings)
    return study


def _are_parsed(given: object) -> TypeGuard[Mapping[str, Passage]]:
    return isinstance(given, Mapping) and all(isinstance(one, Passage) for one in given.values())


def _source(given: Any, part: str) -> Source | pd.DataFrame:
    if isinstance(given, pd.DataFrame):
        return given
    is_text = part == "passages" and isinstance(given, str) and _is_prose(given)
    if isinstance(given, str | Path) and not is_text:
        return Source(Path(given))
    given = [given] if is_text or isinstance(given, Passage) else given
    if part != "passages" or not isinstance(given, Iterable):
        raise InputError(f"Give the {part} as a path or a DataFrame, not {type(given).__name__}.")
    by_id = dict(given.items() if isinstance(given, Mapping | pd.Series) else enumerate(given, 1))
    texts = [text.marked() if isinstance(text, Passage) else text for text in by_id.values()]
    return pd.DataFrame({"passage_id": list(by_id), "text": texts})


def _is_prose(given: str) -> bool:
    """Tell a text from a path, even a mistyped one."""
    is_path = os.path.exists(given) or given.lower().endswith(READABLE)  # noqa: PTH110  (never raises)
    return len(given.split()) > 2 and not is_path


def _read(
    given: dict[str, Source | pd.DataFrame],
    options: ReadOptions,
    passages: Mapping[str, Passage],
    borrowing: bool,
) -> Study:
    found, borrowed = Findings(), dict[str, Passage]()
    name, sources = "study", dict(given)
    if isinstance(place := given["answers"], Source):
        path = place.path
        name = path.resolve().name if path.is_dir() else path.stem
        located = locate_study(path, options, found)
        protect_study(path, located.values())
        if "answers" not in located:
            raise StudyError(
                [
                    f"{path}: no answers were found. Add answers.csv, or a sheet named answers, "
                    "with the columns person_id, passage_id, gap and answer, or name the file "
                    "with --answers-file. `ctestlab template` writes an example."
                ]
            )
        sources = {**located, **given, "answers": located["answers"]}
    elif options.passages_file:
        sources.setdefault("passages", Source(Path(options.passages_file)))
    bank = PassageSet(dict(passages), unreadable=not passages)
    if "passages" in sources:
        bank = read_bank(sources["passages"], options, found)
        if borrowing:
            borrowed = {id_: own for id_, own in passages.items() if id_ not in bank.passages}
            bank.passages = borrowed | bank.passages
    tables = _tables(sources, options, found)
    if "passages" not in sources and "answers" in tables and not passages:
        with found.carrying_on():
            bank = outline_of(tables["answers"])
    _check_options(options, bank, list(tables.values()), found)

    matcher = Matcher(bank, options, found)
    answers, people, ratings = _contents(tables, matcher, options, found)
    if isinstance(place, Source) and "answers" in tables:
        check_unread_answers(place.path, located, tables["answers"], matcher, found)
    check_kept(options.keep, tables, found)
    if answers is not None and answers.rows.empty and not found.faults:
        remedy = "Check that its headings or rows name the passages by their ids."
        found.fault(tables["answers"].name, f"it has no answer to any of the passages. {remedy}")
    found.raise_faults()
    assert answers is not None  # or there would have been a fault
    _keep_answered(borrowed, bank, answers, found)
    if "answer" in answers.rows:
        note_stops(answers.rows, bank.passages, tables["answers"].name, found)
        found.raise_faults()
    return _assembled(name, matcher, answers, people, ratings, found)


def _keep_answered(
    borrowed: Iterable[str], bank: PassageSet, answers: Answers, found: Findings
) -> None:
    answered = set(answers.rows["passage_id"].unique())
    for id_ in set(borrowed) - answered:
        del bank.passages[id_]
    if used := [quoted(id_) for id_ in borrowed if id_ in answered]:
        found.warn("Passages", f"the study lacks {listed(used)}, so the calibration's is used.")


def _issue(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, StudyWarning, stacklevel=3)


def _tables(
    sources: Mapping[str, Source | pd.DataFrame], options: ReadOptions, found: Findings
) -> dict[str, Table]:
    tables: dict[str, Table] = {}
    for part in ("answers", "people", "ratings"):
        with found.carrying_on():
            try:
                if part in sources:
                    tables[part] = load_table(sources[part], part, options, found)
            except EmptyTableError:
                if part == "answers":
                    raise
                found.note(part.capitalize(), "the table has no rows.")
    return tables


def _check_options(
    options: ReadOptions, bank: PassageSet, tables: list[Table], found: Findings
) -> None:
    """Refuse an override that would otherwise do nothing."""
    for ours, heading in options.columns:
        if ours not in SYNONYMS:
            found.fault("--column", f"unknown column {quoted(ours)}. Use {', '.join(SYNONYMS)}.")
        elif not any(table.under([heading]) for table in tables) and heading not in bank.headings:
            found.fault("--column", f"no table has the heading {quoted(heading)}. Check it.")
    for _, id_ in options.matches:
        if id_ not in bank.passages and id_ not in bank.broken and not bank.unreadable:
            choices = listed(map(quoted, bank.passages))
            found.fault("--match", f"unknown passage {quoted(id_)}. The passages are {choices}.")


def _contents(
    tables: dict[str, Table], matcher: Matcher, options: ReadOptions, found: Findings
) -> tuple[Answers | None, pd.DataFrame, pd.DataFrame | None]:
    answers, people, ratings = None, pd.DataFrame(), None
    with found.carrying_on():
        if "answers" in tables:
            answers = read_answers(tables["answers"], matcher, options, found)
    with found.carrying_on():
        if "people" in tables:
            answered = answers.rows["person_id"].unique().tolist() if answers else []
            stand_ins = answers.stand_ins if answers else {}
            people = read_people(tables["people"], answered, stand_ins, options, found)
    with found.carrying_on():
        if "ratings" in tables:
            # Ratings call a passage without an id what the answers call it.
            adopted = tuple((name, id_) for id_, name in matcher.names.items())
            rated = replace(matcher, options=replace(options, matches=options.matches + adopted))
            ratings = read_ratings(tables["ratings"], rated, found)
    return answers, people, ratings


def _assembled(
    name: str,
    matcher: Matcher,
    answers: Answers,
    people: pd.DataFrame,
    ratings: pd.DataFrame | None,
    found: Findings,
) -> Study:
    bank = matcher.bank
    ids = {id_: matcher.names.get(id_, id_) for id_ in bank.passages}
    if len(set(ids.values())) < len(ids):
        ids = {id_: id_ for id_ in bank.passages}
    if unused := set(ids) - set(answers.rows["passage_id"].unique()):
        names = listed(quoted(ids[id_]) for id_ in ids if id_ in unused)
        found.note("Passages", f"nobody was given {counted(len(unused), 'passage')}: {names}.")
    rows = _as_text(answers.rows, ids)
    totals = rows if "score" in rows else None
    if totals is not None:
        rows = pd.DataFrame(columns=list(_ANSWERS)).astype(_ANSWERS)
    info = pd.DataFrame.from_dict({ids[id_]: info for id_, info in bank.info.items()}, "index")
    known = people.combine_first(answers.people)
    kept = tuple(name for name in dict.fromkeys(matcher.options.keep) if name != "person_id")
    described = describe_people(answers.rows["person_id"].unique().tolist(), known)
    further = [column for column in dict.fromkeys([*kept, *people]) if column not in described]
    background = [column for column in further if column not in kept]
    first_sittings = described.index.str.replace(r"#\d+$", "", regex=True)
    inherited = known.reindex(first_sittings, columns=further).set_axis(described.index)
    described = described.join(known.reindex(described.index, columns=further).fillna(inherited))
    return Study(
        name=name,
        kind="own",
        passages={ids[id_]: passage for id_, passage in bank.passages.items() if passage.text},
        passage_info=describe_passages(list(ids.values()), info),
        answers=rows,
        people=described.fillna(dict.fromkeys(further, "")).drop(columns=background),
        ratings=None if ratings is None or ratings.empty else _as_text(ratings, ids),
        notes=tuple(dict.fromkeys(found.notes)),
        warnings=tuple(dict.fromkeys(found.warnings)),
        left_out=pd.DataFrame(found.left_out, columns=LEFT_OUT),
        cautions=answers.cautions,
        kept=kept,
        given_language=matcher.options.language,
        totals=totals,
        background=described[background],
    )


def _as_text(rows: pd.DataFrame, passage_ids: dict[str, str]) -> pd.DataFrame:
    """Give the passages their final ids, and turn categorical columns into plain text."""
    rows = rows.assign(passage_id=recode(rows["passage_id"], passage_ids.__getitem__))
    texts = [
        column for column in rows if column not in ("gap", "correct", "class", "score", "gaps")
    ]
    return rows.astype(dict.fromkeys(texts, str)).reset_index(drop=True)
