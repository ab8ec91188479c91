"""spaCy's trained pipelines: found on disk, or fetched on first use and again if damaged."""

from __future__ import annotations

import asyncio
import json
import os
import shutil
import tempfile
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import util
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from filelock import FileLock

from features.cache import using_cache
from features.errors import ModelUnavailableError

if TYPE_CHECKING:
    from spacy.language import Language

Loaded = TypeVar("Loaded")

MODEL, VERSION = "en_core_web_sm", "3.8.0"  # the version is that of every language's model
_DOWNLOAD_SECONDS = 300


@cache
def pipeline(model: str) -> Language:
    """Load a spaCy model by its name."""
    import spacy
    from thinc.api import use_ops

    with use_ops("numpy", use_blis=False):  # NumPy multiplies matrices twice as fast as BLIS
        return _read(model, spacy.load)


@cache
def describe(model: str) -> str:
    """Return the name and version of the copy in use, without loading it. Warn if it is another."""

    def read_meta(folder: Path) -> tuple[Path, str, str, str]:
        meta = json.loads((folder / "meta.json").read_text(encoding="utf-8"))
        return folder, meta["lang"], meta["name"], meta["version"]

    folder, language, name, version = _read(model, read_meta)
    if (f"{language}_{name}", version) != (model, VERSION):
        warnings.warn(
            f"{folder} holds the spaCy model {language}_{name} {version}, but the shipped weights "
            f"were made with {model} {VERSION}. Counts and predictions will differ.",
            stacklevel=2,
        )
    return f"{language}_{name} {version}"


def _read(model: str, load: Callable[[Path], Loaded]) -> Loaded:
    """Load from the user's own copy, or else from ours, which is replaced if it does not load."""
    if supplied := _supplied(model):
        return _load_or_explain(model, supplied, load)
    # Of several runs, only the first downloads.
    with using_cache() as ours, FileLock(ours / f"{model}.lock"):
        folder = ours / f"{model}-{VERSION}"
        try:
            return load(folder)
        except Exception:  # a missing or damaged file raises whatever its reader does
            _download(model, folder)
            return _load_or_explain(model, folder, load)


def _load_or_explain(model: str, folder: Path, load: Callable[[Path], Loaded]) -> Loaded:
    try:
        return load(folder)
    except Exception as error:
        raise ModelUnavailableError(
            f"The spaCy model in {folder} is damaged ({type(error).__name__}). "
            f"Put a new copy of {model} {VERSION} there."
        ) from error


def _supplied(model: str) -> Path | None:
    name = f"{model}-{VERSION}"
    if model == MODEL and (folder := os.environ.get("CTESTLAB_SPACY_MODEL")):
        if not all(Path(folder, file).is_file() for file in ("config.cfg", "meta.json")):
            raise ModelUnavailableError(
                f"CTESTLAB_SPACY_MODEL is {folder}, which has no config.cfg or no meta.json. "
                f"Point it to the folder {name} of the unpacked model."
            )
        return Path(folder)
    places = [Path(models, name)] if (models := os.environ.get("CTESTLAB_MODELS")) else []
    if (package := util.find_spec(model)) and package.origin:
        places.append(Path(package.origin).with_name(name))
    return next((place for place in places if place.is_dir()), None)


def _download(model: str, target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        try:
            # A notebook's own thread already runs an event loop.
            with ThreadPoolExecutor(1) as thread:
                fetch = asyncio.wait_for(_fetch(model, Path(scratch)), _DOWNLOAD_SECONDS)
                thread.submit(asyncio.run, fetch).result()
        except Exception as error:  # rattler's errors share no base class
            state = f"in {target} is damaged, and" if target.exists() else f"{model} {VERSION}"
            raise ModelUnavailableError(
                f"The spaCy model {state} could not be downloaded ({error}). Install it with "
                f"`python -m spacy download {model}`, or unpack it as FOLDER/{target.name}, with "
                "its config.cfg in there, and set CTESTLAB_MODELS to FOLDER."
            ) from error
        shutil.rmtree(target, ignore_errors=True)
        Path(scratch, "package", "site-packages", model, target.name).rename(target)


async def _fetch(model: str, scratch: Path) -> None:
    """Take the model from conda-forge, since PyPI does not have it."""
    from rattler import Channel, Client, Gateway, MatchSpec, package_streaming

    wanted = MatchSpec(f"spacy-model-{model} =={VERSION}")
    gateway = Gateway(cache_dir=scratch / "index")
    found = await gateway.query([Channel("conda-forge")], ["noarch"], [wanted], recursive=False)
    record = found[0][0]
    await package_streaming.download_and_extract(
        Client(), record.url, scratch / "package", record.sha256
    )
