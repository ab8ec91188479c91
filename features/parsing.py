"""spaCy's English pipeline: fetched on first use, with parses cached by content.

spaCy takes seconds to import, so that waits until a text needs it.
"""

from __future__ import annotations

import asyncio
import json
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import metadata, util
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from features.cache import cache_dir, cached
from features.errors import ModelUnavailableError
from features.parallel import parallel_map
from features.progress import progress

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

__all__ = ["english", "parse", "parse_tokens"]

MODEL, VERSION = "en_core_web_sm", "3.8.0"
_DOWNLOAD_SECONDS = 300
_TEXTS_A_TASK = 128
_TEXTS_A_BATCH = 32  # small batches stay in the processor's cache
_LABELS = ["ORTH", "LEMMA", "POS", "TAG", "DEP"]
# One character for one, so that offsets into the text stay valid.
_PLAIN = str.maketrans("’‘ʼ“”\n\r\t\u00a0", "'''\"\"    ")


@cache
def english() -> Language:
    """Load the pipeline from ``CTESTLAB_SPACY_MODEL``, an installed copy or the cache."""
    folder = _model_folder()
    import spacy
    from thinc.api import use_ops

    with use_ops("numpy", use_blis=False):  # NumPy multiplies matrices twice as fast as BLIS
        return spacy.load(folder)


def parse(texts: Sequence[str]) -> list[Doc]:
    """Parse texts, with quotation marks straightened and line breaks read as spaces.

    Character offsets in each result are those of the text that was given.
    """
    from spacy.tokens import DocBin

    stored = _parsed("parses", texts, lambda doc: DocBin(docs=[doc]).to_bytes())
    return [next(DocBin().from_bytes(value).get_docs(english().vocab)) for value in stored]


def parse_tokens(texts: Sequence[str]) -> Iterator[list[list[Any]]]:
    """Yield what `parse` finds in each text as plain lists, in half the time and without entities.

    There are seven lists, with a value for each token: its offset in the text, the steps to its
    head, and its text, lemma, part of speech, tag and relation.
    """
    return map(json.loads, _parsed("tokens", texts, _token_columns, disable=["ner"]))


def _token_columns(doc: Doc) -> bytes:
    numbers = doc.to_array(["IDX", "HEAD"]).astype("int64").T.tolist()
    codes = doc.to_array(list(_LABELS)).T.tolist()
    strings = {code: doc.vocab.strings[code] for code in set().union(*codes)}
    return json.dumps([*numbers, *([strings[code] for code in row] for row in codes)]).encode()


def _parsed(
    store: str, texts: Sequence[str], encode: Callable[[Doc], bytes], disable: Sequence[str] = ()
) -> list[bytes]:
    def work(task: list[str]) -> list[bytes]:
        return list(map(encode, english().pipe(task, batch_size=_TEXTS_A_BATCH, disable=disable)))

    def compute(missing: list[str]) -> Iterator[bytes]:
        english()  # first, so that loading does not pass for slow parsing
        tasks = [missing[at : at + _TEXTS_A_TASK] for at in range(0, len(missing), _TEXTS_A_TASK)]
        yield from progress(chain.from_iterable(parallel_map(work, tasks)), "Parsing", len(missing))

    model = json.loads((_model_folder() / "meta.json").read_text(encoding="utf-8"))
    recipe = f"{model['name']} {model['version']} spaCy {metadata.version('spacy')}"
    return cached(store, recipe, [text.translate(_PLAIN) for text in texts], compute)


@cache
def _model_folder() -> Path:
    if folder := os.environ.get("CTESTLAB_SPACY_MODEL"):
        if not all(Path(folder, name).is_file() for name in ("config.cfg", "meta.json")):
            raise ModelUnavailableError(
                f"CTESTLAB_SPACY_MODEL is {folder}, which has no config.cfg or no meta.json. "
                f"Point it to the folder {MODEL}-{VERSION} of the unpacked model."
            )
        return Path(folder)
    package = util.find_spec(MODEL)
    if package and package.origin:
        installed = Path(package.origin).with_name(f"{MODEL}-{VERSION}")
        if installed.is_dir():
            return installed
    model = cache_dir() / f"{MODEL}-{VERSION}"
    with FileLock(model.with_name(f"{MODEL}.lock")):  # of several runs, only the first downloads
        if not model.exists():
            _download(model)
    return model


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
        Path(scratch, "package", "site-packages", MODEL, target.name).rename(target)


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
