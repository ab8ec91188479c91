"""Chapters on a study that is not the sample, run by papermill as the manual says."""

import json
import subprocess
import sys

import nbformat
import pandas as pd
import pytest

from ctestlab.book.sources import ROOT, code_cells
from ctestlab.datasets import load_corpus, load_labelled, load_studies, load_study

SECRETS = ["Wilhelmina", "quokka", "Zanzibar"]  # a person, a solution and a word of the intact text


@pytest.fixture
def study(tmp_path):
    folder = tmp_path / "spring"
    folder.mkdir()
    text = "We went to Zanzibar. {} saw a quo[kka] and tw[o] birds ne[ar] the ho[use]."
    passages = {"passage_id": ["a", "b"], "text": [text.format("She"), text.format("He")]}
    pd.DataFrame(passages).to_csv(folder / "passages.csv", index=False)
    rows = [
        (f"Wilhelmina {person}", id_, gap, ending if (person * 7 + gap * 3) % 11 < 7 else "tas")
        for person in range(40)
        for id_ in "ab"
        for gap, ending in enumerate(["kka", "o", "ar", "use"], start=1)
    ]
    answers = pd.DataFrame(rows, columns=["person_id", "passage_id", "gap", "answer"])
    answers.to_csv(folder / "answers.csv", index=False)
    return folder


def shown(name, study, *options):
    notebook, out = ROOT / "notebooks" / f"{name}.ipynb", study.with_name("out.ipynb")
    command = [sys.executable, "-m", "papermill", notebook, out, "-p", "study", study, *options]
    subprocess.run(command, cwd=study.parent, check=True)
    cells = code_cells(nbformat.read(out, as_version=4))
    return json.dumps([cell.outputs for cell in cells], ensure_ascii=False)


@pytest.mark.parametrize("name", ["your_study", "answers"])
def test_a_chapter_on_your_own_study_gives_nothing_away(name, study):
    outputs = shown(name, study, "-p", "gap_model_passages", "0")
    assert "40 people" in outputs and "are left out" in outputs
    assert "sample shows" not in outputs
    assert [secret for secret in SECRETS if secret in outputs] == []


def test_the_authors_copy_has_the_solutions_and_says_so(study):
    outputs = shown("answers", study, "-p", "show_solutions", "True")
    assert "quokka" in outputs and "Zanzibar" in outputs and "Do not publish" in outputs


def test_the_sample_stands_in_for_the_texts_and_gaps_that_a_study_lacks(tmp_path):
    rows = [(person, id_, person + 3, 20) for person in range(9) for id_ in "ab"]
    totals = pd.DataFrame(rows, columns=["person_id", "passage_id", "score", "gaps"])
    totals.to_csv(tmp_path / "answers.csv", index=False)
    path = str(tmp_path)
    assert load_study(path).kind == "own"
    stand_ins = [load_studies(path)["study"], load_labelled(path), load_corpus(path, 5)]
    assert [data.kind for data in stand_ins] == 3 * ["sample"]
