"""An MCAP file: https://mcap.dev/spec."""

import os
import struct
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO

from nonverbal_common.bags.storage import (
    Channel,
    DamageError,
    Row,
    checked_size,
    in_time_order,
    type_name,
    unpack,
)

MAGIC = b"\x89MCAP0\r\n"
FOOTER, SCHEMA, CHANNEL, MESSAGE, CHUNK, CHUNK_INDEX = 2, 3, 4, 5, 6, 8
RECORD = struct.Struct("<BQ")  # kind, length
MESSAGE_RECORD = struct.Struct("<BQH4xQ8x")  # kind, length, channel, log time
ENDING = struct.Struct("<9xQ12x8s")  # where the summary starts, magic
RUN_BYTES = 1 << 20


class McapFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            end = file.seek(max(path.stat().st_size - ENDING.size, 0))
            start, magic = ENDING.unpack(file.read())
            file.seek(start if magic == MAGIC and 0 < start < end else end)
            self._summary = file.read(checked_size(end - file.tell()))

    def channels(self) -> Iterator[tuple[int, Channel]]:
        summarised = {SCHEMA, CHANNEL} <= {kind for kind, _ in _records(self._summary)}
        schemas: dict[bytes, tuple[str, str]] = {}
        for run in [self._summary] if summarised else self._runs():
            for kind, body in _records(run):
                if kind == SCHEMA:
                    name, language, text = _strings(body, 2, count=3)
                    schemas[body[:2]] = type_name(name), text if language.endswith("msg") else ""
                elif kind == CHANNEL:
                    topic, encoding = _strings(body, 4, count=2)
                    name, text = schemas.get(body[2:4], ("", ""))
                    yield int.from_bytes(body[:2], "little"), Channel(topic, name, encoding, text)

    def rows(self, channels: Collection[int]) -> Iterator[list[Row]]:
        return in_time_order(_messages(run, channels) for run in self._runs())

    def _runs(self) -> Iterator[bytes]:
        """Runs of records: the chunks by time where they are indexed, else the file as it lies."""
        index = sorted(
            struct.unpack_from("<Q8xQ", body)  # start time, place
            for kind, body in _records(self._summary)
            if kind == CHUNK_INDEX
        )
        with self._path.open("rb") as file:
            if not index:
                yield from _walk(file)
            for _, place in index:
                file.seek(place)
                yield from _chunk(file, RECORD.unpack(file.read(RECORD.size))[1])


def _walk(file: BinaryIO) -> Iterator[bytes]:
    file.seek(len(MAGIC))
    loose = bytearray()
    while len(head := file.read(RECORD.size)) == RECORD.size:
        kind, length = RECORD.unpack(head)
        if kind in (SCHEMA, CHANNEL, MESSAGE):
            loose += head + file.read(checked_size(length))
            if len(loose) < RUN_BYTES:
                continue
        yield bytes(loose)
        loose.clear()
        if kind == FOOTER:
            return
        if kind == 0:  # no record's kind, but what a crash leaves in unwritten blocks
            break
        if kind == CHUNK:
            yield from _chunk(file, length)
        elif kind not in (SCHEMA, CHANNEL, MESSAGE):
            file.seek(length, os.SEEK_CUR)
    yield bytes(loose)
    raise DamageError


def _chunk(file: BinaryIO, length: int) -> Iterator[bytes]:
    body = file.read(checked_size(length))
    if len(body) < min(length, 44):
        raise DamageError
    size, checksum, name_length = struct.unpack_from("<16xQII", body)
    run = unpack(body[40 + name_length :], body[32 : 32 + name_length], size)
    if len(body) == length and (len(run) != size or (checksum and checksum != zlib.crc32(run))):
        raise DamageError("is damaged (a chunk fails its check)")
    yield run


def _records(run: bytes) -> Iterator[tuple[int, bytes]]:
    end = 0
    while (start := end + RECORD.size) <= len(run):
        kind, length = RECORD.unpack_from(run, end)
        if (end := start + length) <= len(run) and kind != MESSAGE:
            yield kind, run[start:end]


def _messages(run: bytes, channels: Collection[int]) -> list[Row]:
    """The loop that every message goes through, so it keeps to local names."""
    rows = []
    at, size, head, read = 0, len(run), MESSAGE_RECORD.size, MESSAGE_RECORD.unpack_from
    while at + head <= size:
        kind, length, channel, time = read(run, at)
        end = at + 9 + length
        if kind == MESSAGE and channel in channels and end <= size:
            rows.append((time, channel, run[at + head : end]))
        elif kind == 0:
            break
        at = end
    return rows


def _strings(body: bytes, at: int, count: int) -> Iterator[str]:
    for _ in range(count):
        (length,) = struct.unpack_from("<I", body, at)
        at += 4 + length
        yield body[at - length : at].decode(errors="replace")
