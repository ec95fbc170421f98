"""Simulated time, read in batches: a simulator sends /clock as often as a sensor sends forces."""

import struct

import numpy as np
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from rosgraph_msgs.msg import Clock

from force_language.ros.inbox import Inbox
from force_language.vocabulary import Array

TICKS_KEPT = 2000


class SimClock:
    """Takes over from the subscription that rclpy made for `use_sim_time`."""

    def __init__(self, node: Node) -> None:
        (original,) = [entry for entry in node.subscriptions if entry.msg_type is Clock]
        self._set_node_clock = original.callback
        node.destroy_subscription(original)
        self._inbox = Inbox(node, Clock, original.topic)
        self._sent = self._time = np.empty(0)

    @property
    def now(self) -> float | None:
        return float(self._time[-1]) if len(self._time) else None

    def update(self) -> None:
        ticks = self._inbox.take()
        if ticks.payloads:
            self._set_node_clock(deserialize_message(ticks.payloads[-1], Clock))
            self._sent = np.append(self._sent[-TICKS_KEPT:], ticks.sent)
            self._time = np.append(self._time[-TICKS_KEPT:], [*map(_seconds, ticks.payloads)])

    def at(self, sent: Array) -> Array:
        """The simulated time at which messages were sent; their own times while no clock runs.

        Time runs on from each tick as it did before it, but by one step at most: a pause stops it.
        """
        if self.now is None:
            return sent
        tick = np.maximum(np.searchsorted(self._sent, sent, "right") - 1, 0)
        before = np.maximum(tick - 1, 0)
        step = np.maximum(self._time[tick] - self._time[before], 0)
        share = (sent - self._sent[tick]) / np.maximum(self._sent[tick] - self._sent[before], 1e-6)
        return self._time[tick] + step * np.clip(share, 0, 1)


def _seconds(tick: bytes) -> float:
    whole, nanoseconds = struct.unpack_from("<iI" if tick[1] else ">iI", tick, 4)
    return float(whole + nanoseconds / 1e9)
