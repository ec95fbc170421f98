"""Bags of every format, written by rosbags.

write_bag(tmp_path / "run", wrench_messages(samples) + [tf_message("base", "sensor", time)])
"""

import re
import shutil
from dataclasses import dataclass

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

FORMATS = (
    "mcap",
    "mcap-chunks",
    "mcap-file",
    "mcap-message",
    "sqlite",
    "sqlite-file",
    "sqlite-message",
    "ros1",
    "ros1-bz2",
    "ros1-lz4",
)
"""The storage and, after a dash, how it is compressed."""

TYPES = get_typestore(Stores.ROS2_JAZZY)


@dataclass(frozen=True)
class Entry:
    topic: str
    time: float
    message: object


def build(type_name, **fields):
    """A message, such as build("std_msgs/msg/Bool", data=True). Fields left out are zero, and a
    nested message may be a dict."""
    values = {}
    for name, (node, detail) in TYPES.fielddefs[type_name][1]:
        value = fields.pop(name, None)
        if node.name == "NAME" and (value is None or isinstance(value, dict)):
            value = build(detail, **(value or {}))
        elif value is None and node.name == "BASE":
            value = "" if detail[0] == "string" else 0
        elif value is None:
            (item, kind), length = detail
            numeric = item.name == "BASE" and kind[0] != "string"
            value = np.zeros(length if node.name == "ARRAY" else 0, kind[0]) if numeric else []
        values[name] = value
    assert not fields, f"{type_name} has no {list(fields)}"
    return TYPES.types[type_name](**values)


def header(time, frame=""):
    seconds, nanoseconds = divmod(round(time * 1e9), 10**9)
    stamp = TYPES.types["builtin_interfaces/msg/Time"](seconds, nanoseconds)
    return TYPES.types["std_msgs/msg/Header"](stamp, frame)


def wrench_messages(samples, topic="/wrench", kind="WrenchStamped"):
    """`kind` is WrenchStamped, Wrench or Vector3Stamped."""
    vector, wrench, outer = (
        TYPES.types[f"geometry_msgs/msg/{name}"] for name in ("Vector3", "Wrench", kind)
    )
    torques = np.zeros_like(samples.force) if samples.torque is None else samples.torque
    columns = (samples.stamp, samples.received, samples.force, torques)
    entries = []
    for stamp, received, force, torque in zip(*(c.tolist() for c in columns), strict=True):
        message = vector(*force)
        if kind != "Vector3Stamped":
            message = wrench(message, vector(*torque))
        if kind != "Wrench":
            message = outer(header(stamp, samples.frame), message)
        entries.append(Entry(topic, received, message))
    return entries


def tf_message(parent, child, time, quaternion=(0, 0, 0, 1), topic="/tf_static", stamp=None):
    """The child's rotation in the parent, as x, y, z, w."""
    transform = build(
        "geometry_msgs/msg/TransformStamped",
        header=header(time if stamp is None else stamp, parent),
        child_frame_id=child,
        transform={"rotation": dict(zip("xyzw", map(float, quaternion), strict=True))},
    )
    return Entry(topic, time, build("tf2_msgs/msg/TFMessage", transforms=[transform]))


def write_bag(path, entries, form="mcap", *, splits=1, sort=True):
    """Returns the bag's path: a folder, or for one ROS 1 file `path` with `.bag` added.

    A bag of several splits has no metadata.yaml, as when its recorder was killed.
    """
    entries = sorted(entries, key=lambda entry: entry.time) if sort else entries
    storage, _, compression = form.partition("-")
    write = _write_ros1 if storage == "ros1" else _write_ros2
    if splits == 1:
        return write(path, entries, storage, compression)
    path.mkdir()
    for number, rows in enumerate(np.array_split(np.arange(len(entries)), splits)):
        name = f"{path.name}_{number}"
        part = write(path / name, [entries[row] for row in rows], storage, compression)
        if part.is_dir():
            next(part.glob(f"{name}*")).rename(path / next(part.glob(f"{name}*")).name)
            shutil.rmtree(part)
    return path


def _write_ros2(path, entries, storage, compression):
    plugin = rosbag2.StoragePlugin["MCAP" if storage == "mcap" else "SQLITE3"]
    writer = rosbag2.Writer(path, version=8, storage_plugin=plugin)
    if compression:
        mode = rosbag2.CompressionMode[compression.replace("chunks", "storage").upper()]
        writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    _write(writer, entries, TYPES, TYPES.serialize_cdr)
    return path


def _write_ros1(path, entries, _, compression):
    types = get_typestore(Stores.ROS1_NOETIC)
    for name in {entry.message.__msgtype__ for entry in entries} - set(types.fielddefs):
        own_fields = re.split(r"\n=+\n", TYPES.generate_msgdef(name)[0])[0]
        types.register(get_types_from_msg(own_fields, name))
    writer = rosbag1.Writer(path.with_name(f"{path.name}.bag"))
    if compression:
        writer.set_compression(rosbag1.Writer.CompressionFormat[compression.upper()])
    _write(
        writer,
        entries,
        types,
        lambda m, name: TYPES.cdr_to_ros1(TYPES.serialize_cdr(m, name), name),
    )
    return writer.path


def _write(writer, entries, types, serialise):
    connections = {}
    with writer:
        for entry in entries:
            name = entry.message.__msgtype__
            if entry.topic not in connections:
                connections[entry.topic] = writer.add_connection(entry.topic, name, typestore=types)
            data = serialise(entry.message, name)
            writer.write(connections[entry.topic], round(entry.time * 1e9), data)
