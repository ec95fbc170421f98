"""A table's rows, streamed through pandas."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from nonverbal_common.errors import NonverbalError
from nonverbal_common.tables import units
from nonverbal_common.tables.body import Body, open_quote
from nonverbal_common.tables.cells import Cells, RowError, decimal_mark
from nonverbal_common.tables.columns import Column
from nonverbal_common.tables.layout import Layout

CHUNK_CELLS = 400_000
WIDE_COLUMNS = 50
# From 3.1 on, pandas is exact unasked. Before, its exact parser takes any point as a decimal mark.
PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
EXACT_FLOATS = {"float_precision": "round_trip"} if PANDAS < (3, 1) else {}


Chunk = tuple["pd.Index[int]", dict[int, NDArray[Any]]]
"""The line numbers of some rows, and their values by the position of the column."""


def read_up_to_fault(
    layout: Layout, columns: Mapping[int, Column], given: int = 0, end: int | None = None
) -> Iterator[Chunk]:
    """As `read_chunks`, but every row above a faulty line comes out before the error.

    pandas loses the whole chunk that holds the fault, so the table is read again down to that line,
    passing over the chunks already `given`.
    """
    try:
        for chunk in islice(read_chunks(layout, columns, end=end), given, None):
            given += 1
            yield chunk
    except RowError as error:
        if end is None or error.line < end:
            yield from read_up_to_fault(layout, columns, given, error.line)
        raise


def read_chunks(
    layout: Layout, columns: Mapping[int, Column], *, exact: bool = False, end: int | None = None
) -> Iterator[Chunk]:
    """The columns at these positions, a stretch at a time, down to the line before `end`.

    `exact` gets the last bit of every float right, which takes older pandas thrice the time.
    """
    numeric = [at for at, column in columns.items() if column.kind is not str]
    factors = {at: _factor(layout, at, columns[at]) for at in numeric}
    decimal = decimal_mark([layout.first_cells(at) for at in numeric], layout.separator)
    for chunk in _parsed(layout, columns, decimal, exact, end):
        values: dict[int, NDArray[Any]] = {}
        for at, column in columns.items():
            cells = Cells(layout.path, layout.title(at), chunk[at])
            if column.kind is str:
                values[at] = cells.texts(column)
            else:
                numbers = cells.numbers(column, decimal)
                values[at] = numbers if factors[at] == 1 else numbers * factors[at]
        yield chunk.index, values


def _factor(layout: Layout, at: int, column: Column) -> float:
    unit = layout.headings[at].unit
    factor = units.factor(unit, column.unit) if unit and column.unit else 1.0
    if factor is None:
        raise NonverbalError(
            f"{layout.path}: column {layout.title(at)} is in {unit!r:.30}, which is not one of"
            f" {units.known_units(column.unit)}"
        )
    return factor


def _parsed(
    layout: Layout, columns: Mapping[int, Column], decimal: str, exact: bool, end: int | None
) -> Iterator[pd.DataFrame]:
    width, body = len(layout.headings), Body(layout)
    # Only when it reads every column does pandas notice a row with too many cells. That is a
    # slip of the hand, and a very wide table is not written by hand.
    wide = width > WIDE_COLUMNS
    # A spare column takes what follows a trailing separator, and what pandas 1 would drop unseen.
    spare = not wide and (PANDAS < (2, 0) or any(len(row) > width for row in layout.first_rows))
    line = layout.skipped  # that of the empty row with which the body starts
    try:
        for chunk in pd.read_csv(
            body,  # type: ignore[call-overload]
            sep=r"\s+" if layout.separator == " " else layout.separator,
            decimal=decimal or ".",
            names=range(width + spare),
            usecols=list(columns) if wide else None,
            dtype={at: object for at, column in columns.items() if column.kind is str},
            keep_default_na=False,
            na_values=[""],
            skipinitialspace=layout.spaced,  # it slows pandas by a quarter
            skip_blank_lines=wide,  # pandas 1 cannot pick columns from a chunk of them
            low_memory=False,
            nrows=end and end - line,
            chunksize=max(CHUNK_CELLS // width, 500),
            **(EXACT_FLOATS if exact and decimal != "," else {}),
        ):
            chunk.index = pd.RangeIndex(line, line := line + len(chunk))
            body.parsed_to(line)
            if spare and (overflow := chunk[width].first_valid_index()) is not None:
                raise _too_many_cells(layout, overflow)
            if not wide and chunk.index.start == layout.skipped:  # cheaper than dropping it below
                chunk = chunk.iloc[1:]
            yield chunk.dropna(how="all") if chunk.iloc[:, 0].hasnans else chunk
    except pd.errors.ParserError as error:
        if body.fault:
            raise body.fault from None
        if found := re.search(r"fields in line (\d+)", str(error)):
            raise _too_many_cells(layout, layout.skipped + int(found[1]) - 1) from None
        if found := re.search(r"starting at row (\d+)", str(error)):
            raise open_quote(layout, layout.skipped + int(found[1])) from None
        raise NonverbalError(f"{layout.path}, from line {line}: {str(error).strip()}") from None
    if body.fault:
        raise body.fault


def _too_many_cells(layout: Layout, line: Any) -> RowError:
    return RowError(
        f"{layout.path}, line {line}: more cells than the table's {len(layout.headings)} columns."
        f" Put quotes around any value that holds a {layout.separator!r}",
        line,
    )
