"""The words behind the rates: several features at once, each in its colour."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import pandas as pd

from ctestlab.dimensions.rates import english_texts
from ctestlab.errors import InputError
from ctestlab.report.rendering import render
from ctestlab.study import ReadOptions
from ctestlab.study.findings import counted
from ctestlab.study.reading import Texts
from features import grammar

_MOST_PASSAGES = 12


@dataclass(frozen=True, eq=False, repr=False)
class Concordance:
    """Passages with their features marked, as a notebook shows them.

    Attributes:
        texts: by id, as the rules read them.
        features: in the order of their colours and numbers.
        matches: a row a match, in reading order: ``passage_id, feature, left, match, right``, and
            its ``start`` and ``end`` in the text.
    """

    texts: dict[str, str]
    features: list[str]
    matches: pd.DataFrame

    def __repr__(self) -> str:
        found = counted(len(self.matches), "match", "matches")
        return f"<Concordance: {found} in {counted(len(self.texts), 'passage')}>"

    def _repr_html_(self) -> str:
        totals = self.matches["feature"].value_counts()
        return render(
            "notebook/concordance.html",
            labels=[grammar.FEATURES[name].label for name in self.features],
            totals=[totals.get(name, 0) for name in self.features],
            passages={id_: self._runs(id_) for id_ in list(self.texts)[:_MOST_PASSAGES]},
            more=max(len(self.texts) - _MOST_PASSAGES, 0),
        )

    def _runs(self, id_: str) -> list[tuple[str, list[int]]]:
        """Cut a text into stretches, each with the positions of the features that match it."""
        text = self.texts[id_]
        owners: list[set[int]] = [set() for _ in text]
        for match in self.matches[self.matches["passage_id"] == id_].itertuples():
            for own in owners[match.start : match.end]:
                own.add(self.features.index(match.feature))
        runs = groupby(zip(text, owners, strict=True), key=lambda pair: pair[1])
        return [("".join(letter for letter, _ in run), sorted(own)) for own, run in runs]


def concordance(
    texts: Texts,
    features: str | Sequence[str],
    parser: str = "sm",
    language: str | None = None,
    reading: ReadOptions | None = None,
) -> Concordance:
    """Find the words that count towards some columns of `passage_rates`, such as
    ``["passive_short", "prep"]``. The other arguments are as there."""
    names = list(dict.fromkeys([features] if isinstance(features, str) else features))
    choices = [name for name, feature in grammar.FEATURES.items() if feature.rule]
    if unknown := [name for name in names if name not in choices]:
        raise InputError(
            f"{unknown[0]!r} is not a feature that matches words. Choose from {', '.join(choices)}."
        )
    english = english_texts(texts, language, reading)
    ids, matches = list(english), grammar.concordance(list(english.values()), names, parser=parser)
    matches.insert(0, "passage_id", [ids[position] for position in matches.pop("text")])
    return Concordance({id_: grammar.tidy(text) for id_, text in english.items()}, names, matches)
