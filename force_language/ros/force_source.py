"""A live force topic as samples in the frame that words refer to."""

import math
import time

from rclpy.node import Node

from force_language.recordings.frames import NoTransform, Reframer, Transforms
from force_language.recordings.wrenches import FORCE_TYPES, decode_wrenches
from force_language.ros.settings import ListeningSettings
from force_language.ros.sim_clock import SimClock
from force_language.ros.transform_inbox import TransformInbox
from force_language.ros.wrench_inbox import WrenchInbox
from force_language.samples import Samples
from nonverbal_common.arrays import Array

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
            self._tf = TransformInbox(node, settings)
        self._settings = settings
        self._reframer = Reframer(settings, self._tf.transforms if self._tf else Transforms())
        self.inbox = WrenchInbox(node, settings.topic, lossless=self._clock is not None)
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
