"""A bag's topics and messages, across all its files."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Any

from nonverbal_common.bags.container import Channel, DamageError, Row
from nonverbal_common.bags.splits import find_splits, opened
from nonverbal_common.errors import NonverbalError

BATCH_ROWS, BATCH_BYTES = 4096, 1_000_000
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
MAX_MESSAGE_BYTES = 100_000_000
# Humble records no type definitions. rosbags knows those of ROS itself, and these are the others.
DRIVER_TYPES = {
    "spot_msgs/msg/EStopState": (
        "std_msgs/Header header\nstring name\nuint8 type\nuint8 state\nstring state_description"
    ),
    "spot_msgs/msg/EStopStateArray": "EStopState[] estop_states",
}


Batch = tuple[list[float], list[bytes]]
"""Consecutive messages of one topic: their times and their bytes."""


@dataclass(frozen=True)
class Message:
    topic: str
    type: str
    time: float
    """Seconds by the recorder's clock."""
    data: bytes


class Bag:
    """Of a damaged file, what can be read is given first, and then an error that names it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._splits: dict[Path, dict[int, Channel]] = {}
        self._damage: dict[Path, NonverbalError] = {}
        for split in find_splits(path):
            self._splits[split] = {}
            try:
                with opened(split) as (container, file):
                    self._splits[split].update(container.channels(file))
            except NonverbalError as error:
                self._damage[split] = error
        self.channels = {c.topic: c for found in self._splits.values() for c in found.values()}
        self.topics = {topic: channel.type for topic, channel in self.channels.items()}
        if self._damage and not self.topics:
            raise next(iter(self._damage.values()))

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        """In time order."""
        for channels, rows in self._rows(topics):
            for time, number, data in rows:
                yield Message(channels[number].topic, channels[number].type, time / 1e9, data)

    def batches(self, topics: Collection[str]) -> Iterator[dict[str, Batch]]:
        """The same messages, a stretch of time at once, by topic."""
        for channels, rows in self._rows(topics):
            stretch = {}
            for topic in topics:
                numbers = {number for number, channel in channels.items() if channel.topic == topic}
                own = [row for row in rows if row[1] in numbers]
                stretch[topic] = [row[0] / 1e9 for row in own], [row[2] for row in own]
            yield stretch

    def decode(self, message: Message) -> Any:
        """An object with the message's fields."""
        ros1 = self.channels[message.topic].encoding == "ros1"
        return self._convert(message, "deserialize_ros1" if ros1 else "deserialize_cdr")

    def cdr(self, message: Message) -> bytes:
        """The message as ROS 2 sends it."""
        ros1 = self.channels[message.topic].encoding == "ros1"
        return bytes(self._convert(message, "ros1_to_cdr")) if ros1 else message.data

    def _convert(self, message: Message, conversion: str) -> Any:
        try:
            types = _types(self.channels[message.topic], ros2=conversion.endswith("cdr"))
            return getattr(types, conversion)(message.data, message.type)
        except Exception as error:  # rosbags generates its decoders, and they raise anything
            raise NonverbalError(
                f"{self.path}: cannot decode a {message.type} on {message.topic}: {error!r:.200}"
            ) from None

    def _rows(self, topics: Collection[str]) -> Iterator[tuple[dict[int, Channel], list[Row]]]:
        for split, found in self._splits.items():
            channels = {number: c for number, c in found.items() if c.topic in topics}
            cdr = all(channel.encoding == "cdr" for channel in channels.values())
            with opened(split) as (container, file):
                for rows in _in_time_order(container.chunks(file, channels.keys())):
                    packed = cdr and rows[0][2].startswith(ZSTD_MAGIC)
                    yield channels, _unpacked(rows) if packed else rows
            if split in self._damage:
                raise self._damage[split]


def _unpacked(rows: list[Row]) -> list[Row]:
    """For rosbag2's compression of each message."""
    import zstandard

    if max(zstandard.frame_content_size(data) for _, _, data in rows) > MAX_MESSAGE_BYTES:
        raise DamageError(f"has a message larger than the limit of {MAX_MESSAGE_BYTES:,} bytes")
    unpack = zstandard.ZstdDecompressor().decompress
    return [(time, number, unpack(data, MAX_MESSAGE_BYTES)) for time, number, data in rows]


def _in_time_order(chunks: Iterable[list[Row]]) -> Iterator[list[Row]]:
    """Merge chunks that come in the order of their starts, but may overlap, into batches."""
    time = itemgetter(0)
    held: list[Row] = []
    held_bytes, damage = 0, None
    try:
        for rows in filter(None, chunks):
            rows.sort(key=time)
            if len(held) >= BATCH_ROWS or held_bytes >= BATCH_BYTES:
                held.sort(key=time)
                if due := bisect_right(held, rows[0][0], key=time):
                    yield held[:due]
                held, held_bytes = held[due:], 0
            held += rows
            held_bytes += len(rows) * len(rows[0][2])
    except Exception as error:  # the rows before the damage come first
        damage = error
    if held:
        yield sorted(held, key=time)
    if damage:
        raise damage


@lru_cache(maxsize=256)
def _types(channel: Channel, ros2: bool) -> Any:
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    if not channel.definition:
        types = get_typestore(Stores.LATEST)
        for name, text in DRIVER_TYPES.items():
            types.register(get_types_from_msg(text, name))
        return types
    types = get_typestore(Stores.EMPTY)
    defined = get_types_from_msg(channel.definition, channel.type)
    if ros2 and (header := defined.get("std_msgs/msg/Header")):
        defined["std_msgs/msg/Header"] = header[0], [f for f in header[1] if f[0] != "seq"]
    types.register(defined)
    return types
