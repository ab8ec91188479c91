"""Each trouble is named with its column, and what can still be estimated is right."""

import numpy as np
import pytest

from ctestlab import InputError, ModelWarning, fit_lltm

CROSSED = " + (1 | person) + (1 | gap)"


def test_rows_with_missing_values_are_left_out(answers):
    holed = answers.assign(frequency=answers["frequency"].mask(answers["gap"] == 1))
    with pytest.warns(ModelWarning, match=r"60 of 1,800 rows .* frequency \(60\)"):
        fit = fit_lltm("correct ~ frequency" + CROSSED, holed)
    assert fit.aic == fit_lltm(fit.formula, holed.dropna()).aic


def test_an_empty_cell_is_missing_and_no_level(answers):
    holed = answers.assign(kind=answers["kind"].mask(answers["gap"] == 1, " "))
    with pytest.warns(ModelWarning, match=r"missing values in kind \(60\)"):
        assert len(fit_lltm("correct ~ kind" + CROSSED, holed).coefficients) == 3


def test_a_collinear_term_is_left_out(answers):
    data = answers.assign(both=answers["frequency"] - 2 * answers["letters"])
    with pytest.warns(ModelWarning, match="both is collinear with frequency and letters"):
        fit = fit_lltm("correct ~ frequency + letters + both" + CROSSED, data)
    assert fit.aic == pytest.approx(fit_lltm("correct ~ frequency + letters" + CROSSED, data).aic)


def test_nearly_collinear_terms_are_named(answers):
    data = answers.assign(twin=answers["frequency"] + answers["letters"] / 1000)
    with pytest.warns(ModelWarning, match="frequency and twin: nearly collinear"):
        fit_lltm("correct ~ frequency + twin" + CROSSED, data)


def test_a_level_that_is_always_right_has_no_finite_estimate(answers):
    data = answers.assign(correct=answers["correct"] | (answers["kind"] == "verb"))
    with pytest.warns(ModelWarning, match=r"Separation by kind\[T.verb\]: 600 answers"):
        fit = fit_lltm("correct ~ kind" + CROSSED, data)
    assert fit.coefficients.loc["kind[T.verb]", "estimate"] == np.inf
    rest = fit_lltm(fit.formula, data[data["kind"] != "verb"]).coefficients
    assert fit.coefficients[:2].to_numpy() == pytest.approx(rest.to_numpy(), abs=0.01)
    assert "∞" in fit.summary()


def test_a_variance_at_zero_is_named(answers):
    with pytest.warns(ModelWarning, match="variance of passage is estimated at zero"):
        fit = fit_lltm("correct ~ frequency + (1 | passage)" + CROSSED, answers)
    assert list(fit.sds.loc["passage", ["sd", "low"]]) == pytest.approx([0, 0], abs=1e-4)


def test_people_who_are_all_right_or_all_wrong_are_named(answers):
    with pytest.warns(ModelWarning, match=r"\(1 \| person\) is implausibly large"):
        fit_lltm("correct ~ (1 | person)", answers.assign(correct=answers["person"] % 3 > 0))


def test_a_fit_that_has_not_converged_says_so(answers):
    with pytest.warns(ModelWarning, match="has not converged"):
        assert not fit_lltm("correct ~ frequency" + CROSSED, answers, steps=1).converged


def test_a_slope_on_what_never_varies_in_a_group_is_named(answers):
    with pytest.warns(ModelWarning) as caught:
        fit_lltm("correct ~ language + (language | person)", answers)
    assert "never varies within a group" in str(caught[0].message)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("correct ~ frequncy", "Did you mean 'frequency'"),
        ("frequency + (1 | gap)", "one response"),
        ("correct ~ frequency + (1 | gap", "Cannot read"),
        ("correct ~ frequency + 1 | gap", "brackets of its own"),
        ("letters ~ frequency", "must be 0 or 1"),
        ("correct ~ log(letters - 2)", "infinite or undefined"),
        ("correct ~ I(correct * 2)", "Complete separation"),
        ("correct ~ (1 | person:gap)", "a group for every answer"),
        ("correct ~ (1 | gap) + (frequency | gap)", "twice"),
        ("correct ~ as_text", "numbers as text"),
        ("correct ~ spline(frequency)", "Formulas know"),
        ("correct ~ log(kind)", "Cannot compute"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_its_cause(formula, message, answers):
    data = answers.assign(as_text=answers["frequency"].astype(str).str.replace(".", ","))
    with pytest.raises(InputError, match=message):
        fit_lltm(formula, data)
