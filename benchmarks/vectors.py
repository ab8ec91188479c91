"""Passage vectors, beside a plain transformers call on the same encoder."""

import os
import tempfile
from unittest.mock import patch

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from benchmarks.measuring import duration, require, table, timed, verdict
from ctestlab.datasets.sample_study import sample_passages
from features.embeddings import DEFAULT_ENCODER, embed
from features.pretrained import device, load_pretrained

_PASSAGES, _BATCH = 96, 32


def report() -> str:
    texts = sample_passages()["text"].sample(_PASSAGES, random_state=0).tolist()
    tokenizer = load_pretrained(AutoTokenizer, DEFAULT_ENCODER)
    model = load_pretrained(AutoModel, DEFAULT_ENCODER).to(device())

    @torch.inference_mode()
    def plain() -> np.ndarray:
        vectors = []
        for start in range(0, len(texts), _BATCH):
            batch = tokenizer(texts[start : start + _BATCH], padding=True, return_tensors="pt")
            layers = model(**batch.to(model.device), output_hidden_states=True).hidden_states
            mask = batch["attention_mask"][..., None]
            vectors.append((layers[len(layers) // 2] * mask).sum(dim=1) / mask.sum(dim=1))
        return torch.cat(vectors).cpu().numpy()

    _uncached(["This loads the encoder."])
    peer, theirs = timed(plain)
    seconds, ours = timed(lambda: _uncached(texts))
    difference = np.abs(ours - theirs).max()
    require(difference < 1e-4, f"The vectors differ by {difference}.")
    row = {
        "plain call": duration(peer),
        "ours": duration(seconds),
        "times as fast": f"{peer / seconds:.1f}",
        "target": verdict("1.8 times", peer / seconds >= 1.8),
    }
    tokens = sum(map(len, tokenizer(texts)["input_ids"]))
    return f"""{table(row)}

The mean of the middle layer of `{DEFAULT_ENCODER}`, for {len(texts)} passages of the sample
({tokens:,} tokens); medians of three, without loading the model. The plain call runs every layer
on padded batches of {_BATCH}. Ours stops at the layer used, pads nothing, and writes to an empty
cache. The vectors differ by at most {difference:.0e}."""


def _uncached(texts: list[str]) -> np.ndarray:
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, CTESTLAB_CACHE=empty):
        return embed(texts)
