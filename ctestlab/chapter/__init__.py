"""What every notebook uses to show its results, so that all chapters look alike."""

from ctestlab.chapter.figures import PALETTE, new_figure, show_figure
from ctestlab.chapter.prose import begin, interval, note, say, show_html, show_table

__all__ = [
    "PALETTE",
    "begin",
    "interval",
    "new_figure",
    "note",
    "say",
    "show_figure",
    "show_html",
    "show_table",
]
