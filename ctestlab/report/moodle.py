"""Booklets as Moodle XML: the instructions, then a cloze question for each passage."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, islice, product
from xml.etree import ElementTree

from ctestlab.errors import InputError
from ctestlab.report.booklet import Booklet, Front, Layout
from features.languages import Language, get_language
from features.marking import right_but_for_accents
from features.passages import Gap, Passage

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# A brace could open a gap, and HTML or XML would swallow the others.
_AS_NUMBER = re.compile("[{}\x00-\x09\x0b-\x1f]")
_NARROWEST_BOX = 12  # characters, where a box must not show how many are missing
# What a phone or a keyboard may give in the place of one character of the key.
_KEYSTROKES = [*"'’‘ʼ`´′-–−àáâãäåçèéêëìíîïñòóôõöøùúûüýÿdilo", "ae", "oe", "ue", "ss", "aa"]
_MOST_SPELLINGS = 500  # of one answer, nearest first; only five accents or more can pass it


def moodle_xml(booklets: Sequence[Booklet], layout: Layout) -> bytes:
    """Return a file for Moodle's question bank, with a category for each numbered booklet."""
    language = get_language(layout.language)
    keys = {gap: _key(gap, layout.marking == "lenient") for b in booklets for gap in b.gaps}
    longest = max(len(answer) for key in keys.values() for answer in key)
    width = None if layout.shows_length else max(_NARROWEST_BOX, longest)
    quiz = ElementTree.Element("quiz")
    for booklet in booklets:
        if booklet.number is not None:
            name = f"{layout.title or 'C-test'} booklet {booklet.number}"
            category = ElementTree.SubElement(quiz, "question", type="category")
            # One slash would begin a subcategory.
            _add_text(category, "category", f"$course$/top/{name.replace('/', '//')}")
        front = layout.front(booklet, typed=True)
        _add_question(quiz, "description", front.heading, _front(front, layout, language))
        for passage_id, passage in booklet.passages.items():
            unscored = booklet.unscored.get(passage_id, ())
            boxes = [
                _box(gap, keys[gap], int(number not in unscored), width)
                for number, gap in enumerate(passage.gaps, start=1)
            ]
            _add_question(quiz, "cloze", passage_id, f"<p>{_text(passage, language, boxes)}</p>")
    ElementTree.indent(quiz)
    return ElementTree.tostring(quiz, "UTF-8", xml_declaration=True) + b"\n"


def _add_question(quiz: ElementTree.Element, kind: str, name: str, markup: str) -> None:
    question = ElementTree.SubElement(quiz, "question", type=kind)
    _add_text(question, "name", name)
    _add_text(question, "questiontext", markup, format="html")


def _add_text(parent: ElementTree.Element, tag: str, text: str, **attributes: str) -> None:
    holder = ElementTree.SubElement(parent, tag, attributes)
    ElementTree.SubElement(holder, "text").text = _NOT_IN_XML.sub("\ufffd", text)


def _front(front: Front, layout: Layout, language: Language) -> str:
    def blank(gap: Gap) -> str:
        return "______" + _count(gap) * layout.shows_length

    def solved(gap: Gap) -> str:
        return f"<b>{_as_html(gap.endings[0])}</b>"

    paragraphs, wording = list(map(_as_html, front.instructions)), language.wording
    if front.example:
        paragraphs += [
            f"<i>{label}</i><br>{_text(front.example, language, map(ending, front.example.gaps))}"
            for label, ending in ((wording.example_label, blank), (wording.solution_label, solved))
        ]
    body = "".join(f"<p>{text}</p>" for text in [*paragraphs, front.time_limit] if text)
    return f"<h3>{_as_html(front.heading)}</h3>{body}"


def _text(passage: Passage, language: Language, endings: Iterable[str]) -> str:
    gaps = [_as_html(gap.prefix) + own for gap, own in zip(passage.gaps, endings, strict=True)]
    stretches = map(_as_html, replace(passage, text=language.typeset(passage.text)).stretches())
    return "".join(a + b for a, b in zip(stretches, [*gaps, ""], strict=True))


def _as_html(text: str) -> str:
    escaped = _AS_NUMBER.sub(lambda found: f"&#{ord(found[0])};", html.escape(text, quote=False))
    spaced = re.sub("(?<= ) ", "&nbsp;", escaped)
    return spaced.replace("\n\n", "</p><p>").replace("\n", "<br>")


def _key(gap: Gap, lenient: bool) -> dict[str, str]:
    """List what our own marking accepts, since Moodle compares letter by letter.

    A stand-in for an answer comes with the right spelling, as feedback. Our reader skips those.
    """
    answers = [start + ending for start in reversed(gap.starts) for ending in gap.endings]
    answers += [re.sub("['’]", mark, answer) for answer in answers for mark in "'’"]
    key = dict.fromkeys(answers, "")
    for answer in answers:
        for typed in islice(_spellings(answer, lenient), _MOST_SPELLINGS):
            key.setdefault(typed, answer)
    return key


def _spellings(answer: str, lenient: bool) -> Iterator[str]:
    """Yield the other ways to type an answer: each character's usual stand-in, then any."""
    others = [_stand_ins(character, lenient) for character in answer]
    yield from map(
        "".join, product(*([own, *more[:1]] for own, more in zip(answer, others, strict=True)))
    )
    places = [place for place, own in enumerate(others) if own]
    for number in range(1, len(places) + 1):
        for changed in combinations(places, number):
            options = (others[at] if at in changed else [own] for at, own in enumerate(answer))
            yield from map("".join, product(*options))


@cache
def _stand_ins(character: str, lenient: bool) -> list[str]:
    gap, bare = Gap(0, "", (character,)), unicodedata.normalize("NFD", character)[0]
    return [
        typed
        for typed in dict.fromkeys([bare, *_KEYSTROKES])
        if typed.lower() != character.lower()
        and (gap.accepts(typed) or (lenient and right_but_for_accents(gap, typed)))
    ]


def _box(gap: Gap, key: Mapping[str, str], marks: int, width: int | None) -> str:
    """Write a gap's box with the number of missing letters, or else as wide as every other box.

    Moodle makes a box as wide as the longest answer listed for it, right or wrong, and up to 15%
    wider at random. So one long wrong answer hides the length of the right ones.
    """
    options = [
        "=" + _escaped(answer).replace("*", r"\*") + (f"#≈ {_escaped(right)}" if right else "")
        for answer, right in key.items()
    ]
    padding, count = (["%0%" + "_" * width], "") if width else ([], _count(gap))
    return f"{{{marks}:SHORTANSWER:{'~'.join([*options, *padding])}}}{count}"


def _escaped(answer: str) -> str:
    """Moodle takes the backslash off } and # only. A space, which it trims, guards the end."""
    if "~" in answer:
        raise InputError(
            f"The answer {answer!r} has a ~, at which Moodle would cut it in two. Take it out of "
            "the key."
        )
    escaped = re.sub("[}#]", r"\\\g<0>", html.escape(answer, quote=False))
    return escaped + " " * answer.endswith(("\\", "&"))


def _count(gap: Gap) -> str:
    """By this class, our reader of Moodle files knows that the number is no part of the text."""
    return f'<sub class="missing-letters">({len(gap.endings[0])})</sub>'
