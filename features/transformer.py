"""A transformer at work: texts to token ids, ids to states, and states to scores of word pieces.

Importing the transformers library costs more than reading a whole test with it. So the two models
behind every English command, both plain BERTs, run on torch alone. Any other goes through the
library, against which those two are tested.
"""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate, chain, groupby
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from features.pretrained import load_pretrained, pinned_folder

# Their start, end and mask tokens, and the number of their first position.
_PLAIN = {
    "FacebookAI/roberta-base": (["<s>", "</s>", "<mask>"], 2),
    "intfloat/e5-small-v2": (["[CLS]", "[SEP]", "[MASK]"], 0),
}


class Transformer(ABC):
    """A frozen model and its tokenizer.

    Attributes:
        start, end, mask: the ids of those tokens.
        window: the most tokens in a row, with its start and end.
    """

    start: int
    end: int
    mask: int
    window: int
    _tokenizer: Tokenizer
    _place: torch.device

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        """Return each text's ids, from its start token to its end token."""
        return [row.ids for row in self._tokenizer.encode_batch_fast(list(texts))]

    def pieces(self, texts: Sequence[str]) -> list[list[int]]:
        """Return the ids of each text's word pieces alone."""
        rows = self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        return [row.ids for row in rows]

    @torch.inference_mode()
    def states(self, rows: Sequence[Sequence[int]]) -> Tensor:
        """Return the last layer's states, shape (rows, tokens of the longest, width)."""
        states = self._states(rows, slice(None)).split([len(row) for row in rows])
        return pad_sequence(list(states), batch_first=True)

    @torch.inference_mode()
    def mask_scores(self, rows: Sequence[Sequence[int]], counts: Sequence[int]) -> list[Tensor]:
        """Return the log probabilities of all pieces at so many first masks of each row.

        Each has the shape (masks, pieces). Rows are read fastest in order of length.
        """
        starts, places = accumulate(map(len, rows), initial=0), []
        for start, row, count in zip(starts, rows, counts, strict=False):
            places.append([start + at for at, id_ in enumerate(row) if id_ == self.mask][:count])
        scores = self._head(self._states(rows, [*chain(*places)])).log_softmax(-1).cpu()
        return list(scores.split([len(own) for own in places]))

    @abstractmethod
    def _states(self, rows: Sequence[Sequence[int]], kept: list[int] | slice) -> Tensor:
        """Return the last states of the ``kept`` tokens, counted through all the rows."""

    @abstractmethod
    def _head(self, states: Tensor) -> Tensor: ...


def load_transformer(
    name: str, place: torch.device, layer: int | str = "last", masked: bool = False
) -> Transformer:
    """Load a model up to a ``layer``, and with its head if it is to fill ``masked`` words."""
    if name in _PLAIN and (folder := pinned_folder(name)):
        with suppress(OSError, SafetensorError, UnicodeError, json.JSONDecodeError):
            return PlainBert(name, folder, place, layer, masked)
    return FromLibrary(name, place, layer, masked)  # which also fetches what is missing


class PlainBert(Transformer):
    """BERT or RoBERTa (Devlin and others, 2019), straight from the tensors of its weights."""

    def __init__(
        self, name: str, folder: Path, place: torch.device, layer: int | str, masked: bool
    ) -> None:
        config, vocabulary = (
            json.loads((folder / file).read_text(encoding="utf-8"))
            for file in ("config.json", "tokenizer.json")
        )
        self._tokenizer = _whole(Tokenizer.from_str(json.dumps(vocabulary)), masked)
        special, self._first_position = _PLAIN[name]
        self.start, self.end, self.mask = map(self._tokenizer.token_to_id, special)
        self.window = config["max_position_embeddings"] - self._first_position
        self._layers = _layer_count(name, layer, config["num_hidden_layers"])
        self._heads, self._epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        self._place = place
        self._weights = {
            key.removeprefix("roberta."): tensor.to(place)
            for key, tensor in load_file(folder / "model.safetensors").items()
        }
        if masked and torch.device(place).type == "cpu" and torch.backends.mkldnn.is_available():
            # Gaps are read a few hundred tokens at a time, where laying these out costs a fifth.
            self._weights |= {
                key: torch.ops.mkldnn._reorder_linear_weight(tensor, 300)
                for key, tensor in self._weights.items()
                if key.startswith("encoder.") and tensor.dim() == 2
            }

    def _states(self, rows: Sequence[Sequence[int]], kept: list[int] | slice) -> Tensor:
        """The rows lie end to end, so that no time goes on padding."""
        word, kind, position = (
            self._weights[f"embeddings.{table}_embeddings.weight"]
            for table in ("word", "token_type", "position")
        )
        places = [self._first_position + at for row in rows for at in range(len(row))]
        states = self._norm(
            "embeddings.LayerNorm", word[[*chain(*rows)]] + kind[0] + position[places]
        )
        runs = [(len(list(alike)), length) for length, alike in groupby(map(len, rows))]
        for layer in range(self._layers):
            at, needed = (
                f"encoder.layer.{layer}",
                kept if layer + 1 == self._layers else slice(None),
            )
            states = self._fed(at, states[needed], self._attention(at, states, runs)[needed])
        return states if self._layers else states[kept]

    def _attention(self, at: str, states: Tensor, runs: list[tuple[int, int]]) -> Tensor:
        """Attend within each row. ``runs`` says how many rows of one length follow each other."""
        sizes, heads = [count * length for count, length in runs], []
        parts = [
            self._dense(f"{at}.attention.self.{part}", states).split(sizes)
            for part in ("query", "key", "value")
        ]
        for run, *own in zip(runs, *parts, strict=True):
            query, key, value = (it.view(*run, self._heads, -1).transpose(1, 2) for it in own)
            attended = functional.scaled_dot_product_attention(query, key, value)
            heads.append(attended.transpose(1, 2).reshape(own[0].shape))
        return torch.cat(heads)

    def _fed(self, at: str, states: Tensor, heads: Tensor) -> Tensor:
        attended = self._dense(f"{at}.attention.output.dense", heads)
        states = self._norm(f"{at}.attention.output.LayerNorm", states + attended)
        wide = functional.gelu(self._dense(f"{at}.intermediate.dense", states))
        fed = self._dense(f"{at}.output.dense", wide)
        return self._norm(f"{at}.output.LayerNorm", states + fed)

    def _head(self, states: Tensor) -> Tensor:
        states = functional.gelu(self._dense("lm_head.dense", states))
        words = self._weights["embeddings.word_embeddings.weight"]
        states = self._norm("lm_head.layer_norm", states)
        return _linear(states, words, self._weights["lm_head.bias"])

    def _dense(self, at: str, states: Tensor) -> Tensor:
        return _linear(states, self._weights[f"{at}.weight"], self._weights[f"{at}.bias"])

    def _norm(self, at: str, states: Tensor) -> Tensor:
        weight, bias = self._weights[f"{at}.weight"], self._weights[f"{at}.bias"]
        return functional.layer_norm(states, weight.shape, weight, bias, self._epsilon)


class FromLibrary(Transformer):
    """Any model that the transformers library loads."""

    def __init__(self, name: str, place: torch.device, layer: int | str, masked: bool) -> None:
        from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM, AutoTokenizer

        depth = load_pretrained(AutoConfig, name).num_hidden_layers
        loader = AutoModelForMaskedLM if masked else AutoModel
        network = load_pretrained(loader, name, num_hidden_layers=_layer_count(name, layer, depth))
        self._network, self._place = network.to(place).eval(), place
        for part in self._network.modules():
            if type(part) is torch.nn.Linear:
                part.forward = partial(_linear, weight=part.weight, bias=part.bias)  # type: ignore[method-assign]
        self._wrapper = wrapper = load_pretrained(AutoTokenizer, name)
        self.window = min(wrapper.model_max_length, network.config.max_position_embeddings)
        if masked:
            self._tokenizer = _whole(wrapper.backend_tokenizer, masked)
            self.start, self.end = wrapper.cls_token_id, wrapper.sep_token_id
            self.mask = wrapper.mask_token_id

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return self._wrapper(list(texts), verbose=False)["input_ids"]  # not all have a backend

    def _states(self, rows: Sequence[Sequence[int]], kept: list[int] | slice) -> Tensor:
        states = []
        # Rows of about one length go together, so that little time is spent on padding.
        for _, alike in groupby(rows, lambda row: int(math.log(len(row), 1.3))):
            own = [torch.tensor(row) for row in alike]
            ids = pad_sequence(own, batch_first=True, padding_value=-1)
            present = (ids >= 0).to(self._place) if ids.min() < 0 else None
            body, ids = self._network.base_model, ids.clamp(min=0).to(self._place)
            found = body(input_ids=ids, attention_mask=present).last_hidden_state
            states += [each[: len(row)] for each, row in zip(found, own, strict=True)]
        return torch.cat(states)[kept]

    def _head(self, states: Tensor) -> Tensor:
        net = self._network
        if net.config.model_type == "distilbert":
            states = net.vocab_layer_norm(net.activation(net.vocab_transform(states)))
            return net.vocab_projector(states)
        return net.cls(states) if net.config.model_type == "bert" else net.lm_head(states)


def _whole(tokenizer: Any, masked: bool) -> Any:
    """Undo a file's limits on length, and read a "<mask>" in a user's text as so many letters."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = masked
    return tokenizer


def _layer_count(name: str, layer: int | str, depth: int) -> int:
    counts = {"middle": depth // 2, "last": depth} | {str(n): n for n in range(depth + 1)}
    if str(layer) not in counts:
        raise ValueError(f"{name} has no layer {layer!r}: use 'middle', 'last' or 0 to {depth}.")
    return counts[str(layer)]


def _linear(states: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """Multiply by oneDNN, which on AMD's processors is twice as fast as torch's default."""
    suits = states.is_cpu and states.dtype == torch.float32 and states.numel() > 0
    if suits and torch.backends.mkldnn.is_available():
        return torch.ops.mkldnn._linear_pointwise(states, weight, bias, "none", [], "")
    return functional.linear(states, weight, bias)
