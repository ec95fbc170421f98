"""A table's text, within limits."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path

from nonverbal_common.errors import NonverbalError

BLOCK_LENGTH = 1 << 18
MAX_LINE_LENGTH = 1_000_000
NOT_TEXT = "is not a table of UTF-8 text: from a spreadsheet, save it as 'CSV UTF-8'"


def blocks(path: Path) -> Iterator[str]:
    """The text in blocks of whole lines, with every kind of line end as a newline."""
    if path.is_fifo() or path.is_char_device():
        raise NonverbalError(f"{path} is a stream, which cannot be read twice: save it to a file")
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            while block := file.read(BLOCK_LENGTH):
                block += file.readline(MAX_LINE_LENGTH + 1)
                if "\0" in block:  # a logger that loses power leaves them after its last rows
                    if rows := block[: block.rfind("\n", 0, block.index("\0")) + 1]:
                        yield rows
                    raise NonverbalError(f"{path} holds NUL bytes: it is damaged, or {NOT_TEXT}")
                if len(block) - block.rfind("\n", 0, -1) > MAX_LINE_LENGTH + 2:
                    raise NonverbalError(
                        f"{path} has a line longer than the limit of {MAX_LINE_LENGTH:,} characters"
                    )
                yield block
    except UnicodeDecodeError:
        raise NonverbalError(f"{path} {NOT_TEXT}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise NonverbalError(f"{path} is cut short, or is not a gzip file: {error}") from None
    except OSError as error:
        raise NonverbalError(f"cannot read {path}: {error.strerror}") from None
