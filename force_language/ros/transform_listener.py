"""Live tf, into the lookup that bags use too."""

from collections.abc import Callable
from functools import partial

import numpy as np
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from force_language.recordings.frames import NoTransform, Transforms
from force_language.ros.batch_subscription import BatchSubscription
from force_language.ros.settings import TransformSettings
from nonverbal_common.arrays import Array

STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class TransformListener:
    def __init__(self, node: Node, settings: TransformSettings) -> None:
        from tf2_msgs.msg import TFMessage  # only needed where a frame is set

        self.transforms = Transforms()
        self._fixed = Transforms()
        self._subscribe = partial(BatchSubscription, node, TFMessage, settings.tf_topic)
        self._static = BatchSubscription(node, TFMessage, settings.tf_static_topic, STATIC)
        self._moving: BatchSubscription | None = self._subscribe()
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
        if fixed := self._static.take().payloads:
            for transforms in (self.transforms, self._fixed):
                transforms.add(fixed, 0.0, static=True)
            self._needed_for = None
        if self._moving is not None and (batch := self._moving.take()).payloads:
            self.transforms.add(batch.payloads, received_at(batch.sent))
