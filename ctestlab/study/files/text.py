"""Turn a file's bytes into text."""

import codecs
import math
import re
from pathlib import Path

import charset_normalizer

from ctestlab.errors import InputError
from ctestlab.study import limits
from ctestlab.study.findings import Findings

_UNICODE = ("utf_8", "utf_16", "utf_16_le", "utf_16_be")
# Short files fit many code pages equally well, so the commoner one wins a tie.
_CODE_PAGES = ("cp1252", "mac_roman", "cp1250", "cp1251")
_GARBLED = re.compile("â€|Ã[\xa0-\xbfŸ„–œ]")


def read_bytes(path: Path, limit: int) -> bytes:
    """Read a file of at most ``limit`` bytes."""
    try:
        limits.refuse_beyond(limit, path.stat().st_size, "bytes", path.name, "Split the file.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read ({error.strerror}). Check its name, or close it if it is open."
        ) from error


def decode(data: bytes, name: str, encoding: str | None, found: Findings) -> str:
    """Decode Unicode as what it is, and anything else as ``encoding`` or a likely code page."""
    candidates = [*_UNICODE, *([_codec(encoding)] if encoding else _CODE_PAGES)]
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=candidates, threshold=math.inf, preemptive_behaviour=False
    )
    fits = [
        (candidate != "utf_8" or b"\0" in data[:4], match.chaos, rank, candidate)
        for match in matches
        for rank, candidate in enumerate(candidates)
        if candidate in match.could_be_from_charset
    ]
    if not fits or data.startswith((b"PK\3\4", b"%PDF", b"\xd0\xcf\x11\xe0")):
        raise InputError(
            f"{name}: this is not text in a known encoding. "
            "Save it as CSV UTF-8, or name its encoding with --encoding."
        )
    chosen = min(fits)[-1]
    text = str(matches[chosen]).lstrip("\ufeff").replace("\0", "")
    if chosen not in _UNICODE:
        letters = " ".join(sorted(set(re.findall(r"[^\x00-\xa0]", text)))[:20])
        found.note(
            name,
            f"read as {chosen}, which gives the characters {letters or '(none)'}. "
            "If they look wrong, use --encoding.",
        )
    return text


def is_garbled(text: str) -> bool:
    """Say whether UTF-8 was once opened as Windows-1252 and saved again, as in ``cafÃ©``."""
    return _GARBLED.search(text) is not None


def ungarbled(text: str) -> str:
    """Undo what `is_garbled` finds."""
    import ftfy

    return ftfy.fix_encoding(text) if is_garbled(text) else text


def _codec(encoding: str) -> str:
    try:
        name = codecs.lookup(encoding).name
        return charset_normalizer.utils.iana_name(name)
    except (LookupError, ValueError):
        raise InputError(
            f"--encoding: {encoding!r} is not a known encoding. Try cp1252, cp1250 or mac_roman."
        ) from None
