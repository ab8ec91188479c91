"""Passages as other tools keep them: Moodle's cloze questions, H5P's blanks and DKPro's tests."""

import html
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException, ElementTree

from ctestlab.errors import InputError
from ctestlab.study.findings import Findings, quoted
from features.cleaning import clean_text
from features.passages import Gap, Passage, normalise_answer, parse_passage

GAP = "\ue000"  # a private-use character, which no real text has

_Keys = list[list[str]]
# What an editor wraps around letters, inside a gap too.
_STYLE = re.compile(
    r"</?(?:a|b|i|u|s|em|strong|span|font|mark|sub|sup|code|small|big|ins|del)(?:\s[^<>]*)?>", re.I
)


@dataclass(frozen=True)
class Rule:
    """What the quiz itself adds to a gap's key.

    Attributes:
        minds_case: an answer must have the key's capitals.
        patterns: Moodle's answers in order, each with whether it is right; the first match counts.
    """

    minds_case: bool = False
    patterns: tuple[tuple[str, bool], ...] = ()

    def accepts(self, gap: Gap, typed: str) -> bool:
        """Mark an answer as the quiz did, but for how a character was typed."""
        if gap.accepts(typed):
            keys = (start + ending for start in gap.starts for ending in gap.endings)
            return not self.minds_case or _capitals(typed) in map(_capitals, keys)
        flags = re.NOFLAG if self.minds_case else re.IGNORECASE
        return next((ok for p, ok in self.patterns if re.fullmatch(p, typed.strip(), flags)), False)


def _capitals(answer: str) -> tuple[str, str]:
    return normalise_answer(answer), "".join(filter(str.isupper, answer))


@dataclass(frozen=True)
class Draft:
    """One passage of a file.

    Attributes:
        id: empty if the file gives none.
        where: its file and place, for messages.
        text: in bracket notation or, if there are ``keys``, with `GAP` for each ending.
        keys: the accepted endings of each gap.
        info: its other columns, such as ``cefr``.
        rules: by the gap's number, where the key alone does not mark it.
    """

    id: str
    where: str
    text: str
    keys: _Keys | None = None
    info: Mapping[str, str] = field(default_factory=dict)
    rules: Mapping[int, Rule] = field(default_factory=dict)

    def cleaned(self) -> tuple["Draft", dict[str, str]]:
        """Return the draft without what pasting did to it, and `clean_text`'s changes."""
        text, changes = clean_text(self.text)
        if self.keys is None:
            return replace(self, text=text), changes
        keys = [[clean_text(ending) for ending in key] for key in self.keys]
        for ending in chain.from_iterable(keys):
            changes = ending.changes | changes
        return replace(self, text=text, keys=[[e.text for e in key] for key in keys]), changes

    def parsed(self) -> Passage:
        """Build the passage, or raise a `ValueError` that says what is wrong."""
        text = self.text.strip()
        if not text:
            raise ValueError("the text is empty. Fill it in or delete the passage.")
        if self.keys is None:
            return parse_passage(re.sub(r"(?<=\w\[)[^\[\]]+", lambda k: _STYLE.sub("", k[0]), text))
        stretches = text.split(GAP)
        if len(stretches) != len(self.keys) + 1:
            raise ValueError("a gap stands outside the visible text. Move or delete it.")
        brackets = []
        for number, endings in enumerate(_as_endings(stretches, self.keys), start=1):
            _check_gap(number, stretches[number - 1], endings)
            brackets.append(f"[{'|'.join(_distinct(endings))}]")
        escaped = [re.sub(r"[\[\]]", r"\\\g<0>", stretch) for stretch in stretches]
        return parse_passage("".join(a + b for a, b in zip(escaped, [*brackets, ""], strict=True)))

    @property
    def deletes_whole_words(self) -> bool:
        """Say whether this is an ordinary cloze exercise, in which no gap has a prefix."""
        return bool(self.keys) and not any(map(_prefix, self.text.split(GAP)[:-1]))


def text_of_html(markup: str) -> str:
    """Return what a browser shows: a blank line between paragraphs, a line break for ``<br>``."""
    from bs4 import BeautifulSoup

    flowing = re.sub(r"[ \t\r\n]+", " ", markup)
    page = BeautifulSoup(f"<div>{flowing}</div>", "html.parser")
    for tag in page.find_all("br"):
        tag.replace_with("\n")
    for tag in page.find_all(re.compile(r"^(p|div|li|tr|h\d|blockquote)$")):
        tag.insert_before("\n\n")
        tag.insert_after("\n\n")
    lines = re.sub(r" *\n *", "\n", page.get_text().replace("\xa0", " "))
    return re.sub(r"\n{3,}", "\n\n", lines).strip()


def _decoded(ending: str) -> str:
    return html.unescape(re.sub(r"</?[a-z][^<>]*>", "", ending)).strip()


def _prefix(stretch: str) -> str:
    match = re.search(r"[^\W_]+['’-]?\Z", stretch[-80:])
    return match[0] if match else ""


def _as_endings(stretches: list[str], keys: _Keys) -> _Keys:
    """Cut the prefix off whole words: teachers often accept them too, or ask for them alone."""
    prefixes = [_prefix(stretch).lower() for stretch in stretches[:-1]]
    gaps = list(zip(prefixes, keys, strict=True))
    all_words = len(gaps) > 2 and all(
        key.lower().startswith(prefix) and len(key) > len(prefix)
        for prefix, accepted in gaps
        for key in accepted
    )
    if all_words:
        return [[key[len(prefix) :] for key in accepted] for prefix, accepted in gaps]
    endings = []
    for stretch, (prefix, accepted) in zip(stretches, gaps, strict=False):
        compound = re.search(r"[\w'’-]*\Z", stretch[-80:])  # all of well-kn, or of l'an
        starts = [prefix, compound[0].lstrip("'’-") if compound else prefix]
        words = {normalise_answer(start + key): key for start in starts for key in accepted}
        endings.append([words.get(normalise_answer(key), key) for key in accepted])
    return endings


def _distinct(endings: list[str]) -> list[str]:
    """Keep the first of the spellings that score alike, which other tools must list one by one."""
    firsts: dict[str, str] = {}
    for ending in endings:
        firsts.setdefault(normalise_answer(ending), ending)
    return list(firsts.values())


def _check_gap(number: int, before: str, endings: list[str]) -> None:
    if not _prefix(before):
        raise ValueError(
            f"gap {number}, after {before[-20:]!r}, has no letters before it. "
            "Remove the space between the start of the word and its gap."
        )
    if not endings or not all(endings):
        raise ValueError(f"gap {number} has no plain ending with full marks. Give it one.")
    if any(re.search(r"[\[\]|]", ending) for ending in endings) or "|".join(endings).isdigit():
        raise ValueError(f"gap {number} has the key {endings[0]!r}, which is no word's ending.")


_SUBQUESTION = re.compile(r"\{\d*:([A-Z_]+):(.*?)(?<!\\)\}", re.DOTALL)
# `gap` writes the number of missing letters after each box. It is no part of the text.
_LETTER_COUNT = re.compile(r'<sub class="missing-letters">[^<]*</sub>')
_OPENING = re.compile(r"\{\d*:[A-Za-z_]+:")
_SHORT_ANSWER = {"SHORTANSWER", "SA", "MW"}
_CASE_SENSITIVE = {"SHORTANSWER_C", "SAC", "MWC"}
_UNESCAPED = r"(?<![\\&])(?<!&amp;)"
_OPTION = re.compile(r"\s*(?:(?P<right>=)|%(?P<percent>-?\d+(?:[.,]\d*)?)%)?(?P<text>.*)", re.S)


def moodle_drafts(text: str, name: str, found: Findings) -> Iterator[Draft]:
    """Yield each cloze question whose gaps are all typed, with its name as id."""
    try:
        quiz = ElementTree.fromstring(text.lstrip())
    except (ParseError, DefusedXmlException) as error:
        raise InputError(
            f"{name}: the XML is broken ({error}). Export the questions again as Moodle XML."
        ) from error
    found.note(name, "read as Moodle XML; each cloze question is a passage.")
    for question in quiz.iter("question"):
        id_ = question.findtext("name/text", "").strip()
        where = f"{name}, question {quoted(id_)}"
        markup = _LETTER_COUNT.sub("", question.findtext("questiontext/text", ""))
        is_plain = question.find("questiontext[@format='plain_text']") is not None
        markup = markup if is_plain else _STYLE.sub("", markup)
        gaps = _SUBQUESTION.findall(markup)
        kinds = {kind for kind, _ in gaps}
        if question.get("type") in ("category", "description"):
            continue
        if question.get("type") != "cloze" or kinds - _SHORT_ANSWER - _CASE_SENSITIVE:
            found.warn(where, "skipped, as it is not a cloze question with typed answers.")
            continue
        keys, rules = [], {}
        for number, (kind, body) in enumerate(gaps, start=1):
            key, patterns = _key(body, f"{where}, gap {number}", found)
            keys.append(key)
            if patterns or kind in _CASE_SENSITIVE:
                rules[number] = Rule(kind in _CASE_SENSITIVE, patterns)
        if len(_OPENING.findall(markup)) != len(gaps):
            found.fault(where, "a gap is broken. Write each one as {1:SHORTANSWER:=ending}.")
        markup = _SUBQUESTION.sub(GAP, markup)
        markup = html.escape(markup).replace("\n", "<br>") if is_plain else markup
        yield Draft(id_, where, text_of_html(markup), keys, rules=rules)


def _key(body: str, where: str, found: Findings) -> tuple[list[str], tuple[tuple[str, bool], ...]]:
    """Return the plain endings with full marks, and `Rule.patterns` if a wildcard has them."""
    endings, patterns, is_wild = [], [], False
    for written in re.split(f"{_UNESCAPED}~", body):
        if "#≈ " in written:  # a slip that a lenient export forgives is no part of the key
            continue
        option = _OPTION.match(re.split(f"{_UNESCAPED}#", written)[0])
        assert option  # every part of the pattern is optional
        percent = 100 if option["right"] else float((option["percent"] or "0").replace(",", "."))
        # Moodle takes the backslash off }, # and *, and leaves it before anything else.
        pieces = re.split(r"(?<!\\)\*+", _decoded(option["text"]))
        pieces = [re.sub(r"\\([}#*])", r"\1", piece) for piece in pieces]
        patterns.append((".*".join(map(re.escape, pieces)), percent >= 100))
        if percent >= 100:
            endings += pieces if len(pieces) == 1 else []
            is_wild |= len(pieces) > 1
        elif percent > 0:
            ending = quoted("*".join(pieces))
            found.warn(where, f"{ending} earns part marks in Moodle, and none here.")
    return endings, tuple(patterns) if is_wild else ()


_BLANK = re.compile(r"(?<!\*)\*([^*]+)\*")


def h5p_drafts(text: str, name: str, join_blocks: bool, found: Findings) -> Iterator[Draft]:
    """Yield each text block as a passage without an id, or each exercise's blocks as one."""
    try:
        exercises = list(_exercises(json.loads(text)))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: the JSON is broken ({error}). Export it again.") from error
    if join_blocks:
        exercises = [(["".join(f"<div>{b}</div>" for b in own)], case) for own, case in exercises]
    unit = "exercise" if join_blocks else "text block (see --join-blocks)"
    found.note(name, f"read as H5P; each {unit} is a passage.")
    blocks = ((_STYLE.sub("", block), case) for own, case in exercises for block in own)
    for number, (block, minds_case) in enumerate(blocks, start=1):
        where = f"{name}, block {number}"
        keys = [
            [ending.strip() for ending in _decoded(blank).split(":")[0].split("/")]
            for blank in _BLANK.findall(block)
        ]
        rules = {gap: Rule(minds_case=True) for gap in range(1, len(keys) + 1) if minds_case}
        markup = _BLANK.sub(GAP, block)
        if stray := re.search(r".{0,15}(?<!\*)\*(?!\*).{0,15}", markup):
            context = stray[0].replace(GAP, "…")
            found.fault(where, f"an asterisk has no partner in {context!r}. Write a gap as ma*ny*.")
        if keys:
            yield Draft("", where, text_of_html(markup), keys, rules=rules)
        else:
            found.warn(where, "skipped, as it has no gaps.")


def _exercises(content: object) -> Iterator[tuple[list[str], bool]]:
    """Find each exercise's blocks and whether it minds case, also in a question set or column."""
    if isinstance(content, dict):
        blocks = content.get("questions")
        if isinstance(blocks, list) and blocks and all(isinstance(b, str) for b in blocks):
            behaviour = content.get("behaviour")
            yield blocks, isinstance(behaviour, dict) and behaviour.get("caseSensitive") is True
        content = list(content.values())
    if isinstance(content, list):
        for part in content:
            yield from _exercises(part)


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
