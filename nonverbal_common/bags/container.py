"""What the modules for the three kinds of bag file have in common.

Each has `channels(file)`, which yields numbered `Channel`s, and `chunks(file, wanted)`, which
yields the `Row`s of those channels, in lists that come in the order of their starts.
"""

import bz2
from dataclasses import dataclass

MAX_CHUNK_BYTES = 500_000_000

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

    @classmethod
    def of(cls, topic: str, kind: str, encoding: str, definition: str) -> "Channel":
        """With the type in ROS 2's spelling, which has `msg` in the middle."""
        kind = kind.replace("/", "/msg/") if kind.count("/") == 1 else kind
        return cls(topic, kind, encoding, definition)


def checked_size(size: int) -> int:
    if size > MAX_CHUNK_BYTES:
        raise DamageError(f"has a record larger than the limit of {MAX_CHUNK_BYTES:,} bytes")
    return size


def decompress(packed: bytes, compression: str, size: int) -> bytes:
    """At most `size` bytes; of data that is cut short, as much as can be had."""
    if compression in ("", "none"):
        return packed
    import lz4.frame
    import zstandard

    if compression == "zstd":
        return zstandard.ZstdDecompressor().stream_reader(packed).read(checked_size(size))
    if compression == "lz4":
        return lz4.frame.LZ4FrameDecompressor().decompress(packed, checked_size(size))
    if compression == "bz2":
        return bz2.BZ2Decompressor().decompress(packed, checked_size(size))
    raise DamageError(f"uses an unknown compression, {compression!r:.30}")
