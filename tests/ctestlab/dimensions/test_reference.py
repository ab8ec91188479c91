import pytest

from ctestlab.dimensions import passage_rates, reference_dimensions

CHAT = "I don't think you'll like it. It's not that we're bored, but I can't say we're happy."
REPORT = (
    "The annual report of the National Water Council describes the effects of industrial waste."
)


def test_first_dimension_runs_from_informational_to_involved():
    scores = passage_rates({"chat": CHAT, "report": REPORT})["D1"]
    assert scores[0] > 1 > -1 > scores[1]


def test_scores_depend_on_the_passage_alone_and_not_on_counts():
    alone = passage_rates({"chat": CHAT}).loc[0, "D1":]
    among = passage_rates({"report": REPORT, "chat": CHAT}, counts=True).loc[1, "D1":]
    assert alone.tolist() == pytest.approx(among.tolist())


def test_gap_marks_change_nothing():
    gapped = CHAT.replace("think", "th[ink|ought]").replace("happy", "ha[ppy]")
    assert passage_rates({"a": gapped}).equals(passage_rates({"a": CHAT}))


def test_length_is_no_part_of_the_reference_dimensions():
    weights = reference_dimensions().weights
    assert list(weights.columns) == ["D1", "D2", "D3", "D4", "D5", "D6"]
    assert "word_count" not in weights.index


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("...", "have no words"),
        ("Gestern gingen wir zusammen durch einen dunklen Wald. " * 2, "not look like English"),
    ],
)
def test_doubtful_passages_are_named(text, warning):
    with pytest.warns(UserWarning, match=f"{warning}.*: odd\\.$"):
        passage_rates({"fine": CHAT, "odd": text})
