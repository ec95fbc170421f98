"""Which of the forces on a handle are a person leading the robot."""

import math
from collections import deque

import numpy as np

from force_language.motion.admittance import AdmittanceSettings, low_pass
from nonverbal_common.arrays import Array

ONSET = 0.095  # s from a push's first sample, which a tap of 0.1 s does not reach
REVERSE_ONSET = 0.4  # s, for a push against the last one: longer than a rebound
REVERSE_MEMORY = 1.0  # s
SUSTAINED = 0.85  # a force below this share of its recent peak is dying away
DROPOUT = 0.05  # s without force that end a push
INERTIA_SHARE, INERTIA_DECAY = 0.25, 0.7  # of the force that the recent speed took; s

SLOPE_FORCE = 9.0  # N: 5 kg on a slope of 10 degrees
VERTICAL = 0.8  # the cosine within which a force on an arm may be a weight
BASE_LOAD_TRAVEL, ARM_LOAD_TRAVEL = 0.3, 0.025  # m
LONGEST_STEADY = 10.0  # s
STEADY_SHARE, STEADY_FLOOR = 0.02, 0.3  # a smaller change, as a share and in N, is only noise
HARDER = 3.0  # N: more than a load adds by swinging on when the robot stops
SETTLING = 1.5  # s in which a load that is being hung may still grow
NOISE_SMOOTHING, SWING_SMOOTHING = 0.15, 0.5  # s


class PushGate:
    """Passes a push, but no tap, no rebound, and not the inertia of a braking handle."""

    def __init__(self, settings: AdmittanceSettings, longest_gap: float) -> None:
        self._settings, self._longest_gap = settings, longest_gap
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
        if not pushing or elapsed > self._longest_gap:
            self._onset.clear()
        if now - self._heading_at > DROPOUT + min(elapsed, self._longest_gap):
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
    """Tells a load from a hand by waiting: a hand then pushes harder, and a load cannot.

    The robot waits once it has gone a short way under a force that gravity could explain, and
    after ten seconds of any force that never changes.
    """

    def __init__(self, settings: AdmittanceSettings) -> None:
        self._arm = settings.drive == "arm"
        self._max_travel = ARM_LOAD_TRAVEL if self._arm else BASE_LOAD_TRAVEL
        self.reset()

    def reset(self) -> None:
        self.waiting = self._is_hand = False
        self._force, self._mean, self._travel = np.zeros((3, 4))
        self._level = self._peak = self._age = self._steady_for = 0.0

    def update(self, effort: Array, velocity: Array, elapsed: float) -> None:
        self._force = low_pass(self._force, effort, elapsed, NOISE_SMOOTHING)
        self._mean = low_pass(self._mean, effort, elapsed, SWING_SMOOTHING)
        self._age += elapsed
        size = math.hypot(*self._force)
        if not self.waiting or self._age < SETTLING:
            self._peak = max(self._peak, size)
        if self.waiting:
            self._is_hand = size > self._peak + HARDER
            if not self._is_hand:
                return
        self._is_hand &= bool(effort.any())
        changed = abs(size - self._level) > max(STEADY_FLOOR, STEADY_SHARE * self._level)
        if changed:
            self._level, self._steady_for = size, 0.0
        gravity = self._could_be_gravity(self._force) or self._could_be_gravity(self._mean)
        if gravity and not (changed and self._is_hand):
            self._travel = self._travel + velocity * elapsed
        else:
            self._travel, self._peak = np.zeros(4), size
            self._steady_for += elapsed
        too_far = math.hypot(*self._travel) > self._max_travel
        self.waiting = too_far or self._steady_for > LONGEST_STEADY

    def _could_be_gravity(self, force: Array) -> bool:
        size = math.hypot(*force)
        return abs(force[2]) > VERTICAL * size if self._arm else size < SLOPE_FORCE
