"""Reasons for gaps, and the editor, whose page is driven in a real browser."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import ctestlab
from ctestlab.cli import main

TEXT = (
    "Bees are useful on a farm. They ca[rry] pollen fr[om] one flower to another. "
    "Th[ough] a bee lives only a few weeks, a colony can survive the <b>winter</b> in "
    "an ap[iary]."
)
PARTS = ["from_word", "from_rivals", "from_neighbours", "from_passage"]
SOURCE = pd.DataFrame({"passage_id": ["bees"], "text": [TEXT], "source_id": ["007"], "cefr": "B1"})


@pytest.fixture(scope="module")
def shipped():
    return ctestlab.pretrained("en")


@pytest.mark.parametrize("ability", [0.0, "A2"])
def test_the_parts_add_up_to_the_predicted_difficulty(shipped, ability):
    gaps = shipped.explain([TEXT], ability)
    assert list(gaps.filter(like="from_")) == PARTS
    predicted = shipped.predict_gaps([TEXT], ability)["difficulty"]
    np.testing.assert_allclose(gaps["baseline"] + gaps[PARTS].sum(axis=1), predicted, atol=1e-9)


def test_a_rare_word_is_blamed_on_the_word(shipped):
    gaps = shipped.explain([TEXT]).set_index("word")
    assert gaps["from_word"].idxmax() == "apiary"
    assert "rare word" in gaps.loc["apiary", "reason"]
    assert "rare" not in gaps.loc["from", "reason"]


def test_answers_are_a_fifth_part_of_a_piloted_gap():
    wrong_on_from = [(f"p{n}", "bees", gap, int(gap != 2 and n % 5 >= gap - 3))
                     for n in range(30) for gap in (1, 2, 3, 4)]  # fmt: skip
    answers = pd.DataFrame(wrong_on_from, columns=["person_id", "passage_id", "gap", "correct"])
    calibration = ctestlab.calibrate(ctestlab.read_study(answers, SOURCE))
    gaps = calibration.explain(SOURCE)
    total = gaps["baseline"] + gaps[[*PARTS, "from_answers"]].sum(axis=1)
    np.testing.assert_allclose(total, calibration.gaps["difficulty"], atol=1e-4)
    assert "harder in the pilot" in gaps["reason"][1]


def test_a_notebook_shows_the_passage_as_text_with_its_gaps_shaded(shipped):
    gaps = shipped.explain([TEXT])
    page = gaps._repr_html_()
    assert page.count("background: rgb") == 4
    assert "&lt;b&gt;winter" in page
    assert type(gaps.head(2)) is pd.DataFrame
    assert len(gaps.plot_parts().axes[0].get_yticklabels()) == 4


def test_the_command_gives_the_same_reasons(shipped, tmp_path):
    SOURCE.to_csv(tmp_path / "passages.csv", index=False)
    options = ["--gaps", "--explain", "--language", "en"]
    result = CliRunner().invoke(main, ["predict", str(tmp_path / "passages.csv"), *options])
    printed = pd.read_csv(io.StringIO(result.stdout))
    assert list(printed["reason"]) == list(shipped.explain(SOURCE)["reason"])


def test_the_editor_refuses_what_would_spoil_the_passage_or_a_file(shipped, tmp_path):
    editor, carry = shipped.edit(SOURCE), TEXT.index("ca[rry]")
    (tmp_path / "mine.csv").write_text("kept")
    for refused, message in [
        (lambda: editor.accept(carry, "bring"), "does not complete 'ca'"),
        (lambda: editor.move_cut(1, 1), "No gap begins at offset 1"),
        (lambda: editor.write("An open bra[cket."), r"\["),
        (lambda: editor.save(tmp_path / "mine.csv"), "is there already"),
    ]:
        with pytest.raises(ValueError, match=message):
            refused()
    assert editor.passages["bees"].marked() == TEXT
    assert (tmp_path / "mine.csv").read_text() == "kept"


@pytest.fixture
def page_of(browser):
    """Show an editor's page, joined to Python as Jupyter would join them."""

    def show(editor):
        page = browser.new_page()
        page.set_content(f"<style>{editor._css}</style><div id='widget'></div>")

        def receive(message):
            editor._handle_custom_msg(message, [])
            return json.dumps(editor.view)

        page.expose_function("kernel", receive)
        page.evaluate(
            Path(__file__).with_name("widget_model.js").read_text(), [str(editor._esm), editor.view]
        )
        return page

    return show


def test_a_test_is_revised_and_saved_by_clicking(shipped, page_of, tmp_path):
    from playwright.sync_api import expect

    editor = shipped.edit(SOURCE)
    page, at_first = page_of(editor), f"{editor.view['mean']:.0%}"
    status = page.get_by_role("status")
    expect(status).to_contain_text(f"{at_first} wrong on 4 gaps")
    expect(page.locator(".passage")).to_contain_text("<b>winter</b>")

    page.get_by_label("Restore apiary").click()
    expect(status).to_contain_text(f"3 gaps. It was {at_first} before this change", timeout=60_000)
    assert editor.view["mean"] < editor.view["earlier"]["first"]

    page.get_by_label("Gap colony").click()
    page.get_by_label("Show more of Though").click()
    page.get_by_label("Another answer for carry").fill("cart")
    page.keyboard.press("Enter")
    page.get_by_label("Reject cart").wait_for()
    page.get_by_text("Edit the text").click()
    text = page.get_by_label("Text", exact=True)
    text.fill(text.input_value().replace("a farm", "an orchard"))
    expect(page.locator(".passage")).to_contain_text("orchard", timeout=60_000)

    page.get_by_label("File").fill(str(tmp_path / "revised.csv"))
    page.get_by_text("Save", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("Saved", timeout=60_000)
    saved = pd.read_csv(tmp_path / "revised.csv", dtype=str)
    assert saved[["passage_id", "source_id", "cefr"]].equals(SOURCE.drop(columns="text"))
    changes = {"a farm": "an orchard", "ca[rry]": "ca[rry|rt]", "Th[ough]": "Tho[ugh]"}
    expected = TEXT.replace("colony", "col[ony]").replace("ap[iary]", "apiary")
    for old, new in changes.items():
        expected = expected.replace(old, new)
    assert ctestlab.read_passages(tmp_path / "revised.csv")["bees"].marked() == expected
