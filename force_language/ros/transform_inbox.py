"""Live tf, into the lookup that bags use too."""

import struct
from collections.abc import Callable
from functools import partial

import numpy as np
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message
from tf2_msgs.msg import TFMessage

from force_language.frames import NoTransform, Transforms
from force_language.ros.inbox import Inbox
from force_language.ros.settings import TransformSettings
from force_language.vocabulary import Array

STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
FINEST_STEP = 0.02
"""Decoding every message of a 1 kHz broadcaster would cost more than all the rest of a node."""


class TransformInbox:
    def __init__(self, node: Node, settings: TransformSettings) -> None:
        self.transforms = Transforms()
        self._fixed = Transforms()
        self._subscribe = partial(Inbox, node, TFMessage, settings.tf_topic)
        self._static = Inbox(node, TFMessage, settings.tf_static_topic, STATIC)
        self._moving: Inbox | None = self._subscribe()
        self._needed_for: tuple[str, str] | None = None

    def needed_for(self, target: str, source: str) -> None:
        """Where no joint lies between the two frames, the moving transforms are not received."""
        if (target, source) == self._needed_for:
            return
        self._needed_for = (target, source)
        try:
            self._fixed.rotations(target, source, np.zeros(1))
        except NoTransform:
            self._moving = self._moving or self._subscribe()
        else:
            if self._moving is not None:
                self._moving.close()
            self._moving = None

    def update(self, received_at: Callable[[Array], Array]) -> None:
        for payload in self._static.take().payloads:
            message = deserialize_message(payload, TFMessage)
            for transforms in (self.transforms, self._fixed):
                transforms.add_message(message, 0.0, static=True)
            self._needed_for = None
        if self._moving is None or not (batch := self._moving.take()).payloads:
            return
        newest = {
            (time // FINEST_STEP, _sender(payload)): (time, payload)
            for time, payload in zip(received_at(batch.sent).tolist(), batch.payloads, strict=True)
        }
        for time, payload in newest.values():
            self.transforms.add_message(deserialize_message(payload, TFMessage), time)


def _sender(payload: bytes) -> tuple[int, bytes]:
    """What tells one broadcaster's messages from another's: the size, and the first child frame."""
    length = "<I" if payload[1] else ">I"
    try:
        child = 20 + (struct.unpack_from(length, payload, 16)[0] + 3) // 4 * 4
        end = child + 4 + struct.unpack_from(length, payload, child)[0]
    except struct.error:  # a message with no transforms
        return 0, b""
    return len(payload), payload[child:end]
