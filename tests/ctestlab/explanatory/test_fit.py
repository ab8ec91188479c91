"""What a fit offers: comparisons, predictions, the variance explained and tables."""

import docx
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import chi2

from ctestlab import InputError, ModelWarning, fit_lltm

CROSSED = " + (1 | person) + (1 | gap)"


def test_without_random_effects_it_is_a_logistic_regression():
    data = pd.DataFrame({"x": [0] * 40 + [1] * 20, "y": [1] * 10 + [0] * 30 + [1, 0] * 10})
    fit = fit_lltm("y ~ x", data)
    se = np.sqrt(1 / 10 + 1 / 30 + 1 / 10 + 1 / 10)
    wald = [np.log(3), se, np.log(3) - 1.96 * se, np.log(3) + 1.96 * se, np.log(3) / se, 0.057]
    assert list(fit.coefficients.loc["x"]) == pytest.approx(wald, abs=2e-3)
    assert fit.sds.empty


@pytest.mark.parametrize(
    "resaved",
    [
        pytest.param(lambda d: d.sample(frac=1, random_state=0), id="shuffled"),
        pytest.param(lambda d: d.convert_dtypes(), id="nullable"),
        pytest.param(lambda d: d.astype(object), id="objects"),
        pytest.param(
            lambda d: d.assign(language=d["language"].mask(d["gap"] > 9, d["language"] + " ")),
            id="stray-spaces",
        ),
        pytest.param(lambda d: d.set_index(["person", "gap"]), id="ids-in-the-index"),
        pytest.param(lambda d: d.set_axis([0] * len(d)), id="repeated-index"),
        pytest.param(lambda d: d.assign(correct=d["correct"].map({0: "N", 1: "Y"})), id="words"),
        pytest.param(lambda d: d.assign(correct=d["correct"] == 1, spare=np.nan), id="booleans"),
        pytest.param(
            lambda d: d.astype({"language": pd.CategoricalDtype(["cs", "de", "es"])}), id="unused"
        ),
    ],
)
def test_how_a_frame_is_stored_changes_nothing(resaved, answers):
    formula = "correct ~ frequency * language" + CROSSED
    clean, other = fit_lltm(formula, answers), fit_lltm(formula, resaved(answers))
    pd.testing.assert_frame_equal(other.coefficients, clean.coefficients, atol=1e-3)
    assert sorted(other.predict(resaved(answers))) == pytest.approx(
        sorted(clean.predict(answers)), abs=1e-3
    )


def test_a_predictors_units_change_only_its_own_row(answers):
    fit = fit_lltm("correct ~ frequency + (frequency | person)", answers)
    large = answers.assign(frequency=answers["frequency"] * 1e6)
    other = fit_lltm("correct ~ frequency + (frequency | person)", large)
    assert other.log_likelihood == pytest.approx(fit.log_likelihood, abs=1e-4)
    assert list(other.coefficients["z"]) == pytest.approx(list(fit.coefficients["z"]), abs=0.01)


def test_a_predictors_origin_changes_no_likelihood(answers):
    formula = "correct ~ letters + I(letters^2)" + CROSSED
    with pytest.warns(ModelWarning, match="nearly collinear"):
        far = fit_lltm(formula, answers.assign(letters=answers["letters"] + 500))
    assert far.log_likelihood == pytest.approx(fit_lltm(formula, answers).log_likelihood, abs=1e-4)


def test_names_and_levels_are_read_as_r_reads_them(answers):
    data = answers.rename(columns={"letters": "n.letters"}).replace("verb", "Verb")
    fit = fit_lltm("correct ~ log(n.letters) + as.factor(kind) + (1 | person)", data)
    assert list(fit.coefficients.index[2:]) == ["factor(kind)[T.other]", "factor(kind)[T.Verb]"]
    assert fit.aic == pytest.approx(
        fit_lltm("correct ~ log(letters) + kind + (1 | person)", answers).aic
    )


def test_compare_tests_only_nested_models(answers):
    small, large, apart = (
        fit_lltm(f"correct ~ {terms}" + CROSSED, answers)
        for terms in ("frequency", "frequency + kind", "letters + kind + language")
    )
    table = large.compare(apart, small)
    assert list(table.index) == [small.formula, large.formula, apart.formula]
    gain = 2 * (large.log_likelihood - small.log_likelihood)
    assert list(table.iloc[1][["chi2", "df", "p"]]) == pytest.approx([gain, 2, chi2.sf(gain, 2)])
    assert np.isnan(table["p"].iloc[2])
    with pytest.raises(InputError, match="different answers"):
        small.compare(fit_lltm(small.formula, answers[1:]))


def test_compare_takes_the_same_answers_in_another_order(answers):
    small = fit_lltm("correct ~ frequency" + CROSSED, answers)
    large = fit_lltm("correct ~ frequency + kind" + CROSSED, answers[::-1])
    assert small.compare(large)["df"].iloc[1] == 2


def test_new_people_and_gaps_are_typical(answers):
    fit = fit_lltm("correct ~ scale(frequency) + language" + CROSSED, answers)
    intercept, slope, spanish = fit.coefficients["estimate"]
    new = pd.DataFrame({"frequency": [5, 5, None], "language": "es", "person": ["7", "new", "7"]})
    z = (5 - answers["frequency"].mean()) / answers["frequency"].std()
    typical, own = intercept + slope * z + spanish, fit.effects["person"].loc["7", "Intercept"]
    logits = [typical + own, typical, np.nan]
    assert list(fit.predict(new, "logit")) == pytest.approx(logits, nan_ok=True)
    drawn = np.random.default_rng(0).normal(typical, np.linalg.norm(fit.sds["sd"]), 100_000)
    assert fit.predict(new, average=True)[1] == pytest.approx(expit(drawn).mean(), abs=0.003)
    with pytest.raises(InputError, match="language holds 'fr', which the fit never saw"):
        fit.predict(new.assign(language="fr"))


@pytest.mark.parametrize("share", [0, 0.6])
def test_the_share_of_gap_variance_is_recovered(share):
    rng = np.random.default_rng(0)
    gaps = pd.DataFrame({"gap_id": range(300), "x": rng.normal(size=300)})
    gaps["easy"] = share**0.5 * gaps["x"] + (1 - share) ** 0.5 * rng.normal(size=300)
    people = pd.DataFrame({"person_id": range(60), "skill": rng.normal(size=60)})
    data = gaps.merge(people, how="cross")
    data["correct"] = rng.random(len(data)) < expit(data["easy"] + data["skill"])
    value, low, high = fit_lltm("correct ~ x + skill + (1 | gap_id)", data).variance_explained()
    assert value == pytest.approx(share, abs=0.06)
    assert low <= share <= high < low + 0.2


def test_the_table_is_the_same_in_every_format(answers, tmp_path):
    data = answers.rename(columns={"frequency": "log_freq"})
    fit = fit_lltm("correct ~ log_freq + (log_freq | person) + (1 | gap)", data)
    for suffix in ("docx", "tex", "csv"):
        fit.save(tmp_path / f"table.{suffix}")
    row = ["log_freq", "0.58", "0.16", "[0.26, 0.90]", "3.55", "< 0.001"]
    assert [c.text for c in docx.Document(tmp_path / "table.docx").tables[0].rows[2].cells] == row
    assert list(pd.read_csv(tmp_path / "table.csv", dtype=str).iloc[1]) == row
    tex = " ".join((tmp_path / "table.tex").read_text().split())
    assert r"log\_freq & 0.58 & 0.16 & [0.26, 0.90] & 3.55 & \ensuremath{<} 0.001 \\" in tex
    assert tex.isascii()
    assert " ".join(row) in " ".join(fit.summary().split())
    with pytest.raises(InputError, match="docx"):
        fit.save(tmp_path / "table.pdf")


def test_the_plot_and_the_card_show_each_term_as_text(answers):
    fit = fit_lltm("correct ~ kind" + CROSSED, answers.replace("verb", "z<b>$"))
    (axes,) = fit.plot_coefficients().axes
    assert [label.get_text() for label in axes.get_yticklabels()] == [
        "kind (other)",
        "kind (z<b>$)",
    ]
    assert list(axes.lines[0].get_xdata()) == list(fit.coefficients["estimate"][1:])
    assert "z&lt;b&gt;$" in fit._repr_html_()
