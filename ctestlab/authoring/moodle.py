"""Tests as Moodle XML: a cloze question for each passage."""

import html
import re
from collections.abc import Mapping
from xml.etree import ElementTree

from ctestlab.authoring.booklets import by_booklet
from ctestlab.authoring.ctests import CTest
from features.passages import Gap, Passage

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# A brace could open a gap, and HTML or XML would swallow the others.
_AS_NUMBER = re.compile("[{}\x00-\x09\x0b-\x1f]")


def moodle_xml(tests: Mapping[str, CTest]) -> bytes:
    """Return a file for Moodle's question bank, with a category for each booklet."""
    quiz = ElementTree.Element("quiz")
    for number, booklet in by_booklet(tests).items():
        if number is not None:
            category = ElementTree.SubElement(quiz, "question", type="category")
            _add_text(category, "category", f"$course$/top/C-test booklet {number}")
        for passage_id, test in booklet.items():
            question = ElementTree.SubElement(quiz, "question", type="cloze")
            _add_text(question, "name", passage_id)
            _add_text(question, "questiontext", _question_text(test.passage), format="html")
    ElementTree.indent(quiz)
    return ElementTree.tostring(quiz, "UTF-8", xml_declaration=True) + b"\n"


def _add_text(parent: ElementTree.Element, tag: str, text: str, **attributes: str) -> None:
    holder = ElementTree.SubElement(parent, tag, attributes)
    ElementTree.SubElement(holder, "text").text = _NOT_IN_XML.sub("\ufffd", text)


def _question_text(passage: Passage) -> str:
    gaps = [_as_html(gap.prefix) + _subquestion(gap) for gap in passage.gaps]
    stretches = map(_as_html, passage.stretches())
    return "<p>" + "".join(a + b for a, b in zip(stretches, [*gaps, ""], strict=True)) + "</p>"


def _as_html(text: str) -> str:
    escaped = _AS_NUMBER.sub(lambda found: f"&#{ord(found[0])};", html.escape(text, quote=False))
    spaced = re.sub("(?<= ) ", "&nbsp;", escaped)
    return spaced.replace("\n\n", "</p><p>").replace("\n", "<br>")


def _subquestion(gap: Gap) -> str:
    """Accept what our own scoring does: the ending or the whole word, with either apostrophe."""
    # Of a prefix such as "well-kn", a reader could not tell how much belongs to the whole word.
    words = [gap.prefix + ending for ending in gap.endings if gap.prefix.isalnum()]
    answers = [*gap.endings, *words]
    answers += [re.sub("['’]", mark, answer) for answer in answers for mark in "'’"]
    escaped = [
        re.sub(r"[}#~*\\]", r"\\\g<0>", html.escape(answer, quote=False))
        for answer in dict.fromkeys(answers)
    ]
    return "{1:SHORTANSWER:" + "~".join(f"={answer}" for answer in escaped) + "}"
