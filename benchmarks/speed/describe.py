"""`describe` and `check` on recordings of every kind, beside merely reading the same file."""

import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from rosbags import rosbag1, rosbag2
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from benchmarks.speed.row import Row
from force_language.describing.phrases import describe_recording
from force_language.describing.settings import DescribeSettings
from force_language.samples import Samples
from force_language.simulation.streams import random_phrases, simulate_stream

RATE_HZ = 1000
LONG_S = 180
WRENCH, TF = "geometry_msgs/msg/WrenchStamped", "tf2_msgs/msg/TFMessage"
TYPES = get_typestore(Stores.ROS2_JAZZY)
COMMAND = str(Path(sys.executable).with_name("force-language"))
CDR = np.dtype([("start", "S4"), ("stamp", "<u4", 2), ("frame", "S16"), ("wrench", "<f8", 6)])


def measure(folder: Path) -> Iterator[Row]:
    samples = simulate_stream(random_phrases(70, 0), rate_hz=RATE_HZ).samples[: LONG_S * RATE_HZ]
    work = f"`describe`, {LONG_S // 60} min at 1 kHz"
    for storage, share in {"MCAP": 0.5, "SQLite": 1, "ROS 1": 1}.items():
        bag = write_bag(folder / storage, samples, storage)
        ours, theirs = least_cpu_ms(lambda b=bag: describe(b), lambda b=bag: decode(b))
        yield Row(f"{work}, {storage}", "Python", ours, "ms", theirs, "rosbags decoding", share)

    bag = write_bag(folder / "arm", samples[:30_000], "MCAP", joints=6)
    ours, theirs = least_cpu_ms(lambda: describe(bag, frame="base"), lambda: decode(bag))
    turned = "`describe`, 30 s through six joints of tf at 500 Hz"
    yield Row(turned, "Python", ours, "ms", theirs, "rosbags decoding both")

    table = folder / "forces.csv"
    rows = np.column_stack([np.arange(len(samples)) / RATE_HZ, samples.force, samples.force / 10])
    np.savetxt(table, rows, "%.6f", ",", header="t,fx,fy,fz,tx,ty,tz", comments="")
    ours, theirs = least_cpu_ms(lambda: describe(table), lambda: pd.read_csv(table))
    yield Row(f"{work}, CSV", "Python", ours, "ms", theirs, "pandas.read_csv alone")

    short, expected = write_bag(folder / "short", samples[:10_000], "MCAP"), folder / "short.yaml"
    for name, arguments in {
        "`describe`, 10 s bag": ["describe", short],
        "`describe --plot`, 10 s bag": ["describe", short, "--plot", folder / "short.png"],
        "`check`, 10 s bag": ["check", short, "--expect", expected, "--update"],
    }.items():
        start = time.perf_counter()
        launch(COMMAND, *arguments)
        yield Row(f"{name}, with start-up", "command", 1000 * (time.perf_counter() - start), "ms")

    six, sixty = (write_bag(folder / f"laps{n}", samples, "MCAP", laps=n) for n in (2, 20))
    hour = "`describe`, memory for an hour at 1 kHz"
    yield Row(hour, "command", peak_mb(sixty), "MB", peak_mb(six), "six minutes", 1.1)


def describe(path: Path, **settings: str) -> None:
    if not list(describe_recording(path, DescribeSettings(**settings))):
        raise RuntimeError(f"no phrase in {path}")


def decode(path: Path) -> None:
    with AnyReader([path]) as reader:
        for connection, _, data in reader.messages():
            reader.deserialize(data, connection.msgtype)


def launch(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def cpu_seconds() -> float:
    """Of this process and of those that it has waited for."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def least_cpu_ms(*works: Callable[[], object]) -> list[float]:
    """Taken in turns, so that a busy spell of the machine meets them all."""
    times = np.empty((3, len(works)))
    for turn, index in np.ndindex(times.shape):
        start = cpu_seconds()
        works[index]()
        times[turn, index] = 1000 * (cpu_seconds() - start)
    return times.min(axis=0).tolist()


def peak_mb(bag: Path) -> float:
    """From the process's own status: what `getrusage` reports includes its parent's peak."""
    script = (
        "import atexit; from force_language.cli import main;"
        "atexit.register(lambda: print(open('/proc/self/status').read())); main()"
    )
    status = subprocess.check_output([sys.executable, "-c", script, "describe", bag], text=True)
    return int(status.split("VmHWM:")[1].split()[0]) / 1000


def write_bag(path: Path, samples: Samples, storage: str, laps: int = 1, joints: int = 0) -> Path:
    """The wrenches are packed with NumPy, since rosbags would take a minute over an hour's."""
    if ros1 := storage == "ROS 1":
        writer = rosbag1.Writer(path.with_suffix(".bag"))
    else:
        plugin = rosbag2.StoragePlugin["MCAP" if storage == "MCAP" else "SQLITE3"]
        writer = rosbag2.Writer(path, version=8, storage_plugin=plugin)
    packed = np.zeros(len(samples), CDR)
    packed["start"], packed["frame"] = b"\0\1", b"\7\0\0\0sensor"
    packed["wrench"] = np.column_stack([samples.force, samples.force / 10])
    with writer:
        types = get_typestore(Stores.ROS1_NOETIC) if ros1 else TYPES
        wrenches = writer.add_connection("/wrench", WRENCH, typestore=types)
        tf = writer.add_connection("/tf", TF, typestore=types) if joints else None
        pose = arm_pose(joints)
        for lap in range(laps):
            times = 1_700_000_000 * 10**9 + (lap * len(samples) + np.arange(len(samples))) * 10**6
            packed["stamp"] = np.column_stack(np.divmod(times, 10**9))
            for when, data in zip(times.tolist(), packed.view("V76").tolist(), strict=True):
                if tf and when % 2_000_000 == 0:
                    writer.write(tf, when, pose)
                writer.write(wrenches, when, TYPES.cdr_to_ros1(data, WRENCH) if ros1 else data)
    return writer.path


def arm_pose(joints: int) -> memoryview:
    def new(name: str, *fields: object) -> object:
        return TYPES.types[name.replace("/", "/msg/")](*fields)

    turn = new(
        "geometry_msgs/Transform",
        new("geometry_msgs/Vector3", 0, 0, 0),
        new("geometry_msgs/Quaternion", 0, 0, 0.6, 0.8),
    )
    frames = ["base", *(f"link{number}" for number in range(1, joints)), "sensor"]
    headers = [new("std_msgs/Header", new("builtin_interfaces/Time", 0, 0), f) for f in frames]
    links = [
        new("geometry_msgs/TransformStamped", header, child, turn)
        for header, child in zip(headers, frames[1:], strict=False)
    ]
    return TYPES.serialize_cdr(new("tf2_msgs/TFMessage", links), TF)
