"""A rosbag2 file on SQLite, through sqlite3."""

import os
import shutil
import sqlite3
import struct
import tempfile
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from nonverbal_common.bags.container import Channel, DamageError, Row

BATCH_ROWS = 8192
TABLE_LEAF_PAGE = b"\x0d"


def channels(file: BinaryIO) -> Iterator[tuple[int, Channel]]:
    with _connect(file.name) as database:
        definitions = {}
        if database.execute("PRAGMA table_info(message_definitions)").fetchall():
            definitions = dict(
                database.execute(
                    "SELECT topic_type, encoded_message_definition FROM message_definitions"
                    " WHERE encoding = 'ros2msg'"
                )
            )
        query = "SELECT id, name, type, serialization_format FROM topics"
        for number, topic, kind, encoding in database.execute(query):
            yield number, Channel.of(topic, kind, encoding, definitions.get(kind, ""))


def chunks(file: BinaryIO, wanted: Collection[int]) -> Iterator[list[Row]]:
    query = (
        "SELECT timestamp, topic_id, CAST(data AS BLOB) FROM messages"
        f" WHERE topic_id IN ({','.join(map(str, wanted))})"
    )
    file.seek(0)
    page_size, pages = struct.unpack(">16xH10xI", file.read(32))
    page_size = 65536 if page_size < 512 else page_size
    whole_pages = file.seek(0, os.SEEK_END) // page_size
    if whole_pages < pages and not _has_log(file.name):
        yield from _salvaged(file, page_size, whole_pages, query)
    with _connect(file.name) as database:
        cursor = database.execute(f"{query} ORDER BY timestamp")
        while rows := cursor.fetchmany(BATCH_ROWS):
            yield rows


def _salvaged(file: BinaryIO, page_size: int, pages: int, query: str) -> Iterator[list[Row]]:
    """SQLite finds rows through pages that it writes after them, so a cut hides whole rows too.

    In a copy of the file, each page of rows is therefore made the table's root in turn.
    """
    with tempfile.NamedTemporaryFile() as copy:
        shutil.copyfile(file.name, copy.name)
        copy.truncate(pages * page_size)
        with _connect(copy.name, writing=True) as database:
            database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            for page in range(2, pages + 1):
                file.seek((page - 1) * page_size)
                if file.read(1) == TABLE_LEAF_PAGE:
                    database.executescript(
                        f"UPDATE sqlite_master SET rootpage = {page} WHERE name = 'messages';"
                        "PRAGMA writable_schema = RESET; PRAGMA writable_schema = ON"
                    )
                    # The pages of other tables have text in the place of the time.
                    yield database.execute(f"{query} AND typeof(timestamp) = 'integer'").fetchall()
    raise DamageError


def _has_log(name: str) -> bool:
    """A recorder that was killed leaves its last messages in a write-ahead log."""
    return Path(f"{name}-wal").exists()


def _connect(name: str, writing: bool = False) -> "closing[sqlite3.Connection]":
    mode = "mode=rw" if writing else "mode=ro" if _has_log(name) else "immutable=1"
    uri = f"{Path(name).resolve().as_uri()}?{mode}"
    # A generator may be finished by another thread than the one that started it.
    database = sqlite3.connect(uri, uri=True, check_same_thread=False)
    # With this, SQLite opens a file that is shorter than its header says.
    database.execute("PRAGMA writable_schema = ON")
    return closing(database)
