"""What the typed answers show: candidates for the key, and common mistakes."""

import numpy as np
import pandas as pd

from ctestlab.calibration.checks.decisions import ENOUGH_PEOPLE
from ctestlab.calibration.results import Results
from ctestlab.report.tables import Listing, listing, places
from ctestlab.report.verdict import accent_verdict
from ctestlab.study.findings import counted, listed

_ANSWER = {"place": "Gap", "word": "Key", "answer": "Given"}
_KINDS = {
    "right": "in the key",
    "spelling variant": "another spelling",
    "accent": "accent only",
    "real word": "another word",
    "misspelling": "misspelling",
    "non-word": "no word",
    "unknown": "not classed",
    "blank": "blank",
}


def key_candidates(results: Results, most: int) -> Listing | None:
    """List the candidates for the key, and what accepting each would change."""
    table = results.key_check.assign(alpha=results.summary.alpha)

    def change(column: str, pattern: str) -> list[str]:
        pairs = table[[column, f"{column}_if_accepted"]].astype(float).to_numpy()
        written = [["–" if np.isnan(x) else pattern.format(x) for x in pair] for pair in pairs]
        return ["\u00a0→\u00a0".join(pair) for pair in written]

    variant = table.get("kind") == "spelling variant"
    shown = _written(table).assign(
        evidence=np.where(variant, _KINDS["spelling variant"], table["evidence"]),
        error_rate=change("error_rate", "{:.0%}"),
        alpha=change("alpha", "{:z.3f}"),
    )
    headings = {
        **_ANSWER,
        "evidence": "Evidence",
        "people": "People",
        "ability": "Their ability",
        "error_rate": "Error rate",
        "alpha": "Reliability",
    }
    caption = "Candidates for the key. Arrows show what accepting one would change."
    return listing(shown, headings, caption, most)


def key_reading(results: Results) -> str:
    """Say what the check of the key found."""
    evidence = results.key_check["evidence"]
    if not results.summary.typed:
        return "The key cannot be checked: that needs the typed answers, and this study has marks."
    if len(evidence):
        clear = int((evidence == "clear").sum())
        return (
            f"The check found {counted(len(evidence), 'candidate')}, "
            f"{f'{clear:,}' if clear else 'none'} with clear evidence."
        )
    if results.gaps["people"].max() < ENOUGH_PEOPLE:
        return "No candidate was found, but with so few people one would seldom show."
    return "No other word stands out as an answer that strong people give."


def common_mistakes(results: Results, most: int) -> Listing | None:
    """List the wrong answers that most people share."""
    if results.wrong_answers.empty:
        return None
    table = results.wrong_answers.sort_values(["people", "share"], ascending=False)
    shown = _written(table).assign(share=table["share"].map("{:.0%}".format))
    headings = {
        **_ANSWER,
        "kind": "Kind",
        "people": "People",
        "share": "Of its takers",
        "ability": "Their ability",
    }
    return listing(shown, headings, "The commonest wrong answers.", most)


def mistake_reading(results: Results) -> str:
    """Say of which kinds the wrong answers are."""
    kinds = results.summary.wrong_kinds
    if not kinds:
        return "There are no typed wrong answers to look at."
    total = sum(kinds.values())
    shares = [
        f"{_KINDS[kind]} ({kinds[kind]:,})" for kind in sorted(kinds, key=lambda x: -kinds[x])
    ]
    reading = f"The {counted(total, 'wrong answer')}, by kind: {listed(shares, len(shares))}."
    return f"{reading} {accent_verdict(results)}" if results.summary.accent_answers else reading


def _written(table: pd.DataFrame) -> pd.DataFrame:
    """Name each answer's gap and kind, and write it as the key would: ``col[or]``."""
    given = [
        word if word == ending else f"{word.removesuffix(ending)}[{ending}]"
        for word, ending in table[["answer_word", "answer"]].values
    ]
    return table.assign(place=places(table), answer=given).replace({"kind": _KINDS})
