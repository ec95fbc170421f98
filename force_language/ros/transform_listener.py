"""Live tf, into the lookup that bags use too."""

from collections.abc import Callable
from functools import partial

import numpy as np
from rclpy.node import Node

from force_language.recordings.frames import NoTransform, Transforms
from force_language.ros.batch_subscription import BatchSubscription
from force_language.ros.settings import TransformSettings
from nonverbal_common.arrays import Array
from nonverbal_common.ros.topics import Delivery

TYPES = ["tf2_msgs/msg/TFMessage"]
LATCHED = Delivery(reliable=True, latched=True)
STATIC = LATCHED.profile(depth=100)


class TransformListener:
    def __init__(self, node: Node, settings: TransformSettings) -> None:
        # Now, or the first transform would hold up a stream of wrenches, or a stop, for 0.3 s.
        import scipy.spatial.transform  # noqa: F401

        self.transforms = Transforms()
        self._fixed = Transforms()
        self._subscribe = partial(BatchSubscription, node, settings.tf_topic, TYPES)
        self._static = BatchSubscription(node, settings.tf_static_topic, TYPES, lambda _: {LATCHED})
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
        if fixed := self._static.take_batch().payloads:
            for transforms in (self.transforms, self._fixed):
                transforms.add(fixed, 0.0, static=True)
            self._needed_for = None
        if self._moving is not None and (batch := self._moving.take_batch()).payloads:
            self.transforms.add(batch.payloads, received_at(batch.sent))
