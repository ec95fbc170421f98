"""A live force topic, with its clock, tf and odometry, fed to the pipeline."""

import math
import time
from collections.abc import Iterator
from itertools import pairwise

from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.serialization import deserialize_message

from force_language.models.translator import Translator
from force_language.pipeline import Pipeline, Utterance
from force_language.recordings.frames import NoTransform, Transforms
from force_language.recordings.wrenches import FORCE_TYPES, decode_wrenches
from force_language.ros.batch_subscription import BatchSubscription, SimClock
from force_language.ros.settings import ListeningSettings
from force_language.ros.transform_listener import TransformListener
from force_language.samples import Samples
from nonverbal_common.arrays import Array
from nonverbal_common.ros.topics import EVENTS, SENSOR

SILENCE = 1.5  # s without a usable sample that end a stream; the detector bridges shorter gaps
QUEUE_SHARE = 0.1  # of the queue may fill between two reads; the rest is for a read that is late
MAX_PIECES = 4
OWN_OUTPUTS = ("human_wrench", "wrench_command", "wrench_reference")


class ForceSource:
    """Call `read` some tens of times a second."""

    def __init__(self, node: Node, settings: ListeningSettings, model: Translator) -> None:
        self._node, self._settings = node, settings
        self._clock = SimClock(node) if node.get_parameter("use_sim_time").value else None
        self._tf = self._odometry = None
        if settings.frame and not settings.rotation:
            self._tf = TransformListener(node, settings)
        if settings.odometry_topic:
            self._odometry = BatchSubscription(
                node, settings.odometry_topic, ["nav_msgs/msg/Odometry"]
            )
        self.transforms = self._tf.transforms if self._tf else Transforms()
        self.pipeline = Pipeline(model, settings, self.transforms)
        # Waiting for a resend would stall a live stream for longer than the lost sample is worth.
        qos = EVENTS if self._clock else SENSOR
        self.wrenches = BatchSubscription(node, settings.topic, list(FORCE_TYPES), qos)
        self.sensor_frame = settings.sensor_frame
        self.newest = -math.inf
        """When the newest sample was sent."""
        self.read_within = math.inf
        """Seconds within which to read again, so that a replay at full speed loses nothing."""
        self._arrived_at = self._fed_at = time.monotonic()
        self._fed_at_stream, self._no_transform = self._stream_time(), ""

    def read(self, period: float = math.inf) -> Iterator[list[Utterance]]:
        """Feed what has come, `period` seconds at a time, and give the phrases of each piece."""
        for run in self._take():
            pieces = _split(run, period, since=self.newest)
            self.newest = float(run.received[-1])
            for piece in pieces:
                try:
                    said = self.pipeline.feed(piece)
                except NoTransform as error:
                    self._no_transform = str(error)
                    continue
                self._fed_at, self._fed_at_stream = time.monotonic(), self._stream_time()
                yield said

    @property
    def stopped(self) -> bool:
        """Whether the stream has fallen silent. One that is paused with its clock has not."""
        if time.monotonic() - self._fed_at < SILENCE:
            return False
        paused = abs(self._stream_time() - self._fed_at_stream) < SILENCE
        return not (self.wrenches.publishers and paused)

    @property
    def problem(self) -> str:
        """Why no samples are coming, once that has lasted."""
        topic = self.wrenches.topic
        if not self.stopped:
            return ""
        if time.monotonic() - self._arrived_at < SILENCE:
            return f"{topic}: {self._no_transform}"
        if self.wrenches.problem:
            return self.wrenches.problem
        if self.wrenches.publishers:
            return f"nothing is arriving on {topic}, although it has a publisher"
        others = [
            name
            for name, types in self._node.get_topic_names_and_types()
            if FORCE_TYPES.keys() & types
            and not name.endswith(OWN_OUTPUTS)
            and self._node.count_publishers(name)
        ]
        # A discovery server shows a node only the topics that it uses.
        hint = f" (other force topics: {', '.join(others[:10])})" if others else ""
        return f"nothing publishes on {topic}{hint}"

    def _take(self) -> list[Samples]:
        batch = self.wrenches.take_batch()
        self.read_within = batch.fills_queue_in * QUEUE_SHARE
        # After the wrenches, so that whatever was sent before the last of them is here too.
        if self._clock:
            self._clock.update()
        if self._tf:
            self._tf.update(self._received_at)
        if self._odometry and (motion := self._odometry.take_batch()).payloads:
            for sent, payload in zip(self._received_at(motion.sent), motion.payloads, strict=True):
                self.pipeline.feed_odometry(float(sent), deserialize_message(payload, Odometry))
        if not batch.payloads:
            return []
        self._arrived_at = time.monotonic()
        received = self._received_at(batch.sent)
        if runs := decode_wrenches(batch.payloads, self.wrenches.type_name, received):
            self.sensor_frame = self._settings.sensor_frame or runs[-1].frame
            if self._tf:
                self._tf.needed_for(self._settings.frame, self.sensor_frame)
        return runs

    def _received_at(self, sent: Array) -> Array:
        return self._clock.at(sent) if self._clock else sent

    def _stream_time(self) -> float:
        """Seconds that pass as fast as the stream's do."""
        return (self._clock and self._clock.now) or time.monotonic()


def _split(run: Samples, period: float, since: float) -> list[Samples]:
    """A piece for each period that has passed. Each costs a whole feed, so a backlog is one."""
    periods = (run.received[-1] - max(since, run.received[0] - period)) / period
    count = min(round(periods), len(run)) if math.isfinite(periods) else 1
    if count <= 1:
        return [run]
    ends = [len(run) * index // count for index in range(1, count + 1)[-MAX_PIECES:]]
    return [run[start:end] for start, end in pairwise([0, *ends])]
