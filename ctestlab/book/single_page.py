"""Executed chapters as one HTML page that needs no other file and no network."""

import html
import re
from collections.abc import Mapping
from pathlib import Path

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from pybtex.style.formatting.plain import Style

from ctestlab.book import markdown
from ctestlab.book.sources import ROOT

_PAGE = """<!DOCTYPE html>
<html lang="en-GB">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}
.scroll {{ max-height: 64rem; }} /* room for all the gaps of a passage */
</style>
</head>
<body class="ctestlab-page">
<header><h1>{title}</h1>{summary}</header>
<nav aria-label="Contents"><ol>{contents}</ol></nav>
<main>
{sections}
</main>
</body>
</html>
"""


def single_page(
    notebooks: Mapping[str, NotebookNode], title: str, summary: str = "", *, root: Path = ROOT
) -> str:
    """Return the HTML of one page with the executed notebooks' prose and outputs, but no code.

    ``title`` and ``summary``, a paragraph under it, are plain text, as is every glued value.
    """
    prose, renderer = markdown.Prose(root), _renderer()

    def link(address: str) -> str | None:
        chapter = Path(address.partition("#")[0]).stem
        return f"#{chapter}" if chapter in notebooks else None

    contents, sections = [], []
    for name, notebook in notebooks.items():
        glue, parts = markdown.glued(notebook), []
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                parts.append(renderer.render(prose.resolve(cell.source, glue, link)))
            parts += markdown.shown_html(cell)
        heading = renderer.renderInline(markdown.title(notebook))
        body, links = _with_anchors("\n".join(parts), name)
        contents.append(f'<li><a href="#{name}">{heading}</a><ul>{links}</ul></li>')
        sections.append(f'<section id="{name}">\n{body}\n</section>')
    if prose.cited:
        works = Style().format_entries(prose.cited.values())
        listed = "".join(f"<p>{work.text.render_as('html')}</p>\n" for work in works)
        sections.append(f'<section id="references"><h2>References</h2>\n{listed}</section>')
    return _PAGE.format(
        title=html.escape(title),
        summary=f"<p>{html.escape(summary)}</p>" if summary else "",
        style=(root / "book" / "_static" / "ctestlab.css").read_text(encoding="utf-8"),
        contents="".join(contents),
        sections="\n".join(sections),
    )


def _with_anchors(body: str, chapter: str) -> tuple[str, str]:
    """Give each of a chapter's sections an id, and return list items that link to them."""
    links: list[str] = []

    def anchored(heading: re.Match[str]) -> str:
        id_ = f"{chapter}-{len(links) + 1}"
        links.append(f'<li><a href="#{id_}">{heading[1]}</a></li>')
        return f'<h3 id="{id_}">{heading[1]}</h3>'

    return re.sub(r"<h3>(.*?)</h3>", anchored, body), "".join(links)


def _renderer() -> MarkdownIt:
    def mathml(tex: str, options: Mapping[str, bool]) -> str:
        return convert(tex, display="block" if options["display_mode"] else "inline")

    renderer = MarkdownIt("commonmark").enable("table").use(deflist_plugin)
    return renderer.use(dollarmath_plugin, renderer=mathml, double_inline=True)
