"""A subscription that is emptied in batches, because waking the executor costs ten takes."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError

DEPTH = 5000  # the most that Fast DDS keeps without an XML profile
BEST_EFFORT = QoSProfile(depth=DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)
RELIABLE = QoSProfile(depth=DEPTH)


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


class Inbox:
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
