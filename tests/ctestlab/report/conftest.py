from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from ctestlab.calibration.analysis import analyse
from ctestlab.calibration.plan import Plan
from ctestlab.datasets.sample_study import sample_passages
from ctestlab.report.page import report_pages
from ctestlab.study.model import Study, describe_passages, describe_people, mark_answers
from features.passages import parse_passage

IDS = ["first", "second", "third", "last"]


def planted_study(people, passages=4):
    """Simulate a sound test, but for its last passage: gaps 1 to 3 favour the weak, nobody solves
    gap 4, and whoever solves gap 5 writes a word that the key lacks."""
    rng, ids = np.random.default_rng(0), IDS[-passages:]
    texts = dict(zip(ids, map(parse_passage, sample_passages()["marked"]), strict=False))
    texts["last"] = parse_passage(
        "Our town has a market. Every we[ek] the far[mers] bring th[eir] fruit a[nd] each col[our] "
        "shines i[n] the mor[ning] sun. Peo[ple] come fr[om] far aw[ay] to b[uy] bread, che[ese] "
        "and flo[wers]. Later th[ey] sit i[n] the ca[fé] and ta[lk] about t[he] weather wh[ile] "
        "the chil[dren] play."
    )
    ability, rows = rng.normal(0, 1.3, people), []
    persons = [f"simulated-{number}" for number in range(people)]
    for id_, passage in texts.items():
        for number, gap in enumerate(passage.gaps, start=1):
            logit, ending = ability - rng.uniform(-1.5, 1), gap.endings[0]
            if id_ == "last":
                logit = -ability if number <= 3 else np.full(people, -99) if number == 4 else logit
                logit, ending = (ability + 1.5, "or") if number == 5 else (logit, ending)
            wrong = rng.choice(["", "", "xq", "zv", ending + ending[-1] * 2], people)
            typed = np.where(rng.random(people) < expit(logit), ending, wrong).tolist()
            rows += [(who, id_, number, what) for who, what in zip(persons, typed, strict=True)]
    answers = pd.DataFrame(rows, columns=["person_id", "passage_id", "gap", "answer"])
    answers["correct"] = mark_answers(answers, texts)
    return Study("autumn", "own", texts, describe_passages(ids), answers, describe_people(persons))


def hostile(study):
    """Put markup and overlong text wherever a user's words can go."""
    odd = '<script>alert("id")</script> $\\x$ 日本 {{ 7 * 7 }}' + "w" * 60
    passages = dict(study.passages)
    marked = passages.pop("last").marked().replace("far[mers]", "Donaudampfschif[fahrtskapitäne]")
    passages[odd] = parse_passage("<img src=x onerror=alert(1)> " + marked)
    answers = study.answers.replace({"passage_id": {"last": odd}, "answer": {"xq": "<b>"}})
    groups = np.resize(["<i>a", "</table>"], len(study.people))
    return replace(
        study,
        name="</title><script>" + "n" * 80,
        passages=passages,
        passage_info=describe_passages(list(passages)),
        answers=answers,
        people=study.people.assign(group=groups),
        notes=("<marquee>read",),
    )


STUDIES = {
    "1 person": lambda: planted_study(1),
    "12 people": lambda: planted_study(12),
    "30 people": lambda: planted_study(30),
    "300 people": lambda: planted_study(300),
    "one passage": lambda: planted_study(30, passages=1),
    "marks": lambda: replace(s := planted_study(30), answers=s.answers.assign(answer=np.nan)),
    "hostile": lambda: hostile(planted_study(100)),
}


@pytest.fixture(scope="session")
def results_of():
    return cache(lambda name: analyse(STUDIES[name](), Plan(text=False)))


@pytest.fixture(scope="session")
def html_of(results_of):
    return cache(lambda name: report_pages(results_of(name)).for_the_author)
