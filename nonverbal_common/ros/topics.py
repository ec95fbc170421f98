"""Subscribing to a topic whose type and QoS differ from one robot to the next."""

import importlib
from collections.abc import Callable, Sequence
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from nonverbal_common.ros.node import SuiteNode

LOOK_PERIOD = 0.25


def message_class(type_name: str) -> Any:
    package, _, name = type_name.split("/")
    return getattr(importlib.import_module(f"{package}.msg"), name)


def matching_qos(publishers: Sequence[Any], depth: int) -> QoSProfile:
    """The most that all these publishers offer: a latched value arrives, and none is shut out."""
    offers = [publisher.qos_profile for publisher in publishers]
    reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
    latched = all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


class Follower:
    """Keeps a subscription matched to a topic's publishers, whichever of some types they send."""

    def __init__(
        self,
        node: SuiteNode[Any],
        topic: str,
        type_names: Sequence[str],
        callback: Callable[[Any], None],
    ) -> None:
        self.topic = node.resolve_topic_name(topic)
        self.published = False
        self.problem = ""
        """Why the topic's publishers cannot be heard, if they cannot."""
        self._node, self._type_names, self._callback = node, type_names, callback
        self._subscription: Any = None
        self._matched: tuple[str, QoSProfile] | None = None
        node.every(LOOK_PERIOD, self._look)

    def _look(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        self.published = bool(publishers)
        if not publishers:
            return
        wanted = (publishers[0].topic_type, matching_qos(publishers, depth=50))
        if wanted != self._matched:
            self._matched = wanted
            self.problem = self._subscribe(*wanted)
            if self.problem:
                self._node.get_logger().warning(self.problem)

    def _subscribe(self, type_name: str, qos: QoSProfile) -> str:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None
        if type_name not in self._type_names:
            return f"{self.topic} carries {type_name}, not {' or '.join(self._type_names)}"
        try:
            kind = message_class(type_name)
        except ModuleNotFoundError:
            return f"{self.topic} carries {type_name}: source the workspace that defines it"
        self._subscription = self._node.create_subscription(kind, self.topic, self._callback, qos)
        return ""
