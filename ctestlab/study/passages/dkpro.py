"""Passages in the token-a-line format of the DKPro C-test tools."""

import re
from collections.abc import Iterator

from ctestlab.study.findings import Findings, quoted
from ctestlab.study.passages.draft import GAP, Draft

_HEADER = re.compile(r"^(?=%%[^\t\n]*\t\s*\d+[ \t]*$)", re.MULTILINE)
_GAP_LINE = re.compile(r"^[^\t\n]+\t\d+\t[^\t\n]*\t-?\d+[.,]\d", re.MULTILINE)
_JOINS_LEFT = re.compile(r"[.,;:!?…%)\]}”’]+|['’](s|t|m|d|ll|re|ve)|n['’]t", re.IGNORECASE)
_JOINS_RIGHT = set("([{“‘„¿¡$£")


def is_dkpro(text: str) -> bool:
    """Say whether a text file has this format's header or gap lines."""
    return bool(_HEADER.match(text.lstrip()) or _GAP_LINE.search(text))


def dkpro_drafts(text: str, name: str, found: Findings) -> Iterator[Draft]:
    """Yield each test of the file, with the usual spacing put back between its tokens."""
    found.note(name, "read as DKPro C-tests; the spaces between tokens were restored by rule.")
    start = 1
    for test in _HEADER.split(text):
        if test.strip():
            yield _draft(test.split("\n"), start, name, found)
        start += test.count("\n")


def _draft(lines: list[str], start: int, name: str, found: Findings) -> Draft:
    id_, tokens, keys = "", [], []
    for number, line in enumerate(lines, start=start):
        fields = [field.strip() for field in line.strip().split("\t")]
        if line.startswith("%%"):
            id_ = line[2:].strip() if len(fields) == 1 and not id_ else id_
        elif len(fields) == 1:
            tokens += [fields[0]] if fields[0] not in ("", "----") else []
        elif len(fields) < 3 or not fields[0].startswith(fields[2]) or "prefix" in fields[4:5]:
            found.fault(
                f"{name}, line {number}",
                f"{quoted(line)} is not a gap at the end of a word. "
                "A gap's line has the word, a number and the letters shown, between tabs.",
            )
        else:
            word, _, prefix = fields[:3]
            tokens.append(prefix + GAP)
            keys.append([word[len(prefix) :], *_alternatives(fields[4:], prefix)])
    return Draft(id_, f"{name}, line {start}", _spaced(tokens), keys)


def _alternatives(fields: list[str], prefix: str) -> list[str]:
    """Read what follows the error rate, whichever version of the tools wrote it."""
    if fields[:1] == ["postfix"]:
        fields = fields[3:] if fields[2:3] in (["true"], ["false"]) else fields[2:]
    others = [other.strip() for field in fields for other in re.split("[/,]", field)]
    others = list(filter(None, others))
    whole_words = all(other.startswith(prefix) and other != prefix for other in others)
    return [other.removeprefix(prefix) for other in others] if whole_words else others


def _spaced(tokens: list[str]) -> str:
    text, joined, in_quotes = "", True, False
    for token in tokens:
        closes = token == '"' and in_quotes
        text += token if joined or closes or _JOINS_LEFT.fullmatch(token) else f" {token}"
        in_quotes ^= token == '"'
        joined = token in _JOINS_RIGHT or (token == '"' and in_quotes)
    return text
