"""A ROS 1 bag, record by record, with rosbags' parser of record headers.

rosbags' own reader refuses a bag that was cut short, and holds an index of every message: 500 MB
for an hour at 1 kHz.
"""

import io
import struct
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import BinaryIO

from rosbags.rosbag1.reader import Header, ReaderError, RecordType, read_uint32

from nonverbal_common.bags.container import (
    MAX_CHUNK_BYTES,
    Channel,
    DamageError,
    Row,
    checked_size,
    decompress,
)

MAGIC_SIZE = 13
COUNT = struct.Struct("<II")  # a channel, and how many of its messages a chunk holds

Record = tuple[Header, bytes]


def channels(file: BinaryIO) -> Iterator[tuple[int, Channel]]:
    index = _index(file)
    for records in _scan(file) if index is None else [index]:
        for header, data in records:
            if header.get_uint8("op") == RecordType.CONNECTION:
                about = Header.read(io.BytesIO(len(data).to_bytes(4, "little") + data))
                kind, text = about.get_string("type"), about.get_string("message_definition")
                channel = Channel.of(header.get_string("topic"), kind, "ros1", text)
                yield header.get_uint32("conn"), channel


def chunks(file: BinaryIO, wanted: Collection[int]) -> Iterator[list[Row]]:
    if (index := _index(file)) is None:
        yield from (_rows(records, wanted) for records in _scan(file))
        return
    entries = [(header, counts) for header, counts in index if "chunk_pos" in header]
    for header, counts in sorted(entries, key=lambda entry: entry[0].get_time("start_time")):
        if expected := sum(n for number, n in COUNT.iter_unpack(counts) if number in wanted):
            yield (rows := _rows(next(_scan(file, header.get_uint64("chunk_pos"))), wanted))
            if len(rows) < expected:
                raise DamageError("is damaged (a chunk lacks messages that the index lists)")


def _rows(records: Iterator[Record], wanted: Collection[int]) -> list[Row]:
    return [
        (header.get_time("time"), number, data)
        for header, data in records
        if "time" in header and (number := header.get_uint32("conn")) in wanted
    ]


def _index(file: BinaryIO) -> list[Record] | None:
    """The connections and the chunks' places. They come last, so a bag that was cut has none."""
    file.seek(MAGIC_SIZE)
    about = Header.read(file, RecordType.BAGHEADER)
    if about.get("encryptor"):
        raise DamageError("is encrypted")
    if not file.seek(about.get_uint64("index_pos")):
        return None
    index = list(_records(file))
    whole = len(index) >= about.get_uint32("conn_count") + about.get_uint32("chunk_count")
    return index if whole else None


def _scan(file: BinaryIO, start: int = MAGIC_SIZE) -> Iterator[Iterator[Record]]:
    """The records of each chunk from `start` on."""
    file.seek(start)
    for header, data in _records(file):
        if header.get_uint8("op") == RecordType.CHUNK:
            # A chunk's sizes are written when it is closed, so they are zero in one left open.
            size = header.get_uint32("size") or MAX_CHUNK_BYTES
            unpacked = decompress(data or file.read(size), header.get_string("compression"), size)
            yield _records(io.BytesIO(unpacked))
    raise DamageError


def _records(stream: BinaryIO) -> Iterator[Record]:
    """The whole records, and what there is of a last chunk."""
    with suppress(ReaderError):
        while header := Header.read(stream):
            length = checked_size(read_uint32(stream))
            data = stream.read(length)
            if len(data) == length or header.get_uint8("op") == RecordType.CHUNK:
                yield header, data
