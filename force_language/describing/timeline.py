"""What a bag says besides its forces: what was said, and what the robot was told to do."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from force_language.contacts.gestures import twist_sense
from force_language.describing.phrases import RecordingDescriber
from force_language.vocabulary import nearest_direction
from nonverbal_common.arrays import Array

if TYPE_CHECKING:
    from force_language.describing.plot import RecordingPlot

WRENCH_COMMAND, CMD_VEL = "wrench_command", "cmd_vel"
TEXT = ("std_msgs/msg/String",)
TOPICS = {
    "command": TEXT,
    "command/reply": TEXT,
    "stop": ("std_msgs/msg/Empty",),
    CMD_VEL: ("geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped"),
}
UNITS = {WRENCH_COMMAND: ("N", "N m"), CMD_VEL: ("m/s", "rad/s")}
MAX_SILENCE = 0.5  # s within one command
MIN_SHARE = 0.1  # a smaller part of a command, beside the other, is not mentioned


@dataclass(frozen=True)
class Event:
    topic: str
    start: float
    """Seconds on the recorder's clock, like `end`."""
    end: float
    text: str

    @property
    def printable(self) -> str:
        return self.text if self.text.isprintable() else repr(self.text)


@dataclass
class _Command:
    """Consecutive wrenches or twists that are not zero, and do not turn against the first."""

    topic: str
    start: float
    end: float
    total: Array = field(default_factory=lambda: np.zeros((2, 3)))
    peaks: Array = field(default_factory=lambda: np.zeros(2))

    def event(self) -> Event:
        ways = nearest_direction(self.total[0]), twist_sense(self.total[1:])
        parts = zip(ways, self.peaks, UNITS[self.topic], strict=True)
        least = MIN_SHARE * self.peaks.max()
        text = "; ".join(
            f"{way}, up to {top:.3g} {unit}" for way, top, unit in parts if top > least
        )
        return Event(self.topic, self.start, self.end, text)


def read_events(
    recording: RecordingDescriber,
    command_topic: str,
    plot: "RecordingPlot | None" = None,
) -> list[Event]:
    """In the order of their starts. The plot is given every command."""
    events, running = [], dict[str, _Command]()
    wanted = TOPICS | {command_topic: ("geometry_msgs/msg/WrenchStamped",)}
    for name, time, message in recording.messages(wanted):
        topic = WRENCH_COMMAND if name == command_topic else name
        if topic not in UNITS:
            events.append(Event(topic, time, time, getattr(message, "data", "")))
            continue
        values = _vectors(message)
        if not math.isfinite(values.sum()):
            continue
        if plot:
            plot.add_command(topic, time, values)
        if (last := running.get(topic)) and (
            time - last.end > MAX_SILENCE or np.vdot(last.total, values) <= 0
        ):
            events.append(running.pop(topic).event())
        if values.any():
            command = running.setdefault(topic, _Command(topic, time, time))
            command.end, command.total = time, command.total + values
            command.peaks = np.maximum(command.peaks, np.linalg.norm(values, axis=1))
    events += [command.event() for command in running.values()]
    return sorted(events, key=lambda event: event.start)


def _vectors(message: Any) -> Array:
    if hasattr(message, "wrench"):
        pair = message.wrench.force, message.wrench.torque
    else:
        twist = getattr(message, "twist", message)
        pair = twist.linear, twist.angular
    return np.array([[vector.x, vector.y, vector.z] for vector in pair])
