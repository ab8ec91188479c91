"""A paragraph of methods with its references, which says what one calibration did."""

import numpy as np

from ctestlab import __version__
from ctestlab.calibration.results import Results
from ctestlab.study.findings import counted, listed
from features.languages import get_language

_REFERENCES = {
    "Beinborn et al., 2014": "Beinborn, L., Zesch, T., & Gurevych, I. (2014). Predicting the "
    "difficulty of language proficiency tests. Transactions of the Association for Computational "
    "Linguistics, 2, 517–530.",
    "Benjamini & Hochberg, 1995": "Benjamini, Y., & Hochberg, Y. (1995). Controlling the false "
    "discovery rate: A practical and powerful approach to multiple testing. Journal of the Royal "
    "Statistical Society, Series B, 57, 289–300.",
    "Bock & Aitkin, 1981": "Bock, R. D., & Aitkin, M. (1981). Marginal maximum likelihood "
    "estimation of item parameters: Application of an EM algorithm. Psychometrika, 46, 443–459.",
    "Bock & Mislevy, 1982": "Bock, R. D., & Mislevy, R. J. (1982). Adaptive EAP estimation of "
    "ability in a microcomputer environment. Applied Psychological Measurement, 6, 431–444.",
    "Cronbach, 1951": "Cronbach, L. J. (1951). Coefficient alpha and the internal structure of "
    "tests. Psychometrika, 16, 297–334.",
    "De Boeck, 2008": "De Boeck, P. (2008). Random item IRT models. Psychometrika, 73, 533–559.",
    "Feldt, 1965": "Feldt, L. S. (1965). The approximate sampling distribution of Kuder-Richardson "
    "reliability coefficient twenty. Psychometrika, 30, 357–370.",
    "Fischer, 1973": "Fischer, G. H. (1973). The linear logistic test model as an instrument in "
    "educational research. Acta Psychologica, 37, 359–374.",
    "Kim, 2006": "Kim, S. (2006). A comparative study of IRT fixed parameter calibration methods. "
    "Journal of Educational Measurement, 43, 355–381.",
    "McCarthy et al., 2021": "McCarthy, A. D., Yancey, K. P., LaFlair, G. T., Egbert, J., Liao, "
    "M., & Settles, B. (2021). Jump-starting item parameters for adaptive language tests. "
    "Proceedings of EMNLP 2021, 883–899.",
    "Rasch, 1960": "Rasch, G. (1960). Probabilistic models for some intelligence and attainment "
    "tests. Danish Institute for Educational Research.",
    "Rudner, 2005": "Rudner, L. M. (2005). Expected classification accuracy. Practical Assessment, "
    "Research & Evaluation, 10(13).",
    "Wedderburn, 1974": "Wedderburn, R. W. M. (1974). Quasi-likelihood functions, generalized "
    "linear models, and the Gauss–Newton method. Biometrika, 61, 439–447.",
    "Yen, 1984": "Yen, W. M. (1984). Effects of local item dependence on the fit and equating "
    "performance of the three-parameter logistic model. Applied Psychological Measurement, 8, "
    "125–145.",
}


def methods(results: Results) -> str:
    """Return the paragraph and then each reference that it cites, parted by blank lines."""
    parts = (_data, _model, _linking, _scores)
    paragraph = " ".join(sentence for part in parts for sentence in part(results) if sentence)
    cited = [entry for citation, entry in _REFERENCES.items() if citation in paragraph]
    return "\n\n".join([paragraph, *cited])


def _data(results: Results) -> list[str]:
    summary, marking = results.summary, results.calibration.conditions.marking
    kind = "simulated " * summary.people_note.startswith("Simulated")
    people = counted(len(results.people), f"{kind}person", f"{kind}people")
    lenient = ", accepting answers whose only fault was a diacritic" * (marking == "lenient")
    counts = "missing" if summary.not_reached == "missing" else "wrong"
    return [
        f"We analysed the answers of {people} to "
        f"{counted(len(results.passages), 'C-test passage')} "
        f"({counted(results.passages['gaps'].sum(), 'gap')}, "
        f"{counted(summary.booklets, 'booklet')}) with "
        f"ctestlab {__version__}.",
        f"Each gap was scored right or wrong against the key{lenient}; blanks were wrong."
        if summary.typed
        else "Only each passage's total was used."
        if summary.of_totals
        else "Each gap had been marked right or wrong.",
        f"Gaps that were not reached ({counted(summary.stopped, 'person', 'people')}) were treated "
        f"as {counts} in estimating difficulties, and as wrong in scoring."
        if summary.stopped
        else "",
    ]


def _model(results: Results) -> list[str]:
    calibration, of_totals = results.calibration, results.summary.of_totals
    weights = not of_totals and calibration.gap_weights
    return [
        "Difficulties were estimated under the Rasch model (Rasch, 1960) with random effects of "
        f"passages{' and of gaps within them' * (not of_totals)} (De Boeck, 2008), by penalised "
        "marginal maximum likelihood (Bock & Aitkin, 1981) with variances estimated from the data.",
        "A total was modelled as the sum of its gaps, whose difficulties, where unknown, were "
        f"taken to be normal within the passage with an SD of {calibration.scale.gap_sd:.1f} "
        "logits."
        if of_totals
        else "",
        f"As in the linear logistic test model (Fischer, 1973; McCarthy et al., 2021), each gap's "
        f"prior mean was a weighted sum of {len(weights.feature_names)} features of its text (cf. "
        "Beinborn et al., 2014), whose weights had a prior learnt from earlier data."
        if weights
        else "",
        _cognates(results.calibration.conditions.first_language) if weights else "",
        "To allow for local dependence within passages, the log-likelihood was divided by an "
        f"estimated dispersion of {results.calibration.scale.dispersion:.2f} (Wedderburn, 1974).",
        f"By Q3 (Yen, 1984), {results.pairs['dependent'].sum():,} of "
        f"{counted(len(results.pairs), 'pair')} of gaps were dependent."
        if len(results.pairs)
        else "",
    ]


def _cognates(code: str | None) -> str:
    if not code:
        return "No first language was assumed."
    return f"Cognates were sought for speakers of {get_language(code).name}."


def _linking(results: Results) -> list[str]:
    summary = results.summary
    by = "assuming equivalent groups" if summary.equal_groups else "an external test score"
    booklets = (
        f"Booklets without a common passage were linked by {by}."
        if summary.parts > 1
        else "Booklets were linked through common passages." * (summary.booklets > 1)
    )
    if not summary.anchors:
        return [booklets, "The scale's origin is the people's mean ability."]
    how = (
        "earlier estimates were pooled with the new answers"
        if summary.updated
        else "gaps were held at their earlier difficulties (Kim, 2006)"
    )
    freed = f"Anchors that had drifted ({listed(summary.freed)}) were estimated afresh."
    return [
        booklets,
        f"The scale is that of an earlier calibration, through "
        f"{counted(summary.anchors, 'anchor passage')} whose {how}.",
        freed * bool(summary.freed),
    ]


def _scores(results: Results) -> list[str]:
    summary, groups = results.summary, results.groups
    return [
        "Abilities are expected a posteriori estimates in logits (Bock & Mislevy, 1982), with a "
        f"median standard error of {results.people['se'].median():.2f}.",
        ""
        if np.isnan(summary.alpha)
        else f"With passages as items, α (Cronbach, 1951) was {summary.alpha:.2f}, with a 90% "
        f"interval of {summary.alpha_low:.2f} to {summary.alpha_high:.2f} (Feldt, 1965).",
        "Differential item functioning was tested at a false discovery rate of 5% (Benjamini & "
        f"Hochberg, 1995), and found in {groups['flagged'].sum():,} of {len(groups):,} comparisons."
        if len(groups)
        else "",
        "The expected accuracy of the classification into bands (Rudner, 2005) was "
        f"{results.classification['accuracy'].iloc[0]:.2f}."
        if len(results.cuts)
        else "",
    ]
