"""An MCAP file, through the mcap library."""

import io
import struct
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import BinaryIO

from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import EndOfFile, McapError, RecordLengthLimitExceeded
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.stream_reader import MAGIC_SIZE, StreamReader
from mcap.summary import Summary

from nonverbal_common.bags.container import (
    MAX_CHUNK_BYTES,
    TOO_LARGE,
    Channel,
    DamageError,
    Row,
    decompress,
)

RECORD_HEADER_BYTES = 9
MESSAGE_HEADER = struct.Struct("<BQH4xQ8x")  # opcode, length, channel, log time
DEFINITIONS = {Opcode.SCHEMA: records.Schema.read, Opcode.CHANNEL: records.Channel.read}


def channels(file: BinaryIO) -> Iterator[tuple[int, Channel]]:
    summary = _summary(file)
    if summary.schemas and summary.channels:
        found = iter([*summary.schemas.values(), *summary.channels.values()])
    else:
        found = (inner for record in _walk(file) for inner in _split(record, ())[1])
    schemas = {0: records.Schema(id=0, name="", encoding="", data=b"")}
    for record in found:
        if isinstance(record, records.Schema):
            schemas[record.id] = record
        elif isinstance(record, records.Channel):
            schema = schemas[record.schema_id]
            text = schema.data.decode(errors="replace") if schema.encoding.endswith("msg") else ""
            yield record.id, Channel.of(record.topic, schema.name, record.message_encoding, text)


def chunks(file: BinaryIO, wanted: Collection[int]) -> Iterator[list[Row]]:
    indexes = sorted(_summary(file).chunk_indexes, key=lambda index: index.message_start_time)
    if not indexes:
        yield from (_split(record, wanted)[0] for record in _walk(file))
    for index in indexes:
        if not index.message_index_offsets or index.message_index_offsets.keys() & wanted:
            yield _split(next(_walk(file, index.chunk_start_offset)), wanted)[0]


def _summary(file: BinaryIO) -> Summary:
    """Empty for a file that has none, such as one that was cut short."""
    file.seek(0)
    with suppress(McapError, struct.error, ValueError, OSError, OverflowError, MemoryError):
        return SeekingReader(file, record_size_limit=MAX_CHUNK_BYTES).get_summary() or Summary()
    return Summary()


def _walk(file: BinaryIO, start: int = MAGIC_SIZE) -> Iterator[records.McapRecord]:
    """The records from `start` on. Of a chunk that is cut short, the part that is there."""
    file.seek(start)
    reader = StreamReader(
        file, skip_magic=True, emit_chunks=True, record_size_limit=MAX_CHUNK_BYTES
    )
    try:
        for record in reader.records:
            yield record
            start = file.tell()
    except RecordLengthLimitExceeded:
        raise DamageError(TOO_LARGE) from None
    except (EndOfFile, struct.error):
        file.seek(start)
        if file.read(RECORD_HEADER_BYTES)[:1] == bytes([Opcode.CHUNK]):
            with suppress(EndOfFile, struct.error):
                chunk = records.Chunk.read(ReadDataStream(file))
                chunk.data = decompress(chunk.data, chunk.compression, chunk.uncompressed_size)
                chunk.compression, chunk.uncompressed_crc = "", 0
                chunk.uncompressed_size = len(chunk.data)
                yield chunk
        raise DamageError from None


def _split(
    record: records.McapRecord, wanted: Collection[int]
) -> tuple[list[Row], list[records.McapRecord]]:
    """The wanted messages in a record, and its schemas and channels.

    A chunk's messages are sliced out here: mcap's object for each takes eight times as long.
    """
    if isinstance(record, records.Message):
        row = record.log_time, record.channel_id, record.data
        return [row] if record.channel_id in wanted else [], []
    if not isinstance(record, records.Chunk):
        return [], [record]
    data = decompress(record.data, record.compression, record.uncompressed_size)
    checksum = record.uncompressed_crc
    if len(data) != record.uncompressed_size or (checksum and checksum != zlib.crc32(data)):
        raise DamageError("is damaged (a chunk fails its check)")
    rows, definitions = [], []
    start, size, header, unpack = 0, len(data), MESSAGE_HEADER.size, MESSAGE_HEADER.unpack_from
    padded, message = data + bytes(header), int(Opcode.MESSAGE)
    while start < size:
        opcode, length, channel, time = unpack(padded, start)
        end = start + RECORD_HEADER_BYTES + length
        if end > size or not opcode:  # zeros are what a crash leaves in unwritten blocks
            break
        if opcode == message and channel in wanted:
            rows.append((time, channel, data[start + header : end]))
        elif opcode in DEFINITIONS:
            body = io.BytesIO(data[start + RECORD_HEADER_BYTES : end])
            definitions.append(DEFINITIONS[opcode](ReadDataStream(body)))
        start = end
    return rows, definitions
