"""A recording as the serialised messages that replay it."""

import logging
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from geometry_msgs.msg import WrenchStamped
from rclpy.serialization import serialize_message

from force_language.recordings import open_recording
from force_language.recordings.bag import force_topic
from force_language.recordings.wrenches import FORCE_TYPES
from force_language.ros.messages import stamp, vector
from force_language.ros.settings import ReplaySettings
from nonverbal_common.bags import Bag, is_bag
from nonverbal_common.errors import NonverbalError
from nonverbal_common.interlock import ESTOP_TYPES
from nonverbal_common.ros.topics import message_class
from nonverbal_common.storage import user_path

SENSOR_TYPES = ("tf2_msgs/msg/TFMessage", "nav_msgs/msg/Odometry")
GOAL_STATUS = "action_msgs/msg/GoalStatusArray"
NAVIGATION_TYPES = (
    "geometry_msgs/msg/Twist",
    "geometry_msgs/msg/TwistStamped",
    GOAL_STATUS,
    *ESTOP_TYPES,
)
TABLE_TOPIC = "wrench"


class Entry(NamedTuple):
    time: float
    topic: str
    payload: bytes


class Tape:
    """Only one force topic is played: another may be the commands that drove a controller."""

    def __init__(self, settings: ReplaySettings) -> None:
        if not settings.recording:
            raise NonverbalError("recording: name the bag or CSV file to replay")
        self._path, self._settings = user_path(settings.recording), settings
        self._bag = Bag(self._path) if is_bag(self._path) else None
        self.force_topic = TABLE_TOPIC
        self.kinds: dict[str, Any] = {TABLE_TOPIC: WrenchStamped}
        """The message class of each topic."""
        if self._bag is not None:
            self.force_topic, self.kinds = _chosen_topics(self._bag, settings)

    def __iter__(self) -> Iterator[Entry]:
        if self._bag is None:
            yield from self._rows()
        else:
            for message in self._bag.messages(list(self.kinds)):
                yield Entry(message.time, message.topic, self._bag.cdr(message))

    def _rows(self) -> Iterator[Entry]:
        message = WrenchStamped()
        for samples in open_recording(self._path, self._settings):
            torques = np.zeros_like(samples.force) if samples.torque is None else samples.torque
            for time, force, torque in zip(samples.stamp, samples.force, torques, strict=True):
                message.header.stamp = stamp(time)
                message.wrench.force, message.wrench.torque = vector(force), vector(torque)
                yield Entry(float(time), TABLE_TOPIC, serialize_message(message))


def _chosen_topics(bag: Bag, settings: ReplaySettings) -> tuple[str, dict[str, Any]]:
    if settings.columns or settings.rate or settings.scale:
        raise NonverbalError("columns, rate and scale are for tables: a bag is played as recorded")
    has_force = any(kind in FORCE_TYPES for kind in bag.topics.values())
    needs_force = has_force or settings.topic or not settings.navigation
    force = force_topic(bag, settings.topic) if needs_force else ""
    played = SENSOR_TYPES + (NAVIGATION_TYPES if settings.navigation else ())
    kinds = {}
    for topic, kind in bag.topics.items():
        if topic == force or kind in played:
            try:
                kinds[topic] = message_class(kind)
            except ModuleNotFoundError:
                logging.getLogger(__name__).warning(f"{topic} is left out: {kind} is not installed")
    if not kinds:
        raise NonverbalError(f"{settings.recording} has no force or navigation topics")
    return force, kinds
