"""The gap model's measures of every gap. None needs a parser."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from features.gaps.model.context import OF_CONTEXT, RETIRED, context_measures
from features.gaps.model.rivals import check_length, gap_rivals
from features.gaps.model.word import OF_WORD, Word, word_measures
from features.gaps.slot import Slot, gap_index
from features.parallel import progress
from features.passages import Passage

MEASURES = OF_CONTEXT | OF_WORD | RETIRED


def gap_measures(
    passages: Mapping[str, Passage],
    first_language: str | None = None,
    length: str = "shown",
    language: str = "en",
    model: str | None = None,
    names: Sequence[str] = (*OF_CONTEXT, *OF_WORD),
) -> pd.DataFrame:
    """Return the named `MEASURES`, a row a gap, indexed by ``passage_id`` and ``gap``.

    If any is of the context, a masked language model reads the passages, and each gap's `Rivals`
    come too, as ``rivals``. ``model`` names another than the language's own.
    """
    check_length(length)
    of_word, rows = tuple(name for name in names if name in OF_WORD), list[dict[str, Any]]()
    for passage in progress(passages.values(), "Weighing the words"):
        for index in range(len(passage.gaps)):
            slot = Slot(passage, index, language=language)
            word = Word(slot.word, slot.prefix, length, first_language, language)
            rows.append(word_measures(word, of_word))
    for terms in (RETIRED, OF_CONTEXT):
        if set(names) & set(terms):
            found = gap_rivals(passages, language, model, length, terms is RETIRED).values()
            both = zip(found, rows, strict=True)
            rows = [row | context_measures(gap, terms) | {"rivals": gap} for gap, row in both]
    return pd.DataFrame(rows, gap_index(passages))
