import io
import re

import pandas as pd
import pytest
from click.testing import CliRunner

from ctestlab.cli import main
from features.grammar import FEATURES


@pytest.fixture
def rates(tmp_path):
    path = tmp_path / "passages.csv"
    path.write_text("passage_id,text\n007,The bridge wa[s] built.\nNA,We saw it.\n")
    return lambda *options: CliRunner().invoke(main, ["rates", str(path), *options])


def read(result):
    assert result.exit_code == 0, result.output
    return pd.read_csv(io.StringIO(result.stdout), dtype={"passage_id": str}, keep_default_na=False)


def test_columns_are_the_id_the_features_and_two_sets_of_six_dimensions(rates):
    table = read(rates())
    dimensions = [f"{name}{number}" for name in ("D", "biber_") for number in range(1, 7)]
    assert list(table) == ["passage_id", *FEATURES, *dimensions]
    assert table[["passage_id", "passive_short"]].to_numpy().tolist() == [["007", 250], ["NA", 0]]


def test_the_dimensions_that_do_not_hold_have_no_scores(rates):
    result = rates()
    assert [name for name, column in read(result).items() if (column == "").any()] == ["D2", "D6"]
    assert re.findall(r"D\d", result.stderr) == ["D2", "D6"]


def test_counts(rates):
    assert read(rates("--counts"))["passive_short"].tolist() == [1, 0]


def test_show_lists_the_matches(rates):
    lines = read(rates("--show", "passive_short", "--show", "pro_1")).to_numpy().tolist()
    assert lines == [
        ["007", "The bridge was ", "built", ".", "passive_short"],
        ["NA", "", "We", " saw it.", "pro_1"],
    ]


def test_unknown_feature_lists_the_choices(rates):
    result = rates("--show", "passives")
    assert result.exit_code == 2
    assert "'passives'" in result.stderr
    assert "passive_short" in result.stderr
