"""A ROS 1 bag: https://wiki.ros.org/Bags/Format/2.0."""

import struct
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO

from nonverbal_common.bags.storage import (
    MAX_CHUNK_BYTES,
    Channel,
    DamageError,
    Row,
    checked_size,
    in_time_order,
    type_name,
    unpack,
)

MAGIC = b"#ROSBAG V2.0\n"
CHUNK, CHUNK_INFO, CONNECTION = b"\5", b"\6", b"\7"
LENGTH = struct.Struct("<I")
TIME = struct.Struct("<II")
# The fields of a message's header, each with its length. Writers differ in their order.
IS_MESSAGE, CONN_FIELD, TIME_FIELD = b"\4\0\0\0op=\2", b"\x09\0\0\0conn=", b"\x0d\0\0\0time="

Fields = dict[bytes, bytes]


class Ros1File:
    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            file.seek(len(MAGIC))
            header = _fields(_sized(file))
            if header.get(b"encryptor"):
                raise DamageError("is encrypted")
            _sized(file)
            self._first_chunk = file.tell()
            index = b""
            if place := _number(header[b"index_pos"]):
                file.seek(place)
                index = file.read(checked_size(max(path.stat().st_size - place, 0)))
        chunks = [fields for fields, _ in _records(index) if fields[b"op"] == CHUNK_INFO]
        whole = place and len(chunks) == _number(header[b"chunk_count"])
        self._index = index if whole else None
        self._chunks = sorted(
            (TIME.unpack(chunk[b"start_time"]), _number(chunk[b"chunk_pos"])) for chunk in chunks
        )

    def channels(self) -> Iterator[tuple[int, Channel]]:
        for run in self._runs() if self._index is None else [self._index]:
            for fields, data in _records(run):
                if fields[b"op"] == CONNECTION:
                    about = _fields(data)
                    topic, name, text = (
                        value.decode(errors="replace")
                        for value in (
                            fields[b"topic"],
                            about[b"type"],
                            about[b"message_definition"],
                        )
                    )
                    yield _number(fields[b"conn"]), Channel(topic, type_name(name), "ros1", text)

    def rows(self, channels: Collection[int]) -> Iterator[list[Row]]:
        return in_time_order(_messages(run, channels) for run in self._runs())

    def _runs(self) -> Iterator[bytes]:
        """The records of each chunk: by time where they are indexed, else as they lie."""
        with self._path.open("rb") as file:
            if self._index is not None:
                for _, place in self._chunks:
                    file.seek(place)
                    fields = _fields(_sized(file))
                    yield unpack(_sized(file), fields[b"compression"], _number(fields[b"size"]))
                return
            file.seek(self._first_chunk)
            while fields := _fields(_sized(file)):
                data = _sized(file)
                if fields.get(b"op") == CHUNK and b"size" in fields:
                    # A chunk's sizes are written when it is closed: an open one ends with the file.
                    size = _number(fields[b"size"]) or MAX_CHUNK_BYTES
                    yield unpack(data or file.read(size), fields[b"compression"], size)
        raise DamageError


def _number(value: bytes) -> int:
    return int.from_bytes(value, "little")


def _sized(file: BinaryIO) -> bytes:
    return file.read(checked_size(_number(file.read(LENGTH.size))))


def _fields(header: bytes) -> Fields:
    fields, end = {}, 0
    while (start := end + LENGTH.size) < len(header):
        end = start + _number(header[end:start])
        name, _, value = header[start:end].partition(b"=")
        fields[name] = value
    return fields


def _spans(run: bytes) -> Iterator[tuple[int, int, int]]:
    """Where each whole record's header starts, where its data starts, and where it ends."""
    at, size, length = 0, len(run), LENGTH.unpack_from
    while at + 8 <= size and at + 8 < (data := at + 8 + length(run, at)[0]) <= size:
        if (end := data + length(run, data - 4)[0]) <= size:
            yield at + 4, data, end
        at = end


def _records(run: bytes) -> Iterator[tuple[Fields, bytes]]:
    for header, data, end in _spans(run):
        if run.find(IS_MESSAGE, header, data) < 0:
            yield _fields(run[header : data - 4]), run[data:end]


def _messages(run: bytes, channels: Collection[int]) -> list[Row]:
    rows = []
    find, read_number, read_time = run.find, LENGTH.unpack_from, TIME.unpack_from
    for header, data, end in _spans(run):
        if find(IS_MESSAGE, header, data) >= 0:
            (channel,) = read_number(run, find(CONN_FIELD, header, data) + 9)
            if channel in channels:
                seconds, nanoseconds = read_time(run, find(TIME_FIELD, header, data) + 9)
                rows.append((seconds * 1_000_000_000 + nanoseconds, channel, run[data:end]))
    return rows
