"""Device placement, on a stand-in: a tensor that computes on the CPU but has a GPU's rules."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

import lltm
from lltm.tensors import device, placed


class OnGpu(torch.Tensor):
    pass


class PretendGpu(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = getattr(function, "__name__", ""), kwargs or {}
        if name == "to" and (isinstance(args[1], OnGpu) or str(args[1]) == "cuda"):
            like = args[1] if isinstance(args[1], OnGpu) else args[0]
            return args[0].to(like.dtype).as_subclass(OnGpu)
        if name == "new_zeros" and kwargs.get("requires_grad"):  # a subclass would be no leaf
            return function(*args).requires_grad_()
        if function == torch.Tensor.grad.__get__ and (gradient := function(*args)) is not None:
            return gradient.as_subclass(type(args[0]))
        if name == "cpu":
            return args[0].as_subclass(torch.Tensor)
        if name in ("numpy", "__array__") and isinstance(args[0], OnGpu):
            assert kwargs.get("force"), "a GPU's tensor is no array"
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
        places = {isinstance(tensor, OnGpu) for tensor in tensors if tensor.dim()}
        indexed_gpu = name == "__getitem__" and isinstance(args[0], OnGpu)
        assert len(places) < 2 or indexed_gpu, f"{name} mixes devices"
        return function(*args, **kwargs)


@pytest.mark.parametrize("known", [True, False], ids=["outside scores", "free abilities"])
@pytest.mark.parametrize(
    ("fit", "settings"),
    [(lltm.fit, lltm.Settings()), (lltm.fit_paper_recipe, lltm.PaperRecipe(epochs=3))],
)
def test_a_fit_keeps_to_its_device(simulate, monkeypatch, known, fit, settings):
    world = simulate(people=50, texts=50)
    responses = world.responses if known else replace(world.responses, ability=None)
    monkeypatch.setenv("CTESTLAB_DEVICE", "cpu")
    expected = fit(world.features, responses, world.labels, settings)
    monkeypatch.setenv("CTESTLAB_DEVICE", "cuda")
    with PretendGpu():
        with pytest.raises(AssertionError, match="mixes devices"):
            placed(np.ones(2)) + torch.ones(2)
        found = fit(world.features, responses, world.labels, settings)
    assert_allclose(found.items.difficulty, expected.items.difficulty, atol=1e-6)


@pytest.mark.parametrize(
    ("gpu", "asked", "used"),
    [(True, "", "cuda"), (False, "", "cpu"), (True, "cpu", "cpu"), (False, "mps", "cpu")],
)
def test_the_choice_of_device(monkeypatch, gpu, asked, used):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: gpu)
    monkeypatch.setenv("CTESTLAB_DEVICE", asked)
    assert device().type == used
