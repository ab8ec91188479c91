"""The Python interface, as the README shows it."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import ctestlab
from benchmarks.simulated_bank import SimulatedBank

FORMAT_2 = Path(__file__).parent / "calibration" / "format_2"
TEXT = "Scientists have ma[ny] tools f[or] dating skel[etons]."


@pytest.fixture(scope="module")
def calibration():
    study = SimulatedBank(3, gaps=8).study(np.linspace(-2, 2, 30))
    odd_ids = {"t0": "007", "t1": "=1+1", "t2": "null"}
    passages = [(odd_ids[id_], passage.marked()) for id_, passage in study.passages.items()]
    answers = study.answers.drop(columns="answer").replace({"passage_id": odd_ids})
    frames = answers, pd.DataFrame(passages, columns=["passage_id", "text"])
    return ctestlab.calibrate(ctestlab.read_study(*frames))


def test_every_name_opens_without_a_heavy_library():
    code = (
        "import sys, ctestlab; assert 'pandas' not in sys.modules; "
        "[getattr(ctestlab, name) for name in ('read_study', 'calibrate', 'load')]; "
        "print(*{'torch', 'spacy', 'transformers', 'matplotlib', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
    assert all(getattr(ctestlab, name).__doc__ for name in ctestlab.__all__)


def test_a_loaded_calibration_is_the_one_that_was_saved(calibration, tmp_path):
    calibration.save(tmp_path / "bank")
    loaded = ctestlab.load(tmp_path / "bank")
    for name in ("people", "passages", "gaps"):
        ours, theirs = (getattr(each, name).replace("", None) for each in (calibration, loaded))
        pd.testing.assert_frame_equal(
            *(table.dropna(axis=1, how="all") for table in (ours, theirs)),
            check_dtype=False,
            atol=1e-4,
        )
    assert list(loaded.passages["passage_id"]) == ["007", "=1+1", "null"]
    assert list(loaded.tables) == list(calibration.tables)
    loaded.save(tmp_path / "copy")
    for file in (tmp_path / "bank").iterdir():
        assert (tmp_path / "copy" / file.name).read_bytes() == file.read_bytes()


def test_changing_a_table_leaves_the_calibration_alone(calibration):
    gaps = calibration.gaps
    gaps["difficulty"] = 0.0
    assert calibration.gaps["difficulty"].std() > 0.5


def test_it_shows_itself_however_it_was_made(calibration):
    assert repr(calibration) == "<Calibration: 3 passages, 24 gaps, 30 people>"
    for each in (calibration, ctestlab.load(FORMAT_2 / "calibration.json")):
        assert each.passages["passage_id"][0] in each._repr_html_()
        assert isinstance(each.plot_wright_map(), Figure)
    assert "no answers of yours" in ctestlab.pretrained()._repr_html_()
    assert "=1+1" in calibration.study._repr_html_()
    assert isinstance(calibration.study.plot_scores(), Figure)


def test_texts_come_as_a_list_a_frame_or_a_file(tmp_path):
    frame = pd.DataFrame({"passage_id": [1], "text": [TEXT]})
    frame.to_csv(tmp_path / "new.csv", index=False)
    first, *others = map(ctestlab.pretrained().predict_gaps, ([TEXT], frame, tmp_path / "new.csv"))
    assert list(first["word"]) == ["many", "for", "skeletons"]
    assert all(first.equals(other) for other in others)


def test_the_shipped_weights_save_load_score_and_update(tmp_path):
    shipped, study = ctestlab.pretrained(), ctestlab.read_study(FORMAT_2.parent / "format_1/study")
    shipped.save(tmp_path)
    assert json.loads((tmp_path / "calibration.json").read_bytes())["gaps"]["gap"] == []
    loaded = ctestlab.load(tmp_path)
    assert loaded.predict_gaps([TEXT], "B1").equals(shipped.predict_gaps([TEXT], "B1"))
    scores, updated = shipped.score(study), shipped.update(study)
    assert (scores["predicted_share"] == 1).all()
    assert scores["ability"].corr(updated.people["ability"]) > 0.98
    assert updated.gaps.equals(ctestlab.calibrate(study).gaps)


def test_the_readmes_lines_run_as_written(tmp_path, monkeypatch):
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    ctestlab.write_template("pilot")
    ctestlab.write_template("next_term")
    pd.read_csv("pilot/passages.csv").head(1).to_csv("new_passages.csv", index=False)
    names = {}
    exec(readme.split("```python")[1].split("```")[0], names)
    scores = ctestlab.load("bank").score("next_term")
    np.testing.assert_allclose(scores["ability"], names["calibration"].people["ability"], atol=1e-4)
