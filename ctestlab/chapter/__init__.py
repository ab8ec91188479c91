"""What every notebook uses to show its results, so that all chapters look alike."""

from ctestlab.chapter.exhibits import (
    estimates_table,
    show_ctest,
    show_estimates,
    show_figure,
    show_html,
    show_shaded,
    show_table,
)
from ctestlab.chapter.prose import begin, end, keep, may_quote, note, say, set_up
from ctestlab.figures import PALETTE, estimates_frame, new_figure
from ctestlab.formatting import by_sign, format_value, interval, percent
from ctestlab.study.findings import listed

__all__ = [
    "PALETTE",
    "begin",
    "by_sign",
    "end",
    "estimates_frame",
    "estimates_table",
    "format_value",
    "interval",
    "keep",
    "listed",
    "may_quote",
    "new_figure",
    "note",
    "percent",
    "say",
    "set_up",
    "show_ctest",
    "show_estimates",
    "show_figure",
    "show_html",
    "show_shaded",
    "show_table",
]
