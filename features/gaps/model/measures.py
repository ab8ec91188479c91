"""The gap model's measures of every gap. None needs a parser."""

from collections.abc import Mapping, Sequence

import pandas as pd

from features.gaps.model.context import OF_CONTEXT, context_measures
from features.gaps.model.rivals import check_length, gap_rivals
from features.gaps.model.word import OF_WORD, Word, word_measures
from features.gaps.slot import Slot, gap_index
from features.parallel import progress
from features.passages import Passage

MEASURES = OF_CONTEXT | OF_WORD


def gap_measures(
    passages: Mapping[str, Passage],
    first_language: str | None = None,
    length: str = "shown",
    language: str = "en",
    model: str | None = None,
    names: Sequence[str] = tuple(MEASURES),
) -> pd.DataFrame:
    """Return the named `MEASURES`, a row a gap, indexed by ``passage_id`` and ``gap``.

    If any is of the context, a masked language model reads the passages, and each gap's `Rivals`
    come too, as ``rivals``. ``model`` names another than the language's own.
    """
    check_length(length)
    of_word, rows = tuple(name for name in names if name in OF_WORD), []
    for passage in progress(passages.values(), "Weighing the words"):
        for index in range(len(passage.gaps)):
            slot = Slot(passage, index, language=language)
            word = Word(slot.word, slot.prefix, length, first_language, language)
            rows.append(word_measures(word, of_word))
    if set(names) & set(OF_CONTEXT):
        found = gap_rivals(passages, language, model, length).values()
        both = zip(found, rows, strict=True)
        rows = [{"rivals": gap} | context_measures(gap) | row for gap, row in both]
    return pd.DataFrame(rows, gap_index(passages))
