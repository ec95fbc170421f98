"""What the console shows, and when a closed tab stops the robot. Any thread may call it."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal, Protocol

from force_language.simulation.room import WALLS

LOG_LENGTH, MAX_TEXT = 30, 500
TAB_TIMEOUT = 0.5  # s; an open tab asks for the view ten times as often
LONGEST_REQUEST = 20.0  # s from a sentence to the end of its force, with a rare word to look up
# Seconds for which a message counts as current.
WRENCH_AGE, POSE_AGE, REPORT_AGE = 0.5, 2.0, 3.0
NODES = ("guide", "force_to_phrase", "phrase_to_force")

Source = Literal["touch", "said", "reply", "stop"]


class Robot(Protocol):
    def say(self, sentence: str) -> None: ...

    def halt(self) -> None: ...

    def pull_handle(self, x: float, y: float) -> None:
        """Simulator only, like `twist_handle`. It lets go by itself unless this is repeated."""

    def twist_handle(self, torque: float) -> None: ...


@dataclass(frozen=True)
class Entry:
    number: int
    source: Source
    text: str
    detail: str


class Console:
    def __init__(self, robot: Robot, clock: Callable[[], float] = time.monotonic) -> None:
        self.robot = robot
        self.state = ""
        self._clock, self._lock = clock, threading.RLock()
        self._latest: dict[str, tuple[float, Any]] = {}
        self._log: deque[Entry] = deque(maxlen=LOG_LENGTH)
        self._numbers = count()
        self._speaker = ""  # the tab that sent the last sentence
        self._spoke_at = self._speaker_seen_at = -math.inf

    def say(self, tab: str, sentence: str) -> None:
        with self._lock:
            self._speaker = tab
            self._spoke_at = self._speaker_seen_at = self._clock()
        self.robot.say(sentence)

    def view(self, tab: str) -> dict[str, Any]:
        """Asking for it shows that the tab is still open."""
        with self._lock:
            if tab == self._speaker:
                self._speaker_seen_at = self._clock()
            pose = self._current("pose", POSE_AGE)
            return {
                "touch": self._current("touch", WRENCH_AGE),
                "command": self._current("command", WRENCH_AGE),
                "state": self.state,
                "moving": (self._current("guide", REPORT_AGE) or {}).get("state") == "moving",
                "blocks": self._blocks(),
                "log": list(self._log),
                "floor": pose and {"grip": pose, "walls": WALLS},
            }

    def on_touch(self, wrench: Iterable[float]) -> None:
        self._keep_numbers("touch", wrench)

    def on_pose(self, grip: Iterable[float]) -> None:
        self._keep_numbers("pose", grip)

    def on_report(self, node: str, problem: str, state: str) -> None:
        if node in NODES:
            self._latest[node] = (self._clock(), {"problem": problem, "state": state})

    def on_command(self, wrench: Iterable[float]) -> None:
        """A force that a tab asked for ends when that tab goes."""
        self._keep_numbers("command", wrench)
        if self._clock() - self._speaker_seen_at > TAB_TIMEOUT:
            self.end_typed_request()

    def end_typed_request(self) -> None:
        with self._lock:
            pushing = any(self._current("command", WRENCH_AGE) or ())
            if pushing and self._clock() - self._spoke_at < LONGEST_REQUEST:
                self._spoke_at = -math.inf
                self.robot.halt()

    def log(self, source: Source, text: str, detail: str = "") -> None:
        with self._lock:
            self._log.append(Entry(next(self._numbers), source, text[:MAX_TEXT], detail))

    def _blocks(self) -> list[str]:
        reports = [self._current(node, REPORT_AGE) for node in NODES]
        problems = [report["problem"] for report in reports if report and report["problem"]]
        if reports[0] is None:
            problems.insert(0, "no guide node is running")
        return list(dict.fromkeys(problems))

    def _keep_numbers(self, name: str, values: Iterable[float]) -> None:
        numbers = tuple(map(float, values))
        if all(map(math.isfinite, numbers)):  # JSON has no NaN
            self._latest[name] = (self._clock(), numbers)

    def _current(self, name: str, max_age: float) -> Any:
        at, value = self._latest.get(name, (-math.inf, None))
        return value if self._clock() - at <= max_age else None
