"""What a controller that holds its last wrench for ever may be given. Time is passed in."""

import math

import numpy as np

from force_language.motion.playback import ZERO, step_towards
from force_language.motion.profile import DEFAULT_LIMITS, TURN_LEVER
from nonverbal_common.arrays import Array
from nonverbal_common.settings import Settings, setting
from nonverbal_common.topic_names import TopicOrNone

LONGEST_PERIOD = 0.025  # s; a pause in the commands earns no larger step than this
STILL_SENDING = 1.2  # s; `ros2 topic pub` sends once a second


class WatchdogSettings(Settings):
    timeout: float = setting(
        0.06,
        "Silence after which zero is sent. Keep it above two periods of the sender.",
        unit="s",
        within=(0.005, 1),
    )
    max_age: float = setting(
        0.1,
        "How far a stamp may be from the clock. Raise it for a slow link.",
        unit="s",
        within=(0.005, 10),
        live=True,
    )
    max_force: float = setting(
        DEFAULT_LIMITS.max_force, "The most force that is passed on.", unit="N", within=(0.1, 1000)
    )
    max_torque: float = setting(
        DEFAULT_LIMITS.max_force * TURN_LEVER,
        "The most torque that is passed on.",
        unit="N m",
        within=(0.01, 1000),
    )
    max_force_rate: float = setting(
        DEFAULT_LIMITS.max_force_rate,
        "The force's fastest change, but for a drop to zero. Torque keeps pace.",
        unit="N/s",
        within=(1, 100_000),
    )
    recovery_rate: float = setting(
        200.0,
        "How fast the force returns in mid-push. Lower is softer.",
        unit="N/s",
        within=(1, 10_000),
        live=True,
    )
    estop_topic: TopicOrNone = setting(
        "", "An optional e-stop of its own, for senders that obey none."
    )


class Watchdog:
    def __init__(self, settings: WatchdogSettings) -> None:
        self.settings = settings
        self.wrench = ZERO
        """What the controller should hold."""
        self._changed_at = self._heard_at = self._crowded_at = -math.inf
        self._number = 0
        self._recovering = True

    def hear(self, command: Array, age: float, number: int, now: float) -> str:
        """Follow a command, or go to zero and say why. `number` counts its sender's messages."""
        # One sender's numbers only rise.
        if number <= self._number and now - self._heard_at < STILL_SENDING:
            self._crowded_at = now
        self._number, self._heard_at = number, now
        if fault := self._fault(command, age, now):
            self.cut(now)
            return fault
        self._follow(command, now)
        return ""

    def cut(self, now: float) -> None:
        self.wrench, self._changed_at, self._recovering = ZERO, now, True

    def _fault(self, command: Array, age: float, now: float) -> str:
        if now - self._crowded_at < STILL_SENDING:
            return "two senders are sending commands"
        if not np.isfinite(command).all():
            return "a command is not a finite number"
        if abs(age) > self.settings.max_age:
            return (
                f"a command's stamp is {age:+.2f} s from this clock: the link is slow, or the two"
                " machines' clocks are not synchronised"
            )
        return ""

    def _follow(self, command: Array, now: float) -> None:
        settings = self.settings
        scale = np.repeat([1, settings.max_force / settings.max_torque], 3)
        force, torque = math.hypot(*command[:3]), math.hypot(*command[3:])
        target = command / max(1, force / settings.max_force, torque / settings.max_torque)
        rate = min(
            settings.max_force_rate, settings.recovery_rate if self._recovering else math.inf
        )
        reach = rate * min(now - self._changed_at, LONGEST_PERIOD) if target.any() else math.inf
        self.wrench, self._changed_at = step_towards(self.wrench, target, reach, scale), now
        self._recovering = self._recovering and not np.array_equal(self.wrench, target)
