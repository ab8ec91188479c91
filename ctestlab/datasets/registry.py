"""What is known of a public data set, and which ones have been read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from ctestlab.datasets.download import Pin, public_file

_HOST = "https://raw.githubusercontent.com"
_MOST_REQUESTS = 50  # more files come in one archive, since GitHub limits the rate of requests

READ: set[str] = set()  # the data sets that this process has opened, for a book's record


@dataclass(frozen=True)
class Dataset:
    """A data set that others made, pinned to one commit of their repository.

    Attributes:
        name: its folder in the cache and under ``CTESTLAB_DATA``.
        title, contents: what the credits call it, and what they say it holds.
        credit: its makers, as prose names them.
        people: whether it has answers or ratings by ``real`` learners, or by ``none``.
        repository, commit, folder: where its files lie on GitHub.
        files: the SHA-256 of each file, by its path within that folder.
        load: reads it.
    """

    name: str
    title: str
    contents: str
    credit: str
    licence: str
    people: Literal["real", "none"]
    repository: str
    commit: str
    folder: str
    files: Mapping[str, str]
    load: Callable[[], Any]

    @property
    def address(self) -> str:
        """The page where its makers publish it."""
        return f"https://github.com/{self.repository}"

    def file(self, name: str) -> Path:
        """Return a checked copy of one of its files, which is downloaded if need be."""
        READ.add(self.name)
        if len(self.files) > _MOST_REQUESTS:
            archived = {f"{self.name}/{own}": sha256 for own, sha256 in self.files.items()}
            pin = Pin(f"{self.address}/archive/{self.commit}.tar.gz", self.files[name], archived)
        else:
            path = quote(f"{self.folder}/{name}".lstrip("/"))
            pin = Pin(f"{_HOST}/{self.repository}/{self.commit}/{path}", self.files[name])
        return public_file(f"{self.name}/{Path(name).name}", pin)
