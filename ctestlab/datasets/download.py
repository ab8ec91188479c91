"""Find a public data file: in a local folder, in the cache, or at its pinned address."""

import hashlib
import io
import os
import tarfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import requests
from filelock import FileLock
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from ctestlab.errors import InputError
from features.cache import using_cache
from features.parallel import progress

_TIMEOUT = (4, 30)  # seconds to connect, and then for each part of the answer
# A busy server is asked again, after the pause that it names or else after 0, 2, 4, 8 and 16 s.
_RETRY = Retry(
    total=5,
    connect=0,
    read=0,
    other=0,
    status_forcelist=(429, 500, 502, 503, 504),
    backoff_factor=1,
    retry_after_max=60,
    raise_on_status=False,
)
_REMEDY = "Try again later, or set CTESTLAB_DATA to a folder that holds the data."


class DataUnavailableError(InputError):
    """A public data file is not on disk and could not be downloaded intact."""


@dataclass(frozen=True)
class Pin:
    """Where a file's makers keep it, and the SHA-256 that it must have.

    If ``url`` is a tar archive, ``archived`` has the SHA-256 of each file to take from it, by the
    name to store it under. GitHub does not promise that an archive's own bytes stay the same.
    """

    url: str
    sha256: str
    archived: Mapping[str, str] | None = None


def public_file(name: str, pin: Pin) -> Path:
    """Return a checked copy of the file: from ``CTESTLAB_DATA``, the cache or a download."""
    folder = os.environ.get("CTESTLAB_DATA")
    if folder and (local := Path(folder, name)).is_file():
        if _sha256(local.read_bytes()) != pin.sha256:
            raise DataUnavailableError(
                f"{local} differs from the published file (its SHA-256 should be {pin.sha256}). "
                "Restore it, or delete it so that it is downloaded."
            )
        return local
    with using_cache() as cache:
        stored = cache / "data" / name
        if _is_whole(stored, pin):
            return stored
        with FileLock(cache / "data.lock"):  # of chapters that run at once, only one downloads
            if not _is_whole(stored, pin):
                for own, content in _download(name, pin).items():
                    (cache / "data" / own).parent.mkdir(parents=True, exist_ok=True)
                    (cache / "data" / own).write_bytes(content)
    return stored


def _is_whole(file: Path, pin: Pin) -> bool:
    return file.is_file() and _sha256(file.read_bytes()) == pin.sha256


def _download(name: str, pin: Pin) -> dict[str, bytes]:
    """Return the checked contents of the file, or of all that are wanted from its archive."""
    content, wanted = _get(pin.url), pin.archived or {name: pin.sha256}
    try:
        found = {_sha256(file): file for file in (_unpack(content) if pin.archived else [content])}
        return {own: found[sha256] for own, sha256 in wanted.items()}
    except (KeyError, EOFError, tarfile.TarError) as error:
        raise DataUnavailableError(
            f"{pin.url} arrived with the wrong SHA-256. {_REMEDY}"
        ) from error


def _unpack(archive: bytes) -> Iterator[bytes]:
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        for member in tar:
            if member.isfile() and (file := tar.extractfile(member)):
                yield file.read()


def _get(url: str) -> bytes:
    try:
        with requests.Session() as session:
            session.mount(url, HTTPAdapter(max_retries=_RETRY))
            response = session.get(url, stream=True, timeout=_TIMEOUT)
            response.raise_for_status()
            return b"".join(progress(response.iter_content(1 << 16), "Downloading"))
    except (OSError, ValueError) as error:  # the second, for a proxy's malformed address
        if isinstance(error, requests.HTTPError) and error.response is not None:
            cause = f"the server answered {error.response.status_code}"
        elif isinstance(error, requests.exceptions.ProxyError | ValueError):
            cause = "the proxy failed: check HTTPS_PROXY"
        else:
            cause = "no connection"
        raise DataUnavailableError(f"Could not download {url} ({cause}). {_REMEDY}") from error


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
