"""What every node that commands motion listens to: the interlock's switches, and `stop`."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from std_msgs.msg import Empty

from nonverbal_common.interlock import (
    ESTOP_TYPES,
    MIN_TIMEOUT,
    ClockMonitor,
    Position,
    Report,
    Switch,
    estop_position,
    hold_position,
)
from nonverbal_common.ros.node import SuiteNode
from nonverbal_common.ros.topics import LATCHED_ONLY, STATE, Delivery, MatchedSubscription

POLL_PERIOD = 0.05  # s
DEPTH = 1000  # a press must not be pushed out of the queue by another publisher's messages


class SwitchKind(NamedTuple):
    type_names: Sequence[str]
    decode: Callable[[Any], Position]
    max_silence: float
    if_stopped: str
    if_unknown: str
    """The cause goes in its braces."""


ESTOP = SwitchKind(
    ESTOP_TYPES,
    estop_position,
    math.inf,
    "the emergency stop is on",
    "the emergency stop is not known to be released: {}. To run without one, set estop_topic to ''",
)
HOLD_TO_RUN = SwitchKind(
    ["std_msgs/msg/Bool"],
    hold_position,
    MIN_TIMEOUT,  # it must repeat, or a button that hangs would stay held
    "the hold-to-run button is not held",
    "the hold-to-run button is not known to be held: {}",
)


class SwitchInput:
    """A `Switch`, fed from its topic."""

    def __init__(self, node: SuiteNode[Any], topic: str, kind: SwitchKind = ESTOP) -> None:
        self._subscribe = partial(MatchedSubscription, node, topic, depth=DEPTH)
        self.subscription = self._subscribe(kind.type_names, qos=STATE)
        self._decode, self._switch = kind.decode, Switch(kind.max_silence)
        self._latched: set[bytes] = set()
        self._reader: MatchedSubscription | None = None
        self._values: list[Report] = []
        self._read_since = 0.0

    def poll(self) -> Position:
        """Its position, or one that forbade motion at any moment since the last poll."""
        now, switch = time.monotonic(), self._switch
        # Taken first, so that the publisher of every message is among those that are then seen.
        received = self.subscription.take()
        self.subscription.match()
        self._note_publishers()
        for message, sent, latched, _ in sorted(received, key=lambda entry: entry.sent):
            switch.hear(Report(self._decode(message), sent, now), latched=latched)
        self._read_afresh(now)
        position, tripped, switch.tripped = switch.position(now), switch.tripped, None
        if position == Position.GO and self.subscription.problem:
            position = Position.UNKNOWN
        return position if position == Position.STOP else tripped or position

    @property
    def why_unknown(self) -> str:
        topic = self.subscription.topic
        if self.subscription.problem:
            return self.subscription.problem
        if self.subscription.publishers:
            return f"a publisher of {topic} is silent, or does not know"
        return f"nobody publishes {topic}"

    def _note_publishers(self) -> None:
        kinds: dict[bool, set[bytes]] = {True: set(), False: set()}
        for publisher in self.subscription.publishers:
            kinds[Delivery.offered_by(publisher).latched].add(bytes(publisher.endpoint_gid))
        if kinds[True] != self._latched:
            self._latched = kinds[True]
            self._end_reading()
        self._switch.set_publishers(latched=kinds[True], volatile=kinds[False])

    def _read_afresh(self, now: float) -> None:
        if self._reader is not None:
            self._values += [
                Report(self._decode(r.message), r.sent, now) for r in self._reader.take()
            ]
            if self._switch.read(self._values, self._read_since, now):
                self._end_reading()
        elif self._switch.begin_reading(now):
            self._reader = self._subscribe([self.subscription.type_name], qos=LATCHED_ONLY)
            self._values, self._read_since = [], now

    def _end_reading(self) -> None:
        if self._reader is not None:
            self._reader.close()
        self._reader = None


class Interlock:
    """Closed unless known to be open. An empty topic is the one way to go without its switch."""

    def __init__(
        self,
        node: SuiteNode[Any],
        topic: str,
        on_block: Callable[[str], None],
        kind: SwitchKind = ESTOP,
    ) -> None:
        self._node, self._on_block, self._kind = node, on_block, kind
        self._switch = SwitchInput(node, topic, kind) if topic else None
        self.position = Position.UNKNOWN if topic else None
        """The switch's, as last polled. None without a switch."""
        self._clocks = ClockMonitor()
        self._open, self._reported = False, ""
        node.every(POLL_PERIOD, self._watch)

    def blocked(self) -> str:
        """Why nothing may move, from all that has arrived by now. Empty while motion is allowed."""
        clock = self._clocks.problem(self._node.now(), time.monotonic())
        reason = self._check_switch() or clock
        was_open, self._open = self._open, not reason
        if reason and was_open:
            self._on_block(reason)
        return reason

    def _watch(self) -> None:
        if (reason := self.blocked()) != self._reported:
            self._reported = reason
            self._node.report_health()

    def _check_switch(self) -> str:
        if self._switch is None:
            return ""
        self.position = self._switch.poll()
        if self.position == Position.UNKNOWN:
            return self._kind.if_unknown.format(self._switch.why_unknown)
        return self._kind.if_stopped if self.position == Position.STOP else ""


class StopTopic:
    """`stop`, which anyone may send to end all motion."""

    def __init__(self, node: SuiteNode[Any], on_stop: Callable[[], None]) -> None:
        self._on_stop = on_stop
        self._publisher = node.create_publisher(Empty, "stop", 10)
        self._input = MatchedSubscription(
            node, "stop", ["std_msgs/msg/Empty"], on_arrival=self._hear, qos=STATE
        )

    def send(self) -> None:
        """Tell the other nodes. The caller has stopped already."""
        self._publisher.publish(Empty())
        self._input.take()  # or its own echo would end the request that comes next

    def _hear(self) -> None:
        self._input.take()
        self._on_stop()
