import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from ctestlab.experiments.gaps.data import GapData, gap_data
from ctestlab.study.model import Study, describe_passages, describe_people, mark_answers
from features.gaps import FEATURES
from features.passages import parse_passage


def study_of(passages, answers, ratings=None):
    people = describe_people(answers["person_id"].unique().tolist())
    info = describe_passages(list(passages))
    return Study("a test", "own", passages, info, answers, people, ratings)


@pytest.fixture
def typed():
    """Measure a study of one passage, given each person's answers."""

    def measured(marked, people, ratings=None):
        passages = {"p": parse_passage(marked)}
        rows = [
            (f"person {person}", "p", gap, answer)
            for person, own in enumerate(people)
            for gap, answer in enumerate(own, start=1)
        ]
        answers = pd.DataFrame(rows, columns=["person_id", "passage_id", "gap", "answer"])
        answers["correct"] = mark_answers(answers, passages)
        return gap_data(study_of(passages, answers, ratings))

    return measured


@pytest.fixture(scope="module")
def invented():
    """Four texts, gapped twice in the same words, with random numbers for features.

    A word's difficulty is −1.2 × ``frequency`` plus a residual with an SD of 1.2.
    """
    rng, places = np.random.default_rng(0), np.tile(np.arange(80), 2)
    features = pd.DataFrame(rng.normal(size=(80, len(FEATURES)))[places], columns=list(FEATURES))
    gaps = pd.DataFrame(
        {
            "passage_id": (np.arange(160) // 20).astype(str),
            "gap": places % 20 + 1,
            "text": places // 20,
            "sentence": places // 5,
            "place": places,
            "difficulty": -1.2 * features["frequency"] + rng.normal(0, 1.2, 80)[places],
        }
    )
    people = pd.DataFrame({"person_id": list("abcdefgh"), "ability": rng.normal(0, 0.5, 8)})
    answers = gaps.merge(people, how="cross")
    answers["correct"] = rng.random(len(answers)) < expit(answers.eval("ability - difficulty"))
    gaps["error_rate"] = 1 - answers["correct"].to_numpy().reshape(160, 8).mean(axis=1)
    study = study_of({}, answers[["person_id", "passage_id", "gap", "correct"]])
    return GapData(study, gaps, features, "Invented.")
