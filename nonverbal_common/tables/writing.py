"""CSV that is safe to open in a spreadsheet, and that the reader gives back as it was."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

# What a spreadsheet would run as a formula, or the reader skip as a comment.
ACTIVE = re.compile(r"'*[=+\-@#]")
SIGNED_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)", re.ASCII)


def csv_bytes(header: Sequence[str] | None, rows: Iterable[Iterable[object]]) -> bytes:
    """A table as UTF-8. Without a header, rows to append to one. `None` is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in rows if header is None else chain([header], rows):
        writer.writerow([_guarded(cell) if isinstance(cell, str) else cell for cell in row])
    return text.getvalue().encode(errors="replace")


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and ACTIVE.match(text) else text


@lru_cache(maxsize=1024)
def _guarded(value: str) -> str:
    text = re.sub(r"\r\n?", "\n", value.replace("\0", "").strip())
    return "'" + text if ACTIVE.match(text) and not SIGNED_NUMBER.fullmatch(text) else text
