import re
import subprocess
import sys
from dataclasses import replace

import matplotlib
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import ctestlab
from ctestlab.calibration.checks.decisions import TOO_EASY, gaps_by_need, passages_by_need
from ctestlab.report import page, readings

ALL = ["1 person", "12 people", "30 people", "300 people", "one passage", "marks", "hostile"]


@pytest.fixture
def read(html_of):
    return lambda name: BeautifulSoup(html_of(name), "html.parser")


def words(element):
    return " ".join(element.get_text(" ").split())


def rows(element):
    return [[words(cell) for cell in row("td")] for row in element.select("tbody tr")]


@pytest.mark.parametrize("name", ALL)
def test_every_report_is_whole_and_names_the_files_but_no_person(read, name):
    report = read(name)
    text = words(report.body)
    assert {"people.csv", "results.xlsx"} <= {tag.text for tag in report.header("strong")}
    assert not re.search(r"\b(nan|NaN|None|inf)\b|simulated-\d", text)
    assert len(report("details")) > 10 and not report.select("details[open]")
    assert all(image["src"].startswith("data:") and image["alt"] for image in report("img"))
    assert all("Simulated people" in figure.figcaption.text for figure in report("figure"))
    for section in report("details"):
        points = re.search(r"\b(dots?|line|grey band|ticks|curves)\b", words(section))
        assert section.img or not points, section["id"]


@pytest.mark.parametrize("name", ["1 person", "12 people"])
def test_with_few_people_nothing_is_pronounced_sound(read, name):
    report = read(name)
    assert re.search("too few people to judge|cannot say", report.h2.text)
    claims = r"suits|about right|is (easy|hard) for|can stay|none needs|No (gap|fault) was found"
    assert not re.search(claims, words(report.body))
    assert not report.select(".badge.keep") and report.select(".badge.not-judged")
    assert not report.select("#fit img")


@pytest.mark.parametrize("name", ["30 people", "300 people", "marks"])
def test_the_planted_gaps_and_their_passage_come_first(read, name):
    report = read(name)
    assert words(report.header.li).startswith("revise The passage last:")
    assert rows(report.find(id="passages"))[0][:3] == [
        "last",
        "revise a quarter or more of its gaps need work",
        "5",
    ]
    found = [(row[0], row[2].split()[0]) for row in rows(report.find(id="gaps"))]
    planted = ["drop", "drop", "drop", "revise", "revise"]
    assert found == [(f"last, {gap}", word) for gap, word in enumerate(planted, start=1)]
    first = report.article
    assert [mark.text for mark in first("sub")][:6] == ["1!", "2!", "3!", "4!", "5!", "6"]
    assert "/ 60%" in first.select(".gap")[3]["style"]
    assert len(report.select("#fit img")) == 3


@pytest.mark.parametrize("name", ["12 people", "30 people", "300 people"])
def test_the_missing_spelling_is_named_in_the_verdict(read, name):
    assert "last, gap 5 (colour): “color” may belong in the key" in words(read(name).header)


def test_marks_alone_say_why_the_key_is_not_checked(read):
    key = read("marks").find(id="key")
    assert "needs the typed answers" in key.text and not key.table


def test_common_mistakes_are_listed_by_kind_and_none_is_proposed_for_the_key(read):
    report = read("300 people")
    assert [row[2:4] for row in rows(report.find(id="key"))] == [["col[or]", "another spelling"]]
    assert rows(report.find(id="mistakes"))[0][:4] == [
        "last, 5",
        "colour",
        "col[or]",
        "another spelling",
    ]
    assert not read("marks").find(id="mistakes")


@pytest.mark.parametrize("name", ["12 people", "300 people"])
def test_the_copy_to_hand_on_holds_no_solution_and_no_id(results_of, name):
    results = results_of(name)
    notes = {"warnings": ["simulated-3 stopped."], "reading": ["far[mers] was typed in full."]}
    pages = page.report_pages(replace(results, summary=replace(results.summary, **notes)))
    public, private = (BeautifulSoup(html, "html.parser") for html in pages)
    for secret in (
        "farmers",
        "far[mers]",
        "colour",
        "“color”",
        "col[or]",
        "has a market",
        "simulated-3",
    ):
        assert secret in private.body.text and secret not in pages.for_anyone
    assert "holds the test's solutions" in words(private.header)
    assert "last, gap 5: another answer may belong in the key" in words(public.header)


def test_the_first_screen_is_short_and_the_foot_identifies_the_run(read, results_of):
    report = read("300 people")
    assert len(words(report.header).split()) < 250
    assert report.h2.text.startswith("The test is good enough for placement")
    checksum = results_of("300 people").summary.checksums["marked answers"]
    assert all(part in report.footer.text for part in (ctestlab.__version__, checksum, "Seed 0"))
    assert checksum != results_of("30 people").summary.checksums["marked answers"]


def test_a_users_text_stays_text(read):
    report = read("hostile")
    assert not report.select("script, b, i, marquee, img[onerror]")
    for typed in (
        '<script>alert("id")',
        "{{ 7 * 7 }}",
        "<img src=x",
        "<marquee>",
        "</table>",
        "[<b>]",
    ):
        assert typed in report.body.text
    assert report.title.text.startswith("C-test report: </title><script>")


def decided(**decisions):
    """Return passages that are all kept, and their gaps: k keep, e too easy, r revise, d drop."""
    kinds = {"k": ("keep", ""), "e": ("revise", TOO_EASY), "r": ("revise", ""), "d": ("drop", "")}
    gaps = [(id_, *kinds[letter]) for id_, letters in decisions.items() for letter in letters]
    passages = pd.DataFrame({"passage_id": list(decisions), "decision": "keep"})
    return passages, pd.DataFrame(gaps, columns=["passage_id", "decision", "reason"])


def test_need_goes_by_the_passages_decision_and_then_by_its_gaps():
    passages, gaps = decided(sound="kk", easy="eee", two="rr", five="rrrrr", bad="dr", whole="k")
    passages.loc[5, "decision"] = "drop"
    ranked = passages_by_need(passages, gaps)
    assert list(ranked["passage_id"]) == ["whole", "five", "bad", "two", "easy", "sound"]
    assert list(ranked["gaps_marked"]) == [0, 5, 2, 2, 3, 0]
    assert list(gaps_by_need(decided(a="ekrd")[1]).index) == [3, 2, 0]


@pytest.mark.parametrize(
    ("second", "third", "said"),
    [("k", "k", "passages. "), ("k", "r", "the 1 in which"), ("r", "r", "most need work")],
)
def test_passages_are_said_to_need_work_only_if_they_do(results_of, second, third, said):
    passages, gaps = decided(a="k", b=second, c=third)
    results = replace(results_of("30 people"), passages=passages, gaps=gaps)
    assert said in readings.passages_shown(results, 2)
    assert readings.passages_shown(results, 3) == ""


def test_a_report_with_room_for_one_passage_shows_the_worst(results_of, monkeypatch):
    monkeypatch.setitem(page.MOST, "passages", 1)
    monkeypatch.setitem(page.MOST, "rows", 2)
    with matplotlib.rc_context({"font.size": 7}):
        report = BeautifulSoup(
            page.report_pages(results_of("12 people")).for_the_author, "html.parser"
        )
        assert matplotlib.rcParams["font.size"] == 7
    assert [heading.contents[0].strip() for heading in report("h4")] == ["last"]
    assert "The first 2 of 4" in report.find(id="passages").text


def test_a_report_needs_neither_the_book_nor_torch():
    code = (
        "import sys, ctestlab.calibration; assert 'matplotlib' not in sys.modules; "
        "import ctestlab.api.calibration, ctestlab.report.page; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "scipy.stats" not in loaded  # half a second
    assert not {"ctestlab.book", "ctestlab.chapter", "papermill", "torch", "seaborn"} & set(loaded)
