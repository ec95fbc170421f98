"""Forces for a robot to play, and the limits that they keep to."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError
from nonverbal_common.settings import Settings, setting

MIN_RATE_HZ, MAX_RATE_HZ = 10, 10_000
# Keeps rounding from carrying a force over a limit.
HEADROOM = 0.999


class Limits(Settings):
    max_force: float = setting(
        25.0, "The most force that a profile may ask for", unit="N", within=(0.1, 1000), live=True
    )
    max_force_rate: float = setting(
        200.0, "How fast the force may change", unit="N/s", within=(1, 100_000), live=True
    )


DEFAULT_LIMITS = Limits()


@dataclass(frozen=True, eq=False)
class ForceProfile:
    """A force that is linear between its samples, so that limits hold however it is resampled."""

    t: Array
    """(n,) seconds, from zero."""
    force: Array
    """(n, 3) newtons. The last is zero."""
    phrase: str = ""
    """How the text was understood."""
    limits_reached: tuple[str, ...] = ()
    """Those of "force" and "rate" that reshaped it."""

    @property
    def duration(self) -> float:
        return float(self.t[-1])

    @property
    def peak(self) -> float:
        return float(np.linalg.norm(self.force, axis=1).max())

    @property
    def summary(self) -> str:
        text = f"{self.phrase}: {self.peak:.1f} N for {self.duration:.2f} s"
        limits = " and the ".join(f"{name} limit" for name in self.limits_reached)
        return f"{text}, held back by the {limits}" if limits else text

    def at(self, seconds: ArrayLike) -> Array:
        """The force at one time, or a row for each of several. After the end it is zero."""
        times = np.asarray(seconds, float)
        return np.stack([np.interp(times, self.t, axis) for axis in self.force.T], axis=-1)


def limited_profile(
    phrase: str, wanted: Array, wanted_hz: float, limits: Limits, rate_hz: float
) -> ForceProfile:
    """The wanted force from rest to rest, weakened and slowed until it is within the limits.

    It keeps its shape, so it stays smooth. It is never slowed by more than it is weakened, so a
    limit cannot make it carry the robot further than was asked.
    """
    if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
        raise NonverbalError(f"the rate must be {MIN_RATE_HZ} to {MAX_RATE_HZ} Hz, not {rate_hz}")
    force = np.pad(wanted, ((int(wanted[0].any()), int(wanted[-1].any())), (0, 0)))
    peak = np.linalg.norm(force, axis=1).max()
    steepest = np.linalg.norm(np.diff(force, axis=0), axis=1).max() * wanted_hz
    excess = {
        "force": peak / (HEADROOM * limits.max_force),
        "rate": steepest / (HEADROOM * limits.max_force_rate),
    }
    weaker = max(1, excess["force"], math.sqrt(excess["rate"]))
    slower = max(1, excess["rate"] / weaker)
    exact = ForceProfile(np.arange(len(force)) * slower / wanted_hz, force / weaker)
    t = np.arange(math.ceil(exact.duration * rate_hz - 1e-9) + 1) / rate_hz
    sampled = exact.at(t)
    sampled[-1] = 0
    return ForceProfile(t, sampled, phrase, tuple(name for name in excess if excess[name] > 1))
