"""A table's rows, streamed through pandas."""

import io
import re
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from nonverbal_common.errors import NonverbalError
from nonverbal_common.tables import units
from nonverbal_common.tables.cells import Cells, decimal_mark
from nonverbal_common.tables.columns import Column
from nonverbal_common.tables.layout import Layout
from nonverbal_common.tables.text import blocks

CHUNK_CELLS = 500_000
MAX_CHUNK_LENGTH = 100_000_000
# Characters or cells for each byte of the file, beyond the first `FREE_EXPANSION`.
MAX_EXPANSION = 200
FREE_EXPANSION = 20_000_000
# From 3.1 on, pandas is exact unasked.
PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
EXACT_FLOATS = {"float_precision": "round_trip"} if PANDAS < (3, 1) else {}


def read_chunks(
    layout: Layout, columns: Mapping[int, Column], *, exact: bool = False
) -> Iterator[pd.DataFrame]:
    """The columns at these positions, a stretch at a time, indexed by line number.

    `exact` gets the last bit of every float right, which takes older pandas thrice the time.
    """
    numeric = [at for at, column in columns.items() if column.kind is not str]
    factors = {at: _factor(layout, at, columns[at]) for at in numeric}
    decimal = decimal_mark(row[at] for row in layout.first_rows for at in numeric if at < len(row))
    for chunk in _parsed(layout, [at for at in columns if at not in numeric], decimal, exact):
        values: dict[str, Any] = {}
        for at, column in columns.items():
            cells = Cells(layout.path, _title(layout, at), chunk[at])
            if column.kind is str:
                values[column.name] = cells.texts(column)
            else:
                numbers = cells.numbers(column, decimal)
                values[column.name] = numbers if factors[at] == 1 else numbers * factors[at]
        yield pd.DataFrame(values, index=chunk.index)


def _title(layout: Layout, at: int) -> str:
    return f"{layout.headings[at].text!r:.60}" if layout.headings[at].text else str(at + 1)


def _factor(layout: Layout, at: int, column: Column) -> float:
    unit = layout.headings[at].unit
    factor = units.factor(unit, column.unit) if unit and column.unit else 1.0
    if factor is None:
        raise NonverbalError(
            f"{layout.path}: column {_title(layout, at)} is in {unit!r:.30}, which is not one of"
            f" {units.known_units(column.unit)}"
        )
    return factor


def _parsed(layout: Layout, texts: list[int], decimal: str, exact: bool) -> Iterator[pd.DataFrame]:
    """Every column, since pandas notices a row with too many cells only when it reads them all."""
    width, body = len(layout.headings), _Body(layout)
    line = layout.skipped  # that of the blank line with which the body starts
    try:
        for chunk in pd.read_csv(
            body,  # type: ignore[call-overload]
            sep=r"\s+" if layout.separator == " " else layout.separator,
            decimal=decimal or ".",
            names=range(width + 1),
            dtype=dict.fromkeys(texts, object),
            keep_default_na=False,
            na_values=[""],
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
            chunksize=max(CHUNK_CELLS // width, 1000),
            **(EXACT_FLOATS if exact else {}),
        ):
            body.unparsed = 0
            chunk.index = pd.RangeIndex(line, line := line + len(chunk))
            if (overflow := chunk[width].first_valid_index()) is not None:
                raise _too_many_cells(layout, overflow)
            filled = chunk.notna().to_numpy().any(axis=1)
            yield chunk if filled.all() else chunk[filled]
    except pd.errors.ParserError as error:
        if found := re.search(r"fields in line (\d+)", str(error)):
            raise _too_many_cells(layout, layout.skipped + int(found[1]) - 1) from None
        raise _open_quote(layout, str(error)) from None


def _too_many_cells(layout: Layout, line: object) -> NonverbalError:
    return NonverbalError(
        f"{layout.path}, line {line}: more cells than the table's {len(layout.headings)} columns."
        f" Put quotes around any value that holds a {layout.separator!r}"
    )


def _open_quote(layout: Layout, finding: str) -> NonverbalError:
    found = re.search(r"starting at row (\d+)", finding)
    place = f", line {layout.skipped + int(found[1])}" if found else ""
    return NonverbalError(f"{layout.path}{place}: a quote is opened and never closed")


class _Body(io.TextIOBase):
    """The text below the header, as a file for pandas, with comment lines emptied."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._blocks = self._checked_blocks()
        self.unparsed = 0

    def read(self, size: int | None = -1) -> str:
        return next(self._blocks, "")

    def _checked_blocks(self) -> Iterator[str]:
        layout = self._layout
        comment = re.compile(rf'("[^"]*")|^#(?: .*|[^{layout.separator}\n]*)$', re.MULTILINE)
        allowance = FREE_EXPANSION + MAX_EXPANSION * layout.path.stat().st_size
        for index, block in enumerate(blocks(layout.path)):
            if index == 0:
                # From a first row that is too long, pandas would make an index: give it none.
                block = "\n" + "".join(block.split("\n", layout.skipped)[layout.skipped :])
            allowance -= max(len(block), block.count("\n") * len(layout.headings))
            if allowance < 0:
                raise NonverbalError(
                    f"{layout.path} unpacks to more than the limit of {MAX_EXPANSION} characters"
                    " or cells for each of its bytes"
                )
            self.unparsed += len(block)
            if self.unparsed > MAX_CHUNK_LENGTH:
                raise _open_quote(layout, "")
            yield comment.sub(r"\1", block) if "#" in block else block
