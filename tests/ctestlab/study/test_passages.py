import json
import zipfile

import pytest

from ctestlab.errors import InputError
from ctestlab.study import ReadOptions, read_passages


def marked(path, text, **options):
    path.write_text(text, "utf-8")
    return {id_: p.marked() for id_, p in read_passages(path, ReadOptions(**options)).items()}


def quiz(*texts, kind="cloze"):
    question = (
        '<question type="{}"><name><text>q{}</text></name><questiontext format="html">'
        "<text><![CDATA[{}]]></text></questiontext></question>"
    )
    return f"<quiz>{''.join(question.format(kind, n, t) for n, t in enumerate(texts, 1))}</quiz>"


def test_a_folder_of_text_files(tmp_path):
    (tmp_path / "b.TXT").write_bytes("A café\r\nby the ri[ver].\r\n".encode("cp1252"))
    (tmp_path / "a.txt").write_text("Plain\xa0text [sic].", "utf-16")
    (tmp_path / "README.txt").write_text("About these texts")
    texts = {id_: passage.text for id_, passage in read_passages(tmp_path).items()}
    assert texts == {"a": "Plain text [sic].", "b": "A café\nby the river."}


def test_a_table_with_further_columns_and_a_guarded_text(tmp_path):
    text = "passage_id,text,error_rate\n'-1,'- Hel[lo] there,0.4\nmean,It is a[n] insult,0.2\n"
    assert marked(tmp_path / "gapped.csv", text) == {
        "-1": "- Hel[lo] there",
        "mean": "It is a[n] insult",
    }


def test_a_table_saved_as_unicode_text(tmp_path):
    assert marked(tmp_path / "bank.txt", "passage_id\ttext\na\tHel[lo]\n") == {"a": "Hel[lo]"}


def test_optional_columns(sample):
    text = "passage_id,text,CEFR,source_id,gapping\na,x[y],b1 - B2,s,hard\nb,x[y],A2+,,\n"
    study = sample("clean").write(text, "passages.csv")
    info = study.write("person_id,passage_id,gap,answer\n1,a,1,y\n").read().passage_info
    assert info.values.tolist() == [["s", "B1/B2", "hard"], ["b", "A2", "standard"]]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("ma{:SA:x~%100%ny#Good~=inly~*#No}", "ma[ny|inly]"),
        ("doe{1:MWC:=sn&#039;t#it&amp;#39;s fine}", "doe[sn't]"),
        (r"c{1:SA:=\#\}\~\*\\x}", r"c[#}\~*\\x]"),
        ('ma{1:SA:<span style="color:#f00">=n<b>y</b></span>&nbsp;}', "ma[ny]"),
        ("ma{1:SA:=ny~=many}", "ma[ny]"),
        ("ma{1:SA:=many} t{1:SA:=the} i{1:SA:=in}", "ma[ny] t[he] i[n]"),
        (
            "<p><b>ma</b>{1:SA:=ny}\n &lt;b&gt;&nbsp;[x]</p><p>a<br>b</p>",
            "ma[ny] <b> \\[x\\]\n\na\nb",
        ),
        ("&#123;1:SA:=no} ma{1:SA:=ny}", "{1:SA:=no} ma[ny]"),
    ],
)
def test_moodle_cloze(tmp_path, html, expected):
    assert marked(tmp_path / "quiz.xml", quiz(html)) == {"q1": expected}


@pytest.mark.parametrize(
    ("html", "warning"),
    [
        ("ma{1:SA:=ny~%50%ni}", "part marks"),
        ("ma{1:MC:=ny~de}", "not a cloze question with typed answers"),
        ("Paris is in {1:SA:=France}", "not a C-test"),
    ],
)
def test_what_moodle_has_and_we_cannot_use_is_reported(tmp_path, html, warning):
    with pytest.warns(UserWarning, match=warning):
        passages = marked(tmp_path / "quiz.xml", quiz("t{1:SA:=he}", html))
    assert passages.get("q2") in (None, "ma[ny]")


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("q.xml", quiz("ma {1:SA:=ny} t{1:SA:=he}"), "gap 1, after 'ma ', has no letters"),
        ("q.xml", quiz("ma{1:SA:ny}"), "gap 1 has no plain ending"),
        ("q.xml", quiz("ma{1:SA:=ny tools"), "is broken"),
        ("q.xml", quiz("ma{1:SA:=ny t{1:SA:=he}"), "is broken"),
        ("q.xml", "<quiz>", "the XML is broken"),
        ("q.xml", '<!DOCTYPE q [<!ENTITY a "b">]><quiz>&a;</quiz>', "the XML is broken"),
        ("q.json", '{"questions": ["ma*ny* t*he"]}', "an asterisk has no partner"),
        ("q.json", "[1, 2]", "no passages were found"),
        ("q.h5p", "text", "cannot be unpacked"),
        ("q.tc", "many\t1\tny\t-1.0\tprefix\t2", "line 1: .* is not a gap at the end"),
        ("q.txt", " ", "the text is empty"),
        ("q.docx", "text", "cannot read this kind of file"),
    ],
)
def test_faults(tmp_path, name, text, fault):
    with pytest.raises(InputError, match=fault):
        marked(tmp_path / name, text)


def right(sitting, *typed):
    rows = ([f"s{n}", "q1", 1, answer] for n, answer in enumerate(typed))
    sitting.write([["person_id", "passage_id", "gap", "answer"], *rows])
    return sitting.read(passages_file=sitting.folder / "q1.xml").answers["correct"].tolist()


@pytest.mark.parametrize(
    ("gap", "marks"),
    [
        ("SA:=our~=o*r", [True, True, True, True, False]),
        ("SA:=our~ouur~=o*r~*#No", [True, True, True, False, False]),
        ("SAC:=our~=o*r", [True, True, False, True, False]),
        ("SAC:=our", [True, False, False, False, False]),
    ],
)
def test_moodles_wildcards_and_letter_case_mark_as_in_moodle(sitting, gap, marks):
    (sitting.folder / "q1.xml").write_text(quiz(f"col{{1:{gap}}}"))
    assert right(sitting, "our", "or", "OUR", "ouur", "ours") == marks


def test_h5p_may_mind_letter_case(sample):
    study = sample("h5p").replace('"caseSensitive":false', '"caseSensitive":true', "passages.json")
    expected = study.expected.replace("012,market,4", "012,market,2")  # N and NA
    assert study.scores() == expected.replace("103,choir,4", "103,choir,3")  # EN


def test_markup_is_no_part_of_a_key(tmp_path):
    blanks = json.dumps({"questions": ['ma*<span style="color:red">ny</span>/<em>de</em>:tip*']})
    assert marked(tmp_path / "a.json", blanks) == {"a": "ma[ny|de]"}
    assert marked(tmp_path / "a.txt", "ma[<b>ny</b>]") == {"a": "ma[ny]"}


def test_h5p_blocks_may_be_paragraphs(tmp_path):
    content = json.dumps({"questions": ["<p>Start.</p>", "<p>ma*ny / de:a/b* t*he*</p>"]})
    passages = marked(tmp_path / "tools.json", content, join_blocks=True)
    assert passages == {"tools": "Start.\n\nma[ny|de] t[he]"}


def test_an_h5p_archive_with_a_question_set(tmp_path):
    content = {"questions": [{"params": {"questions": [text]}} for text in ("ma*ny*", "t*he*")]}
    with zipfile.ZipFile(tmp_path / "set.h5p", "w") as archive:
        archive.writestr("content/content.json", json.dumps(content))
    assert [p.text for p in read_passages(tmp_path / "set.h5p").values()] == ["many", "the"]


def test_h5p_passages_are_matched_by_key_and_not_by_order(sample):
    study = sample("h5p")
    content = json.loads(study.text("passages.json"))
    study.write(json.dumps({"questions": content["questions"][::-1]}), "passages.json")
    assert study.scores() == study.expected
    assert "'market' is matched to passage '2' (Every Saturday" in study.notes()


def test_marks_cannot_tell_which_h5p_passage_is_meant(sample):
    study = sample("h5p").write("person_id,passage_id,gap,correct\n1,a,1,1\n1,b,1,0\n")
    assert "unknown passage 'a'" in study.faults()
    passages = study.read(matches=(("a", "2"), ("b", "1"))).passages
    assert passages["a"].text.startswith("Our village")


@pytest.mark.parametrize(
    "tail",
    ["\tinly/de", "\tpostfix\t2\tinly/de", "\tpostfix\t2\ttrue\tinly/de", "\tmainly,made"],
)
def test_dkpro_lines_of_every_age(tmp_path, tail):
    tokens = ['"', "So", f"many\t1\tma\t-1.0{tail}", '"', "(", "Ann", "'s", ")", ".", "----"]
    assert marked(tmp_path / "t.txt", "\n".join(tokens)) == {"t": '"So ma[ny|inly|de]" (Ann\'s).'}
