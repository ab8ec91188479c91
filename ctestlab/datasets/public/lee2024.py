"""The user study of Lee, Pfetsch and Gurevych (2024)."""

import pandas as pd

from ctestlab.datasets.public.lee2019 import read_answers, read_passage
from ctestlab.datasets.registry import Dataset
from ctestlab.study.model import Study, describe_passages, describe_people, mark_answers

_HEADINGS = {  # the files have none
    "ctest.csv": ["id", "gapped", "endings", "text", "tokens", "gapping"],
    "ctest_user_mapping.csv": ["row", "test", "person", "answers", "marks"],
    "questionnaire.csv": ["row", "person", "cefr", "years", "use", "first_language"],
}
_METHODS = {
    "baseline_sel": "selected",
    "baseline_size": "resized",
    "mip_ctest_xgb": "optimised",
    "gpt4": "by GPT-4",
}
_AIMS = {"0.1": "easy", "0.9": "hard"}  # the error rate that a method was asked for


def load_lee2024() -> Study:
    """Return 4 literary texts gapped in 32 ways, with 40 people's answers scored by our rules."""
    tests = read_csv("ctest.csv").set_index("id")
    passages = {
        str(id_): read_passage(test["gapped"], test["endings"], test["text"])
        for id_, test in tests.iterrows()
    }
    tests["source_id"] = [f"story {code + 1}" for code in tests["text"].factorize()[0]]
    made = tests["gapping"].str.extract(r"(?P<method>\S+) .*_(?P<aim>0\.\d)")
    tests["gapping"] = made["method"].map(_METHODS) + ", " + made["aim"].map(_AIMS)
    answers = read_answers(read_csv("ctest_user_mapping.csv")[["person", "test", "answers"]])
    answers["correct"] = mark_answers(answers, passages)
    people = read_csv("questionnaire.csv").set_index("person")
    german = people["first_language"].str.strip().str.lower().str.startswith(("german", "deutsch"))
    people["group"] = german.map({True: "German", False: "other first language"})
    return Study(
        name="the study of Lee, Pfetsch and Gurevych (2024)",
        kind="public",
        passages=passages,
        passage_info=describe_passages(list(passages), tests),
        answers=answers,
        people=describe_people(answers["person_id"].unique().tolist(), people),
    )


def read_csv(name: str) -> pd.DataFrame:
    """Read the leading columns of one of the study's files as text."""
    table = pd.read_csv(DATASET.file(name), header=None, dtype=str, keep_default_na=False)
    return table.iloc[:, : len(_HEADINGS[name])].set_axis(_HEADINGS[name], axis=1)


DATASET = Dataset(
    name="lee2024",
    title="The 2024 study",
    contents="3,200 typed answers of 40 people to 4 literary texts, gapped in 32 ways",
    credit="Lee, Pfetsch and Gurevych (2024)",
    licence="Apache 2.0",
    people="real",
    repository="UKPLab/arxiv2024-constrained-ctest-generation",
    commit="e512c1ca29b98554880227cefdcf7b43125df57a",
    folder="User Study/Analysis/study_data_raw",
    files={
        "ctest.csv": ("3f4e6fe510e94b30e7c870399db5a9a985bcfdfdb3d71c167c03d1b22d7b82ec"),
        "ctest_user_mapping.csv": (
            "2891f809be65bf7eac03de35b552d9f8cce80e23f124c6bfd511d553b1d5662c"
        ),
        "questionnaire.csv": ("3ec71cea6d5cfc157dec763ab881cfb168c9f2a0698391781bb66ca2e1691861"),
    },
    load=load_lee2024,
)
