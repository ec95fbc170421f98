"""Subscriptions that are emptied in batches, because waking the executor costs ten takes."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from rosgraph_msgs.msg import Clock

from nonverbal_common.arrays import Array
from nonverbal_common.ros.rclpy_internals import take_over_clock
from nonverbal_common.ros.topics import SENSOR, Delivery, MatchedSubscription, Policy

DEPTH = 5000  # the most that Fast DDS keeps without an XML profile
RELIABLE = Delivery(reliable=True).profile(DEPTH)
TICKS_KEPT = 2000


@dataclass(frozen=True, eq=False)
class Batch:
    payloads: list[bytes]
    """The messages, still serialised."""
    sent: Array
    """(n,) seconds by the publisher's system clock, which neither the link nor batching blurs."""

    @property
    def fills_queue_in(self) -> float:
        """Seconds in which messages that come at this pace would fill an empty queue."""
        if len(self.sent) < 2:
            return math.inf
        return DEPTH * float(self.sent.max() - self.sent.min()) / (len(self.sent) - 1)


class BatchSubscription(MatchedSubscription):
    def __init__(
        self, node: Node, topic: str, type_names: Sequence[str], qos: Policy = SENSOR
    ) -> None:
        super().__init__(node, topic, type_names, qos=qos, depth=DEPTH, raw=True)
        self.lost = 0
        """Gaps in the publisher's numbering. Humble does not pass the numbers on."""
        self._last_number: int | None = None

    def take_batch(self) -> Batch:
        if taken := self.take():
            number = taken[-1].number
            if number and self._last_number and len(self.publishers) == 1:
                self.lost += max(number - self._last_number - len(taken), 0)
            self._last_number = number
        return Batch([each.message for each in taken], np.array([each.sent for each in taken]))


class SimClock:
    """Simulated time. A simulator sends /clock as often as a sensor sends forces."""

    def __init__(self, node: Node) -> None:
        topic, self._set_node_clock = take_over_clock(node)
        self._subscription = BatchSubscription(node, topic, ["rosgraph_msgs/msg/Clock"])
        self._sent = self._time = np.empty(0)

    @property
    def now(self) -> float | None:
        return float(self._time[-1]) if len(self._time) else None

    def update(self) -> None:
        ticks = self._subscription.take_batch()
        if ticks.payloads:
            self._set_node_clock(deserialize_message(ticks.payloads[-1], Clock))
            self._sent = np.append(self._sent[-TICKS_KEPT:], ticks.sent)
            self._time = np.append(self._time[-TICKS_KEPT:], [*map(_seconds, ticks.payloads)])

    def at(self, sent: Array) -> Array:
        """The simulated time at which messages were sent; their own times while no clock runs."""
        return sent if self.now is None else time_between_ticks(sent, self._sent, self._time)


def time_between_ticks(sent: Array, ticks_sent: Array, ticks: Array) -> Array:
    """Time runs evenly to the next tick, so lost ticks do no harm.

    After the newest it runs on as before, but by one step at most: a pause stops it.
    """
    tick = np.maximum(np.searchsorted(ticks_sent, sent, "right") - 1, 0)
    later = np.minimum(tick + 1, len(ticks) - 1)
    earlier = np.maximum(later - 1, 0)
    step = np.maximum(ticks[later] - ticks[earlier], 0)
    share = (sent - ticks_sent[tick]) / np.maximum(ticks_sent[later] - ticks_sent[earlier], 1e-6)
    return ticks[tick] + step * np.clip(share, 0, 1)


def _seconds(tick: bytes) -> float:
    whole, nanoseconds = struct.unpack_from("<iI" if tick[1] else ">iI", tick, 4)
    return float(whole + nanoseconds / 1e9)
