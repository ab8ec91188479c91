"""Turn an executed chapter's MyST prose into plain Markdown, for pages made without Sphinx."""

import ast
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from nbformat import NotebookNode
from pybtex.database import Entry, parse_file
from tabulate import tabulate

from ctestlab.book.execution import ChapterError
from ctestlab.book.sources import code_cells, syntax_tree

_GLUE = "application/papermill.record/text/plain"
_ROLE = re.compile(r"\{([\w:-]+)\}`([^`]+)`")
_DIRECTIVE = re.compile(r"^(`{3,}|:{3,})\{([\w-]+)\} *([^\n]*)\n(.*?)^\1 *$", re.M | re.S)
_OPTION_OR_TARGET = re.compile(r"^(:[\w-]+:.*|\([\w-]+\)=)\n", re.M)
_LINK = re.compile(r"\[([^\[\]]+)\]\((?!https?:|mailto:)([^)\s]+)\)")
_MARKUP = re.compile(r"[\\`*<&|$~{#]|(?<![^\W_])_|_(?![^\W_])|(?<=\])\(|^>")


def escape(text: object) -> str:
    """Write text on one line so that Markdown shows it as it is."""
    return _MARKUP.sub(lambda mark: "\\" + mark[0], " ".join(str(text).split()))


def table(rows: Iterable[Iterable[object]], headers: Iterable[str]) -> str:
    """Write a Markdown table whose cells stay text."""
    cells = [[escape(value) for value in row] for row in rows]
    return tabulate(cells, [escape(name) for name in headers], "github", disable_numparse=True)


def title(notebook: NotebookNode) -> str:
    """Return the chapter's first heading."""
    return notebook.cells[0].source.partition("# ")[2].partition("\n")[0].strip()


def shown_html(cell: NotebookNode) -> list[str]:
    """Return what a code cell showed through `ctestlab.chapter`."""
    shown = (output.get("data", {}) for output in cell.get("outputs", []))
    return [data["text/html"] for data in shown if "text/html" in data]


def glued(notebook: NotebookNode) -> dict[str, str]:
    """Return the values that the chapter glued, by name."""
    return {
        output.metadata.scrapbook.name: _unquoted(output.data[_GLUE])
        for cell in code_cells(notebook)
        for output in cell.outputs
        if _GLUE in output.get("data", {})
    }


class Prose:
    """Resolves glue, citations and links in chapters' prose; ``cited`` gathers the works."""

    def __init__(self, root: Path) -> None:
        self._works = parse_file(root / "book" / "references.bib").entries
        self.cited: dict[str, Entry] = {}

    def resolve(self, text: str, glue: Mapping[str, str], link: Callable[[str], str | None]) -> str:
        """Return plain Markdown with headings one level lower.

        ``link`` maps an address within the book to its new one, or to None to keep only the text.
        """

        def relink(match: re.Match[str]) -> str:
            return f"[{match[1]}]({address})" if (address := link(match[2])) else match[1]

        text = _DIRECTIVE.sub(_directive, _OPTION_OR_TARGET.sub("", text))
        text = re.sub(r"^(?=#+ )", "#", _LINK.sub(relink, text), flags=re.M)
        return _ROLE.sub(lambda match: self._role(match[1], match[2], glue), text)

    def _role(self, role: str, content: str, glue: Mapping[str, str]) -> str:
        if role.startswith("glue"):
            if content not in glue:
                raise ChapterError(
                    f"A chapter quotes {content!r} but did not glue it on this data."
                )
            return escape(glue[content])
        if role.startswith("cite"):
            works = [self._cite(key.strip()) for key in content.split(",")]
            if role == "cite:t":
                return "; ".join(f"{authors} ({year})" for authors, year in works)
            return "(" + "; ".join(f"{authors}, {year}" for authors, year in works) + ")"
        return f"${content}$" if role == "math" else re.sub(r"\s*<[^>]*>$", "", content)

    def _cite(self, key: str) -> tuple[str, str]:
        if key not in self._works:
            raise ChapterError(f"A chapter cites {key!r}, which book/references.bib lacks.")
        work = self.cited[key] = self._works[key]
        names = [" ".join(person.last_names).strip("{}") for person in work.persons["author"]]
        authors = f"{names[0]} et al." if len(names) > 2 else " and ".join(names)
        return authors, work.fields["year"]


def _unquoted(literal: str) -> str:
    (statement,) = syntax_tree(literal).body
    assert isinstance(statement, ast.Expr)
    return str(ast.literal_eval(statement.value))


def _directive(match: re.Match[str]) -> str:
    """Write mathematics as such, and any admonition as a quotation."""
    _, name, heading, body = match.groups()
    if name == "math":
        return f"$$\n{body.strip()}\n$$"
    lines = [f"**{heading or name.capitalize()}**", "", *body.strip().splitlines()]
    return "\n".join(f"> {line}".rstrip() for line in lines)
