import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from ctestlab import calibrate, load, read_study
from ctestlab.cli import main
from ctestlab.errors import InputError
from ctestlab.placement.contrasting import contrasting_groups, memberships
from ctestlab.report.bands import cut_doubts
from ctestlab.study import write_study

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def intake(names, cuts, people=600, doubt=0.4, seed=0, column="course"):
    """Abilities, and the bands that teachers give who misjudge them by ``doubt``."""
    rng = np.random.default_rng(seed)
    ability = pd.Series(rng.normal(size=people))
    judged = np.digitize(rng.normal(ability, doubt), cuts)
    return ability, pd.Series(np.take(names, judged), name=column, dtype=object)


def cuts_of(ability, known, method="logistic", bands=()):
    return contrasting_groups(ability, memberships(ability, known, bands), method)


def doubts_of(ability, known):
    return " ".join(cut_doubts(cuts_of(ability, known), ability))


def groups(**sizes_and_means):
    rng, items = np.random.default_rng(0), sizes_and_means.items()
    ability = np.concatenate([rng.normal(mean, 0.6, size) for _, (size, mean) in items])
    known = [name for name, (size, _) in items for _ in range(size)]
    return pd.Series(ability), pd.Series(known, name="course")


@pytest.mark.parametrize("names", [["Starter", "Advanced", "Master"], ["10", "2", "1"]])
def test_the_teachers_cuts_are_recovered_whatever_the_bands_are_called(names):
    table = cuts_of(*intake(names, [-1.0, 0.3]))
    assert table["band"].tolist() == names
    assert table.loc[0, ["lower", "low", "high"]].isna().all()
    assert table["lower"][1:].tolist() == pytest.approx([-1, 0.3], abs=0.08)
    assert table["people"].sum() == 600


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("method", ["logistic", "midpoint"])
def test_nine_intervals_in_ten_hold_the_true_cut_with_25_people(method):
    names, cuts, held = list("xyz"), [-0.6, 0.7], []
    true = cuts_of(*intake(names, cuts, 50_000), method)["lower"]
    for seed in range(200):
        table = cuts_of(*intake(names, cuts, 25, seed=seed), method, names)
        held += true.between(table["low"], table["high"])[1:].tolist()
    assert 0.87 <= np.mean(held) <= 0.93


def test_groups_without_overlap_are_cut_in_the_space_between():
    table = cuts_of(*groups(weak=(20, -3), strong=(20, 3)))
    assert -2.2 < table["low"][1] < -1 < table["lower"][1] < 1 < table["high"][1] < 2.2


def test_unequal_groups_move_the_logistic_cut_but_not_the_midpoint():
    people = groups(weak=(3000, -0.6), strong=(600, 0.6))
    assert re.search("3000 and 600 people.*--method midpoint", doubts_of(*people))
    logistic = cuts_of(*people)
    assert logistic["lower"][1] == pytest.approx(0.6**2 * np.log(5) / 1.2, abs=0.05)
    assert cuts_of(*people, "midpoint")["lower"][1] == pytest.approx(0, abs=0.03)


def test_one_stray_person_keeps_the_cuts_in_order_and_can_be_left_out():
    ability, known = intake(["A2", "B1", "B2"], [-0.5, 0.5], 200)
    known[ability.abs().idxmin()] = "C2"
    table = cuts_of(ability, known)
    assert table["band"].tolist() == ["A2", "B1", "B2", "C2"]
    assert (np.diff(table["lower"][1:]) > 0).all() and np.isfinite(table["high"][1:]).all()
    said = doubts_of(ability, known)
    assert all(part in said for part in ("'C2' has 1", "out of order", "none of the 200"))
    with pytest.raises(InputError, match="Midpoints need them to rise"):
        cuts_of(ability, known, "midpoint")
    with pytest.warns(UserWarning, match=r"no band for 1 of 200 people \('C2'\)"):
        table = cuts_of(ability, known, bands=["A2", "B1", "B2"])
    assert table["lower"][1:].tolist() == pytest.approx([-0.5, 0.5], abs=0.15)


def test_two_courses_of_one_level_give_a_warning():
    assert "overlap so much" in doubts_of(*groups(a=(100, -2), b=(100, 0), c=(100, 0.1)))


@pytest.mark.parametrize(
    ("people", "bands", "message"),
    [
        (groups(morning=(50, 0), evening=(50, 0)), (), "no cut tells these groups apart"),
        (groups(B1=(50, 1), B2=(50, -1)), (), "do not rise"),
        (groups(a=(1, 0), b=(1, 1)), (), "no cut tells"),
        (groups(only=(50, 0)), (), r"gives 1 band \('only'\)"),
        (groups(NA=(5, 0)), (), "gives 0 bands"),
        (groups(**{f"p{n}": (1, n) for n in range(30)}), (), "gives 30 bands"),
        (groups(a=(9, 0), b=(9, 2)), ("a", "c"), "no band 'c'. Choose from 'a' and 'b'"),
    ],
)
def test_columns_that_allow_no_cuts(people, bands, message):
    with pytest.raises(InputError, match=message):
        cuts_of(*people, bands=bands)


def shares(labels, column="course"):
    return memberships(pd.Series(-np.arange(len(labels))), pd.Series(labels, name=column))


def test_spellings_and_empty_cells():
    with pytest.warns(UserWarning, match=r"3 of 7 people \(empty and 'n/a'\)"):
        found = shares(["Kurs 2", "kurs2 ", "Kurs 2", "Kurs 1", "", None, "n/a"])
    assert list(found.sum().items()) == [("Kurs 1", 1), ("Kurs 2", 3)]


def test_a_split_level_counts_half_in_each_unless_it_names_a_course():
    assert shares(["B2", "B1/B2", "B1"]).to_numpy().tolist() == [[0, 1], [0.5, 0.5], [1, 0]]
    assert list(shares(["A2", "B1/B2"], "cefr")) == ["A2", "B1", "B2"]
    courses = ["A2", "B1.1", "B1.2", "B1+", "B1/B2", "C1"]
    assert list(shares(courses)) == courses


def test_levels_fitted_to_peoples_own(bank):
    ability, own = intake(["A2", "B1", "B2"], [-0.7, 0.7], 300, doubt=0.1)
    own[:100] = ""
    study = bank.study(ability.to_numpy(), np.tile(range(8), (300, 1)))
    study = replace(study, people=study.people.assign(cefr=own.to_numpy()))
    results = calibrate(study, text=False).results
    assert results.fitted_levels["lower"][1:].tolist() == pytest.approx([-0.7, 0.7], abs=0.15)
    found = results.summary.own_levels
    assert (found["people"], found["doubtful"]) == (200, False)
    assert 0 < found["fitted_error"] < 0.25


def test_the_command(bank, saved, tmp_path):
    ability, known = intake(["Grund", "Mittel", "Aufbau"], [-0.5, 0.6], 300, doubt=0.2)
    study = bank.study(ability.to_numpy(), np.tile(range(5), (300, 1)))
    write_study(replace(study, kind="own"), tmp_path / "study")
    people = pd.DataFrame({"person_id": study.people.index, "Kurs": known})
    people.to_csv(tmp_path / "study" / "people.csv", index=False, sep=";")
    command = ["cuts", str(saved), str(tmp_path / "study"), "--by"]
    result = CliRunner().invoke(main, [*command, "Kurs"])
    table = pd.read_csv(io.StringIO(result.stdout))
    assert list(table)[:4] == ["band", "lower", "low", "high"]
    assert result.stdout.splitlines()[1].startswith("Grund,,,")
    assert table["lower"][1:].tolist() == pytest.approx([-0.5, 0.6], abs=0.12)
    missing = CliRunner().invoke(main, [*command, "course"])
    assert missing.exit_code == 2 and "'Kurs'" in missing.stderr

    cuts = load(saved).cuts(read_study(tmp_path / "study"), "Kurs")
    pd.testing.assert_frame_equal(pd.DataFrame(cuts), table, check_dtype=False)
    assert "Aufbau" in cuts._repr_html_()
    assert len(cuts.plot_groups().axes[0].collections[0].get_offsets()) == 300
    cuts.save(tmp_path / "cuts.csv")
    by_table, by_file = (
        load(saved).score(study, cuts=own) for own in (cuts, tmp_path / "cuts.csv")
    )
    pd.testing.assert_frame_equal(by_table, by_file)
