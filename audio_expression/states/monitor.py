"""The state machine. Messages may be rclpy's or a bag reader's: only their fields are read."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from typing import Any

from audio_expression.states.drive import SETTLE, Drive, DwellTimer
from audio_expression.states.settings import MonitorSettings

GOAL_TYPES = ("action_msgs/msg/GoalStatusArray",)
STEP = 0.1  # s between decisions
GRACE = 0.5  # s; a shorter twitch is not driving, and a goal sent again this soon has not failed


class GoalStatus(IntEnum):
    """The values of action_msgs/GoalStatus."""

    ACCEPTED = 1
    EXECUTING = 2
    CANCELING = 3
    SUCCEEDED = 4
    CANCELED = 5
    ABORTED = 6


UNFINISHED = (GoalStatus.ACCEPTED, GoalStatus.EXECUTING, GoalStatus.CANCELING)


@dataclass(frozen=True)
class Input:
    topic: str
    type_names: tuple[str, ...]
    take: Callable[[Any], None]


class Monitor:
    """Let it `hear` the messages of its `inputs`, and call `step` every `STEP` seconds."""

    def __init__(self, settings: MonitorSettings) -> None:
        self.settings = settings
        self._start()

    def _start(self) -> None:
        self.state = "idle"
        self._now = self._stepped = self._outcome_time = -math.inf
        self._goals: dict[str, dict[bytes, int]] = {}  # by topic, each goal's status
        self._outcome: int | None = None
        self._drive = Drive()
        self._held, self._idle = 0.0, DwellTimer()

    def inputs(self) -> list[Input]:
        twists = ("geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped")
        settings = self.settings
        inputs = [
            *(Input(t, GOAL_TYPES, partial(self._take_goals, t)) for t in settings.goal_topics),
            *(Input(t, twists, self._take_command) for t in settings.command_topics),
            Input(settings.odometry_topic, ("nav_msgs/msg/Odometry",), self._take_odometry),
        ]
        return [source for source in inputs if source.topic]

    def hear(self, source: Input, message: Any, now: float) -> None:
        self._set_clock(now)
        source.take(message)

    def forget_goals(self, topic: str) -> None:
        """The action's server has gone, and its goals with it."""
        self._goals.pop(topic, None)

    @property
    def hears_odometry(self) -> bool:
        return self._drive.measured.speed(self._now) is not None

    def step(self, now: float, *, estopped: bool = False) -> str:
        self._set_clock(now)
        elapsed = min(self._now - self._stepped, 1.0)  # a leap of the clock is not time spent stuck
        self._stepped = self._now
        self._drive.step(self._now, elapsed, self._has_goal, self.settings)
        if estopped:
            self._drive.reset()
        driven_on = self._outcome == GoalStatus.ABORTED and self._drive.driving.seconds >= SETTLE
        if estopped or self._has_goal or driven_on:
            self._outcome = None
        self._debounce("estop" if estopped else self._wanted(), elapsed)
        return self.state

    def _wanted(self) -> str:
        since_outcome = self._now - self._outcome_time
        if self._outcome == GoalStatus.SUCCEEDED and since_outcome < self.settings.accomplished_for:
            return "accomplished"
        if (
            self._outcome == GoalStatus.ABORTED
            and GRACE < since_outcome < self.settings.aborted_for
        ):
            return "stuck"
        if self._drive.stuck:
            return "stuck"
        return "progressing" if self._has_goal or self._drive.driving.seconds > GRACE else "idle"

    def _debounce(self, wanted: str, elapsed: float) -> None:
        """A short gap between two goals, or in joystick commands, does not change the state."""
        self._idle.update(wanted == "idle", elapsed)
        self._held += elapsed
        urgent = wanted == "estop" or self.state == "idle"
        believed = self._held >= SETTLE and (wanted != "idle" or self._idle.seconds >= SETTLE)
        if wanted != self.state and (urgent or believed):
            self.state, self._held = wanted, 0.0

    @property
    def _has_goal(self) -> bool:
        return any(
            status in UNFINISHED for goals in self._goals.values() for status in goals.values()
        )

    def _take_goals(self, topic: str, message: Any) -> None:
        statuses = {bytes(goal.goal_info.goal_id.uuid): goal.status for goal in message.status_list}
        # The topic is latched, so what has ended in its first message ended before the start.
        before = self._goals.get(topic, statuses)
        self._goals[topic] = statuses
        ended = [
            status
            for goal, status in statuses.items()
            if status not in UNFINISHED and before.get(goal) != status
        ]
        # Nav2 aborts a goal that a newer one replaces: that is no failure.
        if ended and not self._has_goal:
            self._outcome, self._outcome_time = ended[-1], self._now
            self._drive.reset()

    def _take_command(self, message: Any) -> None:
        self._drive.commanded.update(getattr(message, "twist", message), self._now)

    def _take_odometry(self, message: Any) -> None:
        self._drive.measured.update(message.twist.twist, self._now)

    def _set_clock(self, now: float) -> None:
        if now < self._now - 1.0:  # as on each lap of a looped bag
            self._start()
        self._now = max(now, self._now)
