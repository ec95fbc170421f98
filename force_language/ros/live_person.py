"""A person at a terminal, with their hand on a robot whose force topic is live."""

import os
import select
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import rclpy
from rclpy.exceptions import NameValidationException
from rclpy.signals import SignalHandlerOptions

from force_language.contacts import Contact, Detector
from force_language.ros.force_source import ForceSource
from force_language.ros.settings import ListeningSettings
from force_language.training.prompting.dialogue import Person
from nonverbal_common.errors import NonverbalError

POLL = 0.04
PATIENCE = 15.0  # DDS can take 6 s to deliver, and a noisy rest level 6 s to find


@contextmanager
def live_person(settings: ListeningSettings, namespace: str) -> Iterator[Person]:
    """Gives the person once the sensor's rest level is known."""
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        try:
            node = rclpy.create_node(
                f"force_language_{os.getpid()}", namespace=namespace, start_parameter_services=False
            )
            listener = _Listener(ForceSource(node, settings), Detector(settings))
        except NameValidationException as error:
            raise NonverbalError(" ".join(str(error).rstrip("^ \n").split())) from None
        listener.find_rest()
        yield Person(_tell, listener.listen, at_keyboard=sys.stdin.isatty())
    finally:
        rclpy.shutdown()


def _tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class _Listener:
    def __init__(self, source: ForceSource, detector: Detector) -> None:
        self._source, self._detector = source, detector
        self._events: deque[Contact | str] = deque()
        self._keyboard = [sys.stdin.fileno()]
        self._problem = ""

    def find_rest(self) -> None:
        _tell(f"Hands off the robot: finding the rest level of {self._source.inbox.topic} ...")
        deadline = time.monotonic() + PATIENCE
        while not self._detector.health.ready:
            self._poll()
            if time.monotonic() > deadline:
                raise NonverbalError(
                    self._source.problem or f"{self._source.inbox.topic} does not come to rest"
                )

    def listen(self) -> Contact | str:
        while not self._events:
            try:
                self._poll()
            except KeyboardInterrupt:
                return "q"
            if (problem := self._source.problem) != self._problem:
                self._problem = problem
                _tell(f"  Waiting: {problem}." if problem else "  The sensor is back.")
        return self._events.popleft()

    def _poll(self) -> None:
        if select.select(self._keyboard, [], [], POLL)[0]:
            typed = os.read(self._keyboard[0], 4096).decode(errors="replace")
            self._events += [line.strip().lower() for line in typed.splitlines()]
            if not typed and sys.stdin.isatty():  # Ctrl-D
                self._events.append("q")
            elif not typed:
                self._keyboard = []
        for samples in self._source.read():
            self._events += self._detector.feed(samples)
        if self._source.stopped:
            self._events += self._detector.finish()
