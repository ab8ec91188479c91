"""How much a study's files may hold. Each limit lies well above real use."""

from ctestlab.errors import InputError

MEGABYTE = 1_000_000

CSV_BYTES = 1_000 * MEGABYTE
WORKBOOK_BYTES = 500 * MEGABYTE  # unpacked
DOCUMENT_BYTES = 100 * MEGABYTE  # XML, JSON and plain text
ROWS = 20_000_000
COLUMNS = 100_000
CELLS = 100_000_000
SHEET_CELLS = 30_000_000  # a workbook's cells take far more memory than a CSV file's
PASSAGE_CHARACTERS = 20_000
PASSAGES = 100_000


def refuse_beyond(limit: int, size: int, unit: str, where: str, remedy: str) -> None:
    """Raise an `InputError` if the size is over the limit."""
    if size > limit:
        raise InputError(f"{where}: {size:,} {unit} is over the limit of {limit:,}. {remedy}")
