"""Which of the forces on a handle are a person leading the robot."""

import math
from collections import deque

import numpy as np

from force_language.motion.admittance import AdmittanceSettings, low_pass
from nonverbal_common.arrays import Array

ONSET = 0.1  # s that a push must last: longer than a tap
REVERSE_ONSET = 0.4  # s, for a push against the last one: longer than a rebound
REVERSE_MEMORY = 1.0  # s
SUSTAINED = 0.85  # a force below this share of its recent peak is dying away
DROPOUT = 0.05  # s without force that end a push
INERTIA_SHARE, INERTIA_DECAY = 0.25, 0.7  # of the force that the recent speed took; s

SETTLING = 1.5  # s in which a load that is being hung may still change
STEADY_SHARE, STEADY_FLOOR = 0.04, 0.3  # a smaller change, as a share and in N, is only noise
STEADY_SMOOTHING = 0.15  # s
LONGEST_STEADY = 10.0  # s
SLOPE_FORCE = 9.0  # N: 5 kg on a slope of 10 degrees
VERTICAL = 0.8  # the cosine within which a force on an arm may be a weight
BASE_LOAD_TRAVEL, ARM_LOAD_TRAVEL = 0.35, 0.025  # m


class PushGate:
    """Passes a push, but no tap, no rebound, and not the inertia of a braking handle."""

    def __init__(self, settings: AdmittanceSettings) -> None:
        self._settings = settings
        self._open = False
        self._heading: Array = np.zeros(4)  # of the last force that outlasted a tap
        self._heading_at = -math.inf
        self._recent_speed = 0.0
        self._onset: deque[tuple[float, Array]] = deque()
        self._wait, self._sampled_at = ONSET, -math.inf

    def update(self, effort: Array, speed: float, now: float) -> Array:
        """The effort, or zero. `speed` is the robot's, since its braking shakes the handle."""
        settings = self._settings
        elapsed, self._sampled_at = max(now - self._sampled_at, 0.0), now
        self._recent_speed = max(speed, self._recent_speed * math.exp(-elapsed / INERTIA_DECAY))
        inertia = INERTIA_SHARE * settings.damping * self._recent_speed
        pushing = math.hypot(*effort) > max(settings.deadband, inertia)
        if not pushing or elapsed > settings.timeout:
            self._onset.clear()
        if now - self._heading_at > DROPOUT + min(elapsed, settings.timeout):
            self._open = False
        if pushing and not self._open:
            self._open = self._has_lasted(effort, now)
        if not (self._open and pushing and effort @ self._heading > 0):
            return np.zeros(4)
        self._onset.clear()
        self._heading, self._heading_at = effort, now
        return effort

    def _has_lasted(self, effort: Array, now: float) -> bool:
        onset = self._onset
        if not onset or effort @ onset[-1][1] < 0:
            onset.clear()
            reverses = effort @ self._heading < 0 and now - self._heading_at < REVERSE_MEMORY
            self._wait = REVERSE_ONSET if reverses else ONSET
        onset.append((now, effort))
        if now - onset[0][0] >= ONSET:
            self._heading, self._heading_at = effort, now
        if now - onset[0][0] < self._wait:
            return False
        while now - onset[1][0] >= self._wait:
            onset.popleft()
        return math.hypot(*effort) >= SUSTAINED * max(math.hypot(*force) for _, force in onset)


class LoadDetector:
    """Notices a force too steady for a hand, which sways, and pulls harder at a robot that waits.

    What gravity could explain may move the robot a short way. Any other has ten seconds.
    """

    def __init__(self, settings: AdmittanceSettings) -> None:
        self._arm = settings.drive == "arm"
        self._max_travel = ARM_LOAD_TRAVEL if self._arm else BASE_LOAD_TRAVEL
        self.reset()

    def reset(self) -> None:
        self._force: Array = np.zeros(4)
        self._level = self._age = self._steady_for = self._travel = 0.0

    def update(self, effort: Array, speed: float, elapsed: float) -> bool:
        """Whether the effort is taken for a load."""
        self._force = low_pass(self._force, effort, elapsed, STEADY_SMOOTHING)
        size = math.hypot(*self._force)
        self._age += elapsed
        if self._age < SETTLING:
            self._level = size
        elif abs(size - self._level) > max(STEADY_FLOOR, STEADY_SHARE * self._level):
            self._level, self._steady_for, self._travel = size, 0.0, 0.0
        self._steady_for += elapsed
        self._travel += speed * elapsed
        gravity = abs(self._force[2]) > VERTICAL * size if self._arm else size < SLOPE_FORCE
        return (gravity and self._travel > self._max_travel) or self._steady_for > LONGEST_STEADY
