"""Where a fit runs."""

import os

import numpy as np
import torch
from numpy.typing import ArrayLike, DTypeLike


def device() -> torch.device:
    """Return the device that ``CTESTLAB_DEVICE`` names, else a CUDA GPU if there is one."""
    default = "cuda" if torch.cuda.is_available() else "cpu"
    name = os.environ.get("CTESTLAB_DEVICE") or default
    return torch.device("cpu" if name.startswith("mps") else name)  # Apple's has no float64


def placed(values: ArrayLike, dtype: DTypeLike = float) -> torch.Tensor:
    """Copy an array to that device."""
    return torch.from_numpy(np.array(values, dtype, order="C")).to(device())
