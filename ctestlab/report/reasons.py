"""Why a gap is hard, in a sentence and in its passage."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ctestlab.calibration.prediction import DIMENSIONS, Cause
from ctestlab.formatting import format_value
from ctestlab.report.rendering import render
from ctestlab.study.findings import listed
from features.passages import Passage

_NOTABLE = 0.3  # logits, which move an error rate by up to seven points
_MOST_CAUSES, _MOST_PASSAGES = 2, 20


def reason(gap: Any) -> str:
    """Word a row of `explain_gaps`: what makes it hard or easy, then what pulls the other way."""
    fitting = list(filter(None, gap.alternatives.split("|")))
    of_rivals = [cause for cause in gap.causes if cause.dimension == "rivals"]
    causes = [cause for cause in gap.causes if cause.dimension != "rivals"]
    causes.append(Cause("rivals", _rivalry(of_rivals, fitting, gap.rivals), gap.from_rivals))
    if moved := getattr(gap, "from_answers", 0):
        words = f"{'harder' if moved > 0 else 'easier'} in the pilot than its text suggests"
        causes.append(Cause("answers", words, moved))
    way = 1 if gap.difficulty > gap.baseline else -1
    causes.sort(key=lambda cause: -way * cause.logits)
    notable = [cause for cause in causes if way * cause.logits >= _NOTABLE]
    own = [cause for cause in notable if cause.dimension != "passage"]  # not shared by all gaps
    said = [cause.words for cause in (own or notable)[:_MOST_CAUSES]]
    if -way * causes[-1].logits >= (2 if said else 1) * _NOTABLE:
        said.append(("but " if said else "") + causes[-1].words)
    if fitting and not any(_also_fit(fitting) in words for words in said):
        said.append(_also_fit(fitting))
    return "; ".join(said) or "nothing stands out"


def shaded_passages(passages: Mapping[str, Passage], gaps: pd.DataFrame) -> str:
    """Return HTML of the passages with their gaps shaded, each above its table of reasons."""
    parts = [f"from_{name}" for name in (*DIMENSIONS, "answers") if f"from_{name}" in gaps]
    rows = dict(list(gaps.groupby("passage_id", sort=False))[:_MOST_PASSAGES])
    return render(
        "notebook/reasons.html",
        passages=[(id_, passages[id_], own.to_dict("records")) for id_, own in rows.items()],
        parts=parts,
        number=format_value,
        more=len(passages) - len(rows),
    )


def _rivalry(causes: Sequence[Cause], fitting: Sequence[str], rivals: Sequence[str]) -> str:
    """The rivals' features tell one story, which the rivals' own names tell best."""
    total = sum(cause.logits for cause in causes)
    if total > 0 and fitting:
        return _also_fit(fitting)
    if total > 0 and rivals:
        return f"{_named(rivals[:2])} {'come' if rivals[1:] else 'comes'} to mind"
    return max(causes, key=lambda cause: cause.logits * total).words if causes else ""


def _also_fit(words: Sequence[str]) -> str:
    return f"{_named(words)} also {'fit' if words[1:] else 'fits'}"


def _named(words: Sequence[str]) -> str:
    return listed(f"‘{word}’" for word in words)
