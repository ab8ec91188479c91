"""`gap` on texts pasted from a PDF, a word processor or Wikipedia."""

import io
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from ctestlab.cli import main
from features.passages import parse_passage

pytestmark = pytest.mark.usefixtures("model")

PASTED = Path(__file__).parents[2] / "features" / "pasted"


def gap(name):
    result = CliRunner().invoke(main, ["gap", str(PASTED / f"{name}.csv"), "--gaps", "6"])
    assert result.exit_code == 0, result.output
    return pd.read_csv(io.StringIO(result.stdout), keep_default_na=False), result.stderr


@pytest.mark.parametrize(
    ("name", "opening"),
    [
        ("first_sentence", "The peo[ple]"),
        ("footnote", "Each col[ony]"),
        ("footnote_refused", "The peo[ple]"),
    ],
)
def test_the_gaps_begin_in_the_second_sentence(name, opening):
    for text in gap(name)[0]["text"]:
        before, found, _ = text.partition(opening)
        assert found and not parse_passage(before).gaps


@pytest.mark.parametrize(
    ("name", "holds", "said"),
    [
        ("ligature", "cof[fee] grow effic[iently]", "ligatures were spelt out"),
        ("line_hyphen", "cult[ivate] apples a[nd] vegetables", "were joined"),
        ("unicode_hyphen_gap", "well-kn[own]", "hyphens"),
    ],
)
def test_a_text_is_gapped_as_if_it_had_been_typed_and_the_change_is_said(name, holds, said):
    table, messages = gap(name)
    assert len(table) == 2 and len(table[["text", "error_rate"]].drop_duplicates()) == 1
    assert holds in table["text"][0]
    assert said in messages


def test_every_american_spelling_of_a_gapped_word_is_named():
    table, messages = gap("spelling")
    gapped = [each.word for each in parse_passage(table["text"][0]).gaps]
    assert gapped == ["colour", "theatre", "honour", "humour", "apologise", "behaviour"]
    for word in ("color", "theater", "honor", "humor", "apologize", "behavior"):
        assert word in table["notes"][0]
        assert f"{word} " in messages
