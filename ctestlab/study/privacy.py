"""Recognise names, e-mail and IP addresses, so that they go no further than the export."""

import re

_ADDRESS = re.compile(
    r"[\w.+%'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"
    r"|(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)"
    r"|(?<![\w:])(?:[\da-f]{1,4}:){7}[\da-f]{1,4}"
    r"|(?<![\w:])[\da-f]{4}(?::[\da-f]{1,4}){1,6}::(?:[\da-f]{1,4}:?){0,6}",
    re.IGNORECASE,
)
_FULL_NAME = re.compile(r"[^\W\d_]{2}\D*[ ,]\D*[^\W\d_]{2}\D*")


def has_address(text: str) -> bool:
    """Say whether the text holds an e-mail or IP address."""
    return any(sign in text for sign in "@.:") and _ADDRESS.search(text) is not None


def without_addresses(text: str) -> str:
    """Replace each e-mail and IP address. Browsers fill them into gaps unasked."""
    return _ADDRESS.sub("(address removed)", text) if has_address(text) else text


def looks_like_full_name(text: str) -> bool:
    """Say whether the text is two or more words without a digit."""
    return _FULL_NAME.fullmatch(text[:100]) is not None
