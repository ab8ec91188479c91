import hashlib
import shutil
import warnings
from unittest.mock import Mock

import huggingface_hub
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

from features import embeddings
from features.embeddings import embed
from features.errors import ModelUnavailableError, SettingError
from features.languages import LANGUAGES
from features.pretrained import PINS, REVISIONS, Pin, device, load_pretrained, model_folder

TEXTS = ["a b c d e", "f", "c b a", "a b c", ""]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CTESTLAB_CACHE", str(tmp_path / "cache"))


@pytest.mark.parametrize("pooling", ["mean", "first"])
@pytest.mark.parametrize(("layer", "index"), [("middle", 2), ("last", 4), (0, 0), ("3", 3)])
def test_vectors_are_those_of_a_plain_call(tiny_encoder, layer, index, pooling):
    from transformers import AutoModel, AutoTokenizer

    model = AutoModel.from_pretrained(tiny_encoder)
    tokenizer = AutoTokenizer.from_pretrained(tiny_encoder)
    for text, vector in zip(TEXTS, embed(TEXTS, tiny_encoder, layer, pooling), strict=True):
        output = model(**tokenizer(text, return_tensors="pt"), output_hidden_states=True)
        states = output.hidden_states[index][0].detach()
        assert_allclose(vector, states.mean(dim=0) if pooling == "mean" else states[0], atol=1e-5)


def test_a_text_beyond_the_window_is_the_mean_of_its_parts(tiny_encoder):
    parts = ["a b c d e f a b", "f e d c b a f e", "a a b b c c d d"]
    vectors = embed([" ".join(parts), *parts], tiny_encoder)
    assert_allclose(vectors[0], vectors[1:].mean(axis=0), atol=1e-5)


def test_the_last_word_of_a_long_text_counts_with_the_default_encoder():
    first, second = embed(["It rains. " * 200 + end for end in ("Stay in.", "Go out.")])
    assert abs(first - second).max() > 1e-3


def test_no_texts_give_no_rows(tiny_encoder):
    assert embed([], tiny_encoder).shape == (0, 16)


def test_an_interrupted_encoding_resumes(tiny_encoder, monkeypatch):
    encode, asked = embeddings._encode, []

    def failing_once(texts, **options):
        asked.append(texts)
        if len(asked) == 2:
            raise KeyboardInterrupt
        return encode(texts, **options)

    monkeypatch.setattr(embeddings, "_TEXTS_A_TASK", 3)
    monkeypatch.setattr(embeddings, "_encode", failing_once)
    with pytest.raises(KeyboardInterrupt):
        embed(TEXTS, tiny_encoder)
    resumed = embed(TEXTS, tiny_encoder)
    assert_array_equal(embed(TEXTS, tiny_encoder), resumed)
    assert [len(texts) for texts in asked] == [3, 2, 2]


def test_new_weights_in_a_folder_give_new_vectors(tiny_encoder, tmp_path):
    from transformers import AutoConfig, AutoModel

    folder = str(shutil.copytree(tiny_encoder, tmp_path / "own"))
    before, revision = embed(TEXTS, folder), embeddings.revision(folder)
    torch.manual_seed(1)
    AutoModel.from_config(AutoConfig.from_pretrained(folder)).save_pretrained(folder)
    assert abs(embed(TEXTS, folder) - before).max() > 0.1
    with pytest.raises(SettingError, match="another copy"):
        embeddings._encode(TEXTS, folder, revision, "last", "mean")


def test_the_remedy_for_a_model_that_cannot_be_downloaded_works(
    tiny_encoder, tmp_path, monkeypatch
):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    with pytest.raises(ModelUnavailableError, match="FOLDER/tiny and set CTESTLAB_MODELS"):
        embed(TEXTS, "somebody/tiny")
    shutil.copytree(tiny_encoder, tmp_path / "tiny")
    monkeypatch.setenv("CTESTLAB_MODELS", str(tmp_path))
    assert_array_equal(embed(TEXTS, "somebody/tiny"), embed(TEXTS, tiny_encoder))


def test_a_supplied_copy_that_differs_from_the_pin_is_reported(tiny_encoder, tmp_path, monkeypatch):
    weights = shutil.copytree(tiny_encoder, tmp_path / "tiny") / "model.safetensors"
    pin = Pin("0" * 40, hashlib.sha256(weights.read_bytes()).hexdigest())
    monkeypatch.setitem(PINS, "somebody/tiny", pin)
    monkeypatch.setitem(REVISIONS, "somebody/tiny", pin.revision)
    monkeypatch.setenv("CTESTLAB_MODELS", str(tmp_path))
    with warnings.catch_warnings(action="error"):
        model_folder("somebody/tiny")
    weights.write_bytes(weights.read_bytes()[:-1] + b"x")
    with pytest.warns(UserWarning, match=f"tiny is not the copy .* revision {pin.revision}"):
        model_folder("somebody/tiny")


def test_the_default_models_are_pinned_and_loaded_at_their_pins():
    masked = {language.masked_model for language in LANGUAGES.values()}
    assert {embeddings.DEFAULT_ENCODER, *masked} <= PINS.keys()
    loader = Mock(**{"from_pretrained.return_value": None})
    load_pretrained(loader, embeddings.DEFAULT_ENCODER)
    assert loader.from_pretrained.call_args.kwargs["revision"].startswith("ffb93f3b")


@pytest.mark.parametrize("fault", ["no weights", "cut weights", "no vocabulary"])
def test_an_incomplete_folder_is_refused(tiny_encoder, tmp_path, fault):
    folder = shutil.copytree(tiny_encoder, tmp_path / "own")
    weights = folder / "model.safetensors"
    if fault == "cut weights":
        weights.write_bytes(weights.read_bytes()[:999])
    else:
        (weights if fault == "no weights" else folder / "tokenizer.json").unlink()
    with pytest.raises(ModelUnavailableError, match="copy its files"):
        embed(TEXTS, str(folder))


def test_mistakes_name_the_choices(tiny_encoder):
    with pytest.raises(ValueError, match="mean, first"):
        embed(TEXTS, tiny_encoder, pooling="max")
    with pytest.raises(ValueError, match="0 to 4"):
        embed(TEXTS, tiny_encoder, layer=5)
    with pytest.raises(TypeError, match="list of strings"):
        embed("one text", tiny_encoder)


def test_the_model_and_its_input_go_to_the_device(tiny_encoder):
    weights, seen = embeddings.revision(tiny_encoder), []
    model = embeddings._load(tiny_encoder, weights, 0, torch.device("meta"))
    words = model._network.embeddings.word_embeddings
    words.register_forward_hook(lambda _, ids, __: seen.append(ids[0]))
    with pytest.raises(NotImplementedError, match="meta"):  # it has no numbers to copy back
        embeddings._pool(model, np.ones((1, 3), int).tolist(), "mean")
    assert seen[0].is_meta and model._network.device.type == "meta"


@pytest.mark.parametrize("name", ["gpu", "cuda:99", "meta"])
def test_a_device_that_is_not_there_is_refused(monkeypatch, name):
    monkeypatch.setenv("CTESTLAB_DEVICE", name)
    with pytest.raises(SettingError, match="as cpu"):
        device()
