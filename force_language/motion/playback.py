"""A force profile played against a clock whose ticks may come late."""

import numpy as np

from force_language.motion.profile import ForceProfile, Limits
from nonverbal_common.arrays import Array

CATCH_UP_PERIODS = 2


class Playback:
    """The force changes no faster than the limit, be it per tick or per second that passed."""

    def __init__(self, profile: ForceProfile, limits: Limits, period: float) -> None:
        self.profile = profile
        self.force: Array = np.zeros(3)
        self.released = False
        self._max_rate, self._period = limits.max_force_rate, period
        self._position = 0.0

    @property
    def progress(self) -> float:
        return min(self._position / self.profile.duration, 1.0)

    @property
    def done(self) -> bool:
        return (self.released or self.progress == 1) and not self.force.any()

    def release(self) -> None:
        """Leave the profile, and bring the force to zero as fast as the limit allows."""
        self.released = True

    def advance(self, elapsed: float) -> Array:
        """The next force. After a stall the profile goes on from where it was; it does not skip."""
        elapsed = max(elapsed, 0.0)
        if self.released:
            target = np.zeros(3)
        else:
            self._position += min(elapsed, CATCH_UP_PERIODS * self._period)
            target = self.profile.at(self._position)
        gap = float(np.linalg.norm(target - self.force))
        reach = self._max_rate * min(elapsed, self._period)
        self.force = target if gap <= reach else self.force + (target - self.force) * reach / gap
        return self.force
