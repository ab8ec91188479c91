"""A study, as a notebook shows it."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import pandas as pd

from ctestlab import study as studies
from ctestlab.api.frame import Feature, answer_frame
from ctestlab.report.rendering import card
from ctestlab.study.findings import counted
from ctestlab.study.reading import Given

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Study(studies.Study):
    """Passages, people and their marked answers, in ``passages``, ``people`` and ``answers``."""

    @classmethod
    def of(cls, study: studies.Study) -> "Study":
        """Give a study from `ctestlab.datasets` the methods of this class."""
        return cls(**{field.name: getattr(study, field.name) for field in fields(study)})

    def to_frame(
        self,
        features: Iterable[Feature] | Mapping[str, Feature] | Feature = (),
        first_language: str | None = None,
        length: str = "shown",
    ) -> pd.DataFrame:
        """Return a row an answer, for `fit_lltm` or any other tool.

        It has ``person_id, passage_id, gap, gap_id, word, answer, correct`` (0 or 1) and
        ``not_reached``, what is known of the passages and the people, and the features.

        Args:
            features: a list, or a dict by column name. Each is the name of a gap feature, a rate
                or a dimension; a function of a gap, such as ``lambda gap: len(gap.word)``; or a
                table of your own with ``person_id``, ``passage_id``, that and ``gap``, or ``word``.
            first_language: the code of the language that cognates are sought in, such as ``es``.
            length: ``shown`` if takers saw how many letters were missing, else ``hidden``.
        """
        return answer_frame(self, features, first_language, length)

    def plot_scores(self) -> "Figure":
        """Draw how many people got each share of their gaps right."""
        from ctestlab.report.figures import score_histogram

        return score_histogram(self).figure

    def _repr_html_(self) -> str:
        scores = self.scores().groupby("passage_id", sort=False)
        table = scores.agg(gaps=("gaps", "max"), people=("person_id", "size"))
        table["error_rate"] = 1 - scores["correct"].sum() / scores["gaps"].sum()
        sizes = counted(len(self.people), "person", "people"), counted(len(table), "passage")
        title = "Study of {} on {}".format(*sizes)
        return card(title, [self.people_note, *self.warnings], table.reset_index())


def read_study(
    answers: Given, passages: Given | None = None, people: Given | None = None, **options: Any
) -> Study:
    """Read and mark a study, from files or DataFrames. `Study.notes` reports every guess.

    Args:
        answers: a study's folder or workbook, an answers file, or a DataFrame, long or wide. With
            ``person_id, passage_id, gap, correct`` it needs no passages, and with
            ``person_id, passage_id, score, gaps`` it is a study of totals.
        passages: ``passage_id`` and ``text``, with gaps written as in ``ma[ny]``.
        people: ``person_id`` and what is known of each person, such as ``group``.
        options: overrides for the guesses, as `ctestlab.study.ReadOptions` lists them, such as
            ``attempt="last"``.

    Raises:
        InputError: with every fault that was found.
    """
    return Study.of(studies.read_study(answers, passages, people, **options))


def load_study(name: str = "sample", seed: int = 0) -> Study:
    """Return a study to try things on: ``sample`` (simulated from the seed) or ``public``."""
    from ctestlab import datasets

    return Study.of(datasets.load_study(name, seed))
