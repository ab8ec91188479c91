"""Write a study in the project's own CSV form, and a small one to start from."""

from pathlib import Path

import pandas as pd

from ctestlab.errors import InputError
from ctestlab.study.findings import listed
from ctestlab.study.folder import PARTS, readable_in
from ctestlab.study.loading import COLUMNS
from ctestlab.study.model import Study, mark_answers
from ctestlab.study.people import PROPERTIES
from ctestlab.study.reading import read_study
from ctestlab.tables import write_table, write_workbook

__all__ = ["write_study", "write_template"]

_TEMPLATE = Path(__file__).with_name("template")


def write_study(study: Study, folder: str | Path) -> None:
    """Write CSV files that `read_study` reads back to the same tables, with no options.

    They hold what the study holds, and so no address, and no name that was not headed
    ``person_id``. Its ``name``, ``kind``,
    language and notes are not stored, nor are its `Study.kept` columns.

    Raises:
        InputError: if the folder already has a study's files.
    """
    _write_folder(_tables(study), Path(folder))


def write_template(path: str | Path, language: str = "en") -> None:
    """Write a small invented study to overwrite: a folder, or a workbook if named ``.xlsx``.

    Args:
        language: of its passages: ``en``, ``de`` or ``fr``. Its people are simulated.

    Raises:
        InputError: if that would replace anything.
    """
    languages = sorted(folder.name for folder in _TEMPLATE.iterdir() if folder.is_dir())
    if language not in languages:
        raise InputError(
            f"There is no template in {language!r}, only in {listed(languages)}. "
            "Take one of those, and put your own passages in it."
        )
    path, tables = Path(path), _tables(read_study(_TEMPLATE / language))
    tables["passages"] = tables["passages"][["passage_id", "text", "cefr"]]
    # Invented rows left in the optional tables would spoil the user's own study.
    tables |= {part: pd.DataFrame(columns=COLUMNS[part]) for part in ("people", "ratings")}
    guide = (_TEMPLATE / "README.txt").read_text("utf-8")
    if path.suffix.lower() != ".xlsx":
        _write_folder(tables, path)
        if not (path / "README.txt").exists():
            (path / "README.txt").write_text(guide, "utf-8")
    elif path.exists():
        raise InputError(f"{path}: it exists already. Choose another name.")
    else:
        write_workbook(tables | {"readme": pd.DataFrame({"readme": guide.splitlines()})}, path)


def _write_folder(tables: dict[str, pd.DataFrame], folder: Path) -> None:
    files = readable_in(folder) if folder.is_dir() else []
    if existing := [file.name for file in files if file.stem.lower() in PARTS]:
        raise InputError(
            f"{folder}: it already has {listed(existing)}. Choose a new or empty folder."
        )
    # Without the answers, which come last, an interrupted run cannot pass for a study.
    for part in sorted(tables, key="answers".__eq__):
        write_table(tables[part], folder / f"{part}.csv")


def _tables(study: Study) -> dict[str, pd.DataFrame]:
    people = study.people.drop(columns=list(set(study.kept) - set(PROPERTIES))).assign(
        ability=study.people["ability"].map(repr, na_action="ignore"),  # every digit
        date=study.people["date"].astype(str),
    )
    tables = {
        "answers": _answers(study),
        "people": people.reset_index(),
    }
    if study.passages:
        texts = pd.Series({id_: passage.marked() for id_, passage in study.passages.items()})
        passages = study.passage_info.assign(text=texts)[["text", "cefr", "source_id", "gapping"]]
        tables = {"passages": passages.reset_index()} | tables
    return tables if study.ratings is None else tables | {"ratings": study.ratings}


def _answers(study: Study) -> pd.DataFrame:
    """Keep the typed answers, unless the marks could not be had from them again."""
    if study.totals is not None:
        return study.totals
    answers, key = study.answers, ["person_id", "passage_id", "gap"]
    typed = answers["answer"].notna().all()
    if typed and mark_answers(answers, study.passages).equals(answers["correct"]):
        return answers[[*key, "answer"]]
    return answers[key].assign(correct=answers["correct"].astype(int))
