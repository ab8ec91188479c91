import pandas as pd
import pytest
from bs4 import BeautifulSoup

from ctestlab import pretrained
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
def passages(library):
    tuned = pretrained("en").gap(library, target=0.4)["library"].passage
    return {"library": tuned, "007 <i>&": parse_passage(AWKWARD)}


@pytest.fixture
def tests(passages):
    return pretrained("en").gap(passages)


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.xml"])
@pytest.mark.parametrize("booklet", [None, 2])
@pytest.mark.filterwarnings("error::UserWarning")
def test_our_readers_get_the_same_test_back(passages, tmp_path, name, booklet):
    tests = pretrained("en").gap(passages, booklet=booklet)
    tests.save(**{"moodle" if name.endswith("xml") else "table": tmp_path / name})
    assert read_passages(tmp_path / name) == passages


def test_the_sources_other_columns_stay_and_our_own_are_renewed(library):
    own = {"source_id": "007", "cefr": "B1", "Topic": "books", "notes": "ask Ann"}
    source = pd.DataFrame([{"passage_id": "a", "text": library["library"].text, **own}])
    first = pretrained("en").gap(source, target=0.3).passages
    again = pretrained("en").gap(first).passages
    assert list(again)[:4] == ["passage_id", "text", "error_rate", "notes"]
    for table in (first, again):
        kept = table[["source_id", "cefr", "Topic", "given_notes"]]
        assert kept.to_numpy().tolist() == [list(own.values())]
    assert len(again.columns) == 8


def test_the_file_of_texts_is_not_written_over(tests, tmp_path):
    tests.save(tmp_path / "texts.csv")
    with pytest.raises(InputError, match="that the texts came from"):
        pretrained("en").gap(tmp_path / "texts.csv", booklet=1).save(tmp_path / "texts.csv")


def test_a_notebook_shows_the_tests_as_text(tests):
    assert repr(tests).startswith("<CTests: 2 passages, 26 gaps, ")
    assert "&lt;script&gt;" in tests._repr_html_()
    assert len(tests.plot_error_rates().axes[0].collections[0].get_offsets()) == 26


def test_moodle_accepts_whole_words_and_either_apostrophe(tests, tmp_path):
    tests.save(moodle=tmp_path / "quiz.xml")
    written = (tmp_path / "quiz.xml").read_text("utf-8")
    assert "doe{1:SHORTANSWER:=sn’t~=doesn’t~=sn't~=doesn't~" in written


def test_the_page_holds_no_answers_and_the_key_holds_all(tests, passages, tmp_path):
    tests.save(page=tmp_path / "test.html")
    page, key = (
        BeautifulSoup((tmp_path / name).read_text("utf-8"), "html.parser")
        for name in ("test.html", "test-key.html")
    )
    gaps = [gap for passage in passages.values() for gap in passage.gaps]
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
    pretrained("en").gap({"a": Passage(text)}).save(page=tmp_path / "test.html")
    key = BeautifulSoup((tmp_path / "test-key.html").read_text("utf-8"), "html.parser")
    assert key.select_one(".text").text == "Saved\n" + library["library"].text


def test_a_failure_leaves_earlier_files_as_they_were(tests, tmp_path):
    (tmp_path / "test.html").write_text("earlier")
    with pytest.raises(InputError, match="csv"):
        tests.save(tmp_path / "t.doc", page=tmp_path / "test.html", moodle=tmp_path / "quiz.xml")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
