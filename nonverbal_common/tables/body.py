"""The text below a table's header, as a file for pandas to read."""

import io
import re
from collections.abc import Iterator

from nonverbal_common.errors import NonverbalError
from nonverbal_common.tables.cells import RowError
from nonverbal_common.tables.layout import Layout
from nonverbal_common.tables.text import blocks

MAX_CHUNK_LENGTH = 100_000_000
# What a small file may blow up to, by gzip or by rows far shorter than the header.
FREE_EXPANSION = 20_000_000
MAX_CHARACTERS_PER_BYTE = 200
MAX_CELLS_PER_CHARACTER = 4
# `ros2 topic echo` prints this among its rows.
LOSS_NOTICE = r"A message was lost!!!|\ttotal count.*"


def open_quote(layout: Layout, line: int) -> RowError:
    return RowError(f"{layout.path}, from line {line}: a quote is opened and never closed", line)


class Body(io.TextIOBase):
    """Lines that hold no row are emptied, not removed, so that the others keep their numbers."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._blocks = self._checked_blocks()
        self._length = self._parsed_length = self._line = 0
        self.fault: NonverbalError | None = None
        """What ended the text early. It is kept back so that pandas gives the rows it has."""

    def read(self, size: int | None = -1) -> str:
        try:
            return next(self._blocks, "")
        except NonverbalError as error:
            self.fault = error
            return ""

    def parsed_to(self, line: int) -> None:
        self._parsed_length, self._line = self._length, line
        cells = line * len(self._layout.headings)
        if cells > FREE_EXPANSION + MAX_CELLS_PER_CHARACTER * self._length:
            raise NonverbalError(
                f"{self._layout.path} is nearly empty: its rows and columns make more than the"
                f" limit of {MAX_CELLS_PER_CHARACTER} cells for each character"
            )

    def _checked_blocks(self) -> Iterator[str]:
        layout = self._layout
        comment = rf"# .*|#[^{layout.separator}\n]*"
        void = re.compile(rf'("[^"]*")|^(?:{comment}|[ \t]+|{LOSS_NOTICE})$', re.MULTILINE)
        allowed = FREE_EXPANSION + MAX_CHARACTERS_PER_BYTE * layout.path.stat().st_size
        for block in blocks(layout.path):
            if not self._length:
                # From a first row that is too long, pandas would make an index: give an empty one.
                rows = block.split("\n", layout.skipped)[layout.skipped :]
                block = "".join([layout.separator * (len(layout.headings) - 1), "\n", *rows])
            self._length += len(block)
            if self._length > allowed:
                raise NonverbalError(
                    f"{layout.path} unpacks to more than the limit of {MAX_CHARACTERS_PER_BYTE}"
                    " times its size"
                )
            if self._length - self._parsed_length > MAX_CHUNK_LENGTH:
                raise open_quote(layout, self._line)
            # A logger that appends repeats the header. One letter is far quicker to rule out.
            if layout.header and layout.header[0] in block:
                block = f"\n{block}".replace(f"\n{layout.header}\n", "\n\n")[1:]
            if "#" in block or (" " in block and (" \n" in block or "!\n" in block)):
                block = void.sub(r"\1", block)
            yield block
