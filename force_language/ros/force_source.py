"""A live force topic as samples in the frame that words refer to."""

import math
import time

from geometry_msgs.msg import WrenchStamped
from rclpy.node import Node

from force_language.recordings.frames import NoTransform, Reframer, Transforms
from force_language.recordings.wrenches import FORCE_TYPES, decode_wrenches
from force_language.ros.batch_subscription import (
    BEST_EFFORT,
    RELIABLE,
    Batch,
    BatchSubscription,
    SimClock,
)
from force_language.ros.settings import ListeningSettings
from force_language.ros.transform_listener import TransformListener
from force_language.samples import Samples
from nonverbal_common.arrays import Array
from nonverbal_common.ros.topics import Delivery, message_class

USUAL_TYPE = "geometry_msgs/msg/WrenchStamped"
SILENCE = 1.5
"""Seconds without a usable sample that end a stream. The detector bridges shorter gaps."""
LOOK_PERIOD = 0.1
QUEUE_SHARE = 0.1  # the rest is for the time that a batch takes, and for a late timer


class ForceSource:
    """Needs no executor: call `read` some tens of times a second."""

    def __init__(self, node: Node, settings: ListeningSettings) -> None:
        self._clock = SimClock(node) if node.get_parameter("use_sim_time").value else None
        self._tf = None
        if settings.frame and not settings.rotation:
            self._tf = TransformListener(node, settings)
        self._settings = settings
        self._reframer = Reframer(settings, self._tf.transforms if self._tf else Transforms())
        self.inbox = WrenchSubscription(node, settings.topic, lossless=self._clock is not None)
        self._arrived_at = self._read_at = self._looked_at = time.monotonic()
        self._read_at_stream = self.now
        self._no_transform = ""
        self.read_within = math.inf
        """Seconds within which to read again, so that a replay at full speed loses nothing."""

    def read(self) -> list[Samples]:
        now = time.monotonic()
        batch = self.inbox.take()
        self.read_within = batch.fills_queue_in * QUEUE_SHARE
        # After the wrenches, so that whatever was sent before the last of them is here too.
        if self._clock:
            self._clock.update()
        if self._tf:
            self._tf.update(self.received_at)
        if not batch.payloads:
            if now - max(self._arrived_at, self._looked_at) > LOOK_PERIOD:
                self._looked_at = now
                self.inbox.match_publishers()
            return []
        self._arrived_at = now
        runs = decode_wrenches(batch.payloads, self.inbox.type_name, self.received_at(batch.sent))
        if self._tf and runs:
            self._tf.needed_for(self._settings.frame, self._settings.sensor_frame or runs[-1].frame)
        try:
            runs = [self._reframer.apply(run) for run in runs]
        except NoTransform as error:
            self._no_transform = str(error)
            return []
        self._no_transform, self._read_at, self._read_at_stream = "", now, self.now
        return runs

    def received_at(self, sent: Array) -> Array:
        return self._clock.at(sent) if self._clock else sent

    @property
    def now(self) -> float:
        """Seconds, passing as fast as the stream's do."""
        return (self._clock and self._clock.now) or time.monotonic()

    @property
    def stopped(self) -> bool:
        """Whether the stream has fallen silent. One that is paused with its clock has not."""
        if time.monotonic() - self._read_at < SILENCE:
            return False
        return not self.inbox.published or abs(self.now - self._read_at_stream) >= SILENCE

    @property
    def problem(self) -> str:
        """Why no samples are coming, once that has lasted."""
        topic = self.inbox.topic
        if not self.stopped:
            return ""
        if time.monotonic() - self._arrived_at < SILENCE:
            return f"{topic}: {self._no_transform}"
        if self.inbox.wrong_type:
            return f"{topic} carries {self.inbox.wrong_type}, not {' or '.join(FORCE_TYPES)}"
        if self.inbox.published:
            return f"nothing is arriving on {topic}, although it has a publisher"
        others = ", ".join(self.inbox.others()[:10]) or "none"
        return f"nothing publishes on {topic} (other force topics: {others})"


class WrenchSubscription:
    """Listens for the usual type from the start, and changes over if the publisher has another.

    A live sensor is read best effort: waiting for a resend would stall the stream for longer than
    the lost sample is worth. `lossless` reads a reliable publisher reliably, for fast replay.
    """

    def __init__(self, node: Node, topic: str, *, lossless: bool) -> None:
        self.topic = node.resolve_topic_name(topic)
        self.type_name = USUAL_TYPE
        self.published = False
        self.wrong_type = ""
        self._node, self._topic, self._lossless = node, topic, lossless
        self._inbox = BatchSubscription(
            node, WrenchStamped, topic, RELIABLE if lossless else BEST_EFFORT
        )

    @property
    def lost(self) -> int:
        return self._inbox.lost

    def take(self) -> Batch:
        return self._inbox.take()

    def match_publishers(self) -> None:
        """Call this while nothing arrives."""
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        usable = [publisher for publisher in publishers if publisher.topic_type in FORCE_TYPES]
        self.published = bool(publishers)
        self.wrong_type = publishers[0].topic_type if publishers and not usable else ""
        if not usable:
            return
        reliable = all(Delivery.offered_by(publisher).reliable for publisher in usable)
        qos = RELIABLE if self._lossless and reliable else BEST_EFFORT
        types = [publisher.topic_type for publisher in usable]
        if self.type_name not in types or qos is not self._inbox.qos:
            self._inbox.close()
            self.type_name = types[0]
            self._inbox = BatchSubscription(
                self._node, message_class(self.type_name), self._topic, qos
            )

    def others(self) -> list[str]:
        """The other force sensors' topics that are being published."""
        return [
            name
            for name, types in self._node.get_topic_names_and_types()
            if name != self.topic
            and not name.endswith(("wrench_command", "wrench_reference"))
            and any(kind in FORCE_TYPES for kind in types)
            and self._node.count_publishers(name)
        ]
