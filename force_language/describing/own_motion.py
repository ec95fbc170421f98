"""What a bag says the robot was doing itself, told to the detector as the node tells it."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np

from force_language.contacts import Detector
from force_language.describing.settings import DescribeSettings
from force_language.recordings.bag import force_topic
from force_language.recordings.topics import nearest_topic
from force_language.samples import Samples
from nonverbal_common.bags import Bag, Message
from nonverbal_common.errors import NonverbalError

COMMAND, ODOMETRY = "geometry_msgs/msg/WrenchStamped", "nav_msgs/msg/Odometry"
SETTLING = 0.5
"""Seconds that a robot is given to come to rest after a commanded force."""
STEP = 0.1


class OwnMotion:
    def __init__(self, source: Path | Bag, settings: DescribeSettings, detector: Detector) -> None:
        self._detector, self._pushed_at = detector, -math.inf
        self._next: Message | None = None
        if isinstance(source, Bag):
            self._bag, force = source, force_topic(source, settings.topic)
            wanted = {COMMAND: settings.command_topic, ODOMETRY: settings.odometry_topic}
            topics = [
                nearest_topic(name, [t for t, k in source.topics.items() if k == kind], force)
                for kind, name in wanted.items()
            ]
            self._messages = self._readable({topic for topic in topics if topic} - {force})
            self._next = next(self._messages, None)

    def interleaved(self, samples: Samples) -> Iterator[Samples]:
        """The samples in pieces. Before each, the detector hears what happened up to its end."""
        if self._next is None and samples.received[0] > self._pushed_at + SETTLING:
            self._detector.muted = False
            yield samples
            return
        cuts = np.flatnonzero(np.diff(samples.received // STEP)) + 1
        for start, end in pairwise([0, *cuts.tolist(), len(samples)]):
            now = samples.received[end - 1]
            while self._next is not None and self._next.time <= now:
                self._hear(self._next)
                self._next = next(self._messages, None)
            self._detector.muted = now < self._pushed_at + SETTLING
            yield samples[start:end]

    def _hear(self, message: Message) -> None:
        decoded = self._bag.decode(message)
        vector = decoded.wrench.force if message.type == COMMAND else decoded.twist.twist.linear
        if message.type == ODOMETRY:
            self._detector.moving(message.time, np.array([vector.x, vector.y, vector.z]))
        elif vector.x or vector.y or vector.z:
            self._pushed_at = message.time

    def _readable(self, topics: set[str]) -> Iterator[Message]:
        with suppress(NonverbalError):  # the forces meet the same damage, in their turn
            yield from self._bag.messages(topics) if topics else ()
