import numpy as np
import pandas as pd
import pytest

from ctestlab import chapter
from ctestlab.chapter import prose
from features.passages import parse_passage


@pytest.fixture
def shown(monkeypatch):
    pages = []
    monkeypatch.setattr(prose, "display", lambda data, **_: pages.extend(data.values()))
    return pages


@pytest.mark.parametrize(
    ("value", "written"),
    [(-0.001, "0.00"), (-1.256, "−1.26"), (np.int64(4151), "4,151"), (np.nan, "–"), (True, "yes")],
)
def test_numbers_are_written_one_way(value, written):
    assert prose.format_value(value) == written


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
    chapter.begin(text, "own")
    chapter.note(text)
    chapter.show_table(pd.DataFrame({text: [text]}), text, text)
    chapter.show_shaded(parse_passage(f"{text} wo[<b>]"), [0.5], text, text)
    chapter.show_figure(chapter.new_figure(height=1)[0], text, text)
    assert len(shown) == 5
    assert all("&lt;b&gt;" in page and "<b>" not in page for page in shown)
