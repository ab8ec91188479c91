"""Work on each passage that is cached on disk, shows progress and can go to a cluster."""

import hashlib
import json
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from features.cache import cached
from features.parallel import parallel_map, progress
from features.passages import Gap, Passage

_ONE_AT_A_TIME = threading.Lock()  # a worker's threads share its models


def for_each_passage(
    measure: Callable[[Passage], Any],
    passages: Iterable[Passage],
    recipe: str,
    modules: tuple[str, ...],
) -> Iterator[Any]:
    """Yield ``measure(passage)``, which must be plain JSON, for each passage.

    ``recipe`` names all that the result depends on, apart from the passage, the word tables and
    the named ``modules`` of this package.
    """

    def compute(missing: list[str]) -> Iterable[bytes]:
        results = parallel_map(partial(_work, measure), missing, multithreaded=True)
        return progress(results, "Measuring the gaps", len(missing))

    keys = [
        json.dumps([passage.text, [(gap.start, gap.prefix, gap.endings) for gap in passage.gaps]])
        for passage in passages
    ]
    stored = cached("gap_features", f"{recipe} {_digest(modules)}", keys, compute)
    return (json.loads(zlib.decompress(value)) for value in stored)


def remembered(
    measure: Callable[[list[str]], Iterable[float]],
    keys: Sequence[str],
    recipe: str,
    modules: tuple[str, ...],
) -> list[float]:
    """Return a number for each key, measuring those that the cache lacks all at once."""

    def compute(missing: list[str]) -> list[bytes]:
        with _ONE_AT_A_TIME:
            return [f"{value:.3f}".encode() for value in measure(missing)]

    return [*map(float, cached("gap_features", f"{recipe} {_digest(modules)}", keys, compute))]


def _work(measure: Callable[[Passage], Any], key: str) -> bytes:
    text, gaps = json.loads(key)
    passage = Passage(text, tuple(Gap(at, prefix, tuple(ends)) for at, prefix, ends in gaps))
    with _ONE_AT_A_TIME:
        return zlib.compress(json.dumps(measure(passage)).encode())


@cache
def _digest(modules: tuple[str, ...]) -> str:
    """Identify the code and the word tables, so that no change meets a stale result."""
    here = Path(__file__).parent
    files = sorted(file for name in modules for file in here.glob(f"{name}.py"))
    files += sorted(here.glob("data/*.tsv.gz"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
