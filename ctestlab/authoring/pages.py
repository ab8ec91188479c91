"""The printable test, which holds no answers, and its separate key."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from html import escape
from pathlib import Path

from ctestlab.authoring.booklets import booklet_means, by_booklet
from ctestlab.authoring.ctests import CTest
from features.passages import Gap, Passage

_STYLE = Path(__file__).with_name("pages.css")
_INSTRUCTIONS = (
    "Some words in each text have lost their ending. Write the missing letters, one in each blank. "
    "An apostrophe counts as a letter."
)
_LOOSE_INSTRUCTIONS = " Where another word fits, it may be shorter or longer."
# A long line that ends without a blank one was broken by an editor, not by its author.
_WRAPPED = re.compile(r"(?<=[^\n]{50})\n(?!\n)")


def question_page(tests: Mapping[str, CTest]) -> str:
    """Return the page that people write on. Texts are numbered, since an id may give a hint."""
    sheets = []
    for number, booklet in by_booklet(tests).items():
        gaps = [gap for test in booklet.values() for gap in test.passage.gaps]
        loose = any(len(set(map(len, gap.endings))) > 1 for gap in gaps)
        texts = [
            f"<section><h2>Text {place}</h2>{_paragraphs(test.passage, _blank)}</section>"
            for place, test in enumerate(booklet.values(), start=1)
        ]
        sheets.append(
            f"<h1>{_title('C-test', number)}</h1>"
            '<p class="fields"><span>Name</span><span>Date</span></p>'
            f"<p>{_INSTRUCTIONS}{_LOOSE_INSTRUCTIONS * loose}</p>{''.join(texts)}"
        )
    return _document("C-test", "test", sheets)


def key_page(tests: Mapping[str, CTest]) -> str:
    """Return the marker's page: the texts filled in, then each gap's answers and error rate."""
    sheets, means = [], booklet_means(tests)
    for number, booklet in by_booklet(tests).items():
        order = next(iter(booklet.values())).order
        texts = [
            _key_section(place, passage_id, test)
            for place, (passage_id, test) in enumerate(booklet.items(), start=1)
        ]
        sheets.append(
            f"<h1>{_title('Key to the C-test', number)}</h1>"
            f"<p>One mark for each of {sum(len(test.gaps) for test in booklet.values())} gaps. "
            f"We predict {means[number]:.0%} wrong answers. Percentages are predictions from the "
            f"text alone, for learners {order.ability:+g} logits from a mostly B2 to C1 group, "
            f"with first language “{escape(order.first_language)}”.</p>{''.join(texts)}"
        )
    return _document("Key to the C-test", "key", sheets)


def _key_section(place: int, passage_id: str, test: CTest) -> str:
    rows = [
        f"<li><span>{' / '.join(_filled(gap, ending) for ending in gap.endings)}</span> "
        f"<small>{rate:.0%}</small></li>"
        for gap, rate in zip(test.passage.gaps, test.gaps["error_rate"], strict=True)
    ]
    notes = "".join(f'<p class="note">{escape(note)}</p>' for note in test.notes)
    return (
        f"<section><h2>Text {place} <small>{escape(passage_id)}, {test.error_rate:.0%} wrong"
        f"</small></h2>{_paragraphs(test.passage, lambda gap: _filled(gap, gap.endings[0]))}"
        f"<ol>{''.join(rows)}</ol>{notes}</section>"
    )


def _blank(gap: Gap) -> str:
    return f'{escape(gap.prefix)}<span class="blank">{"<i>_</i>" * len(gap.endings[0])}</span>'


def _filled(gap: Gap, ending: str) -> str:
    return f"{escape(gap.prefix)}<b>{escape(ending)}</b>"


def _paragraphs(passage: Passage, show: Callable[[Gap], str]) -> str:
    flowing = replace(passage, text=_WRAPPED.sub(" ", passage.text))
    gaps = [
        f'<span class="gap" data-number="{number}">{show(gap)}</span>'
        for number, gap in enumerate(passage.gaps, start=1)
    ]
    parts = zip(map(escape, flowing.stretches()), [*gaps, ""], strict=True)
    text = "".join(stretch + gap for stretch, gap in parts)
    return "".join(f'<p class="text">{lines}</p>' for lines in re.split(r"\n\s*\n", text))


def _title(title: str, booklet: int | None) -> str:
    return title if booklet is None else f"{title}, booklet {booklet}"


def _document(title: str, kind: str, sheets: list[str]) -> str:
    articles = "\n".join(f"<article>{sheet}</article>" for sheet in sheets)
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}</title>\n<style>\n{_STYLE.read_text('utf-8')}</style></head>\n"
        f'<body class="{kind}">\n{articles}\n</body></html>\n'
    )
