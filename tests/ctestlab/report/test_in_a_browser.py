"""Read the report on a phone, and print it as a browser does by default: without backgrounds."""

import shutil
import subprocess

import numpy as np
import pytest
from matplotlib.image import imread

PHONE = {"width": 360, "height": 800}
RIGHT_EDGES = "cells => cells.map(cell => cell.getBoundingClientRect().right)"


@pytest.fixture
def open_report(browser, html_of, tmp_path):
    tab, faults = browser.new_page(viewport=PHONE, offline=True), []
    tab.on("console", lambda message: faults.append(message.text))
    tab.on("dialog", lambda dialog: faults.append(dialog.message))

    def opened(name):
        (tmp_path / "report.html").write_text(html_of(name), encoding="utf-8")
        tab.goto((tmp_path / "report.html").as_uri())
        return tab

    yield opened
    tab.close()
    assert faults == []


@pytest.mark.parametrize("name", ["12 people", "300 people", "hostile"])
def test_on_a_phone_every_decision_is_in_view(open_report, name):
    tab = open_report(name)
    tab.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
    edges = tab.locator("td.decision").evaluate_all(RIGHT_EDGES)
    assert len(edges) > 80 and max(edges) <= PHONE["width"]
    assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert tab.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


@pytest.mark.parametrize("name", ["300 people", "hostile"])
def test_no_table_is_wider_than_the_paper(open_report, name):
    tab, width = open_report(name), 672  # A4 less its margins
    tab.set_viewport_size({"width": width, "height": 1000})
    tab.emulate_media(media="print")
    assert max(tab.locator("table").evaluate_all(RIGHT_EDGES)) <= width


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs Poppler on the PATH")
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_in_print_each_passage_is_shaded_and_shares_its_sheet_with_its_table(
    open_report, results_of, tmp_path, paper
):
    file = tmp_path / "report.pdf"
    open_report("300 people").pdf(path=file, format=paper, print_background=False)
    sheets = subprocess.check_output(["pdftotext", "-layout", file, "-"], text=True).split("\f")
    for id_, passage in results_of("300 people").calibration.passages.items():
        (number,) = (n for n, sheet in enumerate(sheets) if f"The gaps of {id_}." in sheet)
        above, below = sheets[number].split(f"The gaps of {id_}.")
        assert passage.text[:20] in " ".join(above.split())
        assert f"20 {passage.gaps[19].word} keep" in " ".join(below.split())
        page = str(number + 1)
        options = ["-png", "-singlefile", "-r", "40", "-f", page, "-l", page]
        subprocess.run(["pdftoppm", *options, file, tmp_path / "sheet"], check=True)
        red, _, blue = np.moveaxis(imread(tmp_path / "sheet.png")[..., :3], 2, 0)
        assert ((red > 0.85) & (red - blue > 0.15)).mean() > 0.005
