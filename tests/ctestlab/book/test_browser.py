"""Read the sample book in Chromium, from disk and with the network cut off.

CTESTLAB_BUILT_BOOK may name a built book; otherwise one is rendered from the stored outputs.
"""

import os
import shutil
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pytest
from bs4 import BeautifulSoup

from ctestlab.book.record import describe_data
from ctestlab.book.site import render_site
from ctestlab.book.sources import ROOT, chapter_names, read_chapter

PHONE = {"width": 390, "height": 800}


@pytest.fixture(scope="module")
def browser():
    program = next(filter(shutil.which, ("chromium", "chromium-browser", "google-chrome")), None)
    if not program:
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which(program))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    if built := os.environ.get("CTESTLAB_BUILT_BOOK"):
        return Path(built).resolve()
    notebooks = {name: read_chapter(name) for name in chapter_names()}
    scratch = tmp_path_factory.mktemp("book")
    return render_site(notebooks, scratch, ROOT, data=describe_data("sample"), strict=True)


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
    return {tag["id"] for tag in BeautifulSoup(file.read_bytes(), "html.parser")(id=True)}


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
    if tab.locator("article img:not([alt])").count():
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


def test_the_menu_and_the_folded_code_open_on_a_phone(reader, site):
    tab, _ = reader
    tab.goto((site / "notebooks" / f"{chapter_names()[0]}.html").as_uri())
    code, menu = tab.locator(".cell_input").first, tab.get_by_role("link", name="Credits").first
    assert not code.is_visible()
    tab.get_by_text("Show code").first.click()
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
