from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from ctestlab.authoring import Order, make_ctests, save_ctests
from ctestlab.errors import InputError
from ctestlab.study import read_passages
from features.passages import Passage, parse_passage

pytestmark = pytest.mark.usefixtures("model")

AWKWARD = (
    '=1+1 is <b>bold</b> & "true", says {1:SHORTANSWER:=the} sign \\[sic\\] at the caf[é].\n\n'
    "It doe[sn’t] wo[rk|rry],  and\tthe well-kn[own] ow[ner's] note ends in \\]\\]> &amp; so on.\n"
    "<script>alert(1)</script> T[he] end of it is near."
)


@pytest.fixture
def tests(library):
    made = make_ctests(library, Order(target=0.4))
    return made | make_ctests({"007 <i>&": parse_passage(AWKWARD)})


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.xml"])
@pytest.mark.parametrize("booklet", [None, 1])
@pytest.mark.filterwarnings("error::UserWarning")
def test_our_readers_get_the_same_test_back(tests, tmp_path, name, booklet):
    tests = {id_: replace(test, booklet=booklet) for id_, test in tests.items()}
    save_ctests(tests, **{"moodle" if name.endswith("xml") else "table": tmp_path / name})
    assert read_passages(tmp_path / name) == {id_: test.passage for id_, test in tests.items()}


def test_moodle_accepts_whole_words_and_either_apostrophe(tests, tmp_path):
    save_ctests(tests, moodle=tmp_path / "quiz.xml")
    written = (tmp_path / "quiz.xml").read_text("utf-8")
    assert "doe{1:SHORTANSWER:=sn’t~=doesn’t~=sn't~=doesn't~" in written


def test_the_page_holds_no_answers_and_the_key_holds_all(tests, tmp_path):
    save_ctests(tests, page=tmp_path / "test.html")
    page, key = (
        BeautifulSoup((tmp_path / name).read_text("utf-8"), "html.parser")
        for name in ("test.html", "test-key.html")
    )
    gaps = [gap for test in tests.values() for gap in test.passage.gaps]
    blanks = [gap.prefix + "_" * len(gap.endings[0]) for gap in gaps]
    assert [span.text for span in page.select(".gap")] == blanks
    assert "007" not in page.text
    assert [span.text for span in key.select("li span")] == [
        " / ".join(gap.prefix + ending for ending in gap.endings) for gap in gaps
    ]
    for document in (page, key):
        assert not document.select("script")
        assert "<b>bold</b>" in document.text


def test_an_editors_line_breaks_are_not_printed_but_a_title_is(library, tmp_path):
    text = "Saved\n" + library["library"].text.replace("wanted to ", "wanted to\n")
    save_ctests(make_ctests({"a": Passage(text)}), page=tmp_path / "test.html")
    key = BeautifulSoup((tmp_path / "test-key.html").read_text("utf-8"), "html.parser")
    assert key.select_one(".text").text == "Saved\n" + library["library"].text


def test_a_failure_leaves_earlier_files_as_they_were(tests, tmp_path):
    (tmp_path / "test.html").write_text("earlier")
    with pytest.raises(InputError, match="csv"):
        save_ctests(tests, tmp_path / "table.doc", tmp_path / "test.html", tmp_path / "quiz.xml")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
