"""An editor of gaps for Jupyter. The page, `editor.js`, only draws and reports clicks."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import anywidget
import pandas as pd
import traitlets

from ctestlab.api.explanation import Explanation
from ctestlab.calibration.gap_model import load_models
from ctestlab.calibration.model import Bank
from ctestlab.calibration.prediction import with_gaps
from ctestlab.errors import InputError
from ctestlab.study.findings import listed
from ctestlab.tables import write_table
from features.construction import gappable_words
from features.passages import Gap, Passage, normalise_answer, parse_passage


class Editor(anywidget.AnyWidget):
    """Passages being revised, with their predicted error rates and reasons.

    Click a word to gap it or to restore it. Each button is also a method, which acts on the
    passage that is shown; a word or gap is named by its offset in the intact text.
    """

    _esm = Path(__file__).with_suffix(".js")
    _css = Path(__file__).with_suffix(".css")
    view = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        bank: Bank,
        passages: Mapping[str, Passage],
        columns: Mapping[str, Mapping[str, str]],
        ability: float | str = 0.0,
    ) -> None:
        super().__init__()
        self._bank, self._columns, self._ability = bank, columns, ability
        self._versions = {id_: [passage] for id_, passage in passages.items()}
        for id_, passage in passages.items():
            with suppress(InputError):  # a text too short for twenty gaps starts with none
                self._versions[id_] = [with_gaps({id_: passage}, bank.language)[id_]]
        self._means, self._written = dict[Passage, float | None](), set[Path]()
        self.on_msg(lambda _widget, message, _buffers: self._obey(**message))
        load_models(bank, next(iter(self.passages.values())))
        self.show(next(iter(passages)))

    @property
    def passages(self) -> dict[str, Passage]:
        """Each passage as it now stands, by id."""
        return {id_: versions[-1] for id_, versions in self._versions.items()}

    def to_frame(self) -> pd.DataFrame:
        """Return ``passage_id``, ``text`` with its gaps, and the source's other columns."""
        rows = [
            {"passage_id": id_, "text": passage.marked(), **self._columns.get(id_, {})}
            for id_, passage in self.passages.items()
        ]
        return pd.DataFrame(rows)

    def save(self, path: str | Path) -> None:
        """Write a passages file, ``.csv`` or ``.xlsx``. A file that is there already is left."""
        path = Path(path).resolve()
        if path.exists() and path not in self._written:
            raise InputError(f"{path.name} is there already. Give another name, or delete it.")
        write_table(self.to_frame(), path)
        self._written.add(path)
        self.view = self.view | {"message": f"Saved as {path}."}

    def show(self, passage_id: str) -> None:
        """Turn to a passage."""
        if passage_id not in self._versions:
            raise InputError(f"There is no passage {passage_id!r}, only {listed(self._versions)}.")
        self.view = self._drawn(passage_id, self._versions[passage_id])

    def toggle(self, start: int) -> None:
        """Restore the gap that begins here, or else gap the word by its second half."""
        gaps = {gap.start: gap for gap in self._passage.gaps}
        if not gaps.pop(start, None):
            gaps[start] = _at(self._free_words(self._passage), start, "word to gap")
        self._change(Passage(self._passage.text, tuple(gaps[at] for at in sorted(gaps))))

    def move_cut(self, start: int, letters: int) -> None:
        """Show so many more letters of a gap, or fewer. Answers that they rule out are dropped."""
        gap = self._gap(start)
        prefix = gap.word[: max(len(gap.prefix) + letters, 1)][: len(gap.word) - 1]
        words = [gap.prefix + ending for ending in gap.endings]
        endings = [word[len(prefix) :] for word in words if word.startswith(prefix)]
        self._put(Gap(start, prefix, tuple(filter(None, endings))))

    def accept(self, start: int, word: str) -> None:
        """Add a whole word to a gap's key."""
        gap, word = self._gap(start), word.strip()
        ending = word[len(gap.prefix) :]
        if not (ending and normalise_answer(word).startswith(normalise_answer(gap.prefix))):
            raise InputError(f"{word!r} does not complete {gap.prefix!r}. Type the whole word.")
        if not gap.accepts(word):
            self._put(replace(gap, endings=(*gap.endings, ending)))

    def reject(self, start: int, word: str) -> None:
        """Take a second answer out of a gap's key."""
        gap = self._gap(start)
        others = [ending for ending in gap.endings[1:] if gap.prefix + ending != word]
        self._put(replace(gap, endings=(gap.endings[0], *others)))

    def write(self, marked: str) -> None:
        """Replace the text, whose gaps are written as in ``ma[ny]``."""
        if not marked.strip():
            raise InputError("The text is empty. Type or paste a passage.")
        self._change(parse_passage(marked.strip()))

    def undo(self) -> None:
        """Take back the last change."""
        versions = self._versions[self.view["id"]]
        versions[1:] = versions[1:-1]
        self.show(self.view["id"])

    @property
    def _passage(self) -> Passage:
        return self._versions[self.view["id"]][-1]

    def _obey(self, action: str, values: list[Any]) -> None:
        """Run a button's method, and tell the page that it may stop waiting."""
        try:
            getattr(self, action)(*values)
        except ValueError as error:
            self.view = self.view | {"message": str(error)}
        finally:
            self.send("done")

    def _gap(self, start: int) -> Gap:
        return _at({gap.start: gap for gap in self._passage.gaps}, start, "gap")

    def _put(self, new: Gap) -> None:
        gaps = tuple(new if gap.start == new.start else gap for gap in self._passage.gaps)
        self._change(Passage(self._passage.text, gaps))

    def _change(self, passage: Passage) -> None:
        id_, passage = self.view["id"], parse_passage(passage.marked())  # as it will be read back
        versions = self._versions[id_] + [passage] * (passage != self._passage)
        self.view = self._drawn(id_, versions)  # first, since it may refuse the passage
        self._versions[id_] = versions

    def _free_words(self, passage: Passage) -> dict[int, Gap]:
        words = (word.gap() for word in gappable_words(passage.text, self._bank.language))
        return {
            word.start: word
            for word in words
            if not any(gap.start < word.end and word.start < gap.end for gap in passage.gaps)
        }

    def _drawn(self, id_: str, versions: list[Passage]) -> dict[str, Any]:
        passage, gaps = versions[-1], pd.DataFrame({"error_rate": []})
        if passage.gaps:
            gaps = Explanation.of(self._bank, {id_: passage}, self._ability)
        self._means[passage] = float(gaps["error_rate"].mean()) if passage.gaps else None
        found = dict(zip(passage.gaps, gaps.itertuples(), strict=True))
        pieces, done = [], 0
        for word in sorted([*found, *self._free_words(passage).values()], key=lambda w: w.start):
            pieces.append({"before": passage.text[done : word.start], **_piece(word, found)})
            done = word.end
        earlier = {"first": versions[0], "previous": versions[-2]} if versions[1:] else {}
        return {
            "ids": list(self._versions),
            "id": id_,
            "marked": passage.marked(),
            "words": pieces,
            "rest": passage.text[done:],
            "mean": self._means[passage],
            "earlier": {name: self._means[version] for name, version in earlier.items()},
            "message": "",
        }


def _at(words: Mapping[int, Gap], start: int, kind: str) -> Gap:
    if start not in words:
        raise InputError(f"No {kind} begins at offset {start} of the passage as it now stands.")
    return words[start]


def _piece(word: Gap, predicted: Mapping[Gap, Any]) -> dict[str, Any]:
    piece = {"start": word.start, "prefix": word.prefix, "ending": word.endings[0]}
    if word not in predicted:
        return piece
    row = predicted[word]
    return piece | {
        "rate": row.error_rate,
        "reason": row.reason,
        "accepted": [word.prefix + ending for ending in word.endings[1:]],
        "suggested": list(filter(None, row.alternatives.split("|"))),
    }
