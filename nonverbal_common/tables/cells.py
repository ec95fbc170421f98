"""A column's cells as the text or the numbers that were asked for."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nonverbal_common.errors import NonverbalError
from nonverbal_common.tables.columns import Column
from nonverbal_common.tables.writing import unguarded

MAX_TEXT_LENGTH = 10_000
NO_NUMBER = ("", "nan", "-nan", "na", "n/a", "#n/a", "null", "none")
WITH_POINT = re.compile(r"[-+]?\d*\.\d+(e[-+]?\d+)?", re.IGNORECASE)
WITH_COMMA = re.compile(r"[-+]?\d*,\d+(e[-+]?\d+)?", re.IGNORECASE)
HUNDREDS = re.compile(r"[-+]?[1-9]\d\d")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


class RowError(NonverbalError):
    """A fault on one line. The rows above it can still be read."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


def decimal_mark(columns: list[list[str]], separator: str = "") -> str:
    """The mark that these cells show, if any. By itself, `1,234` may be a thousand."""
    for cell in chain(*columns):
        if not THOUSANDS.fullmatch(cell):
            if WITH_POINT.fullmatch(cell):
                return "."
            if WITH_COMMA.fullmatch(cell):
                return ","
    if separator == ";":  # as written where the comma is the decimal mark
        for cells in columns:
            marks = {cell[-4] for cell in cells if THOUSANDS.fullmatch(cell)}
            if "," in marks or (marks and any(HUNDREDS.fullmatch(cell) for cell in cells)):
                return ","
    return ""


@dataclass(frozen=True)
class Cells:
    """A stretch of one column as pandas parsed it, indexed by line number."""

    path: Path
    title: str
    raw: "pd.Series[Any]"

    def texts(self, column: Column) -> NDArray[np.object_]:
        codes, distinct = pd.factorize(self.raw.fillna(""))
        spelt = {choice.casefold(): choice for choice in column.choices}
        texts = []
        for code, cell in enumerate(distinct):
            text = unguarded(unicodedata.normalize("NFC", cell.strip().replace("\xa0", " ")))
            if len(text) > MAX_TEXT_LENGTH:
                self._refuse(codes == code, f"is over the limit of {MAX_TEXT_LENGTH:,} characters")
            if not text and not column.may_be_blank:
                self._refuse(codes == code, "needs a value")
            if text and spelt and text.casefold() not in spelt:
                self._refuse(codes == code, f"is not one of {', '.join(column.choices)}")
            texts.append(spelt.get(text.casefold(), text))
        return np.array(texts, dtype=object)[codes]

    def numbers(self, column: Column, decimal: str) -> NDArray[Any]:
        clean = self.raw.dtype.kind in "fiu"
        values = self.raw.to_numpy(dtype=float) if clean else self._typed_numbers(decimal)
        if not column.may_be_blank and not np.isfinite(values).all():
            self._refuse(~np.isfinite(values), "needs a finite number")
        if column.kind is not int:
            return values
        if (broken := (values != np.round(values)) | (np.abs(values) > 2**53)).any():
            self._refuse(broken, "is not a whole number of at most 15 digits")
        return values.astype(np.int64)

    def _typed_numbers(self, decimal: str) -> NDArray[np.float64]:
        """The slow way, for cells among which pandas met something that is not a plain number."""
        cells = [
            unicodedata.normalize("NFKC", str(cell)).strip().replace("\N{MINUS SIGN}", "-")
            for cell in self.raw.fillna("")
        ]
        decimal = decimal or decimal_mark([cells]) or "."
        swap = str.maketrans(",.", ".,") if decimal == "," else {}
        values = np.full(len(cells), np.nan)
        for row, cell in enumerate(cells):
            if cell.lower() not in NO_NUMBER:
                try:
                    values[row] = float(cell.translate(swap).replace("_", "?"))
                except ValueError:
                    advice = f"write it like -1234{decimal}5, with no thousands mark or unit"
                    self._refuse(np.arange(len(cells)) == row, f"is not a number: {advice}")
        return values

    def _refuse(self, faulty: NDArray[np.bool_], fault: str) -> NoReturn:
        row = int(np.argmax(faulty))
        cell, line = self.raw.iloc[row], int(self.raw.index[row])
        shown = "the cell" if pd.isna(cell) else f"{str(cell)!r:.60}"
        raise RowError(f"{self.path}, line {line}, column {self.title}: {shown} {fault}", line)
