"""Transformer models, from a folder, the model hub's cache or the hub."""

import os
from typing import Any

import torch

from features.errors import ModelUnavailableError


def device() -> torch.device:
    """Return the device that ``CTESTLAB_DEVICE`` names, else a GPU if there is one."""
    default = "cuda" if torch.cuda.is_available() else "cpu"
    return torch.device(os.environ.get("CTESTLAB_DEVICE") or default)


def load_pretrained(loader: Any, name: str, **options: Any) -> Any:
    """Call ``loader.from_pretrained`` quietly, using the network only if the disk lacks it.

    A folder under ``CTESTLAB_MODELS`` with the model's short name stands in for the hub.
    """
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    short_name = name.rsplit("/", 1)[-1]
    supplied = f"{os.environ.get('CTESTLAB_MODELS')}/{short_name}"
    source = supplied if "CTESTLAB_MODELS" in os.environ and os.access(supplied, os.R_OK) else name
    try:
        return _load(loader, source, local_files_only=True, **options)
    except (OSError, ValueError):
        pass
    try:
        return _load(loader, source, **options)
    except (OSError, ValueError, RuntimeError) as error:
        raise ModelUnavailableError(
            f"The model {name} is not on disk and could not be downloaded. Check its name and "
            f"the connection, or copy its files from huggingface.co to FOLDER/{short_name} "
            "and set CTESTLAB_MODELS to FOLDER."
        ) from error


def _load(loader: Any, source: str, **options: Any) -> Any:
    loaded = loader.from_pretrained(source, **options)
    # Without its vocabulary file, a tokenizer loads all the same and reads every word as unknown.
    if hasattr(loaded, "all_special_ids") and len(loaded) <= len(loaded.all_special_ids):
        raise OSError(f"{source} has no vocabulary")
    return loaded
