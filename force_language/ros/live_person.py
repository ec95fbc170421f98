"""A person at a terminal, with their hand on a robot whose force topic is live."""

import os
import select
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import rclpy
from rclpy.exceptions import NameValidationException
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from force_language.contacts import Contact
from force_language.models.translator import load_model
from force_language.pipeline import Utterance
from force_language.ros.force_source import ForceSource
from force_language.ros.settings import ListeningSettings
from force_language.training.prompting import Person
from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError

POLL = 0.04  # s
PATIENCE = 15.0  # s; DDS can take 6 s to deliver


@contextmanager
def live_person(settings: ListeningSettings, namespace: str) -> Iterator[Person]:
    """Gives the person once the sensor's bias is known."""
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        try:
            node = rclpy.create_node(
                f"force_language_{os.getpid()}", namespace=namespace, start_parameter_services=False
            )
            listener = _Listener(node, settings.changed(grip=()))  # torque stays about the sensor
        except NameValidationException as error:
            raise NonverbalError(" ".join(str(error).rstrip("^ \n").split())) from None
        listener.find_bias()
        yield Person(_tell, listener.listen, sys.stdin.isatty(), listener.to_sensor_axes)
    finally:
        rclpy.shutdown()


def _tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class _Listener:
    def __init__(self, node: Node, settings: ListeningSettings) -> None:
        self._node, self._frame = node, "" if settings.rotation else settings.frame
        self._source = ForceSource(node, settings, load_model())
        self._pipeline = self._source.pipeline
        self._events: deque[Contact | str] = deque()
        self._keyboard = [sys.stdin.fileno()]
        self._problem = ""

    def find_bias(self) -> None:
        _tell(f"Hands off the robot: finding the bias of {self._source.wrenches.topic} ...")
        deadline = time.monotonic() + PATIENCE
        while not self._pipeline.detector.health.ready:
            self._poll()
            if time.monotonic() > deadline:
                raise NonverbalError(
                    self._source.problem or f"{self._source.wrenches.topic} has no usable force"
                )

    def listen(self) -> Contact | str:
        while not self._events:
            try:
                self._poll()
            except KeyboardInterrupt:
                return "q"
            if (problem := self._source.problem or self._pipeline.fault()) != self._problem:
                self._problem = problem
                _tell(f"  Waiting: {problem}." if problem else "  The sensor is back.")
        return self._events.popleft()

    def to_sensor_axes(self) -> Array:
        source = self._source
        if not self._frame:
            return np.eye(3)
        now = np.array([source.newest])
        rotation: Array = source.transforms.rotations(source.sensor_frame, self._frame, now)[0]
        return rotation

    def _poll(self) -> None:
        if select.select(self._keyboard, [], [], POLL)[0]:
            typed = os.read(self._keyboard[0], 4096).decode(errors="replace")
            self._events += [line.strip().lower() for line in typed.splitlines()]
            if not typed and sys.stdin.isatty():  # Ctrl-D
                self._events.append("q")
            elif not typed:
                self._keyboard = []
        rclpy.spin_once(self._node, timeout_sec=0)
        for utterances in self._source.read():
            self._hear(utterances)
        if self._source.stopped:
            self._hear(self._pipeline.finish())

    def _hear(self, utterances: list[Utterance]) -> None:
        for utterance in utterances:
            # With no grip, a push that also turns the wrist can pass for a twist, so those count.
            if (kind := utterance.description.kind) not in ("push", "twist"):
                _tell(f"  That was a {kind}, not a push.")
            elif utterance.clipped:
                _tell("  That push was more than the sensor can read.")
            else:
                self._events.append(utterance.contact)
