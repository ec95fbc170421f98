"""A table's cells as text and numbers. pandas parses them, a block at a time."""

import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from nonverbal_common.errors import NonverbalError
from nonverbal_common.tables.headings import factor, known_units
from nonverbal_common.tables.layout import Layout, blocks, find_layout
from nonverbal_common.tables.writing import unguarded

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS, MAX_LENGTH, MAX_TEXT_LENGTH = 10_000_000, 1_000_000_000, 10_000
# What a small file may grow to, by gzip or by rows far shorter than the header.
FREE_EXPANSION, MAX_CHARACTERS_PER_BYTE, MAX_CELLS_PER_CHARACTER = 20_000_000, 200, 4
HAND_EDITED_COLUMNS = 50
"""In a wider table, cells beyond the last column are not taken for a slip, and are ignored."""
NO_NUMBER = ("", "nan", "-nan", "na", "n/a", "#n/a", "null", "none")
DECIMAL = re.compile(r"[-+]?\d*([.,])\d+(e[-+]?\d+)?", re.IGNORECASE)
HUNDREDS = re.compile(r"[-+]?[1-9]\d\d")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
# `ros2 topic echo` prints this among its rows.
LOSS_NOTICE = r"A message was lost!!!|\ttotal count.*"


@dataclass(frozen=True)
class Column:
    name: str
    kind: type[str] | type[float] | type[int] = str
    unit: str = ""
    """`N`, `Nm` or `s`. Values under a heading that names another unit are converted."""
    optional: bool = False
    """Whether the table may lack this column."""
    blank: bool | None = None
    """Whether a cell may be empty, or a float not finite. Unless told, only text may."""
    choices: tuple[str, ...] = ()
    """The texts allowed, in any letter case."""

    @property
    def may_be_blank(self) -> bool:
        return self.kind is str if self.blank is None else self.blank


class _CellError(Exception):
    def __init__(self, faulty: NDArray[np.bool_], fault: str) -> None:
        self.row, self.fault = int(np.argmax(faulty)), fault


def read_table(path: Path, columns: Sequence[Column]) -> "pd.DataFrame":
    """Those columns under those names, indexed by line number."""
    import pandas as pd

    rows = length = 0
    for block in blocks(path):  # counting is far quicker than parsing, and keeps nothing
        rows, length = rows + block.count("\n"), length + len(block)
        if rows > MAX_ROWS or length > MAX_LENGTH:
            raise NonverbalError(
                f"{path} is over the limit of {MAX_ROWS:,} rows or {MAX_LENGTH:,} characters"
            )
    layout = find_layout(path, lambda heading: any(heading.is_called(c.name) for c in columns))
    found = {at: column for column in columns if (at := layout.position(column.name)) is not None}
    if missing := [c.name for c in columns if not c.optional and c not in found.values()]:
        has = f"Its columns are {layout.listed()}" if layout.listed() else "It has no header"
        raise NonverbalError(f"{path} has no column {', '.join(missing)}. {has}")
    table = pd.concat(read_blocks(layout, found, exact=True))
    return table.rename(columns={at: column.name for at, column in found.items()})


def read_blocks(
    layout: Layout, columns: Mapping[int, Column], *, exact: bool = False
) -> Iterator["pd.DataFrame"]:
    """The columns at these positions, by line number. The rows above a fault come before its error.

    `exact` has Python convert the numbers, which is slower: pandas may get the last bit wrong.
    """
    numeric = [at for at, column in columns.items() if column.kind is not str]
    decimal = _decimal_mark([layout.first_cells(at) for at in numeric], layout.separator)
    width = len(layout.headings)
    texts = [at for at in [*columns, width] if exact or at not in numeric]
    # The first column tells a row whose wanted cells are empty from an empty row.
    wanted = sorted({0, *columns, width})
    for line, text in _cleaned_blocks(layout):
        for cells in _parsed(layout, line, text, wanted, texts, decimal):
            yield from _converted(layout, columns, cells.dropna(how="all"), decimal)


def _cleaned_blocks(layout: Layout) -> Iterator[tuple[int, str]]:
    """Each block's first line number, and its text with the lines that hold no row emptied."""
    path, line, length = layout.path, layout.skipped + 1, 0
    no_row = rf"# .*|#[^{layout.separator}\n]*|[ \t]+|{LOSS_NOTICE}|{re.escape(layout.header)}"
    quoted_or_no_row = re.compile(rf'"[^"]*"|\n(?:{no_row})(?=\n)')
    for block in blocks(path):
        if not length:
            block = "".join(block.split("\n", layout.skipped)[layout.skipped :])
        length, end = length + len(block), line + block.count("\n")
        if length > FREE_EXPANSION + MAX_CHARACTERS_PER_BYTE * path.stat().st_size:
            raise NonverbalError(
                f"{path} unpacks to more than the limit of {MAX_CHARACTERS_PER_BYTE} times its size"
            )
        if end * len(layout.headings) > FREE_EXPANSION + MAX_CELLS_PER_CHARACTER * length:
            raise NonverbalError(
                f"{path} is nearly empty: its rows and columns make more than the limit of"
                f" {MAX_CELLS_PER_CHARACTER} cells for each character"
            )
        yield line, quoted_or_no_row.sub(lambda m: m[0] if m[0][0] == '"' else "\n", f"\n{block}\n")
        line = end


def _parsed(
    layout: Layout, line: int, text: str, wanted: list[int], texts: list[int], decimal: str
) -> Iterator["pd.DataFrame"]:
    """With one column more than the table, which shows a row that has too many cells."""
    import pandas as pd

    width = len(layout.headings) + 1
    full_row = layout.separator.join("0" * width)  # pandas takes the width from the first row

    def parse(rows: int | None) -> "pd.DataFrame":
        cells = pd.read_csv(
            io.StringIO(full_row + text),
            sep=r"\s+" if layout.separator == " " else layout.separator,
            decimal=decimal or ".",
            header=None,
            usecols=wanted,
            dtype=dict.fromkeys(texts, object),
            keep_default_na=False,
            na_values=[""],
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
            nrows=rows,
        )
        return cells.set_index(cells.index + line - 1).iloc[1:]

    try:
        yield parse(None)
    except pd.errors.ParserError as error:
        if not (found := re.search(r"starting at row (\d+)", str(error))):
            raise NonverbalError(f"{layout.path}, from line {line}: {error}") from None
        yield parse(int(found[1]))
        place = f"{layout.path}, from line {line - 1 + int(found[1])}"
        raise NonverbalError(f"{place}: a quote is opened and never closed") from None


def _converted(
    layout: Layout, columns: Mapping[int, Column], cells: "pd.DataFrame", decimal: str
) -> Iterator["pd.DataFrame"]:
    import pandas as pd

    width, values = len(layout.headings), {}
    if width <= HAND_EDITED_COLUMNS and len(too_long := cells.index[cells[width].notna()]):
        line = too_long[0]
        yield from _converted(layout, columns, cells[cells.index < line], decimal)
        raise NonverbalError(
            f"{layout.path}, line {line}: more cells than the table's {width} columns. Put quotes"
            f" around any value that holds a {layout.separator!r}"
        )
    for at, column in columns.items():
        try:
            if column.kind is str:
                values[at] = _texts(cells[at], column)
            else:
                values[at] = _numbers(cells[at], column, decimal) * _factor(layout, at, column)
        except _CellError as error:
            yield from _converted(layout, columns, cells.iloc[: error.row], decimal)
            line, cell = cells.index[error.row], cells[at].iloc[error.row]
            shown = "the cell" if pd.isna(cell) else f"{str(cell)!r:.60}"
            raise NonverbalError(
                f"{layout.path}, line {line}, column {layout.title(at)}: {shown} {error.fault}"
            ) from None
    yield pd.DataFrame(values, index=cells.index)


def _factor(layout: Layout, at: int, column: Column) -> float:
    unit = layout.headings[at].unit
    if (found := factor(unit, column.unit) if unit and column.unit else 1) is None:
        raise NonverbalError(
            f"{layout.path}: column {layout.title(at)} is in {unit!r:.30}, which is not one of"
            f" {known_units(column.unit)}"
        )
    return found


def _texts(cells: "pd.Series[Any]", column: Column) -> NDArray[np.object_]:
    codes, distinct = cells.fillna("").factorize()
    spelt = {choice.casefold(): choice for choice in column.choices}
    texts = []
    for code, cell in enumerate(distinct):
        text, fault = unguarded(unicodedata.normalize("NFC", cell.strip().replace("\xa0", " "))), ""
        if len(text) > MAX_TEXT_LENGTH:
            fault = f"is over the limit of {MAX_TEXT_LENGTH:,} characters"
        elif not text and not column.may_be_blank:
            fault = "needs a value"
        elif text and spelt and text.casefold() not in spelt:
            fault = f"is not one of {', '.join(column.choices)}"
        if fault:
            raise _CellError(codes == code, fault)
        texts.append(spelt.get(text.casefold(), text))
    return np.array(texts, dtype=object)[codes]


def _numbers(cells: "pd.Series[Any]", column: Column, decimal: str) -> NDArray[Any]:
    values = _floats(cells, decimal)
    if not column.may_be_blank and not np.isfinite(values).all():
        raise _CellError(~np.isfinite(values), "needs a finite number")
    if column.kind is not int:
        return values
    if (broken := (values != np.round(values)) | (np.abs(values) > 2**53)).any():
        raise _CellError(broken, "is not a whole number of at most 15 digits")
    return values.astype(np.int64)


def _floats(cells: "pd.Series[Any]", decimal: str) -> NDArray[np.float64]:
    if decimal != "," or cells.dtype.kind in "fiu":
        with suppress(ValueError, OverflowError):
            return cells.to_numpy(dtype=float)
    texts = [
        unicodedata.normalize("NFKC", str(cell)).strip().replace("\N{MINUS SIGN}", "-")
        for cell in cells.fillna("")
    ]
    decimal = decimal or _decimal_mark([texts]) or "."
    swap = str.maketrans(",.", ".,") if decimal == "," else {}
    values = np.full(len(texts), np.nan)
    for row, text in enumerate(texts):
        try:
            values[row] = np.nan if text.lower() in NO_NUMBER else float(text.translate(swap))
        except ValueError:
            fault = (
                f"is not a number: write it like -1234{decimal}5, with no thousands mark or unit"
            )
            raise _CellError(np.arange(len(texts)) == row, fault) from None
    return values


def _decimal_mark(columns: list[list[str]], separator: str = "") -> str:
    """The mark that these cells show, if any. By itself, `1,234` may be a thousand."""
    for cell in chain(*columns):
        if (match := DECIMAL.fullmatch(cell)) and not THOUSANDS.fullmatch(cell):
            return match[1]
    if separator == ";":  # as written where the comma is the decimal mark
        for cells in columns:
            marks = {cell[-4] for cell in cells if THOUSANDS.fullmatch(cell)}
            if "," in marks or (marks and any(HUNDREDS.fullmatch(cell) for cell in cells)):
                return ","
    return ""
