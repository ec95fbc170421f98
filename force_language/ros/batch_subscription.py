"""A subscription that is emptied in batches, because waking the executor costs ten takes."""

import math
import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rosgraph_msgs.msg import Clock

from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError

DEPTH = 5000  # the most that Fast DDS keeps without an XML profile
BEST_EFFORT = QoSProfile(depth=DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)
RELIABLE = QoSProfile(depth=DEPTH)
TICKS_KEPT = 2000


@dataclass(frozen=True, eq=False)
class Batch:
    payloads: list[bytes]
    """The messages, still serialised."""
    sent: Array
    """(n,) seconds by the publisher's system clock, which neither the link nor batching blurs."""

    @property
    def fills_queue_in(self) -> float:
        """Seconds in which messages that come at this pace would fill an empty inbox."""
        if len(self.sent) < 2:
            return math.inf
        return DEPTH * float(np.ptp(self.sent)) / (len(self.sent) - 1)


class BatchSubscription:
    def __init__(self, node: Node, kind: Any, topic: str, qos: QoSProfile = BEST_EFFORT) -> None:
        self.kind, self.qos = kind, qos
        self.lost = 0
        """Gaps in the publisher's numbering. Humble does not pass the numbers on."""
        self._node = node
        self._last_number: int | None = None
        try:
            self._subscription = node.create_subscription(
                kind, topic, lambda _: None, qos, callback_group=_NeverRun(), raw=True
            )
        except RuntimeError as error:  # rclpy's own words for it are "invalid allocator"
            raise NonverbalError(
                f"cannot listen for {kind.__name__} on {topic}: does another of this node's"
                " settings, or one of its outputs, name that topic too?"
            ) from error

    def take(self) -> Batch:
        taken: list[tuple[bytes, dict[str, Any]]] = []
        with (handle := self._subscription.handle):
            while len(taken) < DEPTH and (message := handle.take_message(self.kind, True)):
                taken.append(message)
        if taken:
            self._count_lost(taken[-1][1].get("publication_sequence_number"), len(taken))
        sent = np.array([info["source_timestamp"] / 1e9 for _, info in taken])
        return Batch([payload for payload, _ in taken], sent)

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def _count_lost(self, number: int | None, count: int) -> None:
        if number and self._last_number:
            missing = number - self._last_number - count
            if missing > 0 and self._subscription.get_publisher_count() == 1:
                self.lost += missing
        self._last_number = number


class _NeverRun(CallbackGroup):
    """Executors leave what cannot run out of their wait set, so its messages wake nobody."""

    def can_execute(self, entity: Any) -> bool:
        return False


class SimClock:
    """Takes over from the subscription that rclpy made for `use_sim_time`."""

    def __init__(self, node: Node) -> None:
        (original,) = [entry for entry in node.subscriptions if entry.msg_type is Clock]
        self._set_node_clock = original.callback
        node.destroy_subscription(original)
        self._subscription = BatchSubscription(node, Clock, original.topic)
        self._sent = self._time = np.empty(0)

    @property
    def now(self) -> float | None:
        return float(self._time[-1]) if len(self._time) else None

    def update(self) -> None:
        ticks = self._subscription.take()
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
