from dataclasses import replace

import numpy as np
import pytest

from benchmarks.simulated_bank import SimulatedBank
from ctestlab.calibration.analysis import analyse
from ctestlab.calibration.plan import Plan
from ctestlab.report.verdict import verdict
from features.passages import parse_passage

ENGLISH = (
    "We met at the station in the morning. That da[y] we saw th[at] the col[our] of the ho[use] "
    "had changed, and we went to the ca[fé] to ta[lk] about it with our neigh[bour] for a wh[ile]."
)
GERMAN = (
    "Wir fahren am Morgen mit dem Zug in die Stadt. Dort gibt es viele Plä[tze] und eine breite "
    "Str[aße], und wir ge[hen] zur Brü[cke], weil m[an] von dort d[en] Fluss se[hen] ka[nn]."
)


def calibrated(text, typed, read=False):
    """Analyse 200 people, ablest first. In the first passage, all but the last 40 are right,
    except where ``typed`` gives a gap's first answers."""
    study = SimulatedBank(4, gaps=8, gap_sd=0.5).study(np.linspace(2.5, -2.5, 200))
    passage, answers = parse_passage(text), study.answers.assign(answer="")
    for number, gap in enumerate(passage.gaps, start=1):
        given = typed.get(number, [])
        given = given + [gap.endings[0]] * (160 - len(given)) + [""] * 40
        rows = (answers["passage_id"] == "t0") & (answers["gap"] == number)
        answers.loc[rows, "answer"] = given
        answers.loc[rows, "correct"] = [gap.accepts(answer) for answer in given]
    study = replace(study, passages=dict.fromkeys(study.passages, passage), answers=answers)
    return analyse(study, Plan(text=read))


@pytest.fixture(scope="module")
def english():
    return calibrated(
        ENGLISH,
        {
            1: ["e"] * 30 + ["zzq"] * 20 + ["Ada Lovelace"],
            2: ["t"] * 30,
            3: ["our"] * 150 + ["or", " Color"] * 5,
            4: ["me", "HOME"] * 15,
            5: ["fe"] * 7,
            6: ["sk", "le", "x", "p", "g", "b", "n"] * 2 + ["n"],
            7: ["bor"],
        },
    )


def test_other_spellings_come_first_and_non_words_are_never_proposed(english):
    found = english.key_check[["answer_word", "kind", "evidence", "people"]].to_numpy().tolist()
    assert found[:3] == [
        ["color", "spelling variant", "clear", 10],  # although weak people gave it
        ["neighbor", "spelling variant", "possible", 1],
        ["home", "real word", "clear", 30],
    ]
    assert set(english.key_check["gap"]) <= {3, 4, 6, 7}


def test_each_gaps_commonest_answers_have_counts_kinds_and_abilities(english):
    table = english.wrong_answers
    first = table[table["gap"] == 1]
    assert first[["answer", "kind", "people", "share"]].to_numpy().tolist() == [
        ["e", "misspelling", 30, 0.15],
        ["zzq", "non-word", 20, 0.1],
    ]
    ability = english.people["ability"]
    assert first["ability"].tolist() == pytest.approx([ability[:30].mean(), ability[30:50].mean()])
    assert table.loc[table["gap"] == 6, "people"].tolist() == [3, 2, 2, 2, 2]
    wrong = (english.people["gaps"] - english.people["correct"]).sum()
    assert sum(english.summary.wrong_kinds.values()) == wrong


def test_a_missing_accent_is_counted_and_is_no_second_answer(english):
    assert (english.summary.accent_answers, english.summary.accent_people) == (7, 7)
    assert "In 7 wrong answers" in verdict(english)


def test_spelling_out_an_umlaut_or_a_sharp_s_counts_as_an_accent():
    results = calibrated(GERMAN, {1: ["Plaetze"] * 4 + ["tse"], 2: ["asse"] * 3, 4: ["Brucke"]})
    assert (results.summary.accent_answers, results.summary.accent_people) == (8, 4)
    assert results.wrong_answers.iloc[0][["answer_word", "kind"]].tolist() == ["plaetze", "accent"]


def test_a_study_without_a_wrong_answer_has_nothing_to_list():
    study = SimulatedBank().study(np.full(5, 99.0))
    results = analyse(study)
    assert results.wrong_answers.empty and results.summary.wrong_kinds == {}


@pytest.mark.parametrize("read", [True, False])
def test_an_ungrammatical_answer_is_never_clear(read):
    text = ENGLISH.replace("had changed", "had chan[ged]").replace("wh[ile]", "while")
    typed = {2: ["an"] * 30, 4: ["me"] * 30, 5: ["ge"] * 30}
    found = calibrated(text, typed, read).key_check.set_index("answer_word")["evidence"]
    assert (found["home"], found["change"]) == ("clear", "possible")
    assert found["than"] == ("possible" if read else "clear")  # which takes a language model
