"""Forces for a robot to play, and the limits that they keep to."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError
from nonverbal_common.settings import Settings, setting

MIN_RATE_HZ, MAX_RATE_HZ = 10, 10_000
# Keeps rounding from carrying a force over a limit.
HEADROOM = 0.999
# A turn is a push on a lever of this many metres, so the force's limits bound its torque too.
TURN_LEVER = 0.15
# Whatever is said, and whatever a calibration holds, one request never moves a robot for longer.
MAX_SECONDS = 10.0
# The rise and the fall of a held force take this long together.
HOLD_RAMPS_SECONDS = 1.0


class Limits(Settings):
    max_force: float = setting(
        25.0, "The most force to ask for. Start low.", unit="N", within=(0.1, 1000), live=True
    )
    max_force_rate: float = setting(
        200.0, "Fastest change; lower is softer.", unit="N/s", within=(1, 100_000), live=True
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
    torque: Array = field(default_factory=lambda: np.zeros((0, 3)))
    """(n, 3) newton metres: zero but for a turn, whose force is zero."""
    scale: float = 1.0
    """The share of the wanted force that the limits let through."""

    def __post_init__(self) -> None:
        if not len(self.torque):
            object.__setattr__(self, "torque", np.zeros_like(self.force))

    @property
    def duration(self) -> float:
        return float(self.t[-1])

    @property
    def peak(self) -> float:
        return float(np.linalg.norm(self.force, axis=1).max())

    @property
    def peak_torque(self) -> float:
        return float(np.linalg.norm(self.torque, axis=1).max())

    @property
    def summary(self) -> str:
        size = f"{self.peak_torque:.1f} N m" if self.peak_torque else f"{self.peak:.1f} N"
        text = f"{self.phrase}: {size} for {self.duration:.2f} s"
        limits = " and the ".join(f"{name} limit" for name in self.limits_reached)
        return f"{text}, held back by the {limits}" if limits else text

    def at(self, seconds: ArrayLike) -> Array:
        """The force at one time, or a row for each of several. After the end it is zero."""
        return self.wrench_at(seconds)[..., :3]

    def wrench_at(self, seconds: ArrayLike) -> Array:
        """As `at`, with the torque after the force."""
        times, axes = np.asarray(seconds, float), (*self.force.T, *self.torque.T)
        return np.stack([np.interp(times, self.t, axis) for axis in axes], axis=-1)

    def as_turn(self, sign: int) -> "ForceProfile":
        """This push as a torque about z. A sign of 1 turns left."""
        torque = np.outer(np.linalg.norm(self.force, axis=1), [0, 0, sign * TURN_LEVER])
        return replace(self, force=np.zeros_like(self.force), torque=torque)


def limited_profile(
    phrase: str,
    wanted: Array,
    wanted_hz: float,
    limits: Limits,
    rate_hz: float,
    seconds: float | None = None,
) -> ForceProfile:
    """The wanted force from rest to rest, weakened and slowed until it is within the limits.

    It keeps its shape, so it stays smooth. It is never slowed by more than it is weakened, so a
    limit cannot make it carry the robot further than was asked. Given `seconds`, it holds its peak
    so as to last that long. It never lasts longer than `MAX_SECONDS`.
    """
    if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
        raise NonverbalError(f"the rate must be {MIN_RATE_HZ} to {MAX_RATE_HZ} Hz, not {rate_hz}")
    force = np.pad(wanted, ((int(wanted[0].any()), int(wanted[-1].any())), (0, 0)))
    t, size = np.arange(len(force)) / wanted_hz, np.linalg.norm(force, axis=1)
    longest = min(seconds or MAX_SECONDS, MAX_SECONDS)
    if seconds:
        top = int(size.argmax())
        ramps = t * min(1, min(longest / 2, HOLD_RAMPS_SECONDS) / t[-1])
        t = np.concatenate([ramps[: top + 1], ramps[top:] + longest - ramps[-1]])
        force = np.concatenate([force[: top + 1], force[top:]])
    steepest = (np.linalg.norm(np.diff(force, axis=0), axis=1) / np.diff(t)).max()
    excess = {
        "force": size.max() / (HEADROOM * limits.max_force),
        "rate": steepest / (HEADROOM * limits.max_force_rate),
    }
    weaker = max(1, excess["force"], math.sqrt(excess["rate"]))
    slower = min(max(1, excess["rate"] / weaker), longest / t[-1])
    weaker = max(weaker, excess["rate"] / slower)
    exact = ForceProfile(t * slower, force / weaker)
    times = np.arange(math.ceil(exact.duration * rate_hz - 1e-9) + 1) / rate_hz
    sampled = exact.at(times)
    sampled[-1] = 0
    reached = tuple(name for name in excess if excess[name] > 1)
    return ForceProfile(times, sampled, phrase, reached, scale=1 / weaker)
