"""A table's text, and its layout as its first lines show it: separator, header and units."""

import csv
import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, repeat
from pathlib import Path
from typing import IO

from nonverbal_common.errors import NonverbalError, listed
from nonverbal_common.tables.headings import Heading, is_unit

# A comma may be a decimal mark and a space may be part of a name, so they come last.
SEPARATORS = ("\t", ";", ",", " ")
HEAD_LINES = 200
BLOCK_LENGTH = MAX_LINE_LENGTH = 1_000_000
# A small file may unpack to the first, plus the second times its size.
FREE_EXPANSION, MAX_EXPANSION = 20_000_000, 200
NOT_TEXT = "is not a table of UTF-8 text: from a spreadsheet, save it as 'CSV UTF-8'"
MAX_COLUMNS = 10_000
NUMBER = re.compile(r"[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
WORD_AND_UNIT = re.compile(r"[^\s(\[]\S* [(\[][^\s\d]+[)\]]|\S+")

Row = list[str]


@dataclass(frozen=True)
class Layout:
    path: Path
    separator: str
    header: str
    """Its line, as written."""
    headings: tuple[Heading, ...]
    """One per column; all are empty where the table has no header."""
    skipped: int
    """The number of lines above the first row of data."""
    first_rows: tuple[Row, ...]

    def title(self, at: int) -> str:
        """A column's heading or number, for a message."""
        return f"{self.headings[at].text!r:.60}" if self.headings[at].text else str(at + 1)

    def first_cells(self, at: int) -> list[str]:
        return [row[at] for row in self.first_rows if at < len(row)]

    def position(self, name: str) -> int | None:
        """Where the column of this name is. Two of them are an error."""
        places = [at for at, h in enumerate(self.headings) if h.text == name] or [
            at for at, h in enumerate(self.headings) if h.text and h.is_called(name)
        ]
        if len(places) > 1:
            raise NonverbalError(
                f"{self.path}: columns {places[0] + 1} and {places[1] + 1} are both called"
                f" {name!r:.60}. Rename or remove one"
            )
        return places[0] if places else None

    def listed(self) -> str:
        """The headings, for a message."""
        return listed([f"{heading.text!r:.60}" for heading in self.headings if heading.text])


def blocks(path: Path) -> Iterator[str]:
    """The text in blocks of whole rows, with every kind of line end as a newline."""
    if path.is_fifo() or path.is_char_device():
        raise NonverbalError(f"{path} is a stream, which cannot be read twice: save it to a file")
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            allowed = FREE_EXPANSION + MAX_EXPANSION * path.stat().st_size
            while block := file.read(BLOCK_LENGTH):
                block += _rest_of_row(file, in_quotes=block.count('"') % 2)
                if "\0" in block:  # a logger that loses power leaves them after its last rows
                    if rows := block[: block.rfind("\n", 0, block.index("\0")) + 1]:
                        yield rows
                    raise NonverbalError(f"{path} holds NUL bytes: it is damaged, or {NOT_TEXT}")
                if len(block) - block.rfind("\n", 0, -1) > MAX_LINE_LENGTH + 2:
                    raise NonverbalError(
                        f"{path} has a line longer than the limit of {MAX_LINE_LENGTH:,} characters"
                    )
                if (allowed := allowed - len(block)) < 0:
                    raise NonverbalError(
                        f"{path} unpacks to more than the limit of {MAX_EXPANSION} times its size"
                    )
                yield block
    except UnicodeDecodeError:
        raise NonverbalError(f"{path} {NOT_TEXT}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise NonverbalError(f"{path} is cut short, or is not a gzip file: {error}") from None
    except OSError as error:
        raise NonverbalError(f"cannot read {path}: {error.strerror}") from None


def _rest_of_row(file: IO[str], in_quotes: int) -> str:
    """A quoted cell may hold line ends."""
    rest = ""
    while len(rest) <= MAX_LINE_LENGTH and (line := file.readline(MAX_LINE_LENGTH + 1)):
        rest += line
        if not (in_quotes := (in_quotes + line.count('"')) % 2):
            break
    return rest


def find_layout(path: Path, expected: Callable[[Heading], bool]) -> Layout:
    """The header is the line with most `expected` headings, or else the one above the numbers."""
    lines = next(blocks(path), "").split("\n", HEAD_LINES)[:HEAD_LINES]
    if not any(line.strip() for line in lines):
        raise NonverbalError(f"{path} is empty")
    if max(line.count(separator) for line in lines for separator in "\t;,") >= MAX_COLUMNS:
        raise NonverbalError(f"{path} has more than the limit of {MAX_COLUMNS:,} columns")
    used = [s for s in SEPARATORS if s == "," or any(s in line for line in lines)]
    splits = {separator: [_cells(line, separator) for line in lines] for separator in used}
    separator, header, start = (
        _by_names(lines, splits, expected) or _by_numbers(lines, splits) or _first_line(splits)
    )
    names = [""] * len(splits[separator][start]) if header is None else splits[separator][header]
    separator = _between_values(splits, separator, start, len(names))
    rows = splits[separator]
    headings = tuple(map(Heading.parse, names))
    if start < len(rows) and _holds_units(rows[start]):
        units = zip(headings, chain(rows[start], repeat("")), strict=False)
        headings = tuple(replace(h, unit=unit.strip("()[]-") or h.unit) for h, unit in units)
        start += 1
    data = (row for row, line in zip(rows[start:], lines[start:], strict=True) if line[:1] != "#")
    first_rows = tuple(row for row in data if any(row))
    if separator == " " and first_rows and (width := max(map(len, first_rows))) < len(names):
        raise NonverbalError(
            f"{path} has {len(names)} words in its header and {width} values in a row: between"
            " spaces, each heading must be one word"
        )
    written = "" if header is None else lines[header]
    return Layout(path, separator, written, headings, start, first_rows)


def is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell))


Found = tuple[str, int | None, int]  # the separator, the header's index and the first row's


def _by_names(
    lines: list[str], splits: dict[str, list[Row]], expected: Callable[[Heading], bool]
) -> Found | None:
    best, found = (1.0, True), None
    for separator, rows in splits.items():
        for index, row in enumerate(rows):
            words = [c for c in row if c and c[0] not in "+-0123456789" and c[-1] not in ",;"]
            if len(words) < 2:
                continue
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
    return max(",;\t", key=lambda s: len(splits[s][index]) if s in splits else 0), index, index + 1


def _between_values(splits: dict[str, list[Row]], separator: str, start: int, width: int) -> str:
    """The rows' separator. A header that was typed into `np.savetxt` often has another."""
    row = next((at for at, cells in enumerate(splits[separator]) if at >= start and cells), None)
    if row is None or len(splits[separator][row]) > 1:
        return separator
    return next((s for s, rows in splits.items() if len(rows[row]) == width), separator)


def _cells(line: str, separator: str) -> Row:
    line = line.removeprefix("#").removeprefix("% ")  # as NumPy and MATLAB mark a header
    if separator == " ":
        return WORD_AND_UNIT.findall(line)[:MAX_COLUMNS]
    if "[" in line:  # PlotJuggler's unquoted `covariance[0,1]`
        line = re.sub(r"\[(\d+),(\d+)\]", r"[\1 \2]", line)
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
