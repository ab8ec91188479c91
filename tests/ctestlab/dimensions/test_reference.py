from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from ctestlab.datasets import load_corpus
from ctestlab.datasets.registers import register_passages
from ctestlab.dimensions import (
    adequacy,
    biber_scores,
    factor_analysis,
    name_factors,
    parallel_analysis,
    passage_rates,
    prune,
    reference_dimensions,
    reference_summary,
    salient_features,
)
from ctestlab.dimensions.reference import REFERENCE_FILE
from ctestlab.errors import InputError
from features.grammar import FEATURES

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
    assert alone.tolist() == pytest.approx(among.tolist(), nan_ok=True)


def test_gap_marks_change_nothing():
    gapped = CHAT.replace("think", "th[ink|ought]").replace("happy", "ha[ppy]")
    assert passage_rates({"a": gapped}).equals(passage_rates({"a": CHAT}))


def test_length_is_no_part_of_the_reference_dimensions():
    weights = reference_dimensions().weights
    assert list(weights.columns) == ["D1", "D3", "D4", "D5"]
    assert "word_count" not in weights.index


def test_a_file_a_frame_and_a_list_give_the_same_rates(tmp_path):
    frame = pd.DataFrame({"passage_id": ["1", "2"], "text": [CHAT, REPORT]})
    frame.to_csv(tmp_path / "passages.csv", index=False)
    from_list = passage_rates([CHAT, REPORT])
    assert from_list["contract"].tolist() == pytest.approx([1000 * 6 / 17, 0])
    assert from_list.equals(passage_rates(frame))
    assert from_list.equals(passage_rates(tmp_path / "passages.csv"))


def test_a_passage_without_words_is_named():
    with pytest.warns(UserWarning, match=r"have no words.*: odd\.$"):
        passage_rates({"fine": CHAT, "odd": "..."})


def test_another_language_is_refused_unless_it_is_said_to_be_english():
    texts = {"fine": CHAT, "odd": "Gestern gingen wir zusammen durch einen dunklen Wald. " * 2}
    with pytest.raises(InputError, match=r"English: odd \(German\).*--language en"):
        passage_rates(texts)
    assert passage_rates(texts, language="en")["word_count"].tolist() == [17, 16]


@pytest.mark.filterwarnings("ignore::ctestlab.dimensions.HeywoodWarning")
def test_the_ids_and_scores_of_passage_rates_are_never_analysed_as_features():
    table = passage_rates(load_corpus("sample", 120).texts.to_dict())
    fate, extra = prune(table), [name for name in table if name not in FEATURES]
    assert fate.drop(extra).equals(prune(table[list(FEATURES)]))
    assert set(fate[extra]) == {"not a feature"}
    kept = table.loc[:, fate == "kept"]
    mixed = kept.join(table[extra])
    assert factor_analysis(mixed, 2).pattern.equals(factor_analysis(kept, 2).pattern)
    for step in (parallel_analysis, salient_features):
        assert step(mixed).equals(step(kept))
    assert adequacy(mixed) == adequacy(kept)


def test_the_shipped_dimensions_all_hold_and_bear_their_names():
    assert name_factors(reference_dimensions()).assign(holds=True).equals(reference_summary())


def test_a_file_of_format_2_scores_as_it_did():
    path = Path(__file__).parent / "reference" / "format-2.json"
    rates = pd.DataFrame([dict.fromkeys(FEATURES, 10.0) | {"word_length": 4.5, "tt_ratio": 0.7}])
    released = [0.4675, -0.6016, -1.7249, 0.116, 0.4141, 1.3558]
    assert reference_dimensions(path).scores(rates).loc[0].tolist() == pytest.approx(
        released, abs=1e-4
    )
    assert list(reference_summary(path).query("not holds").index) == ["D2", "D6"]


def test_a_factor_that_is_turned_round_has_its_name_and_ends_turned_too():
    four = reference_dimensions()
    turned = name_factors(four.arranged([0, 1], [-1, -1], ["a", "b"]))
    assert turned.to_numpy().tolist() == [
        ["informational vs. involved", "more informational", "more involved"],
        [
            "lack of abstract, nominal style",
            "less abstract and nominal",
            "more abstract and nominal",
        ],
    ]


def test_the_released_file_opens_and_scores_as_it_did():
    path = Path(__file__).parent / "reference" / "format-1.json"
    rates = pd.DataFrame([dict.fromkeys(FEATURES, 10.0) | {"word_length": 4.5, "tt_ratio": 0.7}])
    scores = reference_dimensions(path).scores(rates).loc[0]
    released = {
        "D1": 1.5868,
        "D2": 1.5165,
        "D3": -5.8106,
        "D4": -3.3547,
        "D5": -0.0895,
        "D6": 6.7944,
    }
    assert scores.to_dict() == pytest.approx(released, abs=1e-4)
    assert not reference_summary(path)["holds"].any()


def test_a_file_of_a_later_format_is_refused(tmp_path):
    path = tmp_path / "reference.json"
    path.write_text(
        REFERENCE_FILE.read_text().replace('"format_version": 2', '"format_version": 3')
    )
    with pytest.raises(InputError, match="later version"):
        reference_dimensions(path)


def test_bibers_average_text_scores_zero_and_a_deviation_moves_one_dimension():
    table = pd.read_csv(REFERENCE_FILE.with_name("biber_1988.csv"), index_col="feature")
    assert table["number"].to_dict() == {name: FEATURES[name].biber for name in table.index}
    rates = pd.DataFrame([table["mean"]] * 3).reset_index(drop=True).assign(downtoner=0)
    # His total of adverbs includes the classes that we count apart.
    rates["adv"] -= rates[["adv_place", "adv_time", "amplifier", "emphatic", "hedge"]].sum(axis=1)
    rates.loc[1, "vb_past"] += 2 * 30.4
    rates.loc[2, "nn_other"] += 35.6
    expected = [[0] * 6, [0, 2, 0, 0, 0, 0], [-1, 0, 0, 0, 0, 0]]
    assert_allclose(biber_scores(rates), expected, atol=1e-9)


@pytest.mark.usefixtures("public_data")
def test_conversation_is_involved_and_academic_prose_informational():
    passages = register_passages().groupby("register").sample(12, random_state=0)
    scores = passage_rates(passages["text"].to_dict(), language="en").set_index("passage_id")
    means = scores[["biber_1", "D1"]].groupby(passages["register"]).mean()
    for column in means:
        assert set(means[column].nlargest(2).index) == {"telephone", "face-to-face"}
        assert "technical" in means[column].nsmallest(4)
    assert means.loc["technical", "biber_1"] < -10 < 20 < means.loc["telephone", "biber_1"]
