"""Plays a bag of any format, or a CSV file, over DDS with /clock."""

import math
import time
from collections.abc import Iterator
from itertools import chain

from action_msgs.msg import GoalStatusArray
from rclpy.qos import QoSProfile
from rosgraph_msgs.msg import Clock

from force_language.ros.batch_subscription import RELIABLE
from force_language.ros.messages import stamp
from force_language.ros.settings import ReplaySettings
from force_language.ros.tape import Entry, Tape
from force_language.ros.transform_listener import STATIC
from nonverbal_common.errors import NonverbalError
from nonverbal_common.ros.node import LATCHED, Health, SuiteNode

TICK = 0.005
MOST_PER_TICK = 100  # 20,000 messages a second, which a subscriber's queue can take
CLOCK_STEP = 0.01  # of the recording's time
SETTLE = 1.0  # for the other subscriptions of the nodes that were waited for
LINGER = 2.0  # for a contact that the end cuts short to be noticed and described


class ReplayRecording(SuiteNode[ReplaySettings]):
    def __init__(self) -> None:
        super().__init__("replay_recording", ReplaySettings)
        self._tape = Tape(self.settings)
        entries = iter(self._tape)
        if (first := next(entries, None)) is None:
            raise NonverbalError(f"{self.settings.recording} has no messages to replay")
        self._outputs = {
            topic: self.create_publisher(kind, self._name(topic), _qos(topic, kind))
            for topic, kind in self._tape.kinds.items()
        }
        self._clock_output = self.create_publisher(Clock, "/clock", 100)
        self._now = self._announced = first.time
        self._waiting = ""
        self._failure: NonverbalError | None = None
        self._ticked_at = time.monotonic()
        self._elapsed = 0.0
        self._script = self._run(chain([first], entries))
        self.every(TICK, self._tick)

    def health(self) -> Health:
        return Health(self._waiting, {"recording": self.settings.recording, "time": self._now})

    def close(self) -> None:
        if self._failure is not None:
            raise self._failure

    def _name(self, topic: str) -> str:
        return (topic == self._tape.force_topic and self.settings.force_as) or topic

    def _tick(self) -> None:
        now = time.monotonic()
        self._elapsed, self._ticked_at = now - self._ticked_at, now
        try:
            next(self._script)
        except StopIteration:
            self.stop()

    def _run(self, entries: Iterator[Entry]) -> Iterator[None]:
        """The whole replay. Each `yield` waits for the next tick."""
        while missing := self._missing_subscribers():
            self._waiting = f"waiting for a subscriber on {missing}"
            self.get_logger().info(self._waiting, throttle_duration_sec=5.0)
            yield
        self._waiting = ""
        for _ in self._for(SETTLE):
            self._announce(self._now)
            yield
        try:
            yield from self._lap(entries)
            while self.settings.loop:
                yield from self._lap(iter(self._tape))
        except NonverbalError as error:
            self._failure = error
        for _ in self._for(LINGER):
            self._now += self._elapsed
            self._keep_time()
            yield

    def _lap(self, entries: Iterator[Entry]) -> Iterator[None]:
        due, sent = math.nan, 0
        for entry in entries:
            if math.isnan(due):
                due = self._now = entry.time
                self._announce(due)
            while entry.time > due or sent == MOST_PER_TICK:
                if entry.time > due:
                    self._now = due
                    self._keep_time()
                yield
                # A replay that has fallen behind goes on from where it is; it does not rush.
                due, sent = self._now + self._elapsed * self.settings.speed, 0
            self._now = max(self._now, entry.time)
            self._keep_time()
            self._outputs[entry.topic].publish(entry.payload)
            sent += 1
        yield

    def _missing_subscribers(self) -> str:
        if self.settings.wait_for:
            names = map(self.resolve_topic_name, self.settings.wait_for)
            return " and ".join(name for name in names if not self.count_subscribers(name))
        topics = [self._tape.force_topic] if self._tape.force_topic else list(self._outputs)
        outputs = [self._outputs[topic] for topic in topics]
        if any(output.get_subscription_count() for output in outputs):
            return ""
        return " or ".join(output.topic_name for output in outputs)

    def _for(self, seconds: float) -> Iterator[None]:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            yield

    def _keep_time(self) -> None:
        if self._now - self._announced >= CLOCK_STEP:
            self._announce(self._now)

    def _announce(self, seconds: float) -> None:
        self._announced = seconds
        self._clock_output.publish(Clock(clock=stamp(seconds)))


def _qos(topic: str, kind: type) -> QoSProfile:
    if topic.endswith("tf_static"):
        return STATIC
    return LATCHED if kind is GoalStatusArray else RELIABLE
