import pandas as pd
import pytest

from ctestlab.experiments.gaps import data
from ctestlab.experiments.gaps.data import in_each, labelled_gaps, load_gap_study
from ctestlab.experiments.gaps.measures import teachers_guesses
from ctestlab.study.model import Study, describe_passages, describe_people, mark_answers
from features.passages import parse_passage

BONES = "Scientists have ma[ny] tools f[or] dating the skel[etons] that they find in the ground."
TRAIN = "Gestern si[nd] wir m[it] dem Z[ug] in die Stadt gefahren und haben dort gegessen."
ANSWERS = [["ny", "or", "etons"], ["de", "or", "lets"], ["Made", "or", ""], ["de", "ar", ""]]


def study_of(marked, texts=1, people=ANSWERS, ratings=None):
    passages = {f"p{number}": parse_passage(marked) for number in range(texts)}
    rows = [
        (f"person {person}", id_, gap, answer)
        for id_ in passages
        for person, own in enumerate(people)
        for gap, answer in enumerate(own, start=1)
    ]
    answers = pd.DataFrame(rows, columns=["person_id", "passage_id", "gap", "answer"])
    answers["correct"] = mark_answers(answers, passages)
    everyone = describe_people(answers["person_id"].unique().tolist())
    return Study(
        "a test", "own", passages, describe_passages([*passages]), answers, everyone, ratings
    )


@pytest.fixture
def loaded(monkeypatch):
    def load(**studies):
        real = data.load_studies
        monkeypatch.setattr(
            data, "load_studies", lambda name, seed: studies if name == "own" else real(name, seed)
        )
        return load_gap_study("own", fewest_words=3)

    return load


def test_two_studies_with_the_same_ids_stay_apart(loaded):
    pooled, description = loaded(old=study_of(BONES, 2), new=study_of(BONES, 2, ANSWERS[1:]))
    assert "4 English texts: 4 passages, 12 gaps and 42 answers from 7 people." in description
    gaps = labelled_gaps(pooled)
    assert gaps["place"].is_unique
    first = gaps.xs(1, level="gap").groupby("study")["error_rate"].mean()
    assert first.to_dict() == {"old": 0.75, "new": 1}
    assert gaps["context"].iloc[0].startswith("Scientists have ma[ny] tools for dating")


@pytest.mark.parametrize(
    "study",
    [
        pytest.param(study_of(BONES), id="one text"),
        pytest.param(study_of(TRAIN, 2), id="German"),
        pytest.param(study_of(BONES, 2, ANSWERS[:2]), id="two people"),
        pytest.param(study_of(BONES, 2, 4 * ANSWERS[:1]), id="no errors"),
    ],
)
def test_the_sample_stands_in_for_a_study_that_cannot_be_used(loaded, study):
    pooled, description = loaded(study=study)
    assert pooled.kind == "sample"
    assert "The sample stands in." in description


def test_the_public_data_has_both_studies(public_data):
    gaps = labelled_gaps(load_gap_study("public")[0])
    assert gaps["study"].value_counts().to_dict() == {"2019 study": 320, "2024 study": 640}
    assert gaps["text"].nunique() == 8


def test_a_study_is_named_only_where_there_are_several():
    assert in_each({"study": "0.7"}) == "0.7"
    assert in_each({"old": "better", "new": "better"}) == "better in each study"
    assert in_each({"old one": "1", "new one": "2"}) == "1 in the old one and 2 in the new one"


def test_teachers_are_scored_against_the_observed_classes():
    guesses = {"Ann": [3, 1, 3], "Ben": [2, 1, 3]}
    ratings = pd.DataFrame(
        [(name, "p0", gap + 1, own[gap]) for name, own in guesses.items() for gap in range(3)],
        columns=["rater_id", "passage_id", "gap", "class"],
    )
    table, kappa = teachers_guesses(study_of(BONES, ratings=ratings))
    right = (table["class"] == table["observed"]).groupby(table["rater_id"]).sum()
    assert right.to_dict() == {"Ann": 3, "Ben": 2, "The teachers' median": 3}
    assert kappa == pytest.approx((2 / 3 - 14 / 36) / (1 - 14 / 36))
