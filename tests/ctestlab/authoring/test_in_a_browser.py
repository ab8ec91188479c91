"""Print booklets and keys as a browser does by default: without backgrounds."""

import re
import shutil
import subprocess

import pandas as pd
import pytest

from ctestlab.datasets.sample_study import SAMPLE_FOLDER
from ctestlab.report.booklet import Booklet, Layout
from ctestlab.report.printing import pages
from features.passages import parse_passage

PAPER_WIDTH = 658  # A4 less its margins, in pixels
BOXES = "all => all.map(each => [...each.getClientRects()].map(box => box.toJSON()))"
FILES = {"en": "passages.csv", "de": "passages-de.csv", "fr": "passages-fr.csv"}


@pytest.fixture
def printed(browser, tmp_path):
    """Open one of the files of two booklets with five texts each."""
    tab = browser.new_page(viewport={"width": PAPER_WIDTH, "height": 1000}, offline=True)
    tab.emulate_media(media="print")

    def opened(name, code="en", length="shown"):
        texts = pd.read_csv(SAMPLE_FOLDER / FILES[code], index_col="passage_id")["text"]
        forms = [texts.tail(10)[first::2].map(parse_passage).to_dict() for first in (0, 1)]
        booklets = [Booklet(form, number) for number, form in enumerate(forms, start=1)]
        test, key = pages(booklets, Layout(length, code, title="Autumn"))
        (tmp_path / "test.html").write_bytes(test)
        (tmp_path / "test-key.html").write_bytes(key)
        tab.goto((tmp_path / name).as_uri())
        return tab, booklets

    yield opened
    tab.close()


@pytest.mark.parametrize("code", FILES)
@pytest.mark.parametrize("length", ["shown", "hidden"])
def test_every_gap_is_on_one_line_and_its_width_tells_only_what_it_should(printed, code, length):
    tab, booklets = printed("test.html", code, length)
    assert tab.evaluate("document.documentElement.scrollWidth") <= PAPER_WIDTH
    for pieces in tab.locator(".gap").evaluate_all(BOXES):
        assert len({round(piece["bottom"]) for piece in pieces}) == 1
    widths = [boxes[0]["width"] for boxes in tab.locator(".gap .blank").evaluate_all(BOXES)]
    letters = [len(gap.endings[0]) for booklet in booklets for gap in booklet.gaps]
    if length == "shown":
        widths = [width / count for width, count in zip(widths, letters, strict=True)]
    assert max(widths) - min(widths) < 0.5
    assert min(widths) > 16  # 4 mm, to write a letter by hand


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler on the PATH")
@pytest.mark.parametrize("paper", ["A4", "Letter"])
@pytest.mark.parametrize("name", ["test.html", "test-key.html"])
def test_a_booklet_begins_a_sheet_and_no_text_is_split(printed, tmp_path, paper, name):
    (tab, booklets), file = printed(name), tmp_path / "printed.pdf"
    tab.pdf(path=file, format=paper, print_background=False)
    text = subprocess.check_output(["pdftotext", "-layout", file, "-"], text=True)
    sheets = ["".join(sheet.split()) for sheet in text.split("\f")[:-1]]
    assert sum(sheet.startswith("Autumn–Booklet") for sheet in sheets) == 2
    for passage in (passage for booklet in booklets for passage in booklet.passages.values()):
        first, *_, last = ("".join(stretch.split()) for stretch in passage.stretches())
        (sheet,) = (sheet for sheet in sheets if first[:25] in sheet)
        assert last[-10:] in sheet
        if name == "test-key.html":
            assert re.search(rf"20\.{passage.gaps[-1].word}", sheet)
