"""docs/python.md lists what exists, and all that the chapters use."""

import ast
import importlib
import re

import pytest

import ctestlab
from ctestlab.book.sources import PACKAGES, ROOT, chapter_names, code_cells, read_chapter

PAGE = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
LISTED = [
    (module, name)
    for module, names in re.findall(r"^\| `([\w.]+)` \|(.*?)\|", PAGE, re.MULTILINE)
    for name in re.findall(r"`(\w+)`", names)
]
MODULES = {module for module, _ in LISTED}


def unlisted(code):
    nodes, imported = list(ast.walk(ast.parse(code))), {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            imported |= {own.asname or own.name: start + own.name for own in node.names}
    used = set(imported.values())
    for node in nodes:
        if isinstance(node, ast.Attribute) and imported.get(ast.unparse(node.value)) in MODULES:
            used.add(f"{imported[ast.unparse(node.value)]}.{node.attr}")
    ours = {name for name in used if name.partition(".")[0] in PACKAGES}
    ours -= MODULES | {".".join(pair) for pair in LISTED}
    return sorted(name for name in ours if not name.startswith("ctestlab.experiments"))


def test_it_opens_with_the_names_of_the_package():
    first = LISTED[: len(ctestlab.__all__)]
    assert sorted(first) == [("ctestlab", name) for name in sorted(ctestlab.__all__)]


def test_every_listed_name_exists():
    assert [own for own in LISTED if not hasattr(importlib.import_module(own[0]), own[1])] == []


@pytest.mark.parametrize("name", chapter_names())
def test_a_chapter_uses_only_listed_names(name):
    assert unlisted("\n".join(cell.source for cell in code_cells(read_chapter(name)))) == []


def test_an_unlisted_import_or_attribute_is_found():
    code = "import lltm as m\nfrom ctestlab.report import tables\nm.fit, m.tensors"
    assert unlisted(code) == ["ctestlab.report.tables", "lltm.tensors"]
