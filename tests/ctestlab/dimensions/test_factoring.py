import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from ctestlab.dimensions import (
    HeywoodWarning,
    adequacy,
    bootstrap_loadings,
    count_factors,
    factor_analysis,
    parallel_analysis,
    split_half_congruence,
)
from ctestlab.dimensions.factoring import feature_adequacy, quick_loadings
from ctestlab.dimensions.matching import match_factors
from ctestlab.dimensions.stability import split_sources
from ctestlab.errors import InputError

PSYCH = json.loads((Path(__file__).parent / "reference" / "psych.json").read_text())


@pytest.mark.parametrize("rotation", ["promax", "oblimin", "varimax"])
def test_agrees_with_psych(table, rotation):
    theirs = PSYCH[rotation]
    ours = factor_analysis(table, 3, rotation)
    signs = np.sign((ours.pattern.to_numpy() * theirs["pattern"]).sum(axis=0))
    assert_allclose(ours.pattern * signs, theirs["pattern"], atol=0.01)
    assert_allclose(ours.structure * signs, theirs["structure"], atol=0.01)
    assert_allclose(ours.correlations * np.outer(signs, signs), theirs["phi"], atol=0.01)
    assert_allclose(ours.communality, theirs["communality"], atol=0.01)
    assert_allclose(ours.scores(table).head(20) * signs, theirs["scores"], atol=0.01)


def test_kmo_and_bartlett_agree_with_psych(table):
    tests = adequacy(table)
    assert tests["kmo"] == pytest.approx(PSYCH["kmo"], abs=1e-4)
    assert tests["chi_square"] == pytest.approx(PSYCH["chi_square"], abs=0.01)


def test_signs_and_order_do_not_depend_on_the_order_of_the_data(table):
    first, second = factor_analysis(table, 3), factor_analysis(table.iloc[::-1, ::-1], 3)
    assert_allclose(second.structure.loc[table.columns], first.structure, atol=0.005)
    assert first.variance.is_monotonic_decreasing


def test_salient_features_are_those_that_were_planted(table):
    found = factor_analysis(table, 3)
    assert sorted(found.salient("F3").index) == ["v01", "v02", "v03"]
    assert found.salient("F3", cutoff=0.9).empty


def test_parallel_analysis_takes_a_singular_table_and_names_a_constant_feature(table):
    scree = parallel_analysis(table.assign(total=table.sum(axis=1)))["eigenvalue"]
    assert [scree.sum(), scree.iloc[-1]] == pytest.approx([13, 0], abs=1e-9)
    with pytest.raises(InputError, match=r"never vary.*: flat\."):
        parallel_analysis(table.assign(flat=0))


def test_a_variable_named_like_a_score_stays_in_a_table_of_ones_own(table):
    assert "D1" in factor_analysis(table.rename(columns={"v01": "D1"}), 3).pattern.index


def test_parallel_analysis_finds_three_planted_factors():
    rng = np.random.default_rng(0)
    values = np.repeat(rng.normal(size=(300, 3)), 4, axis=1) + rng.normal(size=(300, 12))
    scree = parallel_analysis(pd.DataFrame(values))
    assert scree.index[scree["eigenvalue"] > scree["chance"]].tolist() == [1, 2, 3]
    assert count_factors(pd.DataFrame(values)) == 3


def test_each_features_kmo_has_its_closed_form():
    # Among three variables that all correlate at r, each partial correlation is r / (1 + r).
    noise = np.random.default_rng(0).normal(size=(50, 3))
    exact = np.linalg.qr(noise - noise.mean(axis=0))[0] @ np.linalg.cholesky(0.5 + np.eye(3) / 2).T
    assert_allclose(feature_adequacy(pd.DataFrame(exact)), 0.25 / (0.25 + 1 / 9))


def test_one_factor_needs_no_rotation(table):
    found = factor_analysis(table, 1)
    assert found.pattern.equals(found.structure)


def test_singular_matrix_names_just_the_features_involved(table):
    with pytest.raises(InputError, match="among v02, v05, total, one"):
        factor_analysis(table.assign(total=table["v02"] + table["v05"]), 3)


def test_heywood_case_names_the_feature():
    # One factor would need a loading of sqrt(0.8 * 0.8 / 0.45) > 1 on "hub".
    correlations = [[1, 0.8, 0.8], [0.8, 1, 0.45], [0.8, 0.45, 1]]
    values = np.random.default_rng(0).multivariate_normal(np.zeros(3), correlations, 500)
    with pytest.warns(HeywoodWarning, match="variance of hub,"):
        factor_analysis(pd.DataFrame(values, columns=["hub", "left", "right"]), 1)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t.assign(flat=1), {}, "never vary.*flat"),
        (lambda t: t.assign(genre="news"), {}, "no rates: genre"),
        (lambda t: t.head(10), {}, "10 passages are too few"),
        (lambda t: t, {"factors": 9}, "cannot determine 9"),
        (lambda t: t, {"rotation": "equamax"}, "promax, oblimin, varimax"),
    ],
)
def test_impossible_requests_are_explained(table, change, options, message):
    with pytest.raises(InputError, match=message):
        factor_analysis(change(table), **options)


@pytest.mark.filterwarnings("ignore::ctestlab.dimensions.HeywoodWarning")
def test_quick_refit_reaches_the_same_solution_as_a_full_fit(table):
    half = table.head(150)
    quick = pd.DataFrame(quick_loadings(half.cov().to_numpy(), 3, "promax")[1], table.columns)
    full = factor_analysis(half, 3).structure
    pairs = match_factors(full, quick)
    assert_allclose(quick[pairs["partner"]] * pairs["sign"].to_numpy(), full, atol=0.005)


@pytest.mark.filterwarnings("ignore::ctestlab.dimensions.HeywoodWarning")
def test_bootstrap_tells_real_factors_from_a_spurious_one(table):
    found = factor_analysis(table, 4)
    recurs = bootstrap_loadings(table, found, table.index.to_numpy(), resamples=30).congruence
    assert recurs.median().nlargest(2).min() > 0.97
    assert recurs.quantile(0.1).min() < 0.85


def test_copies_of_one_source_do_not_narrow_the_intervals(table):
    found, sources = factor_analysis(table, 3), table.index.to_numpy()
    once = bootstrap_loadings(table, found, sources, resamples=10)
    twice = bootstrap_loadings(pd.concat([table, table]), found, np.tile(sources, 2), resamples=10)
    assert_allclose(twice.high - twice.low, once.high - once.low, atol=1e-6)


@pytest.mark.filterwarnings("ignore::ctestlab.dimensions.HeywoodWarning")
def test_a_factor_of_one_source_alone_fails_between_halves():
    rng = np.random.default_rng(0)
    sources = pd.Series(np.arange(1200) // 200)
    common, private = rng.normal(size=(2, 1200, 1))
    private[sources > 0] = 0
    values = np.hstack([common.repeat(5, 1), 2 * private.repeat(5, 1)])
    rates = pd.DataFrame(values + rng.normal(size=values.shape))
    found = factor_analysis(rates, 2)
    by_source = split_half_congruence(rates, found, sources, splits=10).median()
    by_row = split_half_congruence(rates, found, rates.index.to_series(), splits=10).median()
    assert by_source.min() < 0.9 < min(by_source.max(), by_row.min())


def test_halves_keep_sources_whole_and_share_out_each_register():
    sources = pd.Series(np.arange(60) // 5)
    first = pd.Series(split_sources(sources, sources // 4, np.random.default_rng(0)))
    assert first.groupby(sources).nunique().eq(1).all()
    assert first.groupby(sources // 4).mean().tolist() == [0.5] * 3
