"""A whole table, by the names of its columns."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from nonverbal_common.errors import NonverbalError
from nonverbal_common.tables.columns import Column
from nonverbal_common.tables.layout import Layout, find_layout
from nonverbal_common.tables.text import blocks

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 10_000_000
MAX_LENGTH = 1_000_000_000


def read_table(path: Path, columns: Sequence[Column]) -> "pd.DataFrame":
    """Those columns under those names, indexed by line number."""
    _check_size(path)
    layout = find_layout(path, lambda heading: any(heading.is_called(c.name) for c in columns))
    found = {position_of(layout, column.name): column for column in columns}
    missing = [c.name for c in columns if not c.optional and position_of(layout, c.name) is None]
    if missing:
        has = f"Its columns are {layout.listed()}" if layout.listed() else "It has no header"
        raise NonverbalError(f"{path} has no column {', '.join(missing)}. {has}")

    import pandas as pd

    from nonverbal_common.tables.rows import read_chunks

    present = {at: column for at, column in found.items() if at is not None}
    return pd.concat(
        pd.DataFrame({present[at].name: column for at, column in values.items()}, index=lines)
        for lines, values in read_chunks(layout, present, exact=True)
    )


def position_of(layout: Layout, name: str) -> int | None:
    """Where the column of this name is. Two of them are an error."""
    exactly = [at for at, heading in enumerate(layout.headings) if heading.text == name]
    places = exactly or [at for at, h in enumerate(layout.headings) if h.text and h.is_called(name)]
    if len(places) > 1:
        raise NonverbalError(
            f"{layout.path}: columns {places[0] + 1} and {places[1] + 1} are both called"
            f" {name!r:.60}. Rename or remove one"
        )
    return places[0] if places else None


def _check_size(path: Path) -> None:
    """Counting is far quicker than parsing, and keeps nothing."""
    rows = length = 0
    for block in blocks(path):
        rows, length = rows + block.count("\n"), length + len(block)
        if rows > MAX_ROWS or length > MAX_LENGTH:
            raise NonverbalError(
                f"{path} is over the limit of {MAX_ROWS:,} rows or {MAX_LENGTH:,} characters"
            )
