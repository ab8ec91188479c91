"""What the text model adds. Most tests use a stand-in whose errors are known."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lltm
from benchmarks.simulated_bank import SimulatedBank
from ctestlab import load
from ctestlab.calibration import gap_model
from ctestlab.calibration.analysis import analyse
from ctestlab.calibration.checks import surprises
from ctestlab.calibration.pretrained import passages
from ctestlab.calibration.pretrained.gaps import design
from ctestlab.calibration.storage import load_calibration, save_calibration
from ctestlab.errors import InputError
from ctestlab.report.verdict import verdict
from features.errors import ModelUnavailableError
from features.passages import parse_passage

FORMAT_1 = Path(__file__).parent / "format_1"
PRIOR = lltm.Prior(np.array([-1.5, 0.3]), np.diag([9, 0.2]))
pytestmark = pytest.mark.filterwarnings("ignore:Do not trust")


class StandIn:
    """Predicts twice the truth plus 3, with an error that the first feature gives away."""

    encoder, feature_names, cutpoints = "none", ("error", "noise"), (1, 2, 3, 4, 5)

    def __init__(self, count):
        self.bank = SimulatedBank(count, gap_sd=0.5, dependence=0)
        self.truth = self.bank.difficulty.mean(axis=1)
        self.table = np.random.default_rng(1).normal(size=(count, 2))
        words = np.random.default_rng(2).choice([*"bcdfgklmnprstv"], (count, 20, 5))
        self.passages = {
            f"t{number}": parse_passage(" ".join(f"{''.join(word)} zo[rk]" for word in own))
            for number, own in enumerate(words)
        }
        self.rows = {passage.text: row for row, passage in enumerate(self.passages.values())}

    def features(self, texts):
        return self.table[[self.rows[text] for text in texts]]

    def predict(self, texts):
        truth = self.truth[[self.rows[text] for text in texts]]
        ones = np.ones(len(texts))
        return lltm.Items(3 + 2 * truth + self.features(texts)[:, 0], ones, ones)

    def gap_features(self, passages, names, conditions):
        predicted = self.predict([passage.text for passage in passages.values()]).difficulty
        index = pd.MultiIndex.from_product([passages, range(1, 21)], names=["passage_id", "gap"])
        return pd.DataFrame({"passage_difficulty": predicted.repeat(20)}, index)

    def study(self, count):
        """300 people, each on five of the first ``count`` passages."""
        rng = self.bank.rng
        booklets = np.array([rng.choice(count, 5, replace=False) for _ in range(300)])
        study = self.bank.study(rng.normal(size=300), booklets)
        return replace(study, passages=self.passages, given_language="en")


@pytest.fixture
def model(monkeypatch):
    model = StandIn(260)
    for module in (passages, design):
        monkeypatch.setattr(module, "passage_model", lambda language: model)
    monkeypatch.setattr(gap_model, "features_of", model.gap_features)
    monkeypatch.setattr(gap_model, "shipped_names", lambda conditions: ["passage_difficulty"])
    monkeypatch.setattr(gap_model, "shipped_prior", lambda *_: PRIOR)
    monkeypatch.setattr(surprises, "explain", lambda _, gaps: (pd.DataFrame(), gaps[[]]))
    return model


@pytest.mark.parametrize("gapped", [True, False])
@pytest.mark.parametrize(("calibrated", "most_error"), [(20, 0.5), (60, 0.25)])
def test_new_passages_land_on_the_calibrations_scale(
    model, tmp_path, calibrated, most_error, gapped
):
    save_calibration(analyse(model.study(calibrated)).calibration, tmp_path)
    new, truth = dict(list(model.passages.items())[60:]), model.truth[60:]
    new = new if gapped else {id_: parse_passage(passage.text) for id_, passage in new.items()}
    table = load(tmp_path).predict_passages(new, language="en")
    assert list(table) == ["passage_id", "difficulty", "low", "high", "cefr"]
    assert np.sqrt(np.mean((table["difficulty"] - truth) ** 2)) < most_error < truth.std()
    assert np.mean((table["low"] < truth) & (truth < table["high"])) > 0.85


def test_passages_get_levels_within_their_range_and_people_get_none(model):
    results = analyse(model.study(20))
    table = results.passages.sort_values("difficulty")
    assert table["cefr"].is_monotonic_increasing and table["cefr"].nunique() > 2
    assert table["cefr"].between(table["cefr_low"], table["cefr_high"]).all()
    assert not {"cefr", "cefr_low", "cefr_high"} & {*results.people, *results.score_table}


def test_without_the_encoder_a_study_is_still_calibrated_and_told_so(model):
    def unavailable(texts):
        raise ModelUnavailableError("No network.")

    model.predict = unavailable
    results = analyse(model.study(5))
    assert "without the text models" in verdict(results) and "cefr" not in results.people


def test_a_calibration_that_is_not_in_english_cannot_jump_start(tmp_path):
    study = SimulatedBank().study(np.linspace(-1, 1, 10))
    save_calibration(analyse(study).calibration, tmp_path)
    with pytest.raises(InputError, match="not in English"):
        load(tmp_path).predict_passages(study.passages)


def test_format_1_jump_starts_with_the_shipped_model():
    saved = load_calibration(FORMAT_1)
    regapped = parse_passage(saved.passages["garden"].marked().replace("mor[ning]", "m[orning]"))
    intact = parse_passage(regapped.text)
    table = load(FORMAT_1).predict_passages(
        {"same": saved.passages["garden"], "a": regapped, "b": intact}
    )
    assert table["difficulty"][0] == saved.passage_table["difficulty"]["garden"]
    assert 0 < abs(table["difficulty"][1] - table["difficulty"][0]) < 0.3  # 19 gaps are known
    same, revised, unknown = table["high"] - table["low"]
    assert same > 0 and 1.5 * max(same, revised) < unknown
