"""Passage vectors from a frozen transformer."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np
import torch

from features.cache import cached
from features.pretrained import device, load_pretrained, model_folder
from features.progress import progress

__all__ = ["DEFAULT_ENCODER", "embed"]

DEFAULT_ENCODER = "intfloat/e5-small-v2"
POOLINGS = ("mean", "first")
_BATCH_TOKENS = 1024  # small batches stay in the processor's cache
_TEXTS_AT_ONCE = 512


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

    def compute(missing: list[str]) -> Iterator[bytes]:
        vectors = encode(missing, encoder, layer, pooling)
        return (vector.tobytes() for vector in progress(vectors, "Encoding", len(missing)))

    recipe = f"{encoder} {revision(encoder)} layer {layer} {pooling}"
    stored = cached("vectors", recipe, texts, compute)
    return np.array([np.frombuffer(vector, np.float32) for vector in stored], dtype=np.float64)


def encode(texts: list[str], encoder: str, layer: int | str, pooling: str) -> Iterator[np.ndarray]:
    """Yield the vectors of `embed` without its cache. Quickest if the texts come by length."""
    tokenizer, model = _load(encoder, layer, device())
    window = min(tokenizer.model_max_length, model.config.max_position_embeddings)
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        tokens = tokenizer(texts[start : start + _TEXTS_AT_ONCE], verbose=False)["input_ids"]
        parts = [(n, part) for n, ids in enumerate(tokens) for part in _split(ids, window)]
        vectors: list[list[np.ndarray]] = [[] for _ in tokens]
        for batch in _batches(parts):
            owners, ids = zip(*batch, strict=True)
            for owner, vector in zip(owners, _pool(model, ids, pooling), strict=True):
                vectors[owner].append(vector)
        yield from (np.mean(own, axis=0, dtype=np.float32) for own in vectors)


def revision(encoder: str) -> str:
    """Identify the encoder's weights: the hub's commit, or a folder's file sizes and dates."""
    folder = model_folder(encoder)
    if folder.parent.name == "snapshots":
        return folder.name
    files = sorted(file for file in folder.iterdir() if file.is_file())
    return " ".join(f"{file.stat().st_size}@{file.stat().st_mtime_ns}" for file in files)


@cache
def _load(encoder: str, layer: int | str, place: torch.device) -> tuple[Any, Any]:
    """Load the tokenizer and only the layers that are needed."""
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    depth = load_pretrained(AutoConfig, encoder).num_hidden_layers
    layers = {"middle": depth // 2, "last": depth} | {str(n): n for n in range(depth + 1)}
    if str(layer) not in layers:
        raise ValueError(f"{encoder} has no layer {layer!r}: use 'middle', 'last' or 0 to {depth}.")
    model = load_pretrained(AutoModel, encoder, num_hidden_layers=layers[str(layer)])
    return load_pretrained(AutoTokenizer, encoder), model.to(place).eval()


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


@torch.inference_mode()
def _pool(model: Any, ids: Sequence[list[int]], pooling: str) -> np.ndarray:
    states = model(input_ids=torch.tensor(ids, device=model.device)).last_hidden_state
    return (states.mean(dim=1) if pooling == "mean" else states[:, 0]).float().cpu().numpy()
