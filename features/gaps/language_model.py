"""A masked language model's probabilities for the words that could stand in a gap.

A reading depends on which words are hidden and not on their prefixes. Recent readings are kept in
memory, so resizing a gap is free.
"""

from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from features.gaps import lexicon
from features.pretrained import device

if TYPE_CHECKING:
    from features.transformer import Transformer

MODEL = "FacebookAI/roberta-base"  # the English one
FLOOR = -16.0  # the lowest natural log probability that is taken at its word
SURE = 6.0  # the highest log odds
_MOST_TOKENS = 500  # the models read 512 at a time
_MOST_PIECES = 4  # of one word; later pieces seldom surprise
_BATCH_TOKENS = 1000
_REMEMBERED = 3000  # readings

Row = tuple[int, ...]


class Cloze(NamedTuple):
    """A text with a mask between each two ``stretches``, and the ``words`` that are masked.

    One mask predicts one word piece, so a word of several is judged by its first. A cloze of one
    word may instead be read ``piece by piece``, or as ``unfinished``: two more masks follow it.
    """

    stretches: tuple[str, ...]
    words: tuple[str, ...]
    manner: Literal["plain", "piece by piece", "unfinished"] = "plain"


@lru_cache(maxsize=1024)
def vocabulary(word: str, language: str = "en") -> tuple[str, ...]:
    """Return the words that are scored where ``word`` is masked, in lower case.

    They are the word itself, then the other listed words with its first letter.
    """
    word = word.lower()
    listed = lexicon.starting_with(word[0], language)
    own = listed.index(word) if word in listed else len(listed)
    return (word, *listed[:own], *listed[own + 1 :])


@lru_cache(maxsize=4096)
def sharing_prefix(word: str, prefix: str, language: str = "en") -> np.ndarray:
    """Return where the word, and the others that complete the prefix, stand in its `vocabulary`."""
    listed = _with_letter(word.lower()[0], language)
    fits = np.strings.startswith(listed, prefix) & (listed != prefix)
    return np.flatnonzero(np.r_[True, fits[listed != word.lower()]])


@cache
def _with_letter(letter: str, language: str) -> np.ndarray:
    return np.array(lexicon.starting_with(letter, language), str)


class LanguageModel:
    """A model from the hub, reading one language. It is loaded when it is first needed."""

    def __init__(self, name: str, language: str) -> None:
        self.name, self.language = name, language
        self._readings: dict[Cloze, list[np.ndarray]] = {}
        self._listed = cache(self._listed_pieces)
        self._pieces = lru_cache(512)(self._vocabulary_pieces)

    def read(self, clozes: Sequence[Cloze]) -> list[list[np.ndarray]]:
        """Return natural log probabilities, for each cloze, mask and word of its `vocabulary`."""
        found = {cloze: self._readings.get(cloze) for cloze in clozes}
        rows = {cloze: self._rows(cloze) for cloze, scores in found.items() if scores is None}
        # Of a row that follows one word, only the first mask is asked about.
        wanted = sorted((len(cloze.words), row) for cloze, own in rows.items() for row in own)
        masks = dict(self._run({row: count for count, row in wanted}))
        new = {cloze: self._score(cloze, [masks[row] for row in rows[cloze]]) for cloze in rows}
        self._readings = (self._readings if len(self._readings) < _REMEMBERED else {}) | new
        return [found[cloze] or new[cloze] for cloze in clozes]

    def spell(self, clozes: Sequence[Cloze]) -> list[float]:
        """Return the natural log probability of each cloze's one word, piece by piece."""
        steps = [dict(self._spelling(cloze)) for cloze in clozes]
        masks = dict(self._run({row: 1 for own in steps for row in own}))
        return [sum(float(masks[row][0, piece]) for row, piece in own.items()) for own in steps]

    def is_whole(self, cloze: Cloze) -> np.ndarray:
        """Say which words of the first mask's `vocabulary` are a single piece."""
        return self._pieces_at(cloze, 0)[0][:, 1] < 0

    @cached_property
    def network(self) -> "Transformer":
        from features.transformer import load_transformer

        return load_transformer(self.name, device(), masked=True)

    def _rows(self, cloze: Cloze) -> list[Row]:
        mask = self.network.mask
        # A word's token holds the space before it, so that space belongs to the mask.
        first, *others = self.network.pieces([stretch.rstrip(" ") for stretch in cloze.stretches])
        ids = first + [id_ for stretch in others for id_ in (mask, *stretch)]
        ids += [mask, mask] if cloze.manner == "unfinished" else []
        rows = [tuple(part.tolist()) for part in np.array_split(ids, -(-len(ids) // _MOST_TOKENS))]
        if cloze.manner == "piece by piece" and len(rows) == 1 and not self.is_whole(cloze)[0]:
            rows += [row for row, _ in self._spelling(cloze)]
        return rows

    def _spelling(self, cloze: Cloze) -> Iterator[tuple[Row, int]]:
        """Yield each piece of a cloze's one word, after the row that shows the earlier ones."""
        left, right = (stretch.rstrip(" ") for stretch in cloze.stretches)
        word = " " * cloze.stretches[0].endswith(" ") + cloze.words[0]
        before, own, after = self.network.pieces([left, word, right])
        before, own = before[-_MOST_TOKENS // 2 :], own[:_MOST_PIECES]
        for known, piece in enumerate(own):
            masks = [self.network.mask] * (len(own) - known)
            yield (*before, *own[:known], *masks, *after[: _MOST_TOKENS // 2]), piece

    def _run(self, counts: dict[Row, int]) -> Iterator[tuple[Row, np.ndarray]]:
        """Yield each row with the log probabilities of all pieces at so many of its masks."""
        waiting = sorted(counts, key=lambda row: (-len(row), row))
        while waiting:
            size = max(1, bisect(list(accumulate(map(len, waiting))), _BATCH_TOKENS))
            taken, waiting = waiting[:size], waiting[size:]
            framed = [[self.network.start, *row, self.network.end] for row in taken]
            scores = self.network.mask_scores(framed, [counts[row] for row in taken])
            for row, own in zip(taken, scores, strict=True):
                yield row, own.numpy()

    def _score(self, cloze: Cloze, rows: list[np.ndarray]) -> list[np.ndarray]:
        masks = [mask for row in rows for mask in row]
        scores = [
            word_scores([masks[at]], *self._pieces_at(cloze, at)) for at in range(len(cloze.words))
        ]
        if cloze.manner == "piece by piece" and len(masks) > 1:
            pieces, frequency = self._pieces_at(cloze, 0)
            several = pieces[:, 1] >= 0
            spelt = word_scores([row[0] for row in rows[1:]], pieces[several], frequency[several])
            scores[0][several] = np.logaddexp(scores[0][several], spelt)
        return scores

    def _pieces_at(self, cloze: Cloze, mask: int) -> tuple[np.ndarray, np.ndarray]:
        return self._pieces(cloze.words[mask], " " * cloze.stretches[mask].endswith(" "))

    def _vocabulary_pieces(self, word: str, space: str) -> tuple[np.ndarray, np.ndarray]:
        """Return the pieces (words, 4) and frequencies (words,) of the word's `vocabulary`."""
        case = "upper" if word.isupper() else "capitalize" if word[0].isupper() else "lower"
        words, pieces, zipfs = self._listed(word.lower()[0], space, case)
        others = words != word.lower()
        zipfs = np.r_[lexicon.zipf(word.lower(), self.language), zipfs[others]]
        return np.vstack([_padded(self.network.pieces([space + word])), pieces[others]]), 10**zipfs

    def _listed_pieces(self, letter: str, space: str, case: str) -> tuple[np.ndarray, ...]:
        words = lexicon.starting_with(letter, self.language)
        written = [space + getattr(word, case)() for word in words]
        encoded = self.network.pieces(written)
        zipfs = [lexicon.zipf(word, self.language) for word in words]
        return np.array(words, str), _padded(encoded), np.array(zipfs)


@cache
def language_model(name: str = MODEL, language: str = "en") -> LanguageModel:
    """Return the one copy of a model that reads a language."""
    return LanguageModel(name, language)


def word_scores(steps: list[np.ndarray], pieces: np.ndarray, frequency: np.ndarray) -> np.ndarray:
    """Turn log probabilities of pieces into those of words, by the chain rule.

    ``steps[k]`` scores every piece, given the first ``k`` pieces of the first word. A word is
    followed for as long as it runs with that one, and for one piece more. Words that cannot be
    told apart by then share their probability by frequency.
    """
    scores, last = np.zeros(len(pieces)), np.zeros(len(pieces), int)
    following = np.ones(len(pieces), bool)
    for step, (piece_scores, piece) in enumerate(zip(steps, pieces.T, strict=False)):
        following &= piece >= 0
        scores[following] += piece_scores[piece[following]]
        last[following] = piece[following] * _MOST_PIECES + step
        following &= piece == piece[0]
    return (scores + np.log(frequency / np.bincount(last, frequency)[last])).astype("float32")


def log_odds(scores: np.ndarray, accepted: np.ndarray) -> float:
    """Return the log odds, within ±6, of the accepted words against all the others."""
    odds = np.logaddexp.reduce(scores[accepted]) - np.logaddexp.reduce(scores[~accepted])
    return float(max(-SURE, min(odds, SURE)))


def _padded(encoded: list[list[int]]) -> np.ndarray:
    padding = [-1] * _MOST_PIECES
    rows = [(ids + padding)[:_MOST_PIECES] for ids in encoded]
    return np.array(rows, int).reshape(-1, _MOST_PIECES)
