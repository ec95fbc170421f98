"""What a bag says besides its forces: what was said, and what the robot was told to do."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from force_language.contacts.gestures import twist_sense
from force_language.describing.phrases import RecordingDescriber
from force_language.vocabulary import nearest_direction
from nonverbal_common.arrays import Array

WRENCH_COMMAND, CMD_VEL = "wrench_command", "cmd_vel"
TEXT = ("std_msgs/msg/String",)
TOPICS = {
    "command": TEXT,
    "command/reply": TEXT,
    "stop": ("std_msgs/msg/Empty",),
    CMD_VEL: ("geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped"),
}
UNITS = {WRENCH_COMMAND: ("N", "N m"), CMD_VEL: ("m/s", "rad/s")}
LEAST = {"N": 0.2, "N m": 0.05, "m/s": 0.005, "rad/s": 0.03}  # less is not listed
MAX_SILENCE = 0.5  # s within one command


@dataclass(frozen=True)
class Event:
    topic: str
    start: float
    """Seconds from the first force sample, like `end`."""
    end: float
    text: str

    @property
    def printable(self) -> str:
        return self.text if self.text.isprintable() else repr(self.text)


@dataclass
class _Command:
    """Consecutive forces, torques or velocities within 60 degrees of their sum."""

    topic: str
    unit: str
    start: float
    end: float
    total: Array
    peak: float

    def extend(self, time: float, vector: Array, size: float) -> bool:
        along = self.total @ vector > size * math.hypot(*self.total) / 2
        if goes_on := bool(along) and time - self.end <= MAX_SILENCE:
            self.end, self.total, self.peak = time, self.total + vector, max(self.peak, size)
        return goes_on

    def event(self) -> Event:
        linear = self.unit == UNITS[self.topic][0]
        way = nearest_direction(self.total) if linear else twist_sense(self.total[None])
        return Event(self.topic, self.start, self.end, f"{way}, up to {self.peak:.2g} {self.unit}")


def read_events(recording: RecordingDescriber, command_topic: str) -> list[Event]:
    """In the order of their starts. The recording's plot is given every command."""
    events, commands, latest = [], [], dict[str, _Command]()
    wanted = TOPICS | {command_topic: ("geometry_msgs/msg/WrenchStamped",)}
    for name, received, message in recording.messages(wanted):
        time = received - recording.origin
        topic = WRENCH_COMMAND if name == command_topic else name
        if topic not in UNITS:
            events.append(Event(topic, time, time, getattr(message, "data", "")))
            continue
        for unit, vector in zip(UNITS[topic], _vectors(message), strict=True):
            size = math.hypot(*vector)
            if recording.plot and size < math.inf:
                recording.plot.add_command(f"{topic}\n({unit})", time, vector)
            if not LEAST[unit] <= size < math.inf:
                latest.pop(unit, None)
            elif not (unit in latest and latest[unit].extend(time, vector, size)):
                latest[unit] = _Command(topic, unit, time, time, vector, size)
                commands.append(latest[unit])
    events += [command.event() for command in commands]
    return sorted(events, key=lambda event: event.start)


def _vectors(message: Any) -> Array:
    if hasattr(message, "wrench"):
        pair = message.wrench.force, message.wrench.torque
    else:
        twist = getattr(message, "twist", message)
        pair = twist.linear, twist.angular
    return np.array([[vector.x, vector.y, vector.z] for vector in pair])
