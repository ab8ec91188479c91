from dataclasses import replace

import numpy as np
import pytest

import lltm
from ctestlab.datasets import load_labelled
from ctestlab.experiments.bank import scoring
from ctestlab.experiments.bank.data import give_pilot, joined, load_bank
from ctestlab.experiments.bank.experiment import Experiment, without
from ctestlab.experiments.levels import settles_difficulty
from features.surface import surface_features


@pytest.fixture(scope="module")
def experiment():
    return Experiment(load_bank("sample", 60, 600), load_labelled("sample"), surface_features)


def test_no_taker_is_on_both_sides_of_the_split(experiment):
    taker = experiment.bank.sessions.taker
    training, held_out = (
        set(taker[r.person]) for r in (experiment.training(), experiment.held_out())
    )
    assert training.isdisjoint(held_out)
    assert len(held_out) == 54


def test_fewer_sessions_are_a_part_of_the_training_sessions(experiment):
    few = set(experiment.training(100).person)
    assert len(few) == 100
    assert few < set(experiment.training().person)


def test_an_unseen_passages_answers_and_labels_change_nothing(experiment):
    unseen, responses = experiment.folds(3)[0], experiment.training()
    spoiled = replace(responses, correct=np.where(unseen[responses.item], 0, responses.correct))
    levels = experiment.labelled.levels.copy()
    levels[np.flatnonzero(unseen)] = 0
    other = replace(experiment, labelled=replace(experiment.labelled, levels=levels))

    def weights(own, answers, hidden):
        fit = lltm.fit(own.features, without(answers, hidden), own.labels(hidden))
        return fit.difficulty_weights

    assert weights(other, spoiled, unseen) == pytest.approx(weights(experiment, responses, unseen))
    none = np.zeros_like(unseen)
    assert weights(other, spoiled, none) != pytest.approx(weights(experiment, responses, none))


def test_a_pilot_joins_the_earlier_answers_as_new_people(experiment):
    earlier, late = experiment.training(), experiment.folds(20)[0]
    pilot = give_pilot(experiment.bank, late, 4, np.random.default_rng(0))
    both = joined(earlier, pilot)
    added = both.select(both.person >= earlier.people)
    assert np.bincount(added.item, minlength=len(late)).tolist() == (4 * late).tolist()
    assert both.ability[added.person].tolist() == pilot.ability.tolist()


def test_the_papers_row_follows_ours_and_is_marked():
    scores = {"2PL": {"cross_entropy": (0.66, 0.65, 0.67)}, "Mine": {}}
    table = scoring.beside_published(scores, "Table 1")
    assert table["Data"].tolist() == ["ours", "the paper's, other data", "ours"]
    assert table["Cross-entropy"].tolist()[:2] == [0.66, 0.56]


def test_the_settles_baseline_orders_texts_that_it_has_not_seen():
    labelled = load_labelled("sample", share=0.3)
    texts, test = np.array(labelled.texts), labelled.held_out
    predicted = settles_difficulty(list(texts[~test]), labelled.levels[~test], list(texts[test]))
    assert np.corrcoef(predicted, labelled.levels[test, 0])[0, 1] > 0.8
