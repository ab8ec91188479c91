import pytest

from ctestlab.errors import InputError
from ctestlab.study import read_passages, read_study
from ctestlab.study.marking import with_policy


def study_of(folder, text, answers):
    (folder / "passages.csv").write_text(f'passage_id,text\none,"{text}"\n', encoding="utf-8")
    rows = [f"p{number},one,{gap},{answer}" for number, (gap, answer) in enumerate(answers)]
    table = "\n".join(["person_id,passage_id,gap,answer", *rows])
    (folder / "answers.csv").write_text(table, encoding="utf-8")
    return read_study(folder)


@pytest.mark.filterwarnings("ignore:passages.csv")
def test_look_alikes_in_keys_and_answers_cost_no_mark(tmp_path):
    text = "It is early. The ﬁr[st] co[ﬀee] is well‑kn[own]."
    answers = [(1, "first"), (1, "ｓｔ"), (2, "ffee\u200b"), (3, "well-known")]
    assert study_of(tmp_path, text, answers).answers["correct"].all()


def test_the_reader_says_what_it_changed(tmp_path):
    file = tmp_path / "passages.csv"
    file.write_text("passage_id,text\na,The ﬁrst.\nb,Plain.\nc,A ﬂy.\n", encoding="utf-8")
    with pytest.warns(UserWarning, match="in 'a' and 'c', ligatures were spelt out, as in 'ﬁrst.'"):
        assert read_passages(file)["c"].text == "A fly."


def test_the_keys_of_a_moodle_file_are_cleaned_too(tmp_path):
    file = tmp_path / "quiz.xml"
    file.write_text(
        '<quiz><question type="cloze"><name><text>a</text></name><questiontext><text>'
        "We drink co{1:SA:=ﬀee}.[1] Good.</text></questiontext></question></quiz>",
        encoding="utf-8",
    )
    with pytest.warns(UserWarning, match="ligatures|footnote"):
        assert read_passages(file)["a"].marked() == "We drink co[ffee]. Good."


def test_another_spelling_is_wrong_and_noted(tmp_path):
    study = study_of(tmp_path, "It is early. The col[our] is red.", [(1, "color"), (1, "d")])
    assert not study.answers["correct"].any()
    note = "1 of 2 wrong answers ('color' for 'colour'): another spelling"
    assert note in " ".join(study.notes)


def test_missing_accents_are_counted_and_forgiven_only_on_request(tmp_path):
    answers = [(1, "tze"), (1, "Plaetze"), (1, "ne"), (2, "on"), (2, "oen"), (2, ""), (2, "on")]
    study = study_of(tmp_path, "Es ist früh. Die Plä[tze] sind sch[ön].", answers)
    assert "4 of 5 wrong answers ('Plaetze' for 'Plätze', " in " ".join(study.notes)
    assert with_policy(study, "lenient").answers["correct"].tolist() == [1, 1, 0, 1, 1, 0, 1]
    assert with_policy(study, "strict").answers["correct"].tolist() == [1, 0, 0, 0, 0, 0, 0]
    with pytest.raises(InputError, match="strict or lenient"):
        with_policy(study, "kind")
