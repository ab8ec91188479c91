"""Passages from the cloze questions of a Moodle XML export."""

import html
import re
from collections.abc import Iterator
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException, ElementTree

from ctestlab.errors import InputError
from ctestlab.study.findings import Findings, quoted
from ctestlab.study.passages.draft import GAP, Draft, decoded, text_of_html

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
        markup = question.findtext("questiontext/text", "")
        gaps = _SUBQUESTION.findall(markup)
        kinds = {kind for kind, _ in gaps}
        if question.get("type") in ("category", "description"):
            continue
        if question.get("type") != "cloze" or kinds - _SHORT_ANSWER - _CASE_SENSITIVE:
            found.warn(where, "skipped, as it is not a cloze question with typed answers.")
            continue
        if kinds & _CASE_SENSITIVE:
            found.warn(where, "Moodle minds letter case here; these scores do not.")
        keys = [_key(body, f"{where}, gap {n}", found) for n, (_, body) in enumerate(gaps, 1)]
        if len(_OPENING.findall(markup)) != len(gaps):
            found.fault(where, "a gap is broken. Write each one as {1:SHORTANSWER:=ending}.")
        markup = _SUBQUESTION.sub(GAP, _LETTER_COUNT.sub("", markup))
        if question.find("questiontext[@format='plain_text']") is not None:
            markup = html.escape(markup).replace("\n", "<br>")
        yield Draft(id_, where, text_of_html(markup), keys)


def _key(body: str, where: str, found: Findings) -> list[str]:
    """Return the options that earn full marks."""
    endings = []
    for written in re.split(f"{_UNESCAPED}~", body):
        if "#≈ " in written:  # a slip that a lenient export forgives is no part of the key
            continue
        option = _OPTION.match(re.split(f"{_UNESCAPED}#", written)[0])
        assert option  # every part of the pattern is optional
        percent = 100 if option["right"] else float((option["percent"] or "0").replace(",", "."))
        ending = re.sub(r"\\([}#~*/\"\\])", r"\1", decoded(option["text"]))
        if percent > 0 and re.search(r"(?<!\\)\*", option["text"]):
            found.warn(where, f"the wildcard {quoted(ending)} is left out of the key.")
        elif percent >= 100:
            endings.append(ending)
        elif percent > 0:
            found.warn(where, f"{quoted(ending)} earns part marks in Moodle, and none here.")
    return endings
