"""Read ids, numbers, dates and levels as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Collection
from datetime import datetime, timedelta
from functools import cache

import dateutil.parser

LEVELS = ("A1", "A2", "B1", "B2", "C1", "C2")
_UNKNOWN = {"", "na", "n/a", "nan", "null", "none", "-", "–", ".", "?", "#n/a", "#nv"}
_MISSING_CODE = re.compile(r"([-−]\d{1,4}|9{2,4}|9{1,3}[678]|7{2,4}|8{2,4})([.,]0+)?")
_LEVEL = r"([ABC][12])(?:\+|\.[12])?"
_DAY_AND_MONTH = re.compile(r"(\d\d?)[/-](\d\d?)[/-]\d\d")
_TIME = re.compile(r"\s*\d{1,4}[./-]\d\d?[./-]\d{1,4}[,T ]+\d\d?[:.]\d\d")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_MONTH_LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt", "pl", "sv", "ru")


def tidy_id(cell: str) -> str:
    """Remove outer spaces, and compose accents that were stored apart from their letters."""
    return with_plain_line_ends(unicodedata.normalize("NFC", cell).strip())


def with_plain_line_ends(text: str) -> str:
    """Write the line ends of Windows and old Macs as everyone else does."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def is_unknown(cell: str) -> bool:
    """Say whether a cell that should hold a number, date or level says that there is none."""
    return cell.strip().lower() in _UNKNOWN


def is_code(cell: str) -> bool:
    """Say whether a cell is one of the usual codes for a missing value, such as -99 or 999."""
    return _MISSING_CODE.fullmatch(cell.strip()) is not None


def is_missing(cell: str) -> bool:
    """Say whether a cell that should hold a mark or a score is unknown, or a code."""
    return is_unknown(cell) or is_code(cell)


def is_time(cell: str) -> bool:
    """Say whether a cell is a date with a time of day, as a form stamps each response."""
    return _TIME.match(cell) is not None


def whole_number(cell: str) -> int:
    """Read ``3``, ``3.0`` or ``3,0``. Anything but a whole number from 0 up gives -1."""
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return -1
    return int(number) if number.is_integer() and 0 <= number < 1e9 else -1


def level(cell: str) -> str | None:
    """Read ``b1`` as B1 and ``B1-B2`` as B1/B2. ``B1+`` and ``B1.2`` lie within B1."""
    if is_unknown(cell):
        return ""
    written = unicodedata.normalize("NFKC", cell).upper().replace(" ", "")
    match = re.fullmatch(rf"{_LEVEL}(?:[/–-]{_LEVEL})?\.?", written)
    return "/".join(filter(None, match.groups())) if match else None


def decimal_mark(cells: Collection[str]) -> str | None:
    """Return ``point`` or ``comma``, or None if the cells could be read both ways."""
    commas = [cell for cell in cells if "," in cell]
    if any(number(cell, "point") is None and number(cell, "comma") is not None for cell in commas):
        return "comma"
    proves_point = any(
        number(cell, "comma") is None and number(cell, "point") is not None for cell in cells
    )
    undecided = any(number(cell, "comma") is not None for cell in commas)
    return None if undecided and not proves_point else "point"


def number(cell: str, decimal: str) -> float | None:
    """Read a finite number. The mark that is not the decimal one may only group thousands."""
    mark, grouping = (",", ".") if decimal == "comma" else (".", ",")
    written = unicodedata.normalize("NFKC", cell).strip().replace("−", "-").removesuffix("%")
    whole = rf"\d*|[1-9]\d{{0,2}}(?:[{grouping} '’]\d{{3}})+"
    if not re.fullmatch(rf"[+-]?(?:{whole})(?:[{mark}]\d*)?(?:[eE][+-]?\d+)? ?", written):
        return None
    try:
        value = float(re.sub(f"[{grouping} '’]", "", written).replace(mark, "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def date_order(cells: Collection[str]) -> str | None:
    """Return ``day-first`` or ``month-first``, or None if the dates allow both or neither."""
    matches = filter(None, (_DAY_AND_MONTH.match(cell.strip()) for cell in cells))
    pairs = [(int(match[1]), int(match[2])) for match in matches]
    day_first = any(first > 12 for first, _ in pairs)
    month_first = any(second > 12 for _, second in pairs)
    if day_first == month_first and any(first != second for first, second in pairs):
        return None
    return "month-first" if month_first else "day-first"


def is_day_and_month(cell: str) -> bool:
    """Say whether a date is written like ``01/02/2024``, whose order must be known."""
    return _DAY_AND_MONTH.match(cell.strip()) is not None


def date(cell: str, order: str) -> datetime | None:
    """Read a date, with its local time if it has one. Months may be named in ten languages."""
    written = unicodedata.normalize("NFKC", cell).strip()
    if re.fullmatch(r"\d{5}([.,]\d+)?", written):
        days = float(written.replace(",", "."))
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(days * 86400))
    try:
        moment = datetime.fromisoformat(written)
    except ValueError:
        moment = _spelt_date(written, order)
    return moment.replace(tzinfo=None) if 1900 <= moment.year < 2200 else None


def _spelt_date(written: str, order: str) -> datetime:
    """Give the year 1 to what is no date, or has no year."""
    day_first = order == "day-first" and not re.match(r"\d{4}", written)
    english = re.sub(r"[^\W\d_]{2,}\.?", _in_english, written[:100])
    try:
        return dateutil.parser.parse(english, default=datetime.min, dayfirst=day_first)
    except (ValueError, OverflowError):
        return datetime.min


def _in_english(word: re.Match[str]) -> str:
    """Translate a month, and drop weekdays and words such as ``de`` or ``Uhr``."""
    key = word[0].rstrip(".").lower()
    return f" {key if key in ('am', 'pm') else _months().get(key, '')} "


@cache
def _months() -> dict[str, str]:
    from babel.dates import get_month_names

    english = get_month_names("abbreviated", locale="en")
    return {
        name.rstrip(".").lower(): english[month]
        for language in reversed(_MONTH_LANGUAGES)
        for width in ("wide", "abbreviated")
        for month, name in get_month_names(width, locale=language).items()
    }
