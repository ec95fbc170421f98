"""What the three kinds of bag file have in common."""

import bz2
import sys
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, Protocol

import lz4.frame

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["Channel", "DamageError", "Row", "Storage", "in_time_order", "unpack", "zstd"]

MAX_CHUNK_BYTES = 500_000_000
DECOMPRESSORS: dict[bytes, Any] = {
    b"bz2": bz2.BZ2Decompressor,
    b"lz4": lz4.frame.LZ4FrameDecompressor,
    b"zstd": zstd.ZstdDecompressor,
}

Row = tuple[int, int, bytes]
"""A message: nanoseconds by the recorder's clock, its channel's number, and its bytes."""


class DamageError(Exception):
    """A file cannot be read beyond some point. The message completes "FILE ..."."""

    def __init__(self, finding: str = "is cut short") -> None:
        super().__init__(finding)


@dataclass(frozen=True)
class Channel:
    topic: str
    type: str
    encoding: str
    """`cdr` or `ros1`."""
    definition: str
    """The text of the type's .msg file and those it uses; empty where the bag has none."""


class Storage(Protocol):
    def channels(self) -> Iterator[tuple[int, Channel]]: ...

    def rows(self, channels: Collection[int]) -> Iterator[list[Row]]:
        """Messages in time order, a list at a time."""


def type_name(written: str) -> str:
    """ROS 2's spelling, which has `msg` in the middle."""
    return written.replace("/", "/msg/") if written.count("/") == 1 else written


def checked_size(size: int) -> int:
    if size > MAX_CHUNK_BYTES:
        raise DamageError(f"has a record larger than the limit of {MAX_CHUNK_BYTES:,} bytes")
    return size


def unpack(packed: bytes, compression: bytes, size: int) -> bytes:
    """At most `size` bytes; of data that is cut short, as much as can be had."""
    if compression in (b"", b"none"):
        return packed
    if compression not in DECOMPRESSORS:
        raise DamageError(f"uses an unknown compression, {compression!r:.30}")
    try:
        return DECOMPRESSORS[compression]().decompress(packed, checked_size(size))
    except (OSError, RuntimeError, zstd.ZstdError) as error:
        raise DamageError(f"is damaged ({error})") from None


def in_time_order(chunks: Iterable[list[Row]]) -> Iterator[list[Row]]:
    """Merge chunks that come in the order of their starts, but may overlap."""
    time = itemgetter(0)
    held: list[Row] = []
    try:
        for rows in filter(None, chunks):
            rows.sort(key=time)
            due = bisect_right(held, rows[0][0], key=time)
            yield held[:due]
            held = sorted(held[due:] + rows, key=time) if held[due:] else rows
    except DamageError:
        yield held
        raise
    yield held
