"""The user study of Lee, Schwan and Meyer (ACL 2019; CC BY 4.0), and its notation."""

import csv
import re

import pandas as pd

from ctestlab.datasets.registry import Dataset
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
        str(id_): read_passage(test["ctest"], test["gap_solutions"], test["plaintext"])
        for id_, test in tests.iterrows()
    }
    kinds = zip(tests["ctest_type"], tests["target_difficulty"], strict=True)
    tests["gapping"] = [_GAPPINGS[kind] for kind in kinds]
    tests["source_id"] = [f"text {code + 1}" for code in tests["plaintext"].factorize()[0]]
    answers = read_answers(read_tsv("user_ctest_mapping.tsv")[["uid", "cid", "answers"]])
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
    path = DATASET.file(name)
    return pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, dtype=str, keep_default_na=False)


def read_passage(tokenised: str, solutions: str, text: str) -> Passage:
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


def read_answers(sittings: pd.DataFrame) -> pd.DataFrame:
    """Unpack rows of a person, a test and answers such as ``0-he 1- 2-ing``."""
    rows = [
        (person_id, passage_id, gap, answer)
        for person_id, passage_id, packed in sittings.to_numpy()
        for gap, answer in enumerate(re.split(r"(?:^| )\d+-", packed)[1:], start=1)
    ]
    return pd.DataFrame(rows, columns=["person_id", "passage_id", "gap", "answer"])


def _questionnaire() -> pd.DataFrame:
    people = read_tsv("user_questionnaire.tsv").set_index("uid")
    german = people["mother_tongue"].str.strip().str.lower().str.startswith("german")
    return people.assign(group=german.map({True: "German", False: "other first language"}))


DATASET = Dataset(
    name="lee2019",
    title="The 2019 study",
    contents="4,800 typed answers of 60 learners to 4 texts, gapped in 16 ways",
    credit="Lee, Schwan and Meyer (2019)",
    licence="CC BY 4.0",
    people="real",
    repository="UKPLab/acl2019-ctest-difficulty-manipulation",
    commit="ce4f368f8987b1111d92bf03f6b40710827ecf11",
    folder="data",
    files={
        "ctests.tsv": ("dc742b18c593dac5c7ad2267e3ea34c2f40064bf48f01da98b8dcbae2900e56b"),
        "user_ctest_mapping.tsv": (
            "bbd2bedca3478ac5ae81f2ff18dc2574327183d98edb321db95b5c1743b2ac62"
        ),
        "user_questionnaire.tsv": (
            "840a759f1ca1abaaf2d784ba40f62125fa11575efd371951c52647f88f0e397a"
        ),
        "user_sorting.tsv": ("00e14d0b15a049842091132b7e2ee062d7f818dc4df20ac99c3fe5b8fbe1920a"),
    },
    load=load_lee2019,
)
