from unittest import mock

import matplotlib
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ctestlab import chapter
from ctestlab.chapter import exhibits, prose
from ctestlab.figures import plot_estimates
from ctestlab.formatting import format_value
from features.passages import parse_passage


@pytest.fixture
def shown(monkeypatch):
    pages = []
    for module in (prose, exhibits):
        monkeypatch.setattr(module, "display", lambda data, **_: pages.extend(data.values()))
    chapter.set_up("one", "sample", 3)
    return pages


@pytest.mark.parametrize(
    ("value", "written"),
    [(-0.001, "0.00"), (-1.256, "−1.26"), (np.int64(4151), "4,151"), (np.nan, "–"), (True, "yes")],
)
def test_numbers_are_written_one_way(value, written):
    assert format_value(value) == written


def test_an_interval_without_ends_is_its_estimate():
    assert chapter.interval(0.823, 0.791, 0.85) == "0.82 [0.79,\u00a00.85]"
    assert chapter.interval(0.823, np.nan, np.nan) == "0.82"


@pytest.mark.parametrize(
    ("low", "high", "words"), [(1, 2, "up"), (-2, -1, "down"), (-1, 1, "?"), (np.nan, np.nan, "?")]
)
def test_words_follow_the_whole_interval(low, high, words):
    assert chapter.by_sign(low, high, "up", "down", "?") == words


def test_a_users_text_stays_text_wherever_it_is_shown(shown):
    text = "<b>x</b>"
    chapter.show_table(pd.DataFrame({text: [text]}), text, text)
    chapter.show_shaded(parse_passage(f"{text} wo[<b>]"), [0.5], text, text)
    chapter.show_figure(chapter.new_figure(height=1)[0], text, text)
    table, passage, _, caption = shown
    assert all("&lt;b&gt;" in page and "<b>" not in page for page in (table, passage, caption))


@settings(derandomize=True, deadline=None)
@given(st.text("a1 *_`[]()<>&;#!\\|~$/:{}"))
@example("![a](http://b) <i>c</i> &amp; __d__ {text}")
def test_a_value_stays_text_in_a_sentence(text):
    with mock.patch.object(prose, "display") as display:
        chapter.say("x {text} x", text=text)
    rendered = MarkdownIt().render(display.call_args.args[0]["text/markdown"])
    assert BeautifulSoup(rendered, "html.parser").p.string.split() == ["x", *text.split(), "x"]


def test_a_sentence_quotes_kept_values_and_leaves_mathematics_alone(shown):
    chapter.keep(r=0.8123, n=4151)
    chapter.say("{r} of {n}, for $x_{n}$")
    assert shown == ["0.81 of 4,151, for $x_{n}$"]
    with pytest.raises(KeyError, match="lost"):
        chapter.say("{lost}")


def test_the_foot_has_the_seed_and_changes_with_the_data(shown, tmp_path):
    (tmp_path / "passages.csv").write_text("passage_id,text\na,We ma[de] it.\n")
    for answer in ("de", "de", "ke"):
        (tmp_path / "answers.csv").write_text(f"person_id,passage_id,gap,answer\np,a,1,{answer}\n")
        chapter.set_up("one", str(tmp_path), 3)
        chapter.end()
    assert shown[0] == shown[1] != shown[2]
    assert "Seed: 3." in shown[0] and str(tmp_path) not in shown[0]


def test_figures_and_tables_are_saved_only_on_request(shown, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = chapter.estimates_frame(SCORES, "Model", "Measure")
    for folder in ("", "out", "out"):
        chapter.set_up("one", "sample", 0, folder)
        chapter.show_estimates(frame, "The fit, r.", "Nobody.", y="Model", hue="Measure")
        assert any(tmp_path.iterdir()) == bool(folder)
    table, figure = sorted((tmp_path / "out" / "one").iterdir())
    assert figure.name == "01-the-fit-r.pdf" and figure.read_bytes().startswith(b"%PDF")
    pd.testing.assert_frame_equal(pd.read_csv(table), frame)


def test_a_figure_shows_itself_and_leaves_the_users_style_alone():
    with matplotlib.rc_context({"font.size": 20}):
        before = dict(matplotlib.rcParams)
        assert chapter.new_figure(height=1)[0]._repr_png_().startswith(b"\x89PNG")
        assert dict(matplotlib.rcParams) == before


SCORES = {"z": {"r": (0.8, 0.7, 0.9), "loss": (0.5, np.nan, np.nan)}, "a": {"r": (0.4, 0.1, 0.6)}}


def test_estimates_are_drawn_where_they_belong_in_the_order_given():
    frame = chapter.estimates_frame(SCORES, "Model", "Measure")
    r, loss = plot_estimates(frame, "Model", panel="Measure").axes
    assert [label.get_text() for label in r.get_yticklabels()] == ["z", "a"]
    assert (r.get_title(), loss.get_title(), r.yaxis_inverted()) == ("r", "loss", True)
    assert r.lines[0].get_xydata().tolist() == [[0.8, 0], [0.4, 1]]
    assert np.array(r.collections[0].get_segments())[..., 0].tolist() == [[0.7, 0.9], [0.1, 0.6]]
    assert loss.lines[0].get_xydata().tolist() == [[0.5, 0]]


def test_a_plot_of_estimates_keeps_its_numbers_for_nbval(shown):
    frame = chapter.estimates_frame(SCORES, "Model", "Measure")
    chapter.show_estimates(frame, "Fit.", "Nobody.", y="Model", hue="Measure", digits=1)
    assert "<tr><td>z</td><td>0.8 [0.7,\u00a00.9]</td><td>0.5</td></tr>" in shown[1]
    assert "<tr><td>a</td><td>0.4 [0.1,\u00a00.6]</td><td>–</td></tr>" in shown[1]
