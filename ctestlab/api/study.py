"""A study, as a notebook shows it."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any

from ctestlab import study as studies
from ctestlab.report.notebook import card
from ctestlab.study.findings import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Study(studies.Study):
    """Passages, people and their marked answers, in ``passages``, ``people`` and ``answers``."""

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


def read_study(*tables: Any, **options: Any) -> Study:
    """Read and mark a study."""
    return _shown(studies.read_study(*tables, **options))


def load_study(name: str = "sample", seed: int = 0) -> Study:
    """Return a study to try things on: ``sample`` (simulated from the seed) or ``public``."""
    from ctestlab import datasets

    return _shown(datasets.load_study(name, seed))


def _shown(study: studies.Study) -> Study:
    return Study(**{field.name: getattr(study, field.name) for field in fields(study)})
