"""Parses by spaCy, cached by content.

spaCy takes seconds to import, so that waits until a text needs it.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from importlib import metadata
from itertools import chain
from typing import TYPE_CHECKING, Any

from features.cache import cached
from features.parallel import parallel_map, progress
from features.pipelines import MODEL, VERSION, describe, pipeline

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

__all__ = ["MODEL", "VERSION", "english", "parse", "parse_tokens"]

_TEXTS_A_TASK = 128
_TEXTS_A_BATCH = 32  # small batches stay in the processor's cache
_LABELS = ["ORTH", "LEMMA", "POS", "TAG", "DEP"]
# One character for one, so that offsets into the text stay valid.
_PLAIN = str.maketrans("’‘ʼ“”\n\r\t\u00a0", "'''\"\"    ")


def english() -> Language:
    """Load the English pipeline from ``CTESTLAB_SPACY_MODEL``, an installed copy or the cache."""
    return pipeline(MODEL)


def parse(texts: Sequence[str], model: str = MODEL) -> list[Doc]:
    """Parse texts, with quotation marks straightened and line breaks read as spaces.

    Character offsets in each result are those of the text that was given. ``model`` names a
    spaCy model, such as a language's ``parser``, which is fetched on first use.
    """
    from spacy.tokens import DocBin

    stored = _parsed("parses", model, texts, lambda doc: DocBin(docs=[doc]).to_bytes())
    return [next(DocBin().from_bytes(value).get_docs(pipeline(model).vocab)) for value in stored]


def parse_tokens(texts: Sequence[str], model: str = MODEL) -> Iterator[list[list[Any]]]:
    """Yield what `parse` finds in each text as plain lists, in half the time and without entities.

    There are seven lists, with a value for each token: its offset in the text, the steps to its
    head, and its text, lemma, part of speech, tag and relation.
    """
    return map(json.loads, _parsed("tokens", model, texts, _token_columns, disable=["ner"]))


def _token_columns(doc: Doc) -> bytes:
    numbers = doc.to_array(["IDX", "HEAD"]).astype("int64").T.tolist()
    codes = doc.to_array(list(_LABELS)).T.tolist()
    strings = {code: doc.vocab.strings[code] for code in set().union(*codes)}
    return json.dumps([*numbers, *([strings[code] for code in row] for row in codes)]).encode()


def _parsed(
    store: str,
    model: str,
    texts: Sequence[str],
    encode: Callable[[Doc], bytes],
    disable: Sequence[str] = (),
) -> list[bytes]:
    def work(task: list[str]) -> list[bytes]:
        return list(
            map(encode, pipeline(model).pipe(task, batch_size=_TEXTS_A_BATCH, disable=disable))
        )

    def compute(missing: list[str]) -> Iterator[bytes]:
        pipeline(model)  # first, so that loading does not pass for slow parsing
        tasks = [missing[at : at + _TEXTS_A_TASK] for at in range(0, len(missing), _TEXTS_A_TASK)]
        yield from progress(chain.from_iterable(parallel_map(work, tasks)), "Parsing", len(missing))

    recipe = f"{describe(model)} spaCy {metadata.version('spacy')}"
    return cached(store, recipe, [text.translate(_PLAIN) for text in texts], compute)
