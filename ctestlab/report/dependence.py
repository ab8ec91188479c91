"""One sentence for each check on whether gaps, passages and people behave as the model assumes."""

import numpy as np

from ctestlab.calibration.checks.dependence import LEAST_PEOPLE, PAIR
from ctestlab.calibration.checks.people import FALSE_ALARMS
from ctestlab.calibration.results import Results
from ctestlab.study.findings import counted, listed

_SLIGHT = 1.25  # times the strength of the strongest pattern that chance makes


def findings(results: Results) -> dict[str, str]:
    """Return the sentences by topic. A check that the study cannot make has none."""
    said = {
        "reliability by gaps": reliabilities(results),
        "dispersion": dispersion(results),
        "testlet": testlet(results),
        "dependent pairs": pairs(results),
        "dimensionality": dimensionality(results),
        "person fit": person_fit(results),
    }
    return {topic: sentence for topic, sentence in said.items() if sentence}


def reliabilities(results: Results) -> str:
    """Set α by gaps beside α by passages."""
    summary = results.summary
    if np.isnan(summary.alpha_by_gaps):
        return ""
    if np.isnan(summary.alpha):
        return f"By gaps, α is {summary.alpha_by_gaps:z.2f}, which is likely to flatter the test."
    return (
        f"The reliability is {summary.alpha_by_gaps:z.2f} by gaps and {summary.alpha:z.2f} by "
        "passages; quote the second, since the first takes luck with a passage for ability."
    )


def dispersion(results: Results) -> str:
    """Say by how much the standard errors were widened."""
    factor = results.calibration.scale.dispersion
    if round(factor, 2) == 1:
        return "The standard errors were not widened for dependent gaps (dispersion 1.00)."
    assumed = (
        "an assumed" if np.isnan(results.summary.alpha) and not results.summary.anchors else "a"
    )
    return (
        f"A passage's gaps hang together, so the errors allow for {assumed} dispersion of "
        f"{factor:.2f}: twenty gaps count as {20 / factor:.0f} independent ones."
    )


def testlet(results: Results) -> str:
    """Give the passage variance."""
    sd, low, high = results.summary.testlet
    if np.isnan(sd):
        return ""
    return (
        f"One person's ability varies between passages by {sd:.2f} logits (testlet SD; 90% "
        f"interval {low:.2f} to {high:.2f}; variance {sd**2:.2f}), and people differ by "
        f"{results.summary.sd:.2f}."
    )


def pairs(results: Results) -> str:
    """Say which pairs of gaps are right or wrong together."""
    table = results.pairs
    if table.empty:
        return ""
    found = table[table["dependent"]].sort_values("q3", ascending=False)
    tested = f"Of {counted(len(table), 'pair')} of gaps"
    if found.empty:
        return f"{tested}, none was found to be right or wrong together unusually often (Yen's Q3)."
    named = [
        f"{id_}:{gap} with {other_id}:{other} (Q3 {q3:.2f})"
        for id_, gap, other_id, other, q3 in found[[*PAIR, "q3"]].values
    ]
    return (
        f"{tested}, {len(found):,} {'is' if len(found) == 1 else 'are'} dependent, being right or "
        f"wrong together unusually often: {listed(named, 3)}."
    )


def dimensionality(results: Results) -> str:
    """Say whether the residuals show a second ability."""
    if results.components.empty:
        return ""
    first = results.components.iloc[0]
    ratio = first["eigenvalue"] / first["by_chance"]
    sizes = (
        f"eigenvalue {first['eigenvalue']:.1f}, against up to {first['by_chance']:.1f} by chance"
    )
    if ratio <= 1:
        return f"The residuals show no sign of a second ability ({sizes})."
    if ratio < _SLIGHT:
        return f"The strongest pattern in the residuals is only slightly beyond chance ({sizes})."
    against = f" against {first['other_side']}" * bool(first["other_side"])
    return f"A second ability may be at work ({sizes}), setting {first['one_side']}{against}."


def person_fit(results: Results) -> str:
    """Say how many people's answers do not fit their ability. It names nobody."""
    table = results.person_fit
    judged = int(table.filter(like="_z").notna().any(axis=1).sum())
    if judged < LEAST_PEOPLE:
        return ""
    misfits, people = int(table["misfit"].sum()), counted(judged, "person", "people")
    if not misfits:
        return f"Of {people}, none has a pattern of answers that their ability fails to explain."
    return (
        f"Of {people}, {misfits:,} {'has' if misfits == 1 else 'have'} an odd pattern of answers, "
        f"as after copying or giving up; by chance, up to {FALSE_ALARMS:.0%} would (the sheet "
        "person_fit says who)."
    )
