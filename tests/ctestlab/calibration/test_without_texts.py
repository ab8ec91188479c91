"""A study of marks alone, as published data sets come. The people are simulated."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from benchmarks.simulated_bank import SimulatedBank
from ctestlab import calibrate, load
from ctestlab.cli import main
from ctestlab.errors import InputError


def marks(study):
    return study.answers.drop(columns="answer").astype({"correct": int})


@pytest.fixture(scope="module")
def terms():
    bank, ability = SimulatedBank(4), np.linspace(-1.7, 1.7, 200)
    booklets = (np.tile(passages, (200, 1)) for passages in ([0, 1, 2], [1, 2, 3]))
    return bank.study(ability, next(booklets)), bank.study(ability + 1, next(booklets))


def test_it_calibrates_saves_scores_and_anchors_as_with_texts(terms, tmp_path):
    autumn, spring = map(marks, terms)
    calibrate(autumn).save(tmp_path)
    bank = load(tmp_path)
    with_texts = calibrate(replace(terms[0], answers=terms[0].answers.assign(answer=None)))
    assert list(bank.gaps["difficulty"]) == pytest.approx(with_texts.gaps["difficulty"], abs=1e-4)
    assert list(bank.score(autumn)["ability"]) == pytest.approx(bank.people["ability"], abs=1e-4)
    later = bank.update(spring)
    assert later.people["ability"].mean() == pytest.approx(1, abs=0.15)
    assert "2 anchor passages" in later.methods() and "(Fischer, 1973" not in later.methods()
    assert "200 people to 3 C-test passages" in bank.methods()
    with pytest.raises(InputError, match="lacks its passages' texts"):
        bank.predict_gaps(["Every morning she goes out[side] and waters t[he] flowers."])


def test_the_commands_take_it(terms, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, study in zip(("autumn", "spring"), terms, strict=True):
        marks(study).to_csv(f"{name}.csv", index=False)
    for line in (
        "calibrate autumn.csv --no-text --out bank",
        "calibrate spring.csv --no-text --anchor bank --out bank",
        "score bank spring.csv --out scores.csv",
    ):
        result = CliRunner().invoke(main, line.split())
        assert result.exit_code == 0, result.stderr
    assert pd.read_csv("scores.csv")["ability"].equals(pd.read_csv("bank/people.csv")["ability"])
