from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ctestlab.calibration.scoring import score
from ctestlab.calibration.storage import as_bank
from ctestlab.errors import InputError
from ctestlab.experiments.adaptive import Intake
from ctestlab.placement import AdaptiveTest, Pool, Rules, Selector, with_bands
from features.passages import parse_passage

CUTS = pd.DataFrame({"band": ["low", "high"], "lower": [np.nan, 0.2]})


def sit(test, study, person):
    """Return the last step, and the rows of the study that the test asked for."""
    own, answers = study.answers[study.answers["person_id"] == person], {}
    while (step := test.step(answers)).passage_id:
        answers[step.passage_id] = own["answer"][own["passage_id"] == step.passage_id].tolist()
    return step, own[own["passage_id"].isin(answers)]


def test_it_ends_where_score_puts_the_same_answers(bank, calibration, saved):
    study = bank.study(np.array([-2.0, 0.2, 1.5]))
    gaps = calibration.gap_table.drop([("t0", 3)])  # as --drop-gap leaves it
    for source in (saved, replace(calibration, gap_table=gaps)):
        test = AdaptiveTest(source, Rules(most=24 if source != saved else 3), CUTS, seed=0)
        steps, rows = zip(*(sit(test, study, person) for person in study.people.index), strict=True)
        asked = pd.concat(rows)
        asked = asked if source == saved else asked.query("passage_id != 't0' or gap != 3")
        scored = with_bands(score(as_bank(source), replace(study, answers=asked)), CUTS)
        columns = ["ability", "se", "band", "band_probability"]
        pd.testing.assert_frame_equal(pd.DataFrame(steps)[columns], scored[columns], atol=1e-3)


def test_weaker_people_get_easier_passages(calibration):
    test, difficulty = AdaptiveTest(calibration, Rules(among=1)), calibration.passage_table
    first = test.step({}).passage_id
    weak, strong = (test.step({first: [mark] * 20}).passage_id for mark in (False, True))
    assert difficulty["difficulty"][weak] < difficulty["difficulty"][strong] - 1
    assert test.exposure[[first, weak, strong]].tolist() == [1, 1, 1]


def test_nobody_meets_a_source_twice_and_the_test_ends_with_the_bank(bank, calibration):
    sources = {id_: f"story {n % 3}" for n, id_ in enumerate(calibration.passages)}
    _, rows = sit(
        AdaptiveTest(replace(calibration, sources=sources)), bank.study(np.zeros(1)), "s0"
    )
    assert sorted(map(sources.get, rows["passage_id"].unique())) == sorted(set(sources.values()))


def test_answers_are_marked_as_in_the_calibration(calibration):
    passages = {**calibration.passages, "t0": parse_passage(" ".join(["sp[ät]"] * 20))}
    strict = replace(calibration, passages=passages)
    lenient = replace(strict, conditions=replace(strict.conditions, marking="lenient"))
    for source, mark in ((strict, False), (lenient, True)):
        test = AdaptiveTest(source)
        assert test.step({"t0": ["aet"] * 20}).ability == test.step({"t0": [mark] * 20}).ability


@pytest.mark.parametrize(
    ("answers", "message"),
    [({"x": []}, "no passage 'x'"), ({"t0": ["rk"]}, "20 gaps"), ({"t0": [2] * 20}, "no answer")],
)
def test_answers_that_cannot_be_scored(calibration, answers, message):
    with pytest.raises(InputError, match=message):
        AdaptiveTest(calibration).step(answers)


@pytest.mark.parametrize(
    "rules",
    [
        {"se": 0},
        {"confidence": 90},
        {"confidence": 0.9},
        {"most": 0},
        {"among": 0},
        {"exposure": 0},
    ],
)
def test_rules_that_cannot_be_followed(calibration, rules):
    with pytest.raises(InputError, match=next(iter(rules))):
        AdaptiveTest(calibration, Rules(**rules))


@pytest.fixture(scope="module")
def intake():
    rng = np.random.default_rng(0)
    gaps = rng.normal(0, 1, (300, 1)) + rng.normal(0, 1.5, (300, 20))
    return Intake(rng.normal(0, 1, 2000), gaps, rng)


def test_errors_are_honest_only_if_doubt_is_allowed_for(intake):
    guessed = intake.gaps + np.random.default_rng(1).normal(0, 0.8, (300, 1))
    ratios = []
    for doubt in (0.8, 0):
        pool = Pool(guessed, shared_sd=np.hypot(0.54, doubt))
        found = Selector(pool, Rules(se=0.4, exposure=0.05), seed=0).run(2000, intake.answer)
        ratios.append(np.std((found["ability"] - intake.ability) / found["se"]))
    assert ratios[0] == pytest.approx(1, abs=0.07)
    assert ratios[1] > 1.3


def test_exposure_is_capped_and_lengths_keep_their_limits(intake):
    rules = Rules(confidence=0.9, least=2, most=6, exposure=0.1)
    selector = Selector(Pool(intake.gaps, shared_sd=0.54), rules, [0], seed=0)
    found = selector.run(2000, intake.answer)
    assert 0.1 <= selector.given.max() / 2000 < 0.11
    assert selector.given.sum() == found["passages"].sum()
    assert set(found["passages"]) == {2, 3, 4, 5, 6}
    early = found["passages"] < 6
    assert ((found["ability"] > 0) == (intake.ability > 0))[early].mean() > 0.9
