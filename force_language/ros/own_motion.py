"""What the robot is doing itself, which its force sensor feels too."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from geometry_msgs.msg import WrenchStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.serialization import deserialize_message

from force_language.describing.own_motion import SETTLING
from force_language.recordings.wrenches import decode_wrenches
from force_language.ros.batch_subscription import BatchSubscription
from force_language.ros.force_source import USUAL_TYPE
from nonverbal_common.arrays import Array


class Commands:
    def __init__(self, node: Node, topic: str) -> None:
        self._inbox = BatchSubscription(node, WrenchStamped, topic)
        self._pushed_at = -math.inf

    def pushing(self, now: float) -> bool:
        batch = self._inbox.take()
        if batch.payloads:
            commands = decode_wrenches(batch.payloads, USUAL_TYPE, batch.sent)
            if any(run.force.any() for run in commands):
                self._pushed_at = now
        return 0 <= now - self._pushed_at < SETTLING


class BaseVelocity:
    def __init__(self, node: Node, topic: str) -> None:
        self._inbox = BatchSubscription(node, Odometry, topic)

    def take(self, received_at: Callable[[Array], Array]) -> Iterator[tuple[float, Array]]:
        """Each new velocity in the base's frame, with its time."""
        batch = self._inbox.take()
        if batch.payloads:
            for received, payload in zip(received_at(batch.sent), batch.payloads, strict=True):
                linear = deserialize_message(payload, Odometry).twist.twist.linear
                yield float(received), np.array([linear.x, linear.y, linear.z])
