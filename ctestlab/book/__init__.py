"""Execute the chapters and render them as a site."""

from ctestlab.book.build import build_book
from ctestlab.book.chapters import execute_chapters
from ctestlab.book.execution import ChapterError
from ctestlab.book.parameters import book_parameters

__all__ = ["ChapterError", "book_parameters", "build_book", "execute_chapters"]
