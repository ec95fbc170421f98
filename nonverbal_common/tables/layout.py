"""How a table is laid out, from its first lines: separator, header, units and first row."""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain, repeat
from pathlib import Path

from nonverbal_common.errors import NonverbalError
from nonverbal_common.tables.columns import Heading
from nonverbal_common.tables.text import blocks
from nonverbal_common.tables.units import is_unit

# A comma may be a decimal mark and a space may be part of a name, so they come last.
SEPARATORS = ("\t", ";", ",", " ")
HEAD_LINES = 200
MAX_COLUMNS = 10_000
NUMBER = re.compile(r"[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)

Row = list[str]


@dataclass(frozen=True)
class Layout:
    path: Path
    separator: str
    headings: tuple[Heading, ...]
    """One per column; all are empty where the table has no header."""
    skipped: int
    """The number of lines above the first row of data."""
    first_rows: tuple[Row, ...]
    spaced: bool
    """Whether a space follows the separator."""

    def title(self, at: int) -> str:
        """A column's heading or number, for a message."""
        return f"{self.headings[at].text!r:.60}" if self.headings[at].text else str(at + 1)

    def first_cells(self, at: int) -> list[str]:
        return [row[at] for row in self.first_rows if at < len(row)]

    def listed(self) -> str:
        """The headings, for a message."""
        names = [f"{heading.text!r:.60}" for heading in self.headings if heading.text]
        return ", ".join(names[:20]) + (f" and {len(names) - 20} more" if len(names) > 20 else "")


def find_layout(path: Path, expected: Callable[[Heading], bool]) -> Layout:
    """The header is the line with most `expected` headings, or else the one above the numbers."""
    lines = next(blocks(path), "").split("\n", HEAD_LINES)[:HEAD_LINES]
    if not any(line.strip() for line in lines):
        raise NonverbalError(f"{path} is empty")
    if max(line.count(separator) for line in lines for separator in "\t;,") >= MAX_COLUMNS:
        raise NonverbalError(f"{path} has more than the limit of {MAX_COLUMNS:,} columns")
    splits = {separator: [_cells(line, separator) for line in lines] for separator in SEPARATORS}
    separator, header, start = (
        _by_names(lines, splits, expected) or _by_numbers(lines, splits) or _first_line(splits)
    )
    rows = splits[separator]
    names = [""] * len(rows[start]) if header is None else rows[header]
    headings = tuple(map(Heading.parse, names))
    if start < len(rows) and _holds_units(rows[start]):
        units = zip(headings, chain(rows[start], repeat("")), strict=False)
        headings = tuple(replace(h, unit=unit.strip("()[]-") or h.unit) for h, unit in units)
        start += 1
    data = (row for row, line in zip(rows[start:], lines[start:], strict=True) if line[:1] != "#")
    spaced = any(f"{separator} " in line for line in lines[start:])
    return Layout(path, separator, headings, start, tuple(row for row in data if any(row)), spaced)


def is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell))


Found = tuple[str, int | None, int]  # the separator, the header's index and the first row's


def _by_names(
    lines: list[str], splits: dict[str, list[Row]], expected: Callable[[Heading], bool]
) -> Found | None:
    best, found = (1.0, True), None
    for separator, rows in splits.items():
        for index, row in enumerate(rows):
            words = (cell for cell in row if cell and cell[0] not in "+-0123456789")
            named = {cell for cell in words if expected(Heading.parse(cell))}
            # Prose, such as a title that mentions the columns, splits at spaces too.
            count = len(named) if separator != " " else len(named) ** 2 / max(len(row), 1)
            if (score := (count, not lines[index].startswith("#"))) > best:
                best, found = score, (separator, index, index + 1)
    return found


def _by_numbers(lines: list[str], splits: dict[str, list[Row]]) -> Found | None:
    for separator, rows in splits.items():
        filled = [index for index, row in enumerate(rows) if any(row)]
        numeric = [i for i in filled if lines[i][0] != "#" and sum(map(is_number, rows[i])) >= 3]
        if not numeric:
            continue
        width = len(rows[numeric[len(numeric) // 2]])
        start = next(index for index in numeric if len(rows[index]) == width)
        above = [i for i in filled if i < start and sum(map(bool, rows[i])) >= max(width - 1, 3)]
        names = [index for index in above if not _holds_units(rows[index])]
        if names and not any(map(is_number, rows[names[-1]])):
            return separator, names[-1], names[-1] + 1
        return separator, None, start
    return None


def _first_line(splits: dict[str, list[Row]]) -> Found:
    index = next((index for index, row in enumerate(splits[","]) if any(row)), 0)
    return max(",;\t", key=lambda separator: len(splits[separator][index])), index, index + 1


def _cells(line: str, separator: str) -> Row:
    line = line.removeprefix("#")  # as NumPy writes a header
    line = re.sub(r"\[(\d+),(\d+)\]", r"[\1 \2]", line)  # PlotJuggler's unquoted `covariance[0,1]`
    if separator == " ":
        return line.split()[:MAX_COLUMNS]
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:  # one cell longer than the module allows: no header, and no number
        return []
    return [cell.strip() for cell in cells]


def _holds_units(row: Row) -> bool:
    cells = [cell for cell in row if cell not in ("", "-")]
    units = [cell for cell in cells if is_unit(cell) or re.fullmatch(r"[(\[].*[)\]]", cell)]
    return (2 * len(units) > len(cells) or (not cells and any(row))) and not any(
        map(is_number, cells)
    )
