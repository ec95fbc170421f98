"""A rosbag2 file on SQLite."""

import sqlite3
import struct
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path

from nonverbal_common.bags.sqlite_pages import salvaged_rows
from nonverbal_common.bags.storage import Channel, Row, in_time_order

MAGIC = b"SQLite format 3\0"
BATCH_ROWS = 8192


class SqliteFile:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            page_size, pages = struct.unpack(">16xH10xI", file.read(32))
        self._path, self._page_size = path, 65536 if page_size < 512 else page_size
        # A recorder that was killed leaves its last messages in a log, which `immutable` ignores.
        logged = path.with_name(f"{path.name}-wal").exists()
        self._cut = not logged and path.stat().st_size < pages * self._page_size
        self._uri = f"{path.resolve().as_uri()}?{'mode=ro' if logged else 'immutable=1'}"

    def channels(self) -> Iterator[tuple[int, Channel]]:
        with self._connect() as database:
            definitions = {}
            if database.execute("PRAGMA table_info(message_definitions)").fetchall():
                definitions = dict(
                    database.execute(
                        "SELECT topic_type, encoded_message_definition FROM message_definitions"
                        " WHERE encoding = 'ros2msg'"
                    )
                )
            query = "SELECT id, name, type, serialization_format FROM topics"
            for number, topic, name, encoding in database.execute(query):
                yield number, Channel(topic, name, encoding, definitions.get(name, ""))

    def rows(self, channels: Collection[int]) -> Iterator[list[Row]]:
        if self._cut:
            yield from in_time_order(salvaged_rows(self._path, self._page_size, channels))
        with self._connect() as database:
            cursor = database.execute(
                "SELECT timestamp, topic_id, CAST(data AS BLOB) FROM messages"
                f" WHERE topic_id IN ({','.join('?' * len(channels))}) ORDER BY timestamp",
                list(channels),
            )
            while rows := cursor.fetchmany(BATCH_ROWS):
                yield rows

    def _connect(self) -> "closing[sqlite3.Connection]":
        # A generator may be finished by another thread than the one that started it.
        database = sqlite3.connect(self._uri, uri=True, check_same_thread=False)
        # Nothing is written. With this, SQLite opens a file that is shorter than its header says.
        database.execute("PRAGMA writable_schema = ON")
        return closing(database)
