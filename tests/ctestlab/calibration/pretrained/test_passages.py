import io
import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from ctestlab import pretrained
from ctestlab.calibration.pretrained.passages import (
    WEIGHTS_FILE,
    load_passage_model,
)
from ctestlab.cli import main
from ctestlab.errors import InputError
from features.passages import Passage, parse_passage

# Neither text is in the training data.
EASY = (
    "I have a small dog. His name is Max. He is black and white. Every day we go to the park. "
    "He likes to run and play with his ball. Then we go home and he eats his food. At night he "
    "sleeps on my bed. I love my dog very much."
)
HARD = (
    "Whatever its ostensible merits, the doctrine has proved singularly ill-equipped to arbitrate "
    "between competing claims of sovereignty, not least because its proponents have habitually "
    "conflated legitimacy with mere acquiescence. That such equivocation should have escaped "
    "sustained scrutiny is testament less to the cogency of the argument than to the complacency "
    "of its erstwhile critics."
)


def test_levels_are_not_squeezed_toward_the_middle():
    table = pretrained().predict_passages({"easy": Passage(EASY), "hard": Passage(HARD)})
    assert table["cefr"].tolist() == ["A1", "C2"]
    assert (table["low"] < table["difficulty"]).all() and (
        table["difficulty"] < table["high"]
    ).all()


def test_neither_gaps_nor_other_passages_change_a_prediction():
    alone = pretrained().predict_passages({"a": Passage(EASY)})
    gapped = parse_passage(EASY.replace("black", "bl[ack]"))
    together = pretrained().predict_passages({"b": Passage(HARD), "a": gapped})
    assert together["difficulty"][1] == pytest.approx(alone["difficulty"][0], abs=1e-4)


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("The dog runs.", "too short"),
        (8 * "Unser Hund läuft täglich durch Wälder. ", "not English"),
    ],
)
def test_a_doubtful_text_is_named_in_a_warning(text, doubt):
    with pytest.warns(UserWarning, match=f"for 'odd': {doubt}") as warned:
        pretrained().predict_passages({"fine": Passage(EASY), "odd": Passage(text)}, language="en")
    assert len(warned) == 1


def test_a_saved_model_opens_unchanged_and_another_format_is_refused(tmp_path):
    shipped = load_passage_model()
    shipped.save(tmp_path / "copy.json")
    assert np.array_equal(load_passage_model(tmp_path / "copy.json").weights, shipped.weights)
    later = json.loads(WEIGHTS_FILE.read_text()) | {"format_version": 2}
    (tmp_path / "later.json").write_text(json.dumps(later))
    with pytest.raises(InputError, match="format 1"):
        load_passage_model(tmp_path / "later.json")


def test_the_command_keeps_its_warnings_out_of_the_table(tmp_path):
    (tmp_path / "007.txt").write_text(EASY)
    (tmp_path / "short.txt").write_text("The dog runs.")
    run = CliRunner().invoke(main, ["predict", str(tmp_path)])
    table = pd.read_csv(io.StringIO(run.stdout), dtype=str)
    assert list(table) == ["passage_id", "difficulty", "low", "high", "cefr"]
    assert table["passage_id"].tolist() == ["007", "short"]
    assert "Warning: Do not trust the prediction for 'short'" in run.stderr


@pytest.mark.parametrize("options", [["--ability", "1"], ["--first-language", "es"]])
def test_an_option_that_would_do_nothing_is_refused(tmp_path, options):
    run = CliRunner().invoke(main, ["predict", str(tmp_path), *options])
    assert run.exit_code == 2
    assert "--gaps" in run.stderr
