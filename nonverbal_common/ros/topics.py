"""Subscribing to a topic whose type and QoS differ from one robot to the next."""

import importlib
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from rclpy.callback_groups import CallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from nonverbal_common.errors import NonverbalError
from nonverbal_common.ros.rclpy_internals import NO_QOS_WARNINGS, Info, take_all, with_info

MATCH_PERIOD = 0.25  # s


class Delivery(NamedTuple):
    """The two QoS policies that decide whether a publisher is heard."""

    reliable: bool
    latched: bool = False

    @classmethod
    def offered_by(cls, publisher: Any) -> "Delivery":
        offer = publisher.qos_profile
        return cls(
            offer.reliability == ReliabilityPolicy.RELIABLE,
            offer.durability == DurabilityPolicy.TRANSIENT_LOCAL,
        )

    def profile(self, depth: int) -> QoSProfile:
        reliability, durability = ReliabilityPolicy, DurabilityPolicy
        return QoSProfile(
            depth=depth,
            reliability=reliability.RELIABLE if self.reliable else reliability.BEST_EFFORT,
            durability=durability.TRANSIENT_LOCAL if self.latched else durability.VOLATILE,
        )


Policy = Callable[[Sequence[Delivery]], set[Delivery]]
"""Which subscriptions to hold, given what the publishers offer."""


def _best_effort(offers: Sequence[Delivery]) -> set[Delivery]:
    return {Delivery(reliable=False)}


def _one_for_all(offers: Sequence[Delivery]) -> set[Delivery]:
    return {Delivery(reliable=all(offer.reliable for offer in offers))}


def _most_of_all(offers: Sequence[Delivery]) -> set[Delivery]:
    return {Delivery(all(o.reliable for o in offers), all(o.latched for o in offers))}


def _latched_only(offers: Sequence[Delivery]) -> set[Delivery]:
    reliable = [offer.reliable for offer in offers if offer.latched]
    return {Delivery(all(reliable), latched=True)} if reliable else set()


def _every_kind(offers: Sequence[Delivery]) -> set[Delivery]:
    # The volatile ones are there before any publisher, whose first message may be its only one.
    return {Delivery(reliable=True), Delivery(reliable=False)} | _latched_only(offers)


SENSOR: Policy = _best_effort
"""Never waits for a lost message to be sent again."""
EVENTS: Policy = _one_for_all
"""Each message at most once, and none from before the subscription."""
BEST_AVAILABLE: Policy = _most_of_all
"""Each message in order, from a latched value on if every publisher latches."""
LATCHED_ONLY: Policy = _latched_only
"""Only the publishers that latch, from their latched values on."""
STATE: Policy = _every_kind
"""Each message at least once, latched ones too, from any mix of publishers."""


class Received(NamedTuple):
    message: Any
    sent: float
    """Seconds on the publisher's system clock."""
    latched: bool
    """Whether it came through a subscription that only latching publishers reach."""
    number: int | None
    """Its place among its publisher's messages. Humble does not say."""

    @classmethod
    def of(cls, message: Any, info: Info, delivery: Delivery) -> "Received":
        """With no `info`, it counts as sent just now."""
        sent = info["source_timestamp"] / 1e9 if info else time.time()
        return cls(message, sent, delivery.latched, info.get("publication_sequence_number"))


def message_class(type_name: str) -> Any:
    package, _, name = type_name.split("/")
    return getattr(importlib.import_module(f"{package}.msg"), name)


class MatchedSubscription:
    """Stays matched to a topic's publishers, whichever of some types and QoS they have.

    It subscribes at once, to the first type, because a discovery server tells a node only of the
    topics that it already uses. `callback` gets each message, whereas `on_arrival` only says that
    there is something to `take`. With neither, it never wakes the executor.
    """

    def __init__(
        self,
        node: Node,
        topic: str,
        type_names: Sequence[str],
        callback: Callable[[Any], None] | None = None,
        *,
        on_arrival: Callable[[], None] | None = None,
        qos: Policy = EVENTS,
        depth: int = 50,
        raw: bool = False,
    ) -> None:
        self.topic: str = node.resolve_topic_name(topic)
        self.type_name = type_names[0]
        self.publishers: list[Any] = []
        """The endpoint information of those that send `type_name`."""
        self.problem = ""
        """Why a publisher cannot be heard, if one cannot."""
        self._node, self._name, self._type_names = node, topic, type_names
        self._policy, self._depth, self._raw = qos, depth, raw
        self._on_arrival = partial(self._hand_over, callback) if callback else on_arrival
        self._subscriptions: dict[Delivery, Any] = {}
        self._waiting: list[Received] = []
        self.match()
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._timer = node.create_timer(MATCH_PERIOD, self.match, clock=steady)

    def take(self) -> list[Received]:
        """What has arrived since the last call."""
        taken, self._waiting = self._waiting, []
        for delivery in self._subscriptions:
            taken += self._take(delivery)
        return taken

    def match(self) -> None:
        """Look at the publishers now. This also happens by itself, four times a second."""
        everyone = self._node.get_publishers_info_by_topic(self.topic)
        offered = {publisher.topic_type for publisher in everyone}
        problem = "" if self.type_name in offered else self._change_type(offered)
        if not problem and (unheard := offered - {self.type_name}):
            expected = (
                self.type_name if self.type_name in offered else " or ".join(self._type_names)
            )
            problem = f"{self.topic} carries {min(unheard)}, not {expected}"
        if problem and problem != self.problem:
            self._node.get_logger().warning(problem)
        self.problem = problem
        self.publishers = [found for found in everyone if found.topic_type == self.type_name]
        if self.publishers or not self._subscriptions:
            self._hold(self._policy([Delivery.offered_by(found) for found in self.publishers]))

    def close(self) -> None:
        self._node.destroy_timer(self._timer)
        while self._subscriptions:
            self._node.destroy_subscription(self._subscriptions.popitem()[1])

    def _change_type(self, offered: set[str]) -> str:
        for type_name in filter(offered.__contains__, self._type_names):
            try:
                message_class(type_name)
            except ModuleNotFoundError:
                return f"{self.topic} carries {type_name}: source the workspace that defines it"
            self._hold(set())  # DDS allows a process one type on a topic
            self.type_name, self._waiting = type_name, []
            break
        return ""

    def _hold(self, wanted: set[Delivery]) -> None:
        for delivery in sorted(wanted - self._subscriptions.keys()):
            self._subscriptions[delivery] = self._subscribe(delivery)
        for delivery in self._subscriptions.keys() - wanted:
            self._waiting += self._take(delivery)
            self._node.destroy_subscription(self._subscriptions.pop(delivery))
        self._announce()

    def _announce(self) -> None:
        if self._waiting and self._on_arrival:
            self._on_arrival()

    def _hand_over(self, callback: Callable[[Any], None]) -> None:
        while self._waiting:
            callback(self._waiting.pop(0).message)

    def _subscribe(self, delivery: Delivery) -> Any:
        def arrive(message: Any, info: Info) -> None:
            self._waiting.append(Received.of(message, info, delivery))
            self._announce()

        try:
            return self._node.create_subscription(
                message_class(self.type_name),
                self._name,
                with_info(arrive),
                delivery.profile(self._depth),
                callback_group=None if self._on_arrival else _NeverRun(),
                event_callbacks=NO_QOS_WARNINGS,
                raw=self._raw,
            )
        except RuntimeError as error:  # rclpy's own words for it are "invalid allocator"
            raise NonverbalError(
                f"cannot listen for {self.type_name} on {self._name}: does another of this node's"
                " settings, or one of its outputs, name that topic too?"
            ) from error

    def _take(self, delivery: Delivery) -> list[Received]:
        taken = take_all(self._subscriptions[delivery])
        return [Received.of(message, info, delivery) for message, info in taken]


class _NeverRun(CallbackGroup):
    """Executors leave what cannot run out of their wait set, so its messages wake nobody."""

    def can_execute(self, entity: Any) -> bool:
        return False
