"""Read the sample book in Chromium, from disk and with the network cut off.

CTESTLAB_BUILT_BOOK may name a built book; otherwise one is rendered from the stored outputs.
"""

import os
import re
import shlex
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import nbformat
import pytest
from bs4 import BeautifulSoup

from ctestlab.book.site import render_site
from ctestlab.book.sources import ROOT, chapter_names, code_cells, read_chapter
from ctestlab.datasets.public import datasets
from ctestlab.datasets.sources import SAMPLE

PHONE = {"width": 390, "height": 800}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    if built := os.environ.get("CTESTLAB_BUILT_BOOK"):
        return Path(built).resolve()
    notebooks = {name: read_chapter(name) for name in chapter_names()}
    scratch = tmp_path_factory.mktemp("book")
    return render_site(notebooks, scratch, ROOT, data=SAMPLE.description, strict=True)


@pytest.fixture
def reader(browser):
    """Return a phone-wide tab that is offline, and the list of what goes wrong in it."""
    tab, faults = browser.new_page(viewport=PHONE, offline=True), []

    def on_request(request):
        if not request.url.startswith(("file:", "data:")):
            faults.append(f"outside request: {request.url}")

    def on_message(message):
        if message.type == "error":
            faults.append(f"console error: {message.text}")

    tab.on("request", on_request)
    tab.on("console", on_message)
    tab.on("pageerror", lambda error: faults.append(f"script error: {error}"))
    yield tab, faults
    tab.close()


@cache
def anchors(file):
    return set(re.findall(r' id="([^"]+)"', file.read_text(encoding="utf-8")))


def read(reader, file):
    tab, faults = reader
    faults.clear()
    tab.goto(file.as_uri())
    for link in set(tab.evaluate("[...document.links].map(link => link.href)")):
        address = urlsplit(link)
        target, anchor = Path(url2pathname(address.path)), unquote(address.fragment)
        if address.scheme == "file" and not (
            target.is_file() and (not anchor or anchor in anchors(target))
        ):
            faults.append(f"broken link: {link}")
    if tab.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
        faults.append("wider than a phone")
    if tab.locator("article img:is(:not([alt]), [alt=''])").count():
        faults.append("picture without alternative text")
    return list(faults)


def test_every_page_works_from_disk(reader, site):
    pages = [*site.glob("[!_]*/**/*.html"), site / "search.html", site / "genindex.html"]
    assert {site / "notebooks" / f"{name}.html" for name in chapter_names()} < set(pages)
    faults = [f"{page.name}: {fault}" for page in pages for fault in read(reader, page)]
    assert not faults, "\n".join(faults)


def test_the_book_opens_on_its_data_and_can_be_searched(reader, site):
    tab, faults = reader
    tab.goto((site / "index.html").as_uri())
    assert "ran on the sample" in tab.locator("article .data").first.inner_text()
    tab.goto((site / "search.html").as_uri() + "?q=Beinborn")
    tab.locator("#search-results a", has_text="Bibliography").first.wait_for()
    assert faults == []


@pytest.mark.parametrize("storage", ["kept", "lost"])
def test_search_marks_the_word_on_the_page_that_it_opens(reader, site, storage):
    tab, faults = reader
    tab.goto((site / "notebooks" / "answers.html").as_uri())
    tab.keyboard.press("Control+k")
    tab.locator("input[name=q]:visible").fill("Infit")
    tab.keyboard.press("Enter")
    result = tab.locator("#search-results a[href*=glossary]").first
    result.wait_for()
    if storage == "lost":  # as after a first result was opened, or from disk in some browsers
        tab.evaluate("localStorage.clear()")
    result.click()
    mark = tab.locator("article span.highlighted").first
    mark.wait_for(timeout=10_000)
    assert (mark.inner_text().lower(), faults) == ("infit", [])
    assert mark.evaluate("mark => getComputedStyle(mark).backgroundColor") != "rgba(0, 0, 0, 0)"


def test_each_chapter_offers_its_notebook_and_the_line_that_runs_it(site):
    for name in chapter_names():
        page = BeautifulSoup((site / "notebooks" / f"{name}.html").read_bytes(), "html.parser")
        file = page.select_one(".rerun a[download]")["href"]
        assert shlex.split(page.select_one(".rerun pre").text, True)[:2] == ["papermill", file]
        offered = nbformat.read(site / "notebooks" / file, as_version=4)
        sources = ([c.source for c in code_cells(own)] for own in (offered, read_chapter(name)))
        assert next(sources) == next(sources)
    page = BeautifulSoup((site / "notebooks" / "paper_table.html").read_bytes(), "html.parser")
    assert page.select_one(".rerun a[href$='results.html#calibrating-a-large-bank']")
    assert "-p sessions 100495" in page.select_one(".rerun pre").text


def test_the_front_page_gives_every_chapters_question(site):
    page = BeautifulSoup((site / "book" / "index.html").read_bytes(), "html.parser")
    guide = {Path(row.a["href"]).stem: row.text for row in page.select("#all-the-chapters li")}
    assert list(guide) == chapter_names()
    assert guide["levels"].endswith("off the same line?")
    assert [name for name, line in guide.items() if not line.endswith("?")] == []


def test_the_credits_list_every_data_set_with_its_licence(site):
    page = BeautifulSoup((site / "book" / "credits.html").read_bytes(), "html.parser")
    listed = {row.a["href"]: row("td")[-1].text for row in page.select("article tbody tr")}
    licences = {data.address: data.licence.replace("'", "’") for data in datasets().values()}
    assert listed == licences


def test_a_reader_takes_the_c_test_and_is_scored(reader, site):
    tab, faults = reader
    tab.goto((site / "notebooks" / "c_test.html").as_uri())
    for number, ending in enumerate(["n", "em", "xx"]):
        tab.locator(".c-test input").nth(number).fill(ending)
    tab.locator(".c-test button").first.click()
    assert "2 of 20 are right" in tab.locator(".c-test").inner_text()
    assert faults == []


def test_the_menu_and_the_folded_code_open_on_a_phone(reader, site):
    tab, _ = reader
    tab.goto((site / "notebooks" / f"{chapter_names()[0]}.html").as_uri())
    code, menu = (
        tab.locator(".cell_input").first,
        tab.get_by_role("link", name="Citing and credits").first,
    )
    assert not code.is_visible()
    tab.locator("summary", has_text="Show code").first.click()
    assert code.is_visible()
    tab.locator(".primary-toggle:visible").click()
    menu.click()
    tab.wait_for_url("**/credits.html")


def test_the_reader_notices_each_kind_of_fault(reader, tmp_path):
    (tmp_path / "bad.html").write_text(
        '<article style="width: 900px"><img src="http://127.0.0.1/a.png"><a href="#lost">a</a>'
        '<a href="lost.html">b</a></article><script>undefinedName</script>'
    )
    kinds = [fault.partition(":")[0] for fault in read(reader, tmp_path / "bad.html")]
    assert kinds.count("broken link") == 2
    assert {"outside request", "console error", "script error", "wider than a phone"} < set(kinds)
