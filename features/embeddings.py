"""Passage vectors from a frozen transformer."""

import threading
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, groupby
from typing import TYPE_CHECKING

import numpy as np

from features.cache import cached
from features.errors import SettingError
from features.parallel import parallel_map, progress
from features.pretrained import device, model_folder

if TYPE_CHECKING:
    import torch

    from features.transformer import Transformer

__all__ = ["DEFAULT_ENCODER", "embed"]

DEFAULT_ENCODER = "intfloat/e5-small-v2"
POOLINGS = ("mean", "first")
_BATCH_TOKENS = 1024  # small batches stay in the processor's cache
_TEXTS_A_TASK = 256  # the most that an interrupted run loses
_LOADING = threading.Lock()  # a Dask worker's threads share the model and its tokenizer


def embed(
    texts: Sequence[str],
    encoder: str = DEFAULT_ENCODER,
    layer: int | str = "middle",
    pooling: str = "mean",
) -> np.ndarray:
    """Return a vector for each text, shape (texts, width), cached on disk by content.

    Args:
        encoder: a model's name on the hub, or a folder.
        layer: ``"middle"``, ``"last"`` or a number; 0 is the input embedding.
        pooling: ``"mean"`` over the tokens, or the ``"first"`` token.

    A text longer than the encoder's window is encoded in equal parts, whose vectors are averaged.
    """
    if pooling not in POOLINGS:
        raise ValueError(f"Unknown pooling {pooling!r}: choose from {', '.join(POOLINGS)}.")
    if isinstance(texts, str):
        raise TypeError("texts must be a list of strings, even for one text.")
    if not len(texts):
        return embed([""], encoder, layer, pooling)[:0]
    weights = revision(encoder)

    def compute(missing: list[str]) -> Iterator[bytes]:
        tasks = (missing[n : n + _TEXTS_A_TASK] for n in range(0, len(missing), _TEXTS_A_TASK))
        encode = partial(_encode, encoder=encoder, weights=weights, layer=layer, pooling=pooling)
        vectors = chain.from_iterable(parallel_map(encode, tasks, multithreaded=True))
        return (vector.tobytes() for vector in progress(vectors, "Encoding", len(missing)))

    stored = cached("vectors", f"{encoder} {weights} layer {layer} {pooling}", texts, compute)
    return np.array([np.frombuffer(vector, np.float32) for vector in stored], dtype=np.float64)


def load_encoder(encoder: str = DEFAULT_ENCODER) -> None:
    """Load an encoder now, so that no later text waits for it."""
    _encode([""], encoder, revision(encoder), "middle", "mean")


def revision(encoder: str) -> str:
    """Identify the encoder's weights: the hub's commit, or a folder's file sizes and dates."""
    folder = model_folder(encoder)
    if folder.parent.name == "snapshots":
        return folder.name
    files = sorted(file for file in folder.iterdir() if file.is_file())
    return " ".join(f"{file.stat().st_size}@{file.stat().st_mtime_ns}" for file in files)


def _encode(
    texts: list[str], encoder: str, weights: str, layer: int | str, pooling: str
) -> list[np.ndarray]:
    with _LOADING:
        model = _load(encoder, weights, layer, device())
        tokens = model.tokens(texts)
    parts = [(n, part) for n, ids in enumerate(tokens) for part in _split(ids, model.window)]
    vectors: list[list[np.ndarray]] = [[] for _ in tokens]
    for batch in _batches(parts):
        owners, ids = zip(*batch, strict=True)
        for owner, vector in zip(owners, _pool(model, ids, pooling), strict=True):
            vectors[owner].append(vector)
    return [np.array(own, np.float32).mean(axis=0) for own in vectors]


@lru_cache(maxsize=2)
def _load(encoder: str, weights: str, layer: int | str, place: "torch.device") -> "Transformer":
    from features.transformer import load_transformer

    if revision(encoder) != weights:
        raise SettingError(
            f"A worker has another copy of {encoder} than this machine. Give all of them the same "
            "revision from the hub, or one shared folder."
        )
    return load_transformer(encoder, place, layer)


def _split(ids: list[int], window: int) -> list[list[int]]:
    """Cut into equal parts that fit the window, each between the start and end tokens."""
    start, *inner, end = ids
    count = max(1, -(-len(inner) // (window - 2)))
    return [[start, *part.tolist(), end] for part in np.array_split(np.array(inner), count)]


def _batches(parts: list[tuple[int, list[int]]]) -> Iterator[list[tuple[int, list[int]]]]:
    """Batch parts of one length only, so that no time goes on padding."""
    ordered = sorted(parts, key=lambda part: len(part[1]))
    for length, group in groupby(ordered, key=lambda part: len(part[1])):
        alike, size = list(group), max(1, _BATCH_TOKENS // length)
        yield from (alike[start : start + size] for start in range(0, len(alike), size))


def _pool(model: "Transformer", ids: Sequence[list[int]], pooling: str) -> np.ndarray:
    states = model.states(ids)
    return (states.mean(dim=1) if pooling == "mean" else states[:, 0]).float().cpu().numpy()
