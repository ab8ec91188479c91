import pytest

from ctestlab.datasets import load_labelled
from ctestlab.datasets.public import datasets, lee2024, onestop, tam_ctest
from ctestlab.datasets.public.lee2019 import load_lee2019, read_tsv
from ctestlab.datasets.texts import cut_to_length
from ctestlab.experiments.vocabulary import load_words


def test_our_scoring_gives_the_authors_4800_marks(public_data):
    theirs = " ".join(read_tsv("user_ctest_mapping.tsv")["correct"]).split()
    assert len(theirs) == 4800
    assert load_lee2019().answers["correct"].tolist() == [mark == "1" for mark in theirs]


def test_our_scoring_gives_the_3200_marks_of_2024(public_data):
    theirs = " ".join(lee2024.read_csv("ctest_user_mapping.csv")["marks"]).split()
    study = lee2024.load_lee2024()
    assert study.answers["correct"].tolist() == [mark == "1" for mark in theirs]
    assert (len(theirs), study.passage_info["source_id"].nunique()) == (3200, 4)


def test_tams_marks_add_up_to_its_totals(public_data):
    study, theirs = tam_ctest.load_tam_ctest(), tam_ctest.read_frames()["data2"]
    ours = study.scores().pivot(index="person_id", columns="passage_id", values="correct")
    assert ours.fillna(-1).values.tolist() == theirs[list("ABCDE")].fillna(-1).values.tolist()
    assert study.people["group"].value_counts().to_dict() == {"male": 484, "female": 449}


@pytest.mark.parametrize("name", datasets())
def test_each_pin_names_a_published_file(public_data, name):
    dataset = datasets()[name]
    assert all(dataset.file(file).is_file() for file in dataset.files)


def test_the_2024_study_gapped_each_of_its_four_texts_in_eight_ways(public_data):
    ways = lee2024.load_lee2024().passage_info.groupby("gapping")["source_id"].nunique()
    assert ways.tolist() == [4] * 8
    assert {"selected, easy", "optimised, hard"} <= set(ways.index)


def test_each_way_of_gapping_has_its_published_error_rate(public_data):
    study = load_lee2019()
    gapping = study.answers["passage_id"].map(study.passage_info["gapping"])
    assert (1 - study.answers.groupby(gapping)["correct"].mean()).to_dict() == pytest.approx(
        {
            "standard": 0.30,
            "selected, easy": 0.20,
            "selected, hard": 0.53,
            "resized, easy": 0.10,
            "resized, hard": 0.44,
        },
        abs=0.006,
    )
    assert study.passage_info["source_id"].nunique() == 4


def test_no_test_sentence_is_trained_on(public_data):
    labelled = load_labelled("public")
    pairs = list(zip(labelled.texts, labelled.held_out, strict=True))
    assert {text for text, test in pairs if test}.isdisjoint(t for t, test in pairs if not test)


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman"])
def test_both_encodings_of_onestop_give_the_same_text(encoding):
    text = "“It’s a café,” she said."
    assert onestop._decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "cut"), [("a b. c d.” e f g.", "a b. c d.”"), ("a. b c d e f g.", "a. b c d e")]
)
def test_a_text_is_cut_at_a_sentence_end_if_one_is_in_range(text, cut):
    assert cut_to_length(text, shortest=2, longest=5) == cut


def test_the_vocabulary_lists_keep_the_makers_split_in_every_language(public_data):
    words, _ = load_words("public", seed=0)
    for items in words.values():
        assert items["held_out"].value_counts().to_dict() == {False: 6091, True: 677}
        assert items[["word", "held_out"]].equals(words["es"][["word", "held_out"]])
    assert words["de"].loc[3, "difficulty"] < words["de"].loc[1, "difficulty"]
