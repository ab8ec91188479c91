"""The book's Sphinx extension: mathematics as MathML, which needs no script, and citations."""

from dataclasses import dataclass, field
from functools import partial

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator
from sphinxcontrib.bibtex.plugin import register_plugin
from sphinxcontrib.bibtex.style.referencing import BracketStyle
from sphinxcontrib.bibtex.style.referencing.author_year import AuthorYearReferenceStyle

_round = partial(BracketStyle, left="(", right=")", sep="; ")


@dataclass
class _RoundBrackets(AuthorYearReferenceStyle):
    """Square brackets are the book's mark of an interval."""

    bracket_parenthetical: BracketStyle = field(default_factory=_round)
    bracket_textual: BracketStyle = field(default_factory=_round)


def setup(app: Sphinx) -> dict[str, bool]:
    """Register what ``html_math_renderer`` and ``bibtex_reference_style`` select."""
    register_plugin("sphinxcontrib.bibtex.style.referencing", "author_year_round", _RoundBrackets)
    app.add_html_math_renderer("mathml", (_inline, None), (_block, None))
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _inline(writer: HTML5Translator, node: nodes.math) -> None:
    writer.body.append(convert(node.astext()))
    raise nodes.SkipNode


def _block(writer: HTML5Translator, node: nodes.math_block) -> None:
    writer.body.append(writer.starttag(node, "div", CLASS="equation"))
    writer.body.append(convert(node.astext(), display="block") + "</div>")
    raise nodes.SkipNode
