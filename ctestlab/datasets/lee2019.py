"""The user study of Lee, Schwan and Meyer (ACL 2019; CC BY 4.0)."""

import csv
import re

import pandas as pd

from ctestlab.datasets.download import public_file
from ctestlab.study.model import Study, describe_passages, describe_people, mark_answers
from features.passages import Gap, Passage

_GAPPINGS = {
    ("DEF", "DEF"): "standard",
    ("SEL", "0.1"): "selected, easy",
    ("SEL", "0.5"): "selected, hard",
    ("SIZE", "0.1"): "resized, easy",
    ("SIZE", "0.5"): "resized, hard",
}


def load_lee2019() -> Study:
    """Return 4 texts gapped in 16 ways, with 60 learners' answers scored by our own rules."""
    tests = read_tsv("ctests.tsv").set_index("id")
    passages = {
        str(id_): _passage(test["ctest"], test["gap_solutions"], test["plaintext"])
        for id_, test in tests.iterrows()
    }
    kinds = zip(tests["ctest_type"], tests["target_difficulty"], strict=True)
    tests["gapping"] = [_GAPPINGS[kind] for kind in kinds]
    tests["source_id"] = [f"text {code + 1}" for code in tests["plaintext"].factorize()[0]]
    answers = _answers(read_tsv("user_ctest_mapping.tsv"))
    answers["correct"] = mark_answers(answers, passages)
    return Study(
        name="the study of Lee, Schwan and Meyer (2019)",
        kind="public",
        passages=passages,
        passage_info=describe_passages(list(passages), tests),
        answers=answers,
        people=describe_people(answers["person_id"].unique().tolist(), _questionnaire()),
    )


def read_tsv(name: str) -> pd.DataFrame:
    """Read one of the study's files as text."""
    path = public_file(f"lee2019/{name}")
    return pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, dtype=str, keep_default_na=False)


def _passage(tokenised: str, solutions: str, text: str) -> Passage:
    """Find each gapped token in the running text, which has the natural spacing."""
    endings, gaps, position = iter(solutions.split()), [], 0
    for token in tokenised.split():
        prefix = token.removesuffix("#GAP#")
        ending = next(endings) if prefix != token else ""
        start = text.index(prefix + ending, position)
        position = start + len(prefix + ending)
        if ending:
            gaps.append(Gap(start, prefix, (ending,)))
    return Passage(text, tuple(gaps))


def _answers(sittings: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (person_id, passage_id, gap, answer)
        for person_id, passage_id, packed in sittings[["uid", "cid", "answers"]].values
        for gap, answer in enumerate(re.split(r"(?:^| )\d+-", packed)[1:], start=1)
    ]
    return pd.DataFrame(rows, columns=["person_id", "passage_id", "gap", "answer"])


def _questionnaire() -> pd.DataFrame:
    people = read_tsv("user_questionnaire.tsv").set_index("uid")
    german = people["mother_tongue"].str.strip().str.lower().str.startswith("german")
    return people.assign(group=german.map({True: "German", False: "other first language"}))
