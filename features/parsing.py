"""spaCy's English pipeline: fetched on first use, with parses cached by content."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin

from features.cache import cache_dir, cached
from features.errors import ModelUnavailableError
from features.progress import progress

MODEL, VERSION = "en_core_web_sm", "3.8.0"
_DOWNLOAD_SECONDS = 300
# One character for one, so that offsets into the text stay valid.
_PLAIN = str.maketrans("’‘ʼ“”\n\r\t\u00a0", "'''\"\"    ")


@cache
def english() -> Language:
    """Load the pipeline from ``CTESTLAB_SPACY_MODEL``, an installed copy or the cache."""
    if folder := os.environ.get("CTESTLAB_SPACY_MODEL"):
        if not (Path(folder) / "config.cfg").is_file():
            raise ModelUnavailableError(
                f"CTESTLAB_SPACY_MODEL is {folder}, which has no config.cfg. "
                f"Point it to the folder {MODEL}-{VERSION} of the unpacked model."
            )
        return spacy.load(folder)
    if spacy.util.is_package(MODEL):
        return spacy.load(MODEL)
    model = cache_dir() / f"{MODEL}-{VERSION}"
    if not model.exists():
        _download(model)
    return spacy.load(model)


def parse(texts: Sequence[str]) -> list[Doc]:
    """Parse texts, with quotation marks straightened and line breaks read as spaces.

    Character offsets in each result are those of the text that was given.
    """
    nlp = english()

    def compute(missing: list[str]) -> Iterator[bytes]:
        for doc in progress(nlp.pipe(missing, batch_size=64), "Parsing", len(missing)):
            yield DocBin(docs=[doc]).to_bytes()

    recipe = f"{nlp.meta['name']} {nlp.meta['version']} spaCy {spacy.about.__version__}"
    stored = cached("parses", recipe, [text.translate(_PLAIN) for text in texts], compute)
    return [next(DocBin().from_bytes(value).get_docs(nlp.vocab)) for value in stored]


def _download(target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        try:
            # A notebook's own thread already runs an event loop.
            with ThreadPoolExecutor(1) as thread:
                fetch = asyncio.wait_for(_fetch(Path(scratch)), _DOWNLOAD_SECONDS)
                thread.submit(asyncio.run, fetch).result()
        except Exception as error:  # rattler's errors share no base class
            raise ModelUnavailableError(
                f"spaCy's English model {MODEL} {VERSION} could not be downloaded ({error}). "
                "Install it with `python -m spacy download en_core_web_sm`, or unpack it "
                "and set CTESTLAB_SPACY_MODEL to the folder that holds its config.cfg."
            ) from error
        if not target.exists():  # another run may have been quicker
            shutil.move(Path(scratch, "package", "site-packages", MODEL, target.name), target)


async def _fetch(scratch: Path) -> None:
    """Take the model from conda-forge, since PyPI does not have it."""
    from rattler import Channel, Client, Gateway, MatchSpec, package_streaming

    wanted = MatchSpec(f"spacy-model-{MODEL} =={VERSION}")
    gateway = Gateway(cache_dir=scratch / "index")
    found = await gateway.query([Channel("conda-forge")], ["noarch"], [wanted], recursive=False)
    record = found[0][0]
    await package_streaming.download_and_extract(
        Client(), record.url, scratch / "package", record.sha256
    )
