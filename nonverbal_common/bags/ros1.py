"""A ROS 1 bag, through rosbags."""

import io
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from functools import partial
from typing import Any, BinaryIO

from rosbags.rosbag1 import Reader, ReaderError
from rosbags.rosbag1.reader import Chunk, ChunkInfo, Header, RecordType, read_bytes, read_uint32

from nonverbal_common.bags.container import (
    MAX_CHUNK_BYTES,
    Channel,
    DamageError,
    Row,
    checked_size,
    decompress,
)


class _ChunkReader(Reader):
    """Loads one chunk's index at a time. The whole index of an hour at 1 kHz takes 500 MB."""

    bio: BinaryIO

    def read_index_data(self, pos: int, indexes: Any) -> None:
        """Skipped while the bag is opened."""

    def read_chunk(self) -> Chunk:
        """With a limit on the size that it unpacks to."""
        start, header = self.bio.tell(), Header.read(self.bio)
        self.bio.seek(start)
        return super().read_chunk()._replace(decompressor=partial(_unpacked, header))

    def rows(self, info: ChunkInfo, wanted: Collection[int]) -> list[Row]:
        chunk, self.indexes = self.chunks[info.pos], defaultdict(list)
        self.bio.seek(chunk.datapos + checked_size(chunk.datasize))
        for _ in info.connection_counts:
            super().read_index_data(info.pos, self.indexes)
        connections = [connection for connection in self.connections if connection.id in wanted]
        return [(time, source.id, data) for source, time, data in self.messages(connections)]


def channels(file: BinaryIO) -> Iterator[tuple[int, Channel]]:
    if reader := _indexed(file):
        with closing(reader):
            for found in reader.connections:
                yield found.id, Channel.of(found.topic, found.msgtype, "ros1", found.msgdef.data)
        return
    for chunk in _unindexed_chunks(file):
        for header, data in _records(chunk, RecordType.CONNECTION):
            about = Header.read(io.BytesIO(len(data).to_bytes(4, "little") + data))
            kind, text = about.get_string("type"), about.get_string("message_definition")
            yield (
                header.get_uint32("conn"),
                Channel.of(header.get_string("topic"), kind, "ros1", text),
            )


def chunks(file: BinaryIO, wanted: Collection[int]) -> Iterator[list[Row]]:
    if reader := _indexed(file):
        with closing(reader):
            for info in sorted(reader.chunk_infos, key=lambda info: info.start_time):
                if info.connection_counts.keys() & wanted:
                    yield reader.rows(info, wanted)
        return
    for chunk in _unindexed_chunks(file):
        yield [
            (header.get_time("time"), number, data)
            for header, data in _records(chunk, RecordType.MSGDATA)
            if (number := header.get_uint32("conn")) in wanted
        ]


def _indexed(file: BinaryIO) -> _ChunkReader | None:
    """None for a bag whose recorder was killed, or that was cut: its index is at the end."""
    with suppress(ReaderError):
        reader = _ChunkReader(file.name)
        reader.open()
        return reader
    return None


def _unindexed_chunks(file: BinaryIO) -> Iterator[bytes]:
    file.seek(0)
    file.readline()
    with suppress(ReaderError):
        while header := Header.read(file):
            if header.get("encryptor"):
                raise DamageError("is encrypted")
            size = checked_size(read_uint32(file))
            if header.get_uint8("op") == RecordType.CHUNK:
                yield _unpacked(header, file.read(size or MAX_CHUNK_BYTES))
            else:
                file.seek(size, io.SEEK_CUR)
    raise DamageError


def _unpacked(header: Header, data: bytes) -> bytes:
    """A chunk's sizes are written when it is closed, so they are zero in one that was left open."""
    size = header.get_uint32("size") or MAX_CHUNK_BYTES
    return decompress(data, header.get_string("compression"), size)


def _records(chunk: bytes, kind: RecordType) -> Iterator[tuple[Header, bytes]]:
    stream = io.BytesIO(chunk)
    with suppress(ReaderError):
        while header := Header.read(stream):
            data = read_bytes(stream, read_uint32(stream))
            if header.get_uint8("op") == kind:
                yield header, data
