"""Plays a bag of any format, or a CSV file, over DDS with /clock."""

import logging
import math
import time
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from action_msgs.msg import GoalStatusArray
from geometry_msgs.msg import WrenchStamped
from rclpy.qos import QoSProfile
from rclpy.serialization import serialize_message
from rosgraph_msgs.msg import Clock

from force_language.recordings import open_recording
from force_language.recordings.settings import ReplaySettings
from force_language.recordings.topics import OWN_OUTPUTS, force_topic
from force_language.recordings.wrenches import FORCE_TYPES
from force_language.ros.batch_subscription import RELIABLE
from force_language.ros.messages import stamp, vector
from force_language.ros.transform_listener import STATIC
from nonverbal_common.bags import Bag, is_bag
from nonverbal_common.errors import NonverbalError
from nonverbal_common.interlock import ESTOP_TYPES
from nonverbal_common.ros.node import LATCHED, Health, SuiteNode
from nonverbal_common.ros.topics import message_class
from nonverbal_common.storage import user_path

TICK = 0.005
MAX_PER_TICK = 100  # 20,000 messages a second, which a subscriber's queue can take
CLOCK_STEP = 0.01  # of the recording's time
SETTLE = 1.0  # for the other subscriptions of the nodes that were waited for
JUMP_BACK = 1.0  # a longer step back in the recording's time starts it afresh
LINGER = 2.0  # for a contact that the end cuts short to be noticed and described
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


class ReplaySource:
    """A recording as serialised messages.

    Only one force topic is played: another may be the commands that drove a controller.
    """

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
            rows = zip(samples.received, samples.stamp, samples.force, torques, strict=True)
            for received, stamped, force, torque in rows:
                message.header.stamp, message.header.frame_id = stamp(stamped), samples.frame
                message.wrench.force, message.wrench.torque = vector(force), vector(torque)
                yield Entry(float(received), TABLE_TOPIC, serialize_message(message))


def _chosen_topics(bag: Bag, settings: ReplaySettings) -> tuple[str, dict[str, Any]]:
    if settings.columns or settings.rate or settings.scale:
        raise NonverbalError("columns, rate and scale are for tables: a bag is played as recorded")
    has_force = any(kind in FORCE_TYPES for kind in bag.topics.values())
    needs_force = has_force or settings.topic or not settings.navigation
    force = force_topic(bag, settings.topic) if needs_force else ""
    if force.rpartition("/")[2] in OWN_OUTPUTS and not (settings.topic or settings.force_as):
        raise NonverbalError(f"{force} can move a robot: set force_as to play it on another topic")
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


class ReplayRecording(SuiteNode[ReplaySettings]):
    def __init__(self) -> None:
        super().__init__("replay_recording", ReplaySettings)
        self._source = ReplaySource(self.settings)
        entries = iter(self._source)
        if (first := next(entries, None)) is None:
            raise NonverbalError(f"{self.settings.recording} has no messages to replay")
        self._outputs = {
            topic: self.create_publisher(kind, self._name(topic), _qos(topic, kind))
            for topic, kind in self._source.kinds.items()
        }
        self._clock_output = self.create_publisher(Clock, "/clock", 100)
        self._now = self._clock_sent = first.time
        self._waiting = ""
        self._failure: NonverbalError | None = None
        self._ticked_at, self._elapsed = time.monotonic(), 0.0
        self._steps = self._run(chain([first], entries))
        self.every(TICK, self._tick)

    def health(self) -> Health:
        return Health(self._waiting, {"recording": self.settings.recording, "time": self._now})

    def close(self) -> None:
        if self._failure is not None:
            raise self._failure

    def _name(self, topic: str) -> str:
        return (topic == self._source.force_topic and self.settings.force_as) or topic

    def _tick(self) -> None:
        now = time.monotonic()
        self._elapsed, self._ticked_at = now - self._ticked_at, now
        next(self._steps, None)

    def _run(self, entries: Iterator[Entry]) -> Iterator[None]:
        """The whole replay. Each `yield` waits for the next tick."""
        while missing := self._missing_subscribers():
            self._waiting = f"waiting for a subscriber on {missing}"
            self.get_logger().info(self._waiting, throttle_duration_sec=5.0)
            yield
        self._waiting = ""
        for _ in self._wait(SETTLE):
            self._set_clock(self._now)
            yield
        try:
            yield from self._lap(entries)
            while self.settings.loop:
                yield from self._lap(iter(self._source))
        except NonverbalError as error:
            self._failure = error
        for _ in self._wait(LINGER):
            self._advance_clock(self._now + self._elapsed)
            yield
        self.stop()

    def _lap(self, entries: Iterator[Entry]) -> Iterator[None]:
        due, sent = math.nan, 0
        for entry in entries:
            if math.isnan(due) or entry.time < self._now - JUMP_BACK:
                self._set_clock(due := entry.time)
            while entry.time > due or sent == MAX_PER_TICK:
                if entry.time > due:
                    self._advance_clock(due)
                yield
                # A replay that has fallen behind goes on from where it is; it does not rush.
                due, sent = self._now + self._elapsed * self.settings.speed, 0
            self._advance_clock(entry.time)
            self._outputs[entry.topic].publish(entry.payload)
            sent += 1
        yield

    def _missing_subscribers(self) -> str:
        if self.settings.wait_for:
            names = map(self.resolve_topic_name, self.settings.wait_for)
            return " and ".join(name for name in names if not self.count_subscribers(name))
        topics = [self._source.force_topic] if self._source.force_topic else list(self._outputs)
        outputs = [self._outputs[topic] for topic in topics]
        if any(output.get_subscription_count() for output in outputs):
            return ""
        return " or ".join(output.topic_name for output in outputs)

    def _wait(self, seconds: float) -> Iterator[None]:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            yield

    def _advance_clock(self, seconds: float) -> None:
        self._now = max(self._now, seconds)
        if self._now - self._clock_sent >= CLOCK_STEP:
            self._set_clock(self._now)

    def _set_clock(self, seconds: float) -> None:
        self._now = self._clock_sent = seconds
        self._clock_output.publish(Clock(clock=stamp(seconds)))


def _qos(topic: str, kind: type) -> QoSProfile:
    if topic.endswith("tf_static"):
        return STATIC
    return LATCHED if kind is GoalStatusArray else RELIABLE
