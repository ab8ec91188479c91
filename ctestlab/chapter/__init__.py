"""What every notebook uses to show its results, so that all chapters look alike."""

from ctestlab.chapter.figures import PALETTE, new_figure, show_figure
from ctestlab.chapter.passages import show_shaded
from ctestlab.chapter.prose import begin, by_sign, interval, note, say, show_html, show_table

__all__ = [
    "PALETTE",
    "begin",
    "by_sign",
    "interval",
    "new_figure",
    "note",
    "say",
    "show_figure",
    "show_html",
    "show_shaded",
    "show_table",
]
