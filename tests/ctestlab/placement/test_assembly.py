import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import expit

from ctestlab import Calibration
from ctestlab.api import placement
from ctestlab.calibration.scoring import score
from ctestlab.cli import main
from ctestlab.errors import InputError
from ctestlab.placement.assembly import anneal
from ctestlab.study import read_passages

CUTS = "band,lower\nlow,\nmiddle,-0.6\nhigh,0.5\n"


def run(*arguments):
    return CliRunner().invoke(main, ["assemble", *map(str, arguments)])


def assemble(bank, *sizes, **options):
    return Calibration(bank).assemble(*sizes, **options)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def forms(calibration):
    return assemble(calibration, 2, 4)


def test_forms_are_parallel_and_run_from_easy_to_hard(bank, forms):
    gaps = bank.difficulty[forms.table["passage_id"].str[1:].astype(int)].reshape(2, 4, 20)
    curves = 100 * expit(np.linspace(-8, 8, 321)[:, None, None, None] - gaps).mean(axis=(2, 3))
    assert np.ptp(curves, axis=1).max() == pytest.approx(forms.difference, abs=0.01)
    assert forms.difference < 1
    assert (np.diff(expit(gaps).mean(axis=2)) > -0.01).all()
    assert forms.table["position"].tolist() == [1, 2, 3, 4] * 2


def test_a_score_table_gives_what_score_gives(bank, calibration, forms):
    places = forms.table["passage_id"].str[1:].astype(int)[4:].to_numpy()
    people = score(calibration, bank.study(np.linspace(-2, 2, 9), np.tile(places, (9, 1))))
    table = forms.scores[forms.scores["form"] == 2].set_index("correct").loc[people["correct"]]
    assert table[["ability", "se"]].to_numpy() == pytest.approx(people[["ability", "se"]], abs=1e-5)


def test_a_higher_cut_gets_a_harder_form(calibration):
    def error_rate(cut):
        cuts = pd.DataFrame({"band": ["below", "above"], "lower": [np.nan, cut]})
        return assemble(calibration, 1, 3, cuts=cuts).table["error_rate"].mean()

    assert error_rate(2.5) > error_rate(-2.5) + 0.2


def test_no_source_or_text_is_used_twice_or_after_its_exclusion(calibration):
    sources = {id_: f"story {n % 6}" for n, id_ in enumerate(calibration.passages)}
    passages = {**calibration.passages, "t1": calibration.passages["t2"]}  # ties two stories
    tied = replace(calibration, sources=sources, passages=passages)
    used = set(assemble(tied, 1, 4, exclude=["t0"]).table["source_id"])
    assert used - {"story 1", "story 2"} == {"story 3", "story 4", "story 5"}
    with pytest.raises(InputError, match=r"5 calibrated passages .* but 4 can be used"):
        assemble(tied, 1, 5, exclude=["t0"])


def test_of_two_like_passages_the_less_seen_is_taken(calibration):
    gaps = calibration.gap_table.assign(difficulty=0.0)
    seen = dict.fromkeys(calibration.passages, 900) | {"t7": 20}
    table = assemble(replace(calibration, gap_table=gaps, seen=seen), 1, 1).table
    assert table["passage_id"].tolist() == ["t7"]


def test_a_bank_too_small_for_parallel_forms_says_so(calibration):
    gaps = calibration.gap_table.assign(difficulty=np.repeat(np.arange(24) / 4 - 3, 20))
    said = assemble(replace(calibration, gap_table=gaps), 2, 1).summary()
    assert re.search(r"at most 6\.2\d points in 100.\nSo use each form's own score table", said)


def test_the_command_writes_one_test_for_paper_and_moodle(saved, calibration, tmp_path):
    (tmp_path / "cuts.csv").write_text(CUTS)
    out = tmp_path / "forms"
    done = run(saved, "--forms", 2, "--passages", 4, "--cuts", tmp_path / "cuts.csv", "--out", out)
    assert done.exit_code == 0, done.output
    table, bands = pd.read_csv(out / "forms.csv"), pd.read_csv(out / "bands.csv")
    assert list(table.columns[:3]) == ["form", "position", "passage_id"]
    assert read_passages(out / "passages.csv") == {
        id_: calibration.passages[id_] for id_ in table["passage_id"]
    }
    for form, ids in table.groupby("form")["passage_id"]:
        quiz = ElementTree.parse(out / f"form-{form}.xml")
        assert [name.text for name in quiz.findall("*[@type='cloze']/name/text")] == list(ids)
        assert re.findall(r"Plo (t\d+)", (out / f"form-{form}.html").read_text()) == list(ids)
        scores = pd.read_csv(out / f"form-{form}-scores.csv")
        assert scores["correct"].tolist() == list(range(81))
        lowest = scores["correct"][scores["ability"] >= 0.5].min()
        assert bands.set_index(["form", "band"])["lowest"][form, "high"] == lowest
        assert f"high: {lowest} to 80" in (out / f"form-{form}-key.html").read_text()


def test_forms_are_printed_as_they_were_calibrated(calibration, forms, tmp_path):
    hidden = replace(calibration, conditions=replace(calibration.conditions, length="hidden"))
    replace(forms, bank=hidden).save(tmp_path)
    assert "missing-letters" not in (tmp_path / "form-1.xml").read_text()
    Calibration(hidden).save(tmp_path / "bank")
    done = run(tmp_path / "bank", "--length", "shown", "--out", tmp_path / "new")
    assert done.exit_code == 2 and "--length hidden" in done.stderr


def test_the_key_names_a_gap_that_does_not_count(calibration, tmp_path):
    gaps = calibration.gap_table.drop(3, level="gap")
    assemble(replace(calibration, gap_table=gaps), 1, 2).save(tmp_path)
    key = (tmp_path / "form-1-key.html").read_text()
    assert "from 0 to 38" in key
    assert key.count("(gap 3)") == 2
    assert re.findall(r"<span>/ (\d+)", (tmp_path / "form-1.html").read_text()) == [
        "38",
        "19",
        "19",
    ]
    assert (tmp_path / "form-1.xml").read_text().count("{1:SHORTANSWER") == 38


def test_a_lenient_calibrations_forms_are_marked_leniently(calibration, forms, tmp_path):
    lenient = replace(calibration, conditions=replace(calibration.conditions, marking="lenient"))
    replace(forms, bank=lenient).save(tmp_path)
    assert "accent counts as right" in (tmp_path / "form-1-key.html").read_text()


def test_new_forms_replace_all_earlier_ones_and_nothing_else(saved, forms, tmp_path):
    forms.save(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    assert run(saved, "--out", tmp_path).exit_code == 0
    assert not list(tmp_path.glob("form-2*"))
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_failure_leaves_the_earlier_forms(forms, tmp_path, monkeypatch):
    forms.save(tmp_path)
    before = contents(tmp_path)
    monkeypatch.setattr(placement, "write_table", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        forms.save(tmp_path, title="Another")
    assert contents(tmp_path) == before


def test_no_input_and_no_file_of_the_users_is_written_over(saved, forms, tmp_path):
    earlier, study = tmp_path / "earlier", tmp_path / "study"
    for folder in (earlier, study):
        forms.save(folder)
    (earlier / "bands.csv").write_text(CUTS)
    (study / "passages.csv").write_text("passage_id,text\n")
    for out, more in ((saved, []), (study, []), (earlier, ["--cuts", earlier / "bands.csv"])):
        before = contents(out)
        assert run(saved, "--out", out, *more).exit_code == 2
        assert contents(out) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--forms 5", "but 24 can be used"),
        ("--exclude t99", "no t99 to exclude"),
        ("--new 1", "--unpiloted"),
        ("--passages 2 --new 2", "a calibrated passage at least"),
    ],
)
def test_orders_that_cannot_be_met(saved, tmp_path, arguments, message):
    done = run(saved, "--out", tmp_path / "forms", *arguments.split())
    assert (done.exit_code, (tmp_path / "forms").exists()) == (2, False)
    assert message in done.output


def test_swaps_find_the_even_split_and_use_each_source_once():
    # Two 10s would cost least, but share a source. The best even split is 10 + 2 and 7 + 5.
    worth, source = np.array([10.0, 10, 7, 5, 2, 1]), np.array([0, 0, 1, 2, 3, 4])

    def costs(options):
        sums = worth[options].sum(axis=2)
        return -1000 * sums.sum(axis=1), 10_000 * np.ptp(sums, axis=1)

    found = anneal(np.array([[2, 3], [4, 5]]), source, costs)
    assert sorted(np.sort(worth[found]).tolist()) == [[2, 10], [5, 7]]


def test_a_notebook_shows_the_forms(forms):
    assert repr(forms) == "<Forms: 2 with 4 passages each>"
    assert "Form 2: " in forms._repr_html_()
    assert [len(line.get_xdata()) for line in forms.plot_errors().axes[0].lines] == [81, 81]
