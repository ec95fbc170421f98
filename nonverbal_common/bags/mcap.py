"""An MCAP file. The mcap library reads its summary, its chunks and its definitions.

Only the step from record to record is ours. The library's readers give nothing of a chunk that is
cut short, and their object for each message takes longer than describing it does.
"""

import io
import struct
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import BinaryIO

from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.stream_reader import MAGIC_SIZE
from mcap.summary import Summary

from nonverbal_common.bags.container import (
    MAX_CHUNK_BYTES,
    Channel,
    DamageError,
    Row,
    checked_size,
    decompress,
)

RECORD_HEADER = struct.Struct("<BQ")  # opcode, length
MESSAGE_HEADER = struct.Struct("<H4xQ8x")  # channel, log time
MESSAGE, CHUNK, FOOTER = Opcode.MESSAGE.value, Opcode.CHUNK.value, Opcode.FOOTER.value
NO_SCHEMA = records.Schema(id=0, name="", encoding="", data=b"")

Records = Iterable[tuple[int, bytes]]
"""The opcode and the body of each."""


def channels(file: BinaryIO) -> Iterator[tuple[int, Channel]]:
    summary = _summary(file)
    if summary.schemas and summary.channels:
        yield from (_channel(found, summary.schemas) for found in summary.channels.values())
        return
    schemas = {}
    for group in _scan(file):
        for opcode, body in group:
            if opcode == Opcode.SCHEMA:
                schema = records.Schema.read(ReadDataStream(io.BytesIO(body)))
                schemas[schema.id] = schema
            elif opcode == Opcode.CHANNEL:
                yield _channel(records.Channel.read(ReadDataStream(io.BytesIO(body))), schemas)


def chunks(file: BinaryIO, wanted: Collection[int]) -> Iterator[list[Row]]:
    indexes = sorted(_summary(file).chunk_indexes, key=lambda index: index.message_start_time)
    indexed = (
        next(_scan(file, index.chunk_start_offset))
        for index in indexes
        if not index.message_index_offsets or index.message_index_offsets.keys() & wanted
    )
    unpack, size, wanted = MESSAGE_HEADER.unpack_from, MESSAGE_HEADER.size, set(wanted)
    for group in indexed if indexes else _scan(file):
        rows = []
        for opcode, body in group:
            if opcode == MESSAGE:
                channel, time = unpack(body)
                if channel in wanted:
                    rows.append((time, channel, body[size:]))
        yield rows


def _channel(found: records.Channel, schemas: dict[int, records.Schema]) -> tuple[int, Channel]:
    schema = schemas[found.schema_id] if found.schema_id else NO_SCHEMA
    text = schema.data.decode(errors="replace") if schema.encoding.endswith("msg") else ""
    return found.id, Channel.of(found.topic, schema.name, found.message_encoding, text)


def _summary(file: BinaryIO) -> Summary:
    """Empty for a file that has none, such as one that was cut short."""
    file.seek(0)
    with suppress(McapError, struct.error, ValueError, OSError, OverflowError, MemoryError):
        return SeekingReader(file, record_size_limit=MAX_CHUNK_BYTES).get_summary() or Summary()
    return Summary()


def _scan(file: BinaryIO, start: int = MAGIC_SIZE) -> Iterator[Records]:
    """The records from `start` on: those of a chunk together, and each other one by itself."""
    end = file.seek(0, io.SEEK_END)
    file.seek(start)
    for opcode, body in _records(file):
        if opcode == FOOTER:
            return
        yield _unpacked(body, whole=file.tell() < end) if opcode == CHUNK else [(opcode, body)]
    raise DamageError


def _unpacked(body: bytes, whole: bool) -> Records:
    chunk = records.Chunk.read(ReadDataStream(io.BytesIO(body)))
    data = decompress(chunk.data, chunk.compression, chunk.uncompressed_size)
    sound = len(data) == chunk.uncompressed_size and chunk.uncompressed_crc in (0, zlib.crc32(data))
    if whole and not sound:
        raise DamageError("is damaged (a chunk fails its check)")
    return _records(io.BytesIO(data))


def _records(stream: BinaryIO) -> Records:
    """The whole records, and what there is of a last chunk."""
    read, unpack, size = stream.read, RECORD_HEADER.unpack, RECORD_HEADER.size
    while len(header := read(size)) == size and header[0]:  # a crash leaves zeros
        opcode, length = unpack(header)
        body = read(length if length < MAX_CHUNK_BYTES else checked_size(length))
        if len(body) == length or opcode == CHUNK:
            yield opcode, body
