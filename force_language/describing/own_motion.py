"""What a bag says the robot was doing itself, told to the detector as the node tells it."""

import math
from bisect import bisect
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
from nonverbal_common.arrays import Array
from nonverbal_common.bags import Bag, Message
from nonverbal_common.errors import NonverbalError

COMMAND, ODOMETRY = "geometry_msgs/msg/WrenchStamped", "nav_msgs/msg/Odometry"
SETTLING = 0.5
"""Seconds that a robot is given to come to rest after a commanded force."""
LOOK_AHEAD = 0.25
"""Seconds of odometry beyond a piece: filtered odometry trails the force."""
PIECE = 5.0
"""Seconds of forces fed at once, well within the odometry that the detector remembers."""


class OwnMotion:
    def __init__(self, source: Path | Bag, settings: DescribeSettings, detector: Detector) -> None:
        self._detector = detector
        self._pushed_at = [-math.inf]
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
        if self._next is None and not samples.received[0] < self._pushed_at[-1] + SETTLING:
            self._detector.muted = False
            yield samples
            return
        for piece in _runs(samples, samples.received // PIECE):
            while self._next is not None and self._next.time <= piece.received[-1] + LOOK_AHEAD:
                self._hear(self._next)
                self._next = next(self._messages, None)
            for part in _runs(piece, self._pushing(piece.received)):
                self._detector.muted = bool(self._pushing(part.received[:1])[0])
                yield part
            del self._pushed_at[1 : bisect(self._pushed_at, piece.received[-1] - SETTLING)]

    def _pushing(self, times: Array) -> Array:
        pushed_at = np.array(self._pushed_at)
        pushing: Array = times < pushed_at[pushed_at.searchsorted(times, "right") - 1] + SETTLING
        return pushing

    def _hear(self, message: Message) -> None:
        decoded = self._bag.decode(message)
        vector = decoded.wrench.force if message.type == COMMAND else decoded.twist.twist.linear
        if message.type == ODOMETRY:
            self._detector.moving(message.time, np.array([vector.x, vector.y, vector.z]))
        elif vector.x or vector.y or vector.z:
            self._pushed_at.append(message.time)

    def _readable(self, topics: set[str]) -> Iterator[Message]:
        with suppress(NonverbalError):  # the forces meet the same damage, in their turn
            yield from self._bag.messages(topics) if topics else ()


def _runs(samples: Samples, keys: Array) -> Iterator[Samples]:
    cuts = np.flatnonzero(keys[1:] != keys[:-1]) + 1
    return (samples[start:end] for start, end in pairwise([0, *cuts.tolist(), len(samples)]))
