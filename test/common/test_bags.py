import shutil
import sqlite3
import struct
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from nonverbal_common.bags import Bag
from nonverbal_common.errors import NonverbalError
from support.bags import FORMATS, TYPES, Entry, build, header, write_bag

EMPTY = "std_msgs/msg/Empty"


def texts(count, topic="/text", start=0.0, length=0):
    """Numbered, and padded with what does not compress."""
    rng = np.random.default_rng(0)
    data = (f"{number} {rng.bytes(length // 2).hex()}" for number in range(count))
    return [
        Entry(topic, start + number, build("std_msgs/msg/String", data=text))
        for number, text in enumerate(data)
    ]


def numbers_until_error(path):
    found = []
    with pytest.raises(NonverbalError) as refusal:
        bag = Bag(path)
        for message in bag.messages(["/text"]):
            found.append(int(bag.decode(message).data.split()[0]))
    assert found == list(range(len(found)))
    return len(found), str(refusal.value)


def times(path):
    return [message.time for message in Bag(path).messages(["/text"])]


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_its_topics_and_messages(tmp_path, form):
    point = build("geometry_msgs/msg/PointStamped", header=header(7.5, "map"), point={"x": 2.0})
    entries = [*texts(3), Entry("/point", 0.5, point), Entry("/stop", 1.0, build(EMPTY))]
    bag = Bag(write_bag(tmp_path / "run", entries, form))
    assert bag.topics["/point"] == "geometry_msgs/msg/PointStamped"
    messages = list(bag.messages(["/text", "/point"]))
    assert [(m.topic, m.time) for m in messages[:3]] == [
        ("/text", 0),
        ("/point", 0.5),
        ("/text", 1),
    ]
    assert bag.decode(messages[1]).point.x == 2
    assert [bag.decode(stop).__msgtype__ for stop in bag.messages(["/stop"])] == [EMPTY]
    assert TYPES.deserialize_cdr(bag.cdr(messages[1]), messages[1].type) == point


@pytest.mark.parametrize("form", ["mcap", "sqlite", "mcap-file", "sqlite-message"])
def test_a_lone_file_or_a_folder_without_metadata_reads(tmp_path, form):
    folder = write_bag(tmp_path / "run", texts(3), form).rename(tmp_path / "run #1? 100%")
    assert times(folder / "metadata.yaml") == [0, 1, 2]
    (folder / "metadata.yaml").unlink()
    assert times(folder) == times(next(folder.iterdir())) == [0, 1, 2]


def test_a_bag_without_type_definitions_is_decoded(tmp_path):
    folder = write_bag(tmp_path / "run", texts(1), "sqlite")
    database = sqlite3.connect(folder / "run.db3")
    database.executescript("DROP TABLE message_definitions; DROP TABLE schema")
    database.close()
    bag = Bag(folder)
    assert [bag.decode(message).data for message in bag.messages(["/text"])] == ["0 "]


def test_spots_estop_is_decoded_without_type_definitions(tmp_path):
    file = write_bag(tmp_path / "run", texts(1), "sqlite") / "run.db3"
    # One state: a header with no frame, the name "a", type 1, state 2 and no description.
    data = struct.pack("<4sIiII4sI2sBBIx", b"\0\1", 1, 7, 0, 1, b"", 2, b"a", 1, 2, 1)
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("DROP TABLE message_definitions")
        database.execute("UPDATE topics SET type = 'spot_msgs/msg/EStopStateArray'")
        database.execute("UPDATE messages SET data = ?", [data])
    bag = Bag(file)
    (message,) = map(bag.decode, bag.messages(["/text"]))
    assert [(stop.name, stop.state) for stop in message.estop_states] == [("a", 2)]


def test_messages_that_a_killed_recorder_left_in_its_log_are_read(tmp_path):
    folder = write_bag(tmp_path / "run", texts(2), "sqlite")
    database = sqlite3.connect(folder / "run.db3")
    database.executescript(
        "PRAGMA journal_mode = WAL; INSERT INTO messages (topic_id, timestamp, data)"
        " SELECT topic_id, timestamp + 2000000000, data FROM messages"
    )
    killed = shutil.copytree(folder, tmp_path / "killed")
    database.close()
    assert times(killed) == [0, 1, 2, 3]


def test_an_mcap_file_without_chunks_reads(tmp_path):
    """As rosbag2's `fastwrite` preset writes them."""
    file = write_bag(tmp_path / "run", texts(3)) / "run.mcap"
    whole = file.read_bytes()
    chunk = 17 + struct.unpack_from("<Q", whole, 9)[0]
    records = whole[chunk + 49 : chunk + 9 + struct.unpack_from("<Q", whole, chunk + 1)[0]]
    file.write_bytes(whole[:chunk] + records + struct.pack("<BQ20x", 2, 20) + whole[:8])
    assert times(file) == [0, 1, 2]


@pytest.mark.parametrize("form", ["mcap", "sqlite", "ros1"])
def test_topics_written_one_after_another_come_in_time_order(tmp_path, form):
    entries = texts(30, length=100_000) + texts(30, "/late", start=0.5, length=100_000)
    bag = Bag(write_bag(tmp_path / "run", entries, form, sort=False))
    assert [message.time for message in bag.messages(bag.topics)] == list(np.arange(60) / 2)


def test_splits_are_read_once_each_and_a_missing_one_is_reported(tmp_path, caplog):
    folder = write_bag(tmp_path / "run", texts(12), "mcap-file", splits=12)
    (folder / "run_1.mcap").write_bytes(zstandard.open(folder / "run_1.mcap.zstd").read())
    assert times(folder) == list(range(12))
    assert not caplog.text
    (folder / "run_5.mcap.zstd").unlink()
    assert len(times(folder)) == 11
    assert "lacks 1 of its 12 splits" in caplog.text
    listed = [f"run_{number}.mcap.zstd" for number in range(14)]
    metadata = f"rosbag2_bagfile_information: {{relative_file_paths: {listed}}}"
    (folder / "metadata.yaml").write_text(metadata)
    Bag(folder)
    assert "lacks 3 of its 14 splits" in caplog.text


@pytest.mark.parametrize("form", ["mcap", "sqlite-file"])
def test_splits_named_by_number_name_and_time_are_read_in_numeric_order(tmp_path, form):
    folder = write_bag(tmp_path / "run", texts(12), form, splits=12)
    for number in range(12):
        (file,) = folder.glob(f"run_{number}.*")
        name = f"{number}_my_run_2_2026_10_25-02_{59 - number}_10"  # the clock was set back
        file.rename(folder / file.name.replace(f"run_{number}", name))
    assert times(folder) == list(range(12))


def test_splits_of_any_names_are_read_as_the_metadata_lists_them(tmp_path):
    folder = write_bag(tmp_path / "run", texts(2), splits=2)
    for number, name in enumerate(names := ["noon.mcap", "evening.mcap"]):
        (folder / f"run_{number}.mcap").rename(folder / name)
    metadata = f"rosbag2_bagfile_information: {{relative_file_paths: {names}}}"
    (folder / "metadata.yaml").write_text(metadata)
    assert times(folder) == [0, 1]


@pytest.mark.parametrize("form", FORMATS)
def test_a_split_cut_short_gives_what_it_can_and_then_its_name(tmp_path, form):
    folder = write_bag(tmp_path / "run", texts(2000, length=2200), form, splits=2)
    last = max(folder.iterdir())
    last.write_bytes(last.read_bytes()[: last.stat().st_size * 7 // 10])
    count, error = numbers_until_error(folder)
    assert 1400 < count < 1800
    assert f"{last.name} is cut short" in error


@pytest.mark.parametrize(("count", "length"), [(2000, 1000), (100, 10_000)])
def test_a_cut_sqlite_file_gives_rows_that_sqlite_cannot_reach(tmp_path, count, length):
    file = write_bag(tmp_path / "run", texts(count, length=length), "sqlite") / "run.db3"
    whole = [message.data for message in Bag(file).messages(["/text"])]
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    found, _ = numbers_until_error(file)
    assert found > 0.45 * count
    assert next(Bag(file).messages(["/text"])).data == whole[0]


def test_the_open_chunk_of_a_killed_ros1_recorder_is_read(tmp_path):
    file = write_bag(tmp_path / "run", texts(50), "ros1")
    data = bytearray(file.read_bytes())
    place, size = data.index(b"index_pos=") + 10, data.index(b"size=") + 5
    end = size + 8 + struct.unpack_from("<I", data, size)[0]
    data[place : place + 8] = data[size : size + 8] = bytes(8)
    (active := tmp_path / "run.bag.active").write_bytes(data[:end])
    assert numbers_until_error(active) == (50, f"{active} is cut short")


def test_a_ros1_chunk_that_is_zeroed_in_part_is_not_passed_over(tmp_path):
    file = write_bag(tmp_path / "run", texts(50), "ros1")
    data = bytearray(file.read_bytes())
    place = data.index(b"\3\0\0\00020 ") + 7
    data[place : place + 100] = bytes(100)
    file.write_bytes(data)
    count, error = numbers_until_error(file)
    assert count == 21 and "run.bag is damaged" in error


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("run.mcap", b"", "run.mcap is empty"),
        ("run.bag", b"version https://git-lfs", "run.bag is not a ROS bag"),
        ("run.db3.zstd", b"not compressed", "run.db3.zstd is cut short or damaged"),
        ("run.mcap", b"\x89MCAP0\r\n\6" + b"\x7f" * 80, "larger than the limit"),
        ("run.mcap.zstd", zstandard.compress(bytes(10**7)) * 100, "over the limit"),
        ("notes.txt", b"", "holds no .mcap, .db3 or .bag file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_bag_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(NonverbalError, match=message):
        Bag(tmp_path)


def test_a_split_whose_topics_cannot_be_read_is_never_passed_over(tmp_path):
    folder = write_bag(tmp_path / "run", texts(4), "sqlite", splits=2)
    with closing(sqlite3.connect(folder / "run_1.db3")) as database:
        database.execute("DROP TABLE topics")
    count, error = numbers_until_error(folder)
    assert count == 2 and "run_1.db3" in error


def test_separate_bags_in_one_folder_are_not_joined(tmp_path):
    for name in ("monday", "tuesday"):
        write_bag(tmp_path / name, texts(1), "ros1")
    with pytest.raises(
        NonverbalError, match=r"several bags; name one of monday\.bag, tuesday\.bag"
    ):
        Bag(tmp_path)


@pytest.fixture(scope="module", params=["mcap", "mcap-chunks", "sqlite", "ros1", "ros1-lz4"])
def small_file(request, tmp_path_factory):
    path = write_bag(tmp_path_factory.mktemp("bag") / "run", texts(20), request.param)
    return path if path.is_file() else next(path.glob("run.*"))


@given(seed=st.integers(0, 10**6))
def test_any_damage_is_read_past_or_refused_by_name(small_file, seed):
    rng = np.random.default_rng(seed)
    data = np.frombuffer(small_file.read_bytes(), np.uint8).copy()
    used = np.flatnonzero((data != 0) & (data != ord(" ")))
    data[rng.choice(used, 5)] = rng.integers(0, 256, 5)
    damaged = small_file.with_stem("damaged")
    damaged.write_bytes(data[: rng.choice([len(data), rng.integers(len(data))])].tobytes())
    try:
        bag = Bag(damaged)
        assert len([bag.decode(message) for message in bag.messages(bag.topics)]) <= 21
    except NonverbalError as error:
        assert damaged.name in str(error)


def test_compressed_bags_need_no_library_that_only_newer_rosbags_brings(tmp_path):
    paths = [write_bag(tmp_path / form, texts(3), form) for form in ("mcap-chunks", "sqlite-file")]
    script = """
import pathlib, sys
sys.modules["backports.zstd"] = sys.modules["backports"] = None
from nonverbal_common.bags import Bag
print(*{"mcap", "rosbags", "zstandard"} & sys.modules.keys(), end="")
for bag in (Bag(pathlib.Path(path)) for path in sys.argv[1:]):
    print(*(bag.decode(message).data for message in bag.messages(["/text"])), sep="", end="")
"""
    assert subprocess.check_output([sys.executable, "-c", script, *paths]) == b"0 1 2 " * 2
