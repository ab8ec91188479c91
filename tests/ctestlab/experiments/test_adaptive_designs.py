from dataclasses import replace

import numpy as np
import pytest

from benchmarks.simulated_bank import SimulatedBank
from ctestlab.experiments.adaptive import best_forms, held_out_people, saving
from ctestlab.placement import Pool


def test_the_saving_is_against_the_length_that_errs_as_much():
    fixed = np.array([[0.8, 0.4, 0.2]])
    assert saving(np.array([1, 2]), np.array([0.2, 0.4]), fixed) == pytest.approx(1 - 1.5 / 2.5)


def test_the_best_form_for_a_wide_population_is_not_all_of_one_difficulty():
    difficulty = np.repeat([-3.0, 0, 3], 6)
    pool = Pool(difficulty[:, None].repeat(20, axis=1), prior_sd=3)
    form = best_forms(pool, 6, 1, np.random.default_rng(0))[0]
    assert len(set(form)) == 6
    assert set(difficulty[form]) == {-3, 0, 3}


def test_a_replayed_persons_answers_are_theirs_and_do_not_calibrate_the_gaps():
    study = SimulatedBank(3, gaps=5).study(np.linspace(-1, 1, 30))
    own = study.answers["person_id"] == "s0"
    flipped = replace(study, answers=study.answers.assign(correct=study.answers["correct"] ^ own))
    part, other = next(held_out_people(study)), next(held_out_people(flipped))
    assert part.answer(np.zeros(3, int), np.arange(3)).ravel().tolist() == (
        study.answers["correct"][own].tolist()
    )
    assert part.pool.difficulty == pytest.approx(other.pool.difficulty)
