"""The reasons for gaps' difficulties: a table that shows as its passages."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

import pandas as pd

from ctestlab.calibration import model, prediction
from ctestlab.report import reasons
from features.passages import Passage

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Explanation(pd.DataFrame):
    """The DataFrame of `Calibration.explain`. Whatever is made from it is a plain one."""

    _metadata: ClassVar[list[str]] = ["_passages"]
    _passages: Mapping[str, Passage]

    @classmethod
    def of(
        cls, bank: model.Bank, passages: Mapping[str, Passage], ability: float | str = 0.0
    ) -> "Explanation":
        """Explain every gap. A passage without gaps gets the standard twenty."""
        passages = prediction.with_gaps(passages, bank.language)
        gaps = prediction.explain_gaps(bank, passages, ability)
        gaps["reason"] = [reasons.reason(gap) for gap in gaps.itertuples()]
        explanation = cls(gaps.drop(columns=["causes", "rivals"]))
        explanation._passages = passages
        return explanation

    def plot_parts(self, passage_id: str | None = None) -> "Figure":
        """Draw each gap of a passage, by default the first, as the sum of its parts."""
        from ctestlab.report.figures import difficulty_parts

        chosen = self["passage_id"].iloc[0] if passage_id is None else str(passage_id)
        return difficulty_parts(self.set_index("passage_id").loc[[chosen]]).figure

    def _repr_html_(self) -> str:
        return reasons.shaded_passages(self._passages, self.sort_index())
