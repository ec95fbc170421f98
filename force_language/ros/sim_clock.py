"""Simulated time, read in batches: a simulator sends /clock as often as a sensor sends forces."""

import struct

import numpy as np
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from rosgraph_msgs.msg import Clock

from force_language.ros.inbox import Inbox
from nonverbal_common.arrays import Array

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
