"""Transformer models, from a folder, the model hub's cache or the hub."""

import hashlib
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from features.cache import cached
from features.errors import ModelUnavailableError, SettingError

if TYPE_CHECKING:
    import torch


class Pin(NamedTuple):
    """A commit on the model hub, and the SHA-256 of its ``model.safetensors``."""

    revision: str
    sha256: str


# The exact copies that the shipped weights and the book's figures rest on.
PINS = {
    "FacebookAI/roberta-base": Pin(
        "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
        "5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81",
    ),
    "FacebookAI/xlm-roberta-base": Pin(
        "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
        "6fd4797bc397c3b8b55d6bb5740366b57e6a3ce91c04c77f22aafc0c128e6feb",
    ),
    "distilbert/distilbert-base-german-cased": Pin(
        "6f96562de9886779ce7d48810dff8f5c4afb6d0b",
        "764a3ad5aa5f599cd1a93619eba403fb1cce7ad61b5abefd0e2bc129bc34ded5",
    ),
    "distilbert/distilbert-base-multilingual-cased": Pin(
        "45c032ab32cc946ad88a166f7cb282f58c753c2e",
        "fcf002be901b9ad708e0df430b8d18deaa4b3fe3519e24e9017a5ee17ca2c228",
    ),
    "intfloat/e5-small-v2": Pin(
        "ffb93f3bd4047442299a41ebb6fa998a38507c52",
        "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1",
    ),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Pin(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    ),
}
REVISIONS = {name: pin.revision for name, pin in PINS.items()}


def device() -> "torch.device":
    """Return the device that ``CTESTLAB_DEVICE`` names, else a GPU if there is one."""
    import torch

    default = "cuda" if torch.cuda.is_available() else "cpu"
    name = os.environ.get("CTESTLAB_DEVICE") or default
    try:
        torch.zeros(1, device=name).item()
    except (RuntimeError, AssertionError, ImportError) as error:  # it differs by device
        raise SettingError(
            f"The device {name!r} cannot be used here. Give --device or CTESTLAB_DEVICE as cpu, "
            "or as a GPU that this torch supports, such as cuda or cuda:1."
        ) from error
    return torch.device(name)


def load_pretrained(loader: Any, name: str, **options: Any) -> Any:
    """Call ``loader.from_pretrained`` quietly, using the network only if the disk lacks it.

    A model in `REVISIONS` is taken at that commit. A folder under ``CTESTLAB_MODELS`` with the
    model's short name stands in for the hub, with a warning if its weights differ.
    """
    from safetensors import SafetensorError
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    options = {"revision": REVISIONS.get(name)} | options
    source = _source(name)
    try:
        return _load(loader, source, local_files_only=True, **options)
    except (OSError, ValueError, SafetensorError):
        pass
    try:
        return _load(loader, source, **options)
    except Exception as error:  # the errors of a proxy, the hub and a damaged file share no class
        raise _unavailable(name, error) from error


def model_folder(name: str) -> Path:
    """Return the folder that holds the model, without the seconds that loading it takes."""
    import huggingface_hub

    if Path(_source(name)).is_dir():
        return Path(_source(name))
    revision = REVISIONS.get(name)
    try:
        config = huggingface_hub.try_to_load_from_cache(name, "config.json", revision=revision)
        if not isinstance(config, str):
            config = huggingface_hub.hf_hub_download(name, "config.json", revision=revision)
    except Exception as error:
        raise _unavailable(name, error) from error
    return Path(config).parent


def pinned_folder(name: str) -> Path | None:
    """Return the folder of a model of `PINS`, unless other weights stand in for it."""
    folder = model_folder(name)
    is_own = _source(name) == name or _checksum(folder / "model.safetensors") == PINS[name].sha256
    return folder if is_own else None


def _source(name: str) -> str:
    folder = os.environ.get("CTESTLAB_MODELS")
    supplied = Path(folder, Path(name).name) if folder else None
    if not (supplied and supplied.is_dir()):
        return name
    if name in PINS and _checksum(supplied / "model.safetensors") != PINS[name].sha256:
        warnings.warn(
            f"{supplied} is not the copy of {name} that the shipped weights were made with, so "
            f"predictions may be wrong. Put model.safetensors of revision {REVISIONS[name]} there.",
            stacklevel=1,  # from one place, so that it shows once
        )
    return str(supplied)


def _checksum(file: Path) -> str:
    """Return a file's SHA-256, which takes a second and so is kept until the file changes."""
    if not file.is_file():
        return ""

    def compute(_: list[str]) -> Iterator[bytes]:
        with file.open("rb") as content:
            yield hashlib.file_digest(content, "sha256").digest()

    state = f"{file.resolve()} {file.stat().st_size} {file.stat().st_mtime_ns}"
    return cached("checksums", "sha256", [state], compute)[0].hex()


def _unavailable(name: str, error: Exception) -> ModelUnavailableError:
    revision = f" (revision {REVISIONS[name]})" if name in REVISIONS else ""
    return ModelUnavailableError(
        f"The model {name}{revision} is not on disk, or not whole, and could not be downloaded "
        f"({type(error).__name__}). Check its name, the connection, any proxy and that HF_HOME can "
        "be written, or copy its files from huggingface.co to "
        f"FOLDER/{Path(name).name} and set CTESTLAB_MODELS to FOLDER."
    )


def _load(loader: Any, source: str, **options: Any) -> Any:
    loaded = loader.from_pretrained(source, **options)
    # Without its vocabulary file, a tokenizer loads all the same and reads every word as unknown.
    if hasattr(loaded, "all_special_ids") and len(loaded) <= len(loaded.all_special_ids):
        raise OSError(f"{source} has no vocabulary")
    return loaded
