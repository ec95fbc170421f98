"""A table's cells as text and numbers. pandas parses them, a block at a time."""

import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from nonverbal_common.errors import NonverbalError
from nonverbal_common.tables.headings import factor, known_units
from nonverbal_common.tables.layout import FREE_EXPANSION, Layout, blocks, find_layout
from nonverbal_common.tables.writing import unguarded

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS, MAX_LENGTH, MAX_TEXT_LENGTH = 10_000_000, 1_000_000_000, 10_000
MAX_CELLS_PER_CHARACTER = 4  # rows far shorter than the header make many cells of little text
HAND_EDITED_COLUMNS = 50
"""In a wider table, cells beyond the last column are not taken for a slip, and are ignored."""
NO_NUMBER = ("", "na", "n/a", "#n/a", "null", "none")
DECIMAL = re.compile(r"[-+]?\d*([.,])\d+(e[-+]?\d+)?", re.IGNORECASE)
HUNDREDS = re.compile(r"[-+]?[1-9]\d\d")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
# `ros2 topic echo` prints this among its rows.
LOSS_NOTICE = r"A message was lost!!!|\ttotal count.*"


Checked = tuple[NDArray[Any], dict[str, NDArray[np.bool_]]]
"""A column's values, and for each thing that a cell can be faulted for, the rows where it is."""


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

    `exact` asks for the last bit of each number, which takes longer before pandas 3.1.
    """
    import pandas as pd

    numeric = [at for at, column in columns.items() if column.kind is not str]
    decimal = _decimal_mark([layout.first_cells(at) for at in numeric], layout.separator)
    for first_line, text in _cleaned_blocks(layout):
        cells, faults = _parsed(layout, first_line, text, columns, decimal, exact)
        values = {}
        for at, column in columns.items():
            if column.kind is str:
                values[at], checks = _texts(cells[at], column)
            else:
                values[at], checks = _numbers(cells[at], column, decimal)
                values[at] = values[at] * _factor(layout, at, column)
            for fault, rows in checks.items():
                for line, cell in cells[at][rows].head(1).items():
                    shown = "the cell" if pd.isna(cell) else f"{str(cell)!r:.60}"
                    faults.setdefault(line, f", column {layout.title(at)}: {shown} {fault}")
        table = pd.DataFrame(values, index=cells.index)
        if faults:
            yield table[table.index < min(faults)]
            raise NonverbalError(f"{layout.path}, line {min(faults)}{faults[min(faults)]}")
        yield table


def as_read(cell: str) -> str:
    """The text that a cell holds: trimmed, and with each accent in one spelling."""
    return unguarded(unicodedata.normalize("NFC", cell.strip().replace("\xa0", " ")))


def _cleaned_blocks(layout: Layout) -> Iterator[tuple[int, str]]:
    """Each block's first line number, and its text with the lines that hold no row emptied."""
    path, line, length = layout.path, layout.skipped + 1, 0
    no_row = rf"# .*|#[^{layout.separator}\n]*|[ \t]+|{LOSS_NOTICE}|{re.escape(layout.header)}"
    quoted_or_no_row = re.compile(rf'"[^"]*"|\n(?:{no_row})(?=\n)')
    for block in blocks(path):
        if not length:
            block = "".join(block.split("\n", layout.skipped)[layout.skipped :])
        length, end = length + len(block), line + block.count("\n")
        if end * len(layout.headings) > FREE_EXPANSION + MAX_CELLS_PER_CHARACTER * length:
            raise NonverbalError(
                f"{path} is nearly empty: its rows and columns make more than the limit of"
                f" {MAX_CELLS_PER_CHARACTER} cells for each character"
            )
        yield line, quoted_or_no_row.sub(lambda m: m[0] if m[0][0] == '"' else "\n", f"\n{block}\n")
        line = end


def _parsed(
    layout: Layout, line: int, text: str, columns: Mapping[int, Column], decimal: str, exact: bool
) -> tuple["pd.DataFrame", dict[Any, str]]:
    """The cells of each row that has any, and what is wrong with whole rows, by line number."""
    import pandas as pd

    # One column more than the table has shows a row with too many cells. pandas takes the width
    # from the first row, and the first column tells a row from an empty one.
    width = len(layout.headings)
    text = layout.separator.join("0" * (width + 1)) + text
    parse: Any = partial(
        pd.read_csv,
        sep=r"\s+" if layout.separator == " " else layout.separator,
        decimal=decimal or ".",
        header=None,
        usecols=sorted({0, *columns, width}),
        dtype={at: object for at, column in columns.items() if column.kind is str},
        keep_default_na=False,
        na_values=[""],
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
    )
    # Beside decimal commas, this option makes old pandas take a thousands point for one too.
    if exact and decimal != "," and [int(part) for part in pd.__version__.split(".")[:2]] < [3, 1]:
        parse = partial(parse, float_precision="round_trip")
    try:
        cells, faults = parse(io.StringIO(text)), {}
    except pd.errors.ParserError as error:
        if not (found := re.search(r"starting at row (\d+)", str(error))):
            raise NonverbalError(f"{layout.path}, from line {line}: {error}") from None
        cells = parse(io.StringIO(text), nrows=int(found[1]))
        faults = {line - 1 + len(cells): ": a quote is opened and never closed"}
    cells = cells.set_index(cells.index + line - 1).iloc[1:].dropna(how="all")
    if width <= HAND_EDITED_COLUMNS and (too_long := cells[width].first_valid_index()):
        faults[too_long] = (
            f": more cells than the table's {width} columns. Put quotes around any value that"
            f" holds a {layout.separator!r}"
        )
    return cells, faults


def _factor(layout: Layout, at: int, column: Column) -> float:
    unit = layout.headings[at].unit
    if (found := factor(unit, column.unit) if unit and column.unit else 1) is None:
        raise NonverbalError(
            f"{layout.path}: column {layout.title(at)} is in {unit!r:.30}, which is not one of"
            f" {known_units(column.unit)}"
        )
    return found


def _texts(cells: "pd.Series[Any]", column: Column) -> Checked:
    codes, distinct = cells.fillna("").factorize()
    spelt = {choice.casefold(): choice for choice in column.choices}
    texts = np.array([spelt.get(text.casefold(), text) for text in map(as_read, distinct)], object)
    lengths = np.array([len(text) for text in texts], int)[codes]
    checks = {f"is over the limit of {MAX_TEXT_LENGTH:,} characters": lengths > MAX_TEXT_LENGTH}
    if not column.may_be_blank:
        checks["needs a value"] = lengths == 0
    if spelt:
        checks[f"is not one of {', '.join(column.choices)}"] = ~np.isin(
            texts, ["", *column.choices]
        )[codes]
    return texts[codes], checks


def _numbers(cells: "pd.Series[Any]", column: Column, decimal: str) -> Checked:
    values, checks = _floats(cells, decimal)
    if not column.may_be_blank:
        checks["needs a finite number"] = ~np.isfinite(values)
    if column.kind is not int:
        return values, checks
    whole = (values == np.round(values)) & (np.abs(values) <= 2**53)
    checks["is not a whole number of at most 15 digits"] = ~whole
    return np.where(whole, values, 0).astype(np.int64), checks


def _floats(cells: "pd.Series[Any]", decimal: str) -> Checked:
    if cells.dtype.kind in "fiu" or (cells.dtype.kind != "b" and decimal != ","):
        with suppress(ValueError, OverflowError):
            return cells.to_numpy(dtype=float), {}
    texts = [
        unicodedata.normalize("NFKC", str(cell)).strip().replace("\N{MINUS SIGN}", "-")
        for cell in cells.fillna("")
    ]
    decimal = decimal or _decimal_mark([texts]) or "."
    swap = str.maketrans(",.", ".,") if decimal == "," else {}
    values, wrong = np.full(len(texts), np.nan), np.zeros(len(texts), bool)
    for row, text in enumerate(texts):
        try:
            values[row] = float(text.translate(swap))
        except ValueError:
            wrong[row] = text.lower() not in NO_NUMBER
    advice = f"write it like -1234{decimal}5, with no thousands mark or unit"
    return values, {f"is not a number: {advice}": wrong}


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
