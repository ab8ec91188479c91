"""RoBERTa's probabilities for the words that could stand in a gap, cached by content.

A pass depends on which words are hidden and not on their prefixes, so resizing a gap is free.
"""

import json
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch

from features.cache import cached
from features.gaps import lexicon
from features.pretrained import device, load_pretrained
from features.progress import progress

MODEL = "FacebookAI/roberta-base"
_MOST_TOKENS = 500  # the model reads 512 at a time
_BATCH = 10
_RECORD = np.dtype([("score", "<f4"), ("whole", "?")])


class Cloze(NamedTuple):
    """A text with a mask between each two ``stretches``, and the ``words`` that are masked."""

    stretches: tuple[str, ...]
    words: tuple[str, ...]


@lru_cache(maxsize=1024)
def vocabulary(word: str) -> tuple[str, ...]:
    """Return the words that are scored where ``word`` is masked, in lower case.

    They are the word itself, then the other listed words with its first letter.
    """
    word = word.lower()
    return (word, *(other for other in lexicon.starting_with(word[0]) if other != word))


def read(clozes: Sequence[Cloze]) -> list[list[np.ndarray]]:
    """Return a record for each word in the `vocabulary` of each mask of each cloze.

    ``score`` is the word's natural log probability, and ``whole`` says that it is one word piece.
    """

    def compute(missing: list[str]) -> Iterator[bytes]:
        for start in progress(range(0, len(missing), _BATCH), "Reading the gaps"):
            yield from _score([Cloze(*json.loads(key)) for key in missing[start : start + _BATCH]])

    recipe = f"{MODEL} {_RECORD} word list {lexicon.word_list_digest()}"
    stored = cached("gaps", recipe, [json.dumps(cloze) for cloze in clozes], compute)
    ends = [np.cumsum([len(vocabulary(word)) for word in cloze.words]) for cloze in clozes]
    return [
        np.split(np.frombuffer(value, _RECORD), end[:-1])
        for value, end in zip(stored, ends, strict=True)
    ]


@cache
def _load() -> tuple[Any, Any]:
    from transformers import AutoModelForMaskedLM, AutoTokenizer

    # Splitting special tokens keeps a "<mask>" in the user's text from being read as one.
    tokenizer = load_pretrained(AutoTokenizer, MODEL, split_special_tokens=True)
    return tokenizer, load_pretrained(AutoModelForMaskedLM, MODEL).to(device()).eval()


def _score(clozes: list[Cloze]) -> Iterator[bytes]:
    tokenizer, model = _load()
    rows = [{"input_ids": row} for cloze in clozes for row in _token_rows(cloze)]
    batch = tokenizer.pad(rows, return_tensors="pt").to(model.device)
    with torch.inference_mode():
        states = model.base_model(**batch).last_hidden_state
        masked = states[batch["input_ids"] == tokenizer.mask_token_id]
        masks = iter(model.lm_head(masked).log_softmax(-1).cpu().numpy())
    for cloze in clozes:
        scores = [
            _word_scores(next(masks), word, spaced=before.endswith(" "))
            for before, word in zip(cloze.stretches, cloze.words, strict=False)
        ]
        yield np.concatenate(scores).tobytes()


def _token_rows(cloze: Cloze) -> list[list[int]]:
    tokenizer, _ = _load()
    # A word's token holds the space before it, so that space belongs to the mask.
    first, *others = _encode([stretch.rstrip(" ") for stretch in cloze.stretches])
    ids = first + [id_ for stretch in others for id_ in (tokenizer.mask_token_id, *stretch)]
    parts = np.array_split(ids, -(-len(ids) // _MOST_TOKENS))
    return [[tokenizer.cls_token_id, *part.tolist(), tokenizer.sep_token_id] for part in parts]


def _encode(texts: list[str]) -> list[list[int]]:
    return _load()[0](texts, add_special_tokens=False)["input_ids"] if texts else []


def _word_scores(piece_scores: np.ndarray, word: str, spaced: bool) -> np.ndarray:
    """One mask predicts one word piece: the words that begin with it share it by frequency."""
    space, words = " " * spaced, vocabulary(word)
    case = "upper" if word.isupper() else "capitalize" if word[0].isupper() else "lower"
    known = _pieces(words[0][0], space, case)
    pieces = [*_encode([space + word]), *(known[other] for other in words[1:])]
    first = np.array([ids[0] for ids in pieces])
    frequency = 10 ** np.array([lexicon.zipf(other) for other in words])
    records = np.empty(len(words), _RECORD)
    records["score"] = piece_scores[first] + np.log(
        frequency / np.bincount(first, frequency)[first]
    )
    records["whole"] = [len(ids) == 1 for ids in pieces]
    return records


@cache
def _pieces(letter: str, space: str, case: str) -> dict[str, list[int]]:
    words = lexicon.starting_with(letter)
    encoded = _encode([space + getattr(word, case)() for word in words])
    return dict(zip(words, encoded, strict=True))
