"""A force profile played against a clock whose ticks may come late, and a person's resistance.

A wrench is (6,): the force in newtons, then the torque in newton metres.
"""

import math

import numpy as np

from force_language.motion.profile import TURN_LEVER, ForceProfile, Limits
from nonverbal_common.arrays import Array

ZERO = np.zeros(6)
# Counts a torque as the force that gives it on the lever, so that one limit bounds both.
AS_FORCE = np.repeat([1, 1 / TURN_LEVER], 3)
TAKEOVER_TIME = 0.3  # s
RESIST_TIME = 0.25  # s; longer than a bump


def step_towards(start: Array, target: Array, reach: float, scale: Array) -> Array:
    """The target, or the wrench on the way to it that is `reach` from the start, once scaled."""
    gap = float(np.linalg.norm((target - start) * scale))
    return target if gap <= reach else start + (target - start) * reach / gap


class Playback:
    """The wrench changes no faster than the limit, be it per tick or per second that passed.

    It takes over from `start`, the wrench of the request before it, without a jump or a dip.
    """

    def __init__(
        self, profile: ForceProfile, limits: Limits, period: float, start: Array = ZERO
    ) -> None:
        self.profile, self.wrench = profile, start
        self.released = False
        self._max_rate, self._period, self._start = limits.max_force_rate, period, start
        scaled = profile.wrench_at(profile.t) * AS_FORCE
        peak = scaled[np.linalg.norm(scaled, axis=1).argmax()]
        self._direction = peak / (np.linalg.norm(peak) or 1)
        # The part of its rise that the old wrench has made already is skipped.
        along = scaled @ self._direction
        risen = min(start * AS_FORCE @ self._direction, along.max())
        self._position = self._began_at = float(profile.t[np.argmax(along >= risen)])
        self._resisted_for = -math.inf

    @property
    def progress(self) -> float:
        return min(self._position / self.profile.duration, 1.0)

    @property
    def done(self) -> bool:
        return (self.released or self.progress == 1) and not self.wrench.any()

    @property
    def resisted(self) -> bool:
        return self._resisted_for >= RESIST_TIME

    def release(self) -> None:
        """Leave the profile, and bring the wrench to zero as fast as the limit allows."""
        self.released = True

    def feel(self, human: Array, limit: float, *, same_axes: bool = True) -> None:
        """Take the person's wrench. Along unknown axes, any of it may be resistance."""
        scaled = human * AS_FORCE
        against = -scaled @ self._direction if same_axes else np.linalg.norm(scaled)
        if self._direction[5]:  # a handle off the axis holds a turn back by a sideways force
            against = max(against, abs(human[1]))
        self._resisted_for = -math.inf if against <= limit else max(self._resisted_for, 0.0)

    def advance(self, elapsed: float) -> Array:
        """The next wrench."""
        elapsed = max(elapsed, 0.0)
        self._resisted_for += elapsed
        self._position += 0.0 if self.released else elapsed
        target = self.profile.wrench_at(self._position)
        if self.released or self.progress == 1:
            target = ZERO
        elif self._start.any():
            share = min((self._position - self._began_at) / TAKEOVER_TIME, 1.0)
            target = share * target + (1 - share) * self._start
        reach = self._max_rate * min(elapsed, self._period)
        self.wrench = step_towards(self.wrench, target, reach, AS_FORCE)
        return self.wrench
