"""Read a study from the project's own CSV form."""

from pathlib import Path

import pandas as pd

from ctestlab.study.model import Study, describe_passages, describe_people, mark_answers
from features.passages import Passage, parse_passage


def read_passages(path: str | Path) -> dict[str, Passage]:
    """Read a passages file, a ``.txt`` file or a folder of them, as passages by id."""
    path = Path(path)
    if path.is_dir() or path.suffix == ".txt":
        files = sorted(path.glob("*.txt")) if path.is_dir() else [path]
        return {file.stem: parse_passage(file.read_text("utf-8").strip()) for file in files}
    return {id_: parse_passage(text) for id_, text in _table(path)[["passage_id", "text"]].values}


def read_study(path: str | Path) -> Study:
    """Read and score the study in a folder."""
    folder = Path(path)
    passages = read_passages(folder / "passages.csv")
    info = _table(folder / "passages.csv").set_index("passage_id")
    answers = _table(folder / "answers.csv").astype({"gap": int})
    answers["correct"] = mark_answers(answers, passages)
    people = describe_people(answers["person_id"].unique().tolist())
    info = describe_passages(list(passages), info)
    return Study(folder.name, "own", passages, info, answers, people)


def _table(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig")
