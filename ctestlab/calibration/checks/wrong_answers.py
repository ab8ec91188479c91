"""What people typed when they were wrong: other words, misspellings and missing accents."""

import numpy as np
import pandas as pd

from ctestlab.calibration.design import Design
from ctestlab.study import Study
from features.languages import Language
from features.marking import KINDS, classify_answer, right_but_for_accents
from features.passages import Gap, normalise_answer

LEAST_PEOPLE = 2  # what only one person typed may be their name
COLUMNS = [
    *("passage_id", "gap", "word", "answer", "answer_word"),
    *("kind", "people", "share", "ability"),
]
_MOST_A_GAP = 5


class WrongAnswers:
    """The wrong answers of a study that were typed or left blank, rather than only marked.

    Attributes:
        rows: the place of each among the study's answers.
        which: for each, its row of ``distinct``.
        distinct: a row for each gap and word, whether typed whole or as an ending: ``index`` (the
            gap's place in the design), ``passage_id``, ``gap``, the key's ``word``, the ``answer``
            as an ending, the whole ``answer_word``, its ``kind`` and the number of ``people``.
        by_accent: for each, whether a lenient marker would accept it.
    """

    def __init__(self, study: Study, design: Design, language: Language) -> None:
        self.design, self.language, self.passages = design, language, study.passages
        gaps = {
            index: study.passages[id_].gaps[number - 1]
            for index, (id_, number) in enumerate(design.gaps)
            if id_ in study.passages
        }
        self.rows = np.flatnonzero(~design.correct & study.answers["answer"].notna().to_numpy())
        typed = pd.DataFrame(
            {"index": design.gap[self.rows], "typed": study.answers["answer"].array[self.rows]}
        )
        # Many people type the same, and each spelling is read only once.
        alike = typed.groupby(["index", "typed"], observed=True)
        read = pd.DataFrame(
            [(index, *_read(gaps[index], text, language)) for index, text in alike.size().index],
            columns=["index", "word", "answer", "answer_word", "kind", "by_accent"],
        ).astype({"index": int, "by_accent": bool})
        spelling, words = alike.ngroup().to_numpy(), read.groupby(["index", "answer_word"])
        self.which = words.ngroup().to_numpy()[spelling]
        self.by_accent = read["by_accent"].to_numpy()[spelling]
        table = words[["word", "answer", "kind"]].first().reset_index()
        table["people"] = np.bincount(self.which)
        self.distinct = table.join(design.gaps[table["index"]].to_frame(index=False))

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Sum a value of each of the study's answers, for each row of ``distinct``."""
        return np.bincount(self.which, values[self.rows])

    def commonest(self, ability: np.ndarray) -> pd.DataFrame:
        """Return each gap's five commonest, with their ``share`` of its takers and mean ability.

        ``ability`` has each person's, in logits. Blanks are left out.
        """
        table = self.distinct.assign(
            share=self.distinct["people"] / np.bincount(self.design.gap)[self.distinct["index"]],
            ability=self.sums(ability[self.design.person]) / self.distinct["people"],
        )
        table = table[(table["kind"] != "blank") & (table["people"] >= LEAST_PEOPLE)]
        table = table.sort_values(["index", "people"], ascending=[True, False])
        return table.groupby("index").head(_MOST_A_GAP)[COLUMNS].reset_index(drop=True)

    def kinds(self) -> dict[str, int]:
        """Count the wrong answers of each kind that occurs, the nearest to the key first."""
        counts = self.distinct.groupby("kind")["people"].sum()
        return {kind: int(counts[kind]) for kind in KINDS if kind in counts}

    def accents(self) -> tuple[int, int]:
        """Count the answers that were wrong only by their accents, and the people who gave them."""
        people = self.design.person[self.rows[self.by_accent]]
        return len(people), len(np.unique(people))


def _read(gap: Gap, typed: str, language: Language) -> tuple[str, str, str, str, bool]:
    """Return the key's word, the answer's ending, whole word and kind, and `by_accent`."""
    kind, word = classify_answer(gap, typed, language)
    # "Strasse" is a Swiss spelling, and also "Straße" from a keyboard without ß.
    by_accent = kind in ("accent", "spelling variant") and right_but_for_accents(gap, typed)
    ending = word.removeprefix(normalise_answer(gap.prefix))
    return gap.word, ending, word if ending == word else gap.prefix + ending, kind, by_accent
