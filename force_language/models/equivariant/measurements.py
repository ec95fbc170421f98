"""The fixed first layer of the force encoder: a contact of any length and rate, as a few numbers.

Each is an integral, or a time spent above a share of the peak. So none depends on how much quiet
surrounds the push, and noise largely averages out.
"""

import math
from dataclasses import dataclass

import numpy as np

from nonverbal_common.arrays import Array

STEP = 0.02
SMOOTHING_STEPS = 5
WIDTH_LEVELS = np.array([[0.2], [0.5]])
TINY = 1e-6
# What is a push at all. Each bound lies just outside what people did in the training data.
LEAST_IMPULSE = 0.4  # N s
LEAST_FORCE = 0.6  # N
LEAST_SECONDS = 0.2
# A hard push that brakes has little net impulse too, but unlike a shake it recoils only in part.
LEAST_STRAIGHTNESS, LEAST_STRAIGHTNESS_AT_FULL_RECOIL = 0.2, 0.45


@dataclass(frozen=True, eq=False)
class Measurements:
    sizes: Array
    """(5,) logarithms that no rotation changes: of the typical force, the net and the gross
    impulse, and the seconds spent above a fifth and above half of the peak."""
    impulses: Array
    """(2, 3) vectors that turn with the push: its impulse, and that of its strongest moments."""
    typical_force: float
    straightness: float
    """Net over gross impulse: 1 for a push that never wavers, near 0 for a shake."""
    recoil: float
    """The peak against the net impulse over the peak along it."""
    seconds: float
    """The longest that the force lasts unbroken: a volley of knocks is as brief as one."""


def in_steps(samples: Array, rate_hz: float) -> Array:
    """The mean of (n, 3) samples over each `STEP` seconds."""
    block = max(1, int(rate_hz * STEP))
    whole = len(samples) // block * block
    sums = np.zeros((whole // block + 2, 3))
    sums[1:-1] = np.ones(block) @ samples[:whole].reshape(-1, block, 3)
    sums[-1] = samples[whole:].sum(axis=0)
    # In units of blocks, the running sum is known at 0, 1, 2... and is linear between.
    known = np.arange(len(sums), dtype=float)
    wanted = np.arange(math.ceil(len(samples) / rate_hz / STEP) + 2) * (STEP * rate_hz / block)
    running = np.array([np.interp(wanted, known, axis) for axis in sums.T.cumsum(axis=1)])
    return (running[:, 1:] - running[:, :-1]).T / (rate_hz * STEP)


def smoothed(steps: Array) -> Array:
    window = np.full(SMOOTHING_STEPS, 1 / SMOOTHING_STEPS)
    return np.array([np.convolve(axis, window) for axis in steps.T]).T


def lengths(vectors: Array) -> Array:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def measure(steps: Array) -> Measurements:
    """Measure a force that `in_steps` has resampled."""
    force = smoothed(steps)
    strength = lengths(force) + TINY
    active = _above(strength, 0.1)
    gross = float(strength @ active) * STEP
    typical = float((strength * active) @ strength) * STEP / gross
    impulse = steps.sum(axis=0) * STEP
    net = math.hypot(*impulse) + TINY
    along = force @ impulse / net
    widths = _above(along, WIDTH_LEVELS).sum(axis=1) * STEP + STEP
    # Smoothing would spread a knock and cancel a fast shake.
    sharp = (lengths(steps) + TINY) * active[SMOOTHING_STEPS // 2 :][: len(steps)] + TINY**2
    breaks = np.flatnonzero(np.concatenate([[True], sharp < 0.2 * strength.max(), [True]]))
    return Measurements(
        sizes=np.log([typical, net, gross, *widths]),
        impulses=np.array([impulse, strength @ force * (STEP / typical)]),
        typical_force=typical,
        straightness=net / (sharp.sum() * STEP),
        recoil=min(1, -along.min() / max(along.max(), TINY)),
        seconds=(np.diff(breaks).max() - 1) * STEP,
    )


def chance_of_push(measured: Measurements) -> float:
    """Near 0 for a knock, a shake or no force, and near 1 for a push."""
    extra = (LEAST_STRAIGHTNESS_AT_FULL_RECOIL - LEAST_STRAIGHTNESS) * max(measured.recoil, 0) ** 3
    return (
        _exceeds(math.hypot(*measured.impulses[0]), LEAST_IMPULSE)
        * _exceeds(measured.typical_force, LEAST_FORCE)
        * _exceeds(measured.seconds, LEAST_SECONDS)
        * _exceeds(measured.straightness, LEAST_STRAIGHTNESS + extra)
    )


def outline(steps: Array) -> Array:
    """Logarithms of a push's peak, its duration, and its rise time over the rest of it."""
    strength = lengths(smoothed(steps)) + TINY
    active = np.flatnonzero(strength > 0.1 * strength.max())
    rise = np.argmax(strength > 0.9 * strength.max()) - active[0] + 1
    count = active[-1] - active[0] + 2
    return np.log([lengths(steps).max() + TINY, count * STEP, rise / (count - rise)])


def _above(values: Array, share: Array | float) -> Array:
    """1 above that share of the peak and 0 below, blurred so that noise moves it only a little."""
    ramp: Array = (values / max(values.max(), TINY) - share) * 10 + 0.5
    return np.minimum(np.maximum(ramp, 0), 1)


def _exceeds(value: float, bound: float) -> float:
    """A soft comparison: a half at the bound, 0.9 at a third above it."""
    ratio = min(float(bound) / max(float(value), TINY), 1e3)
    return 1 / (1 + ratio**8)
