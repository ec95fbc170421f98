"""The messages in a SQLite file that was cut short: https://sqlite.org/fileformat.html.

SQLite finds rows through pages that it writes after them, so a cut can hide any number of whole
rows from it. A recorder only appends, so here the pages of rows are simply read as they lie.
"""

import struct
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO

from nonverbal_common.bags.storage import DamageError, Row, checked_size

TABLE_LEAF = 13
INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 8: 0, 9: 0}
"""By the kind of field. Kinds 8 and 9 are the numbers 0 and 1."""


def salvaged_rows(path: Path, page_size: int, channels: Collection[int]) -> Iterator[list[Row]]:
    with path.open("rb") as file:
        for number in range(2, path.stat().st_size // page_size + 1):
            page = _page(file, number, page_size)
            if page[0] == TABLE_LEAF:
                cells = struct.unpack_from(f">{int.from_bytes(page[3:5], 'big')}H", page, 8)
                rows = (_message(_record(file, page, at)) for at in cells)
                yield [row for row in rows if row and row[1] in channels]
    raise DamageError


def _page(file: BinaryIO, number: int, size: int) -> bytes:
    file.seek((number - 1) * size)
    if len(page := file.read(size)) < size:
        raise DamageError
    return page


def _record(file: BinaryIO, page: bytes, at: int) -> bytes:
    length, at = _varint(page, at)
    _, at = _varint(page, at)
    most, least = len(page) - 35, (len(page) - 12) * 32 // 255 - 23
    if checked_size(length) <= most:
        return page[at : at + length]
    local = least + (length - least) % (len(page) - 4)
    end = at + (local if local <= most else least)
    record, link = bytearray(page[at:end]), page[end : end + 4]
    while len(record) < length:
        overflow = _page(file, int.from_bytes(link, "big"), len(page))
        record += overflow[4:]
        link = overflow[:4]
    return bytes(record[:length])


def _message(record: bytes) -> Row | None:
    """Only in the table of messages is a row its key, two integers and a blob."""
    at, key, *kinds = record[:4].ljust(4, b"\0")
    if key or not all(kind in INTEGER_BYTES for kind in kinds):
        return None
    numbers = []
    for kind in kinds:
        field = record[at : (at := at + INTEGER_BYTES[kind])]
        numbers.append(int.from_bytes(field, "big", signed=True) + (kind == 9))
    return numbers[1], numbers[0], record[at:]


def _varint(page: bytes, at: int) -> tuple[int, int]:
    value = 0
    for end, byte in enumerate(page[at : at + 8], at + 1):
        value = value << 7 | byte & 0x7F
        if byte < 0x80:
            return value, end
    raise DamageError
