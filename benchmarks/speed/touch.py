"""Naming a contact's kind, and the timeline of a guided run."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from rosbags import rosbag2

from benchmarks.speed.describe import COMMAND, TYPES, launch
from benchmarks.speed.row import Row, median_ms
from force_language import load_model
from force_language.simulation.streams import random_phrases, simulate_stream


def measure(folder: Path) -> Iterator[Row]:
    model, rng = load_model(), np.random.default_rng(0)
    for seconds in (2, 60):
        force, torque = rng.normal(5, 0.2, (2, 100 * seconds, 3))
        ms = median_ms(partial(model.describe, force, 100, torque, (0, 0, 0.2)), 51)
        yield Row(f"the kind and phrase of {seconds} s with torque", "Python", ms, "ms")
    for pushes in (3, 70):
        bag, seconds = guided_run(folder / f"guided{pushes}", pushes)
        for output, flags in {"table": [], "plot": ["--plot", folder / "run.png"]}.items():
            ms = median_ms(partial(launch, COMMAND, "describe", bag, *flags), 1)
            yield Row(f"timeline of a guided run of {seconds:.0f} s, {output}", "command", ms, "ms")


def guided_run(path: Path, pushes: int) -> tuple[Path, float]:
    """Forces, and a velocity that follows them, both at 100 Hz."""
    stream, twist = simulate_stream(random_phrases(pushes)), "geometry_msgs/msg/Twist"
    vector, wrench = (TYPES.types[f"geometry_msgs/msg/{name}"] for name in ("Vector3", "Wrench"))
    zero, bias = vector(0, 0, 0), stream.samples.force[0]
    with rosbag2.Writer(path, version=8) as writer:
        forces = writer.add_connection("/wrench", wrench.__msgtype__, typestore=TYPES)
        velocities = writer.add_connection("/cmd_vel", twist, typestore=TYPES)
        for time, force in zip(stream.samples.received, stream.samples.force, strict=True):
            velocity = TYPES.types[twist](vector(*np.fix(force - bias) / 60), zero)
            for topic, message in ((forces, wrench(vector(*force), zero)), (velocities, velocity)):
                writer.write(topic, round(time * 1e9), TYPES.serialize_cdr(message, topic.msgtype))
    return path, stream.t[-1]
