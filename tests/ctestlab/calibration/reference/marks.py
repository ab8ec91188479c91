"""The studies that TAM was given. As a script, this prints one of them as 0/1 marks."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from ctestlab.datasets import load_study
from ctestlab.datasets.public.tam_ctest import load_tam_ctest
from ctestlab.study.model import Study, describe_passages, describe_people
from features.passages import parse_passage


def simulated():
    """300 people on two overlapping booklets. The first gap ignores ability."""
    rng = np.random.default_rng(1)
    person, passage, gap = np.indices((300, 4, 8)).reshape(3, -1)
    slope = np.where((passage == 0) & (gap == 0), 0, 1)
    logit = slope * rng.normal(0, 1.2, 300)[person] - rng.normal(-0.3, 1.2, (4, 8))[passage, gap]
    answers = pd.DataFrame(
        {
            "person_id": person.astype(str),
            "passage_id": passage.astype(str),
            "gap": gap + 1,
            "answer": np.nan,
            "correct": rng.random(len(logit)) < expit(logit),
        }
    )[passage != 2 + person % 2]
    passages = dict.fromkeys("0123", parse_passage("vlim zo[rk] " * 8))
    people = describe_people(list(answers["person_id"].unique()))
    return Study("simulated", "sample", passages, describe_passages([*passages]), answers, people)


def lee2019():
    """The 2019 study without the gaps that everybody or nobody solved."""
    study = load_study("public")
    varies = study.answers.groupby(["passage_id", "gap"])["correct"].transform("nunique") > 1
    return replace(study, answers=study.answers[varies])


STUDIES = {"simulated": simulated, "lee2019": lee2019, "tam_ctest": load_tam_ctest}

if __name__ == "__main__":
    from ctestlab.calibration.design import Design

    design = Design.of(STUDIES[sys.argv[1]]())
    marks = pd.Series(design.correct * 1, index=[design.person, design.gap]).unstack()
    marks.set_axis([f"{id_}:{gap}" for id_, gap in design.gaps], axis=1).to_csv(sys.stdout)
