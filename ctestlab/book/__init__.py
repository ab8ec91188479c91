"""Execute the chapters and render them: as a site, or as one self-contained page."""

from ctestlab.book.build import build_book
from ctestlab.book.chapters import execute_chapters
from ctestlab.book.execution import ChapterError
from ctestlab.book.parameters import book_parameters
from ctestlab.book.single_page import single_page

__all__ = ["ChapterError", "book_parameters", "build_book", "execute_chapters", "single_page"]
