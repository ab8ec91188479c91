import hashlib

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from nbformat import v4

from ctestlab.book import ChapterError, build, build_book
from ctestlab.book.execution import MissingDataError
from ctestlab.cli import main
from ctestlab.datasets import download
from ctestlab.errors import InputError
from ctestlab.study import ReadOptions, read_study


def page(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser").article


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_book_is_built_and_survives_later_failures(book, tmp_path):
    study, out = tmp_path / "my <study>", tmp_path / "out" / "book"
    study.mkdir()
    passages = "passage_id,text\na,Here it is. We ma[de] it.\n"
    (study / "passages.csv").write_text(passages)
    (study / "answers.csv").write_text("person_id,passage_id,gap,answer\np,a,1,de\n")
    book.add("one", "say(f'We got {2 * seed} for $x^2$.')")
    sources = contents(book.root)

    front = build_book(study, out, {"seed": "21"}, strict=True, root=book.root)

    assert front == out / "index.html"
    assert "your own study, “my <study>”" in page(out / "book" / "index.html").text
    chapter = page(out / "notebooks" / "one.html")
    assert "We got 42 for" in chapter.text
    assert chapter.math.msup
    assert "seed = 21" in chapter.select_one(".cell details").text
    assert "papermill one.ipynb out.ipynb -p study 'my <study>' -p seed 21" in chapter.text
    assert not [file for file, held in contents(out).items() if str(tmp_path).encode() in held]
    assert "leaves out the test's texts and solutions" in page(out / "book" / "index.html").text
    record = page(out / "book" / "build.html").text
    checksum = hashlib.sha256(passages.encode()).hexdigest()
    assert all(fact in record for fact in ("seed = 21", checksum, "papermill", "en_core_web_sm"))
    assert "for chance" in page(out / "docs" / "book.html").text
    assert contents(book.root) == sources

    built = contents(out.parent)
    book.add("one", "say(2 * seed)", v4.new_markdown_cell("[Lost](nowhere.md)"))
    with pytest.raises(InputError, match=r"one\.ipynb.*nowhere"):
        build_book(study, out, {"seed": "21"}, strict=True, root=book.root)
    book.add("one", "raise ValueError")
    with pytest.raises(ChapterError):
        build_book(study, out, root=book.root)
    assert contents(out.parent) == built


@pytest.fixture
def quick_build(book, tmp_path, monkeypatch):
    """Build with a site of one page, which holds the sentence on the data."""

    def render(_notebooks, scratch, _root, data, **_):
        (scratch / "site").mkdir()
        (scratch / "site" / "index.html").write_text(data)
        return scratch / "site"

    monkeypatch.setattr(build, "execute_chapters", lambda *_, **__: {})
    monkeypatch.setattr(build, "build_record", lambda *_: "")
    monkeypatch.setattr(build, "render_site", render)
    book.add("one")
    return lambda study: build_book(study, tmp_path / "out", root=book.root)


def test_only_what_a_build_wrote_is_replaced(quick_build, tmp_path):
    quick_build("sample")
    quick_build("sample")
    (tmp_path / "out" / "thesis.txt").write_text("mine")
    before = contents(tmp_path / "out")
    with pytest.raises(InputError, match=r"thesis\.txt"):
        quick_build("sample")
    assert contents(tmp_path / "out") == before


def test_someone_elses_site_is_not_overwritten(quick_build, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "index.html").write_text("mine")
    with pytest.raises(InputError, match="new or empty folder"):
        quick_build("sample")
    assert (tmp_path / "out" / "index.html").read_text() == "mine"


@pytest.mark.parametrize("lacking", ["the study", "what a chapter reads"])
def test_missing_public_data_means_the_sample_unless_public_was_asked_for(
    quick_build, monkeypatch, lacking
):
    missing = []

    def study(_seed):
        if "the study" in missing:
            raise download.DataUnavailableError("No connection.")

    def execute_chapters(_names, values, **_):
        if "what a chapter reads" in missing and values["study"] == "public":
            raise MissingDataError("No connection.")

    monkeypatch.setattr(build.PUBLIC, "study", study)
    monkeypatch.setattr(build, "execute_chapters", execute_chapters)
    assert "ran on the public data" in quick_build(None).read_text()
    missing.append(lacking)
    with pytest.warns(UserWarning, match="Using the sample.*No connection"):
        assert "ran on the sample" in quick_build(None).read_text()
    with pytest.raises(InputError, match="No connection"):
        quick_build("public")


def test_reading_options_reach_the_notebooks_through_a_clean_copy(tmp_path, own_cache):
    (tmp_path / "passages.csv").write_text("passage_id,text\na,Here it is. We ma[de] it.\n")
    (tmp_path / "answers.csv").write_text("zzz,passage_id,gap,answer\np01,a,1,de\n")
    reading = ReadOptions(columns=(("person_id", "zzz"),))
    copy = build.choose_source(tmp_path, reading).path
    assert read_study(copy).scores().to_numpy().tolist() == [["p01", "a", 1, 1]]
    assert build.choose_source(tmp_path, reading).path == copy
    with pytest.raises(InputError, match="study of your own"):
        build.choose_source("sample", reading)


def test_the_study_may_be_a_parameter_but_not_two_studies(quick_build, book, tmp_path):
    front = build_book(out=tmp_path / "out", parameters={"study": "sample"}, root=book.root)
    assert "ran on the sample" in front.read_text()
    with pytest.raises(InputError, match="given twice"):
        build_book("public", tmp_path / "out", {"study": "sample"}, root=book.root)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["-p", "no_such", "1"], "no_such"), (["--study", "no_such_folder"], "no_such_folder")],
)
def test_the_command_refuses_bad_input_before_anything_runs(arguments, message, tmp_path):
    result = CliRunner().invoke(main, ["book", "--out", str(tmp_path / "out"), *arguments])
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert not (tmp_path / "out").exists()
