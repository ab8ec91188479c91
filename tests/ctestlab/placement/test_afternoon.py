"""Follow docs/placement-how-to.md command by command, with simulated students."""

import re
import shlex
import shutil
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import expit

from ctestlab import load
from ctestlab.calibration.storage import load_calibration
from ctestlab.cli import main
from ctestlab.datasets.sample_study import sample_difficulty, sample_passages
from ctestlab.errors import InputError
from ctestlab.placement import AdaptiveTest
from ctestlab.study import read_passages, read_study

PAGE = Path(__file__).parents[3] / "docs" / "placement-how-to.md"
COURSES, TRUE_CUTS = np.array(["Basic", "Intermediate", "Advanced"]), np.array([-0.6, 0.6])


class Centre:
    """Does what the page leaves to people: finds texts, gives tests and judges students."""

    def __init__(self):
        self.rng, self.ability = np.random.default_rng(0), {}
        texts = sample_passages().set_index("passage_id")["text"].iloc[::16].head(13)
        for number, (id_, text) in enumerate(texts.items()):
            folder = Path("texts" if number < 10 else "drafts")
            folder.mkdir(exist_ok=True)
            (folder / f"{id_}.txt").write_text(text, "utf-8")
        hardness = sample_difficulty()
        self.gaps = {id_: self.rng.normal(hardness[id_], 2, 20) for id_ in texts.index}

    def give(self, folder, people, passages_file):
        passages, table = read_passages(passages_file), pd.read_csv(passages_file)
        forms = table.groupby(table.get("form", table.index * 0))["passage_id"].agg(list).tolist()
        ability = pd.Series(self.rng.normal(0, 1.3, people), range(1001, 1001 + people))
        rows = []
        for person, own in ability.items():
            rows.append({"person_id": person})
            for id_ in forms[person % len(forms)]:
                right = self.rng.random(20) < expit(self.rng.normal(own, 0.5) - self.gaps[id_])
                slips = self.rng.choice(["", *"qxzjvk"], 20)
                for number, gap in enumerate(passages[id_].gaps):
                    typed = gap.endings[0] if right[number] else slips[number]
                    rows[-1][f"{id_}_{number + 1}"] = typed
        Path(folder).mkdir(exist_ok=True)
        pd.DataFrame(rows).to_csv(f"{folder}/answers.csv", index=False)
        judged = COURSES[TRUE_CUTS.searchsorted(self.rng.normal(ability, 0.3))]
        known = pd.DataFrame({"name": "Student " + ability.index.astype(str), "course": judged})
        known.assign(person_id=ability.index).to_csv(f"{folder}/people.csv", index=False)
        self.ability[folder] = ability

    def before(self, command):
        if command.startswith("check pilot"):
            self.give("pilot", 25, "pilot/passages.csv")
        elif command.startswith("score bank intake"):
            self.give("intake", 600, "forms/passages.csv")
        elif command.startswith("score autumn-bank spring"):
            self.give("spring", 100, "spring-forms/passages.csv")
            shutil.copy("spring-forms/passages.csv", "spring")


@pytest.fixture(scope="module")
def afternoon(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("afternoon")):
        centre = Centre()
        for command in re.findall(r"^ctestlab (.*)", PAGE.read_text("utf-8"), re.MULTILINE):
            centre.before(command)
            done = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
            print(f"$ ctestlab {command}\n{done.output}")
            assert done.exit_code == 0
        yield centre


def course_lists():
    return pd.read_excel("courses.xlsx", engine="openpyxl")


def test_the_course_lists_are_mostly_right_and_know_where_they_are_not(afternoon):
    lists = course_lists().set_index("person_id")
    truth = afternoon.ability["intake"][lists.index]
    right = lists["band"] == COURSES[TRUE_CUTS.searchsorted(truth)]
    assert lists["name"].tolist() == [f"Student {id_}" for id_ in range(1001, 1601)]
    assert right.mean() > 0.75
    assert right[~lists["borderline"]].mean() > right[lists["borderline"]].mean() + 0.15


def test_paper_gives_the_same_courses(afternoon):
    lists, paper = course_lists(), pd.read_csv("forms/bands.csv")
    both = lists.assign(form=lists["person_id"] % 2 + 1).merge(paper, on=["form", "band"])
    assert len(both) == 600
    assert both["correct"].between(both["lowest"], both["highest"]).all()


def test_every_file_that_the_page_names_is_there(afternoon):
    named = set(re.findall(r"`([\w/-]+\.(?:csv|html|xml|xlsx))`", PAGE.read_text("utf-8")))
    assert len(named) > 10
    assert [
        name for name in named if not (Path(name).exists() or Path("forms", name).exists())
    ] == []


def test_the_bank_sharpens_and_grows(afternoon):
    pilot, autumn, spring = (
        load_calibration(name).passage_table for name in ("bank", "autumn-bank", "spring-bank")
    )
    used = pd.read_csv("forms/forms.csv")["passage_id"]
    assert (autumn["se"][used] < pilot["se"][used]).all()
    forms = pd.read_csv("spring-forms/forms.csv")
    assert forms.groupby("form")["piloted"].sum().tolist() == [4, 4]
    assert set(spring.index) - set(autumn.index) == set(forms["passage_id"][~forms["piloted"]])
    assert pd.read_csv("spring-forms/form-1-scores.csv")["correct"].max() == 80
    boxes = re.findall(r"<span>/ (\d+)", Path("spring-forms/form-1.html").read_text("utf-8"))
    assert boxes == ["80", "20", "20", "20", "20"]
    assert "being tried out" in Path("spring-forms/form-1-key.html").read_text("utf-8")


@pytest.mark.filterwarnings("ignore:.*stopped early")
def test_an_adaptive_test_scores_unpiloted_passages_as_score_does(afternoon):
    study, test = read_study("spring"), AdaptiveTest("autumn-bank", unpiloted="drafts.csv")
    study = replace(study, answers=study.answers[study.answers["person_id"] < "1021"])
    steps = [
        test.step(own.groupby("passage_id", observed=True)["correct"].agg(list).to_dict())
        for _, own in study.answers.groupby("person_id", observed=True)
    ]
    scored = load("autumn-bank").score(study, unpiloted=True)[["ability", "se"]].to_numpy()
    assert pd.DataFrame(steps)[["ability", "se"]].to_numpy() == pytest.approx(scored, abs=0.02)


def test_the_manuals_adaptive_test_runs(afternoon, capsys):
    manual = PAGE.with_name("placement.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith("Advanced")


def test_unpiloted_passages_need_gaps_and_ids_of_their_own(afternoon):
    with pytest.raises(InputError, match="ctestlab gap"):
        load("autumn-bank").assemble(unpiloted="drafts")
    old, new = (read_passages(name) for name in ("pilot/passages.csv", "drafts.csv"))
    with pytest.raises(InputError, match="a new id"):
        load("autumn-bank").assemble(unpiloted=dict(zip(old, new.values(), strict=False)))
